//! Code generation: from a module to assembly or an object file.

use std::path::Path;
use std::ptr;

use bstr::ByteSlice;

use super::{TargetMachine, constructors};
use crate::ffi::*;
use crate::{Error, LlvmModule, Result, ToLlvm, guard, write_file};

/// What the code generator writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileType {
    /// Assembly text; PTX, for NVIDIA's GPUs.
    Assembly = 0,
    /// An object file, in the triple's format.
    Object = 1,
}

impl TargetMachine {
    /// Generates code for `module` as it stands, as `llc` does. The module is left as it was.
    ///
    /// No IR pass runs: a [`Compiler`](crate::Compiler) optimises too, and on all cores.
    pub fn emit(&self, module: &impl ToLlvm, kind: FileType) -> Result<Vec<u8>> {
        let mut module = module.to_llvm()?;
        self.admit(&mut module)?;
        self.generate(&mut module, kind)
    }

    /// [Emits](TargetMachine::emit) assembly.
    pub fn emit_assembly(&self, module: &impl ToLlvm) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.emit(module, FileType::Assembly)?).into_owned())
    }

    /// [Emits](TargetMachine::emit) an object file.
    pub fn emit_object(&self, module: &impl ToLlvm) -> Result<Vec<u8>> {
        self.emit(module, FileType::Object)
    }

    /// [Emits](TargetMachine::emit) to a file. A failure leaves what was there.
    pub fn emit_to_file(
        &self,
        module: &impl ToLlvm,
        kind: FileType,
        path: impl AsRef<Path>,
    ) -> Result<()> {
        write_file(path, self.emit(module, kind)?)
    }

    /// Assembles `source`, as `llvm-mc` does, to an object file.
    pub fn assemble(&self, source: impl AsRef<[u8]>) -> Result<Vec<u8>> {
        let (mut module, source) = (LlvmModule::parse("", "")?, source.as_ref());
        // WebAssembly's back end writes this section itself, and two would run together.
        let source = source.replace(".custom_section.target_features", ".custom_section.features");
        self.admit(&mut module)?;
        module.with_raw(|module| {
            // SAFETY: the module is live, and the text is copied.
            unsafe { LLVMSetModuleInlineAsm2(module, source.as_ptr().cast(), source.len()) };
            Ok(())
        })?;
        self.generate(&mut module, FileType::Object).map_err(|error| match error {
            Error::Reported(text) => Error::Reported(text.replace("<inline asm>:", "line ")),
            other => other,
        })
    }

    /// Makes `module` this machine's, if it is valid.
    pub(crate) fn admit(&self, module: &mut LlvmModule) -> Result<()> {
        self.adopt(module)?;
        module.verify()
    }

    /// Runs the code generator, which changes the module as it goes. It must have been admitted.
    pub(crate) fn generate(&self, module: &mut LlvmModule, kind: FileType) -> Result<Vec<u8>> {
        if kind == FileType::Object && !self.target().has_asm_backend() {
            let triple = self.triple();
            return Err(Error::Unsupported(format!("`{triple}` has assembly but no object files")));
        }
        let suspects = guard::check_code(module, self.triple())?;
        let generated = self.with_raw(|machine| {
            // SAFETY: the module is live and valid, the machine is this thread's for now, and the
            // buffer and the message are ours to free, whatever the outcome.
            module.with_raw(|module| unsafe {
                constructors::lower(module, self.triple());
                let (mut error, mut buffer) = (ptr::null_mut(), ptr::null_mut());
                let kind = kind as c_int;
                let failed = LLVMTargetMachineEmitToMemoryBuffer(
                    machine,
                    module,
                    kind,
                    &mut error,
                    &mut buffer,
                );
                let buffer = Buffer::from_raw(buffer);
                match failed {
                    0 => Ok(buffer.bytes().to_vec()),
                    _ => Err(Error::Unsupported(take_message(error))),
                }
            })
        });
        generated.map_err(|error| suspects.explain(error))
    }
}
