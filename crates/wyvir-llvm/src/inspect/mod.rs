//! Looking inside an [`LlvmModule`], and the small changes that linking and JITs call for.
//!
//! Larger changes are for Wyvir's own IR: see [`LlvmModule::to_module`].

mod edit;
mod ids;
mod types;
mod value;

use bstr::ByteSlice;
pub(crate) use ids::Ids;
pub use ids::ValueId;
pub use types::DetachedType;
pub(crate) use value::Class;
pub use value::LlvmValue;
use wyvir_ir::types::StructName;

use crate::ffi::*;
use crate::{Error, LlvmModule, Result};

impl LlvmModule {
    /// Its functions, declared or defined, in order.
    pub fn functions(&self) -> Result<Vec<ValueId>> {
        // SAFETY: the module is live, and the functions are its own.
        self.with_raw(|module| unsafe {
            Ok(walk::functions(module).map(|raw| self.ids.of(raw)).collect())
        })
    }

    /// Its global variables, in order.
    pub fn variables(&self) -> Result<Vec<ValueId>> {
        // SAFETY: the module is live, and the variables are its own.
        self.with_raw(|module| unsafe {
            Ok(walk::variables(module).map(|raw| self.ids.of(raw)).collect())
        })
    }

    /// The function of this name.
    pub fn function(&self, name: impl AsRef<[u8]>) -> Result<Option<ValueId>> {
        self.find(LLVMGetNamedFunctionWithLength, name.as_ref())
    }

    /// The global variable of this name.
    pub fn variable(&self, name: impl AsRef<[u8]>) -> Result<Option<ValueId>> {
        self.find(LLVMGetNamedGlobalWithLength, name.as_ref())
    }

    fn find(&self, lookup: ids::Lookup, name: &[u8]) -> Result<Option<ValueId>> {
        // SAFETY: the module is live, and the name comes with its length.
        self.with_raw(|module| unsafe {
            let found = lookup(module, name.as_ptr().cast(), name.len());
            Ok((!found.is_null()).then(|| self.ids.of(found)))
        })
    }

    /// The value that `id` stands for, or [`Error::Stale`].
    pub fn value(&self, id: ValueId) -> Result<LlvmValue<'_>> {
        // SAFETY: the module is live, and the ids are its own.
        let raw = self.with_raw(|module| unsafe { self.ids.resolve(module, id) })?;
        Ok(LlvmValue { module: self, raw })
    }

    /// The struct type of this name, even if nothing uses it.
    pub fn struct_type(&self, name: &str) -> Result<Option<DetachedType>> {
        let name = c_string(name)?;
        // SAFETY: the module is live, and so is any type of its context.
        self.with_raw(|module| unsafe {
            let found = LLVMGetTypeByName2(LLVMGetModuleContext(module), name.as_ptr());
            Ok((!found.is_null()).then(|| DetachedType::read(found)))
        })
    }

    /// The named struct types that it uses, in order.
    pub fn struct_types(&self) -> Result<Vec<DetachedType>> {
        // The C API cannot list them, but the printer starts with a line for each.
        let text = self.to_text()?;
        let spelt = text.lines().filter_map(|line| line.strip_prefix('%')?.rsplit_once(" = type "));
        let outline: String = spelt.map(|(name, _)| format!("%{name} = type {{}}\n")).collect();
        let outline =
            wyvir_ir::text::parse(outline).map_err(|why| Error::Parse(why.to_string()))?;
        let names = outline.structs.iter().filter_map(|(name, _)| match &**name {
            StructName::Text(name) => Some(name.to_str_lossy()),
            StructName::Number(_) => None,
        });
        names.filter_map(|name| self.struct_type(&name).transpose()).collect()
    }

    /// Its `source_filename`.
    pub fn source_filename(&self) -> Result<String> {
        let mut length = 0;
        // SAFETY: the module is live, and the bytes are copied at once.
        self.with_raw(|module| unsafe {
            Ok(walk::bytes(LLVMGetSourceFileName(module, &mut length), length).to_string())
        })
    }
}

fn misuse(why: impl Into<String>) -> Error {
    Error::Misuse(why.into())
}
