//! Changes that free no value. The module is verified again before it is next used.

use wyvir_ir::attr::{AttrKind, AttrShape};
use wyvir_ir::global::{DllStorage, Linkage, Visibility};

use super::value::{Class, LINKAGES};
use super::{ValueId, misuse};
use crate::ffi::enums::type_kind;
use crate::ffi::*;
use crate::{LlvmModule, Result};

impl LlvmModule {
    /// Renames the module.
    pub fn set_name(&mut self, name: &str) -> Result<()> {
        self.with_raw(|module| {
            // SAFETY: the module is live, and the name is copied.
            unsafe { LLVMSetModuleIdentifier(module, name.as_ptr().cast(), name.len()) };
            Ok(())
        })
    }

    /// Renames a value, adding a number if the name is taken.
    pub fn rename(&mut self, id: ValueId, name: &str) -> Result<()> {
        let (text, raw) = (c_string(name)?, self.value(id)?.raw);
        self.changed();
        // SAFETY: the value is live, and the name is copied.
        self.with_raw(|_| unsafe {
            let is_global = !LLVMIsAGlobalValue(raw).is_null();
            if is_global && name.is_empty() {
                return Err(misuse("a global's name cannot be taken away"));
            }
            let is_void = LLVMGetTypeKind(LLVMTypeOf(raw)) == type_kind::VOID;
            if !is_global && (is_void || !LLVMIsAConstant(raw).is_null()) {
                return Err(misuse(
                    "a constant, or an instruction with no result, cannot have a name",
                ));
            }
            LLVMSetValueName2(raw, text.as_ptr(), name.len());
            self.ids.rename(id, walk::name(raw));
            Ok(())
        })
    }

    /// Sets a global's linkage.
    pub fn set_linkage(&mut self, global: ValueId, linkage: Linkage) -> Result<()> {
        let row =
            LINKAGES.iter().find(|row| row.0 == linkage).expect("the table has every linkage");
        self.set(global, LLVMSetLinkage, row.1)
    }

    /// Sets a global's visibility.
    pub fn set_visibility(&mut self, global: ValueId, visibility: Visibility) -> Result<()> {
        self.set(global, LLVMSetVisibility, visibility.code() as c_int)
    }

    /// Sets whether a global is imported from a DLL or exported by one.
    pub fn set_dll_storage(&mut self, global: ValueId, storage: Option<DllStorage>) -> Result<()> {
        self.set(global, LLVMSetDLLStorageClass, storage.map_or(0, DllStorage::code) as c_int)
    }

    fn set(
        &mut self,
        global: ValueId,
        setter: unsafe fn(LLVMValueRef, c_int),
        to: c_int,
    ) -> Result<()> {
        self.changed();
        // SAFETY: the value is a live global, and the number is one of the setter's enumeration.
        self.value(global)?.read_as(Class::GLOBAL, |raw| unsafe { setter(raw, to) })
    }

    /// Gives a function an attribute that takes no argument, such as `noinline`.
    pub fn add_attribute(&mut self, function: ValueId, kind: AttrKind) -> Result<()> {
        const ASYNCHRONOUS: u64 = 2;
        let name = kind.name();
        let argument = match kind.shape() {
            AttrShape::Flag => 0,
            _ if kind == AttrKind::UwTable => ASYNCHRONOUS,
            _ => return Err(misuse(format!("the attribute `{name}` needs an argument"))),
        };
        self.changed();
        // SAFETY: the value is a live function, and the attribute is of its context.
        self.value(function)?
            .read_as(Class::FUNCTION, |raw| unsafe {
                let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
                let context = LLVMGetTypeContext(LLVMTypeOf(raw));
                (kind != 0).then(|| {
                    let attribute = LLVMCreateEnumAttribute(context, kind, argument);
                    LLVMAddAttributeAtIndex(raw, walk::FUNCTION_INDEX, attribute);
                })
            })?
            .ok_or_else(|| misuse(format!("the loaded LLVM has no attribute `{name}`")))
    }
}
