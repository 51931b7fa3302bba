//! The kinds of module that an engine compiles, and what it reads from them.

use super::signature::{Interface, Signature};
use super::{Result, processor};
use crate::ffi::enums::*;
use crate::ffi::*;
use crate::{Compilation, Compiler, LlvmModule};

/// A module for an engine: an [`LlvmModule`], owned or borrowed.
///
/// An owned one saves a copy. A borrowed one is left as it was, and may go to any number of engines.
#[derive(Debug)]
pub struct Source<'a>(Kind<'a>);

#[derive(Debug)]
enum Kind<'a> {
    Llvm(LlvmModule),
    BorrowedLlvm(&'a LlvmModule),
}

impl From<LlvmModule> for Source<'_> {
    fn from(module: LlvmModule) -> Self {
        Self(Kind::Llvm(module))
    }
}

impl<'a> From<&'a LlvmModule> for Source<'a> {
    fn from(module: &'a LlvmModule) -> Self {
        Self(Kind::BorrowedLlvm(module))
    }
}

/// What an engine needs to know of a module besides its code.
pub(super) struct Outline {
    /// What errors call it.
    pub(super) name: String,
    pub(super) interface: Interface,
}

impl Source<'_> {
    fn llvm(&self) -> &LlvmModule {
        match &self.0 {
            Kind::Llvm(module) => module,
            Kind::BorrowedLlvm(module) => module,
        }
    }

    /// Refuses a module for another architecture.
    pub(super) fn outline(&self) -> Result<Outline> {
        let module = self.llvm();
        processor::check_module(&module.triple()?)?;
        Ok(Outline { name: module.name()?, interface: llvm_interface(module)? })
    }

    pub(super) fn to_bitcode(&self) -> Result<Vec<u8>> {
        Ok(self.llvm().to_bitcode()?)
    }

    pub(super) fn compile(self, compiler: &Compiler) -> crate::Result<Compilation> {
        match self.0 {
            Kind::Llvm(module) => compiler.compile_llvm(module),
            Kind::BorrowedLlvm(module) => compiler.compile_llvm(module.try_clone()?),
        }
    }
}

/// The name in an object file of a global called `name` in the IR.
pub(super) fn symbol_name(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\x01").unwrap_or(name)
}

fn llvm_interface(module: &LlvmModule) -> crate::Result<Interface> {
    // SAFETY: the module is live, and nothing changes it meanwhile.
    module.with_raw(|module| unsafe {
        let globals = walk::functions(module).chain(walk::variables(module));
        let exports =
            globals.chain(walk::aliases(module)).chain(walk::ifuncs(module)).filter(|&global| {
                let local = matches!(LLVMGetLinkage(global), linkage::INTERNAL | linkage::PRIVATE);
                !local && LLVMIsDeclaration(global) == 0
            });
        let entry = |global| {
            let is_alias = !LLVMIsAGlobalAlias(global).is_null();
            let function =
                LLVMIsAFunction(if is_alias { LLVMAliasGetAliasee(global) } else { global });
            let signature = (!function.is_null()).then(|| Signature::read(function));
            (symbol_name(walk::name(global)).into(), signature)
        };
        Ok(exports.map(entry).collect())
    })
}
