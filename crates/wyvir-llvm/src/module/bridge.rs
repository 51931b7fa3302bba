//! The hand-over between Wyvir's IR and LLVM, which is bitcode in both directions.

use bstr::ByteSlice;
use wyvir_ir::{Module, bitcode};

use super::{LlvmModule, LocalNames};
use crate::Result;

/// A module of either kind, which can be copied into LLVM.
pub trait ToLlvm {
    /// Verifies the module and gives LLVM a copy of its own.
    fn to_llvm(&self) -> Result<LlvmModule>;
}

impl ToLlvm for LlvmModule {
    fn to_llvm(&self) -> Result<LlvmModule> {
        self.try_clone()
    }
}

impl ToLlvm for Module {
    fn to_llvm(&self) -> Result<LlvmModule> {
        let module = LlvmModule::from_bitcode(
            &bitcode::write(self)?,
            &self.name.to_str_lossy(),
            LocalNames::Keep,
        )?;
        module.verify()?;
        Ok(module)
    }
}
