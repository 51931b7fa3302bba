//! Puts static constructors and destructors in `.init_array` and `.fini_array`.
//!
//! Through the C API, LLVM's ELF back ends write the obsolete `.ctors` and `.dtors`, with no switch
//! to change that. LLD does not convert those, so a program that it links never runs them.

use std::ffi::{CStr, CString};

use wyvir_target::{Backend, ObjectFormat, Triple};

use crate::ffi::enums::linkage::{AVAILABLE_EXTERNALLY, PRIVATE};
use crate::ffi::*;

/// The priority of an entry that asks for none. Its section has no suffix.
const DEFAULT_PRIORITY: u64 = 65535;

/// One element of `llvm.global_ctors` or `llvm.global_dtors`.
struct Entry {
    priority: u64,
    function: LLVMValueRef,
    /// The global with which the entry is kept or discarded, or null.
    key: LLVMValueRef,
}

/// # Safety
/// `module` is live and valid, and has the triple's data layout.
pub(super) unsafe fn lower(module: LLVMModuleRef, triple: &Triple) {
    // GPUs run constructors by means of their own, and AVR's start-up code reads `.ctors`.
    let own_way = matches!(triple.backend(), Some(Backend::AmdGpu | Backend::Nvptx | Backend::Avr));
    if triple.object_format() == ObjectFormat::Elf && !own_way {
        // SAFETY: the caller's promise.
        unsafe {
            lower_list(module, c"llvm.global_ctors", ".init_array");
            lower_list(module, c"llvm.global_dtors", ".fini_array");
        }
    }
}

unsafe fn lower_list(module: LLVMModuleRef, name: &CStr, section: &str) {
    // SAFETY: the module is valid, so the list has no uses and its entries have three fields.
    unsafe {
        let list = LLVMGetNamedGlobal(module, name.as_ptr());
        if list.is_null() || LLVMIsDeclaration(list) != 0 {
            return;
        }
        let Some(entries) = entries(LLVMGetInitializer(list)) else { return };
        for Entry { priority, function, key } in entries {
            let key_is_elsewhere = !key.is_null()
                && (LLVMIsDeclaration(key) != 0 || LLVMGetLinkage(key) == AVAILABLE_EXTERNALLY);
            if key_is_elsewhere {
                continue;
            }
            let section = match priority {
                DEFAULT_PRIORITY.. => section.to_owned(),
                _ => format!("{section}.{priority}"),
            };
            let pointer = LLVMTypeOf(function);
            let slot = LLVMAddGlobal(module, pointer, c"".as_ptr());
            LLVMSetInitializer(slot, function);
            LLVMSetLinkage(slot, PRIVATE);
            LLVMSetSection(slot, CString::new(section).expect("it has no NUL").as_ptr());
            LLVMSetAlignment(
                slot,
                LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(module), pointer),
            );
            if !key.is_null() && !LLVMIsAGlobalObject(key).is_null() {
                LLVMSetComdat(slot, LLVMGetComdat(key));
            }
        }
        LLVMDeleteGlobal(list);
    }
}

/// The entries up to the first null one. `None` if one is not plain, such as a signed pointer.
unsafe fn entries(array: LLVMValueRef) -> Option<Vec<Entry>> {
    let live = |value: LLVMValueRef| (!value.is_null()).then_some(value);
    // SAFETY: `array` is a constant, and an element that is not there reads as null.
    unsafe {
        (0..)
            .map_while(|index| live(LLVMGetAggregateElement(array, index)))
            .map(|entry| [0, 1, 2].map(|field| LLVMGetAggregateElement(entry, field)))
            .take_while(|&[_, function, _]| LLVMIsNull(function) == 0)
            .map(|[priority, function, key]| {
                Some(Entry {
                    priority: LLVMConstIntGetZExtValue(live(LLVMIsAConstantInt(priority))?),
                    function: live(LLVMIsAGlobalValue(function))?,
                    key: LLVMIsAGlobalValue(key),
                })
            })
            .collect()
    }
}
