//! The hand-over between Wyvir's IR and LLVM, which is bitcode in both directions.

use std::borrow::Cow;

use bstr::ByteSlice;
use wyvir_ir::{Module, bitcode, verify};

use super::{LlvmModule, LocalNames};
use crate::{Error, Result};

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
        let (module, warning) = verified(Cow::Borrowed(self))?;
        let copy = LlvmModule::from_valid(&module, LocalNames::Keep)?;
        warning.into_iter().for_each(|warning| copy.warn(warning));
        Ok(copy)
    }
}

/// Verifies a module for LLVM, with a warning if its debug info had to go. LLVM would drop broken
/// debug info too, but can crash while it finds out.
pub(crate) fn verified(mut module: Cow<'_, Module>) -> Result<(Cow<'_, Module>, Option<String>)> {
    let broken = verify::warnings(&module)?.into_iter().find(|finding| finding.loses_debug_info);
    if broken.is_some() {
        module.to_mut().strip_debug_info();
    }
    Ok((module, broken.map(|it| format!("ignoring invalid debug info: {}", it.message))))
}

impl LlvmModule {
    /// A copy as Wyvir's own IR. The module must be valid.
    pub fn to_module(&self) -> Result<Module> {
        let mut module =
            bitcode::read(&self.to_bitcode()?).map_err(|why| Error::Parse(why.to_string()))?;
        module.name = self.name()?.into();
        Ok(module)
    }

    pub(crate) fn from_valid(module: &Module, names: LocalNames) -> Result<LlvmModule> {
        LlvmModule::from_bitcode(&bitcode::write(module)?, &module.name.to_str_lossy(), names)
    }
}

/// Reads bitcode through libLLVM, if there is one and it can: a
/// [fallback](wyvir_ir::Source::with_fallback) for what an older or a newer LLVM wrote.
pub fn read_through_llvm(bitcode: &[u8]) -> Option<Module> {
    let module = LlvmModule::parse(bitcode, "").ok()?;
    module.verify().ok()?;
    // A newer libLLVM writes newer bitcode too, but its text seldom differs.
    module.to_module().ok().or_else(|| wyvir_ir::text::parse(module.to_text().ok()?).ok())
}
