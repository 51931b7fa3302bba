//! Refuses, by name, valid IR that a target cannot compile and that LLVM would not refuse cleanly.
//!
//! Each rule stands for a crash, for silently wrong code, or for a message that names no cause. The
//! code is checked after the passes, which may have lowered or removed the construct.

mod calls;
mod exceptions;
mod subtargets;
mod suspects;
mod types;

use std::fmt::Display;

use rustc_hash::FxHashSet;
pub(crate) use subtargets::{check_subtarget, check_subtargets};
use suspects::Suspects;
use wyvir_target::{ObjectFormat, Os, Triple};

use crate::ffi::enums::{linkage, opcode};
use crate::ffi::*;
use crate::{Error, LlvmModule, Result};

/// The reason for a refusal, if there is one.
type Verdict = Result<(), String>;

/// Checks a valid module that is about to go to the code generator of `triple`.
pub(crate) fn check_code(module: &LlvmModule, triple: &Triple) -> Result<Suspects> {
    check_object_format(triple).map_err(Error::Unsupported)?;
    // SAFETY: the module is live and valid, and nothing changes it meanwhile.
    module.with_raw(|module| unsafe {
        check_globals(module, triple).map_err(Error::Unsupported)?;
        let mut guard = Guard {
            triple,
            context: LLVMGetModuleContext(module),
            types: Default::default(),
            intrinsics: FxHashSet::default(),
            suspects: Suspects::default(),
        };
        for function in walk::definitions(module) {
            guard.function(function).map_err(|why| in_function(walk::name(function), why))?;
        }
        Ok(guard.suspects)
    })
}

/// The state of one walk. Its methods are unsafe in that their handles must be of a valid module.
struct Guard<'a> {
    triple: &'a Triple,
    context: LLVMContextRef,
    types: types::Accepted,
    /// Those that the current function calls.
    intrinsics: FxHashSet<LLVMValueRef>,
    suspects: Suspects,
}

impl Guard<'_> {
    unsafe fn function(&mut self, function: LLVMValueRef) -> Verdict {
        self.intrinsics.clear();
        // SAFETY: every handle comes from the function, and is asked only what its opcode has.
        unsafe {
            self.subprogram(function)?;
            calls::check_convention(LLVMGetFunctionCallConv(function), self.triple)?;
            for parameter in walk::list(LLVMGetFirstParam(function), LLVMGetNextParam) {
                self.value_type(LLVMTypeOf(parameter))?;
            }
            for instruction in walk::blocks(function).flat_map(|block| walk::instructions(block)) {
                self.value_type(LLVMTypeOf(instruction))?;
                match LLVMGetInstructionOpcode(instruction) {
                    opcode::CALL | opcode::INVOKE | opcode::CALL_BR => {
                        self.call(function, instruction)?;
                    }
                    opcode::STORE => self.value_type(LLVMTypeOf(LLVMGetOperand(instruction, 0)))?,
                    opcode::VA_ARG => types::check_va_arg(LLVMTypeOf(instruction))?,
                    pad @ (opcode::LANDING_PAD | opcode::CLEANUP_PAD | opcode::CATCH_SWITCH) => {
                        exceptions::check_pad(function, pad, self.triple)?;
                        types::check_pad(LLVMTypeOf(instruction))?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// LLVM's verifier lets a definition have the debug info of a declaration.
    unsafe fn subprogram(&self, function: LLVMValueRef) -> Verdict {
        const UNIT: c_uint = 5;
        // SAFETY: a `DISubprogram` always has that many operands.
        let lacks_unit = unsafe {
            let subprogram = LLVMGetSubprogram(function);
            !subprogram.is_null()
                && LLVMGetOperand(LLVMMetadataAsValue(self.context, subprogram), UNIT).is_null()
        };
        refuse_if(lacks_unit, || "its `!DISubprogram` is not a definition with a `unit`".to_owned())
    }
}

/// A triple can name any format, but each back end writes only its own.
fn check_object_format(triple: &Triple) -> Verdict {
    let arm = triple.is_arm() || triple.is_thumb();
    let format = triple.object_format();
    let written = match format {
        _ if triple.is_wasm() => format == ObjectFormat::Wasm,
        ObjectFormat::Wasm => false,
        ObjectFormat::MachO => triple.is_x86() || triple.is_aarch64() || arm,
        ObjectFormat::Coff if triple.os() == Os::Uefi => triple.pointer_width() == Some(64),
        _ => true,
    };
    refuse_if(!written, || format!("LLVM cannot write the {format} format of `{triple}`"))
}

unsafe fn check_globals(module: LLVMModuleRef, triple: &Triple) -> Verdict {
    const FLAG: &str = "cfguard";
    // SAFETY: the caller's promise.
    unsafe {
        let guarded = !LLVMGetModuleFlag(module, FLAG.as_ptr().cast(), FLAG.len()).is_null();
        refuse_if(guarded && triple.object_format() != ObjectFormat::Coff, || {
            format!("the module flag `{FLAG}` is for Windows, not `{triple}`")
        })?;
        if triple.is_wasm() {
            for global in walk::list(LLVMGetFirstGlobal(module), LLVMGetNextGlobal) {
                refuse_if(LLVMGetLinkage(global) == linkage::COMMON, || {
                    format!(
                        "`{}` has `common` linkage, which WebAssembly lacks",
                        walk::name(global)
                    )
                })?;
            }
        }
    }
    Ok(())
}

fn refuse_if(wrong: bool, why: impl FnOnce() -> String) -> Verdict {
    if wrong { Err(why()) } else { Ok(()) }
}

fn in_function(function: impl Display, why: impl Display) -> Error {
    Error::Unsupported(format!("in function `{function}`: {why}"))
}
