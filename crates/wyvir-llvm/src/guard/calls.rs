//! Calling conventions, intrinsics and inline assembly.

use bstr::{BStr, ByteSlice};
use wyvir_ir::instruction::CallConv;
use wyvir_target::{Arch, Backend, Triple};

use super::{Guard, Verdict, refuse_if};
use crate::ffi::enums::type_kind;
use crate::ffi::*;

impl Guard<'_> {
    pub(super) unsafe fn call(&mut self, function: LLVMValueRef, call: LLVMValueRef) -> Verdict {
        // SAFETY: `call` is a call, and its callee is asked only what its kind has.
        unsafe {
            let callee = LLVMGetCalledValue(call);
            if !LLVMIsAInlineAsm(callee).is_null() {
                return check_constraints(call, callee);
            }
            // This goes by the callee's name, so it holds for an unknown intrinsic too.
            if LLVMIsAIntrinsicInst(call).is_null() {
                return check_convention(LLVMGetInstructionCallConv(call), self.triple);
            }
            let name = walk::name(callee);
            if name == "llvm.call.preallocated.setup" {
                let uses = walk::list(LLVMGetFirstUse(call), LLVMGetNextUse);
                let unused =
                    uses.map(|at| LLVMGetUser(at)).all(|by| !LLVMIsAIntrinsicInst(by).is_null());
                refuse_if(unused, || format!("no call takes the arguments of a `{name}`"))?;
            }
            if self.intrinsics.insert(callee) {
                refuse_if(LLVMGetIntrinsicID(callee) == 0, || {
                    format!("`{name}` is not an intrinsic that LLVM knows")
                })?;
                check_intrinsic(name, self.triple)?;
                if owners(name).next().is_some() {
                    self.suspects.add(walk::name(function), name);
                }
            }
        }
        Ok(())
    }
}

/// Most back ends take a convention that they do not know for C's, without a word.
pub(super) fn check_convention(convention: c_uint, triple: &Triple) -> Verdict {
    use Backend::*;
    let named = CallConv(convention as u16);
    let owners: &[Backend] = match convention {
        _ if named == CallConv::ANY_REG => {
            return Err("`anyregcc` is only for calls to patchpoints".to_owned());
        }
        _ if named == CallConv::CFGUARD_CHECK && !triple.is_windows() => &[],
        64 | 65 | 70 | 77 | 78 | 80 | 83 | 92 => &[X86],
        66..=68 => &[Arm],
        69 | 94 => &[Msp430],
        71 | 72 => &[Nvptx],
        79 => &[X86, AArch64],
        84..=86 => &[Avr],
        87..=91 | 93 | 95 | 96 | 100 | 104 | 105 | 124 => &[AmdGpu],
        97 | 98 | 102 | 103 | 108 | 109 | 111 => &[AArch64],
        99 => &[WebAssembly],
        101 | 106 => &[M68k],
        110 | 112..=123 | 125..=127 => &[RiscV],
        _ => return Ok(()),
    };
    refuse_if(!is_one_of(triple, owners), || {
        format!("the calling convention `{named}` is not one of `{triple}`")
    })
}

fn check_intrinsic(name: &BStr, triple: &Triple) -> Verdict {
    use Backend::*;
    let starts = |prefix: &str| name.starts_with(prefix.as_bytes());
    refuse_if(starts("llvm.instrprof."), || {
        format!("`{name}` must be lowered first, by the pass `instrprof`")
    })?;
    let available = if starts("llvm.experimental.vp.strided.") {
        is_one_of(triple, &[RiscV, Ve])
    } else if starts("llvm.experimental.stackmap") || starts("llvm.experimental.patchpoint") {
        is_one_of(triple, &[AArch64, LoongArch, PowerPc, RiscV, SystemZ, X86])
    } else if starts("llvm.call.preallocated.") {
        triple.is_x86()
    } else {
        owners(name).next().is_none() || owners(name).any(|owner| Some(owner) == triple.backend())
    };
    refuse_if(!available, || format!("`{name}` is not an intrinsic of `{triple}`"))
}

/// The back ends whose own intrinsic this is; none, for one that all share.
fn owners(intrinsic: &BStr) -> impl Iterator<Item = Backend> {
    let prefix = intrinsic.split_str(".").nth(1);
    let owns = move |arch: &&Arch| {
        arch.intrinsic_prefix().is_some_and(|own| Some(own.as_bytes()) == prefix)
    };
    Arch::ALL.iter().filter(owns).filter_map(|arch| arch.backend())
}

fn is_one_of(triple: &Triple, backends: &[Backend]) -> bool {
    triple.backend().is_some_and(|backend| backends.contains(&backend))
}

/// The constraints of inline assembly that the verifier accepts and instruction selection dies of.
unsafe fn check_constraints(call: LLVMValueRef, asm: LLVMValueRef) -> Verdict {
    // SAFETY: the verifier has matched the constraints to the call's arguments and results.
    unsafe {
        let mut length = 0;
        let constraints = walk::bytes(LLVMGetInlineAsmConstraintString(asm, &mut length), length);
        let is_integer =
            |ty| matches!(LLVMGetTypeKind(ty), type_kind::INTEGER | type_kind::POINTER);
        let is_result = |text: &&[u8]| text.starts_with(b"=") && !text.contains(&b'*');
        let all: Vec<_> = constraints.split_str(",").collect();
        let results = all.iter().copied().filter(is_result).count();
        refuse_if(all.iter().any(|text| matches!(*text, b"=m" | b"=&m" | b"=o")), || {
            format!("in the constraints `{constraints}`, an output in memory must be `=*m`")
        })?;

        let takes_argument =
            |text: &&[u8]| !is_result(text) && !matches!(text, [] | [b'~' | b'!', ..]);
        for (index, text) in all.iter().copied().filter(takes_argument).enumerate() {
            let tied = text.to_str().ok().and_then(|text| text.parse::<usize>().ok());
            let Some(tied) = tied.filter(|&tied| all.get(tied).is_some_and(is_result)) else {
                continue;
            };
            let position = all[..tied].iter().copied().filter(is_result).count();
            let output = match results {
                1 => LLVMTypeOf(call),
                _ => LLVMStructGetTypeAtIndex(LLVMTypeOf(call), position as c_uint),
            };
            let input = LLVMTypeOf(LLVMGetOperand(call, index as c_uint));
            refuse_if(is_integer(input) != is_integer(output), || {
                let (input, output) = (walk::type_text(input), walk::type_text(output));
                format!(
                    "the constraints `{constraints}` tie an input of type `{input}` to an output of type `{output}`"
                )
            })?;
        }
    }
    Ok(())
}
