//! The kinds of module that an engine compiles, and what it reads from them.

use std::borrow::Cow;

use wyvir_ir::global::{GlobalData, GlobalKind};
use wyvir_ir::{Module, bitcode};

use super::signature::{Interface, Signature};
use super::{Result, processor};
use crate::ffi::enums::*;
use crate::ffi::*;
use crate::{Compilation, Compiler, LlvmModule};

/// A module for an engine: a [`Module`] or an [`LlvmModule`], owned or borrowed.
///
/// A borrowed one is left as it was, and may go to any number of engines. An owned one saves a
/// copy, if it is an `LlvmModule` or the engine is lazy.
#[derive(Debug)]
pub struct Source<'a>(pub(super) Kind<'a>);

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "it is only passed to a call")]
pub(super) enum Kind<'a> {
    Ir(Cow<'a, Module>),
    Llvm(LlvmModule),
    BorrowedLlvm(&'a LlvmModule),
}

impl From<Module> for Source<'_> {
    fn from(module: Module) -> Self {
        Self(Kind::Ir(Cow::Owned(module)))
    }
}

impl<'a> From<&'a Module> for Source<'a> {
    fn from(module: &'a Module) -> Self {
        Self(Kind::Ir(Cow::Borrowed(module)))
    }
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
    /// Refuses a module for another architecture.
    pub(super) fn outline(&self) -> Result<Outline> {
        match &self.0 {
            Kind::Ir(module) => Outline::of(module),
            Kind::Llvm(module) | &Kind::BorrowedLlvm(module) => Outline::of_llvm(module),
        }
    }

    /// `None` if the module is too broken to have any.
    pub(super) fn to_bitcode(&self) -> Option<Vec<u8>> {
        match &self.0 {
            Kind::Ir(module) => bitcode::write(module).ok(),
            Kind::Llvm(module) | &Kind::BorrowedLlvm(module) => module.to_bitcode().ok(),
        }
    }

    pub(super) fn compile(self, compiler: &Compiler) -> crate::Result<Compilation> {
        match self.0 {
            Kind::Ir(module) => compiler.compile(&module),
            Kind::Llvm(module) => compiler.compile_llvm(module),
            Kind::BorrowedLlvm(module) => compiler.compile_llvm(module.try_clone()?),
        }
    }
}

/// The name in an object file of a global called `name` in the IR.
pub(super) fn symbol_name(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\x01").unwrap_or(name)
}

impl Outline {
    fn new(name: String, interface: Interface) -> Self {
        Self { name: if name.is_empty() { "the module".into() } else { name }, interface }
    }

    /// The module need not be valid.
    pub(super) fn of(module: &Module) -> Result<Self> {
        processor::check_module(&module.triple)?;
        let signature = |data: &GlobalData| match data.kind {
            GlobalKind::Alias { aliasee, .. } => {
                module.globals.get(aliasee.as_global()?).ok()?.as_function().map(Signature::of)
            }
            _ => data.as_function().map(Signature::of),
        };
        let globals = module.globals.iter().map(|(_, data)| data);
        let exports = globals.filter(|data| !data.linkage.is_local() && !data.is_declaration());
        let entries = exports.map(|data| (symbol_name(data.name()).into(), signature(data)));
        Ok(Self::new(module.name.to_string(), entries.collect()))
    }

    fn of_llvm(module: &LlvmModule) -> Result<Self> {
        processor::check_module(&module.triple()?)?;
        // SAFETY: the module is live, and nothing changes it meanwhile.
        let interface = module.with_raw(|module| unsafe {
            let globals = walk::functions(module).chain(walk::variables(module));
            let globals = globals.chain(walk::aliases(module)).chain(walk::ifuncs(module));
            let exports = globals.filter(|&global| {
                let local = matches!(LLVMGetLinkage(global), linkage::INTERNAL | linkage::PRIVATE);
                !local && LLVMIsDeclaration(global) == 0
            });
            let entry = |global| {
                let is_alias = !LLVMIsAGlobalAlias(global).is_null();
                let target = if is_alias { LLVMAliasGetAliasee(global) } else { global };
                let signature =
                    (!LLVMIsAFunction(target).is_null()).then(|| Signature::read(target));
                (symbol_name(walk::name(global)).into(), signature)
            };
            Ok(exports.map(entry).collect())
        })?;
        Ok(Self::new(module.name()?, interface))
    }
}
