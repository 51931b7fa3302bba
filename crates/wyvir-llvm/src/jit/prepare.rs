//! Takes out of a module what holds only in a statically linked executable.
//!
//! A front end that expects one says that imports are nearby, and that thread-locals lie at fixed
//! distances from the thread pointer. Loaded code is more like a shared library.

use crate::ffi::enums::linkage;
use crate::ffi::*;
use crate::{LlvmModule, Result};

const GENERAL_DYNAMIC: c_int = 1;
const DEFAULT_VISIBILITY: c_int = 0;
const HIDDEN_VISIBILITY: c_int = 1;

pub(super) fn for_loading(module: &mut LlvmModule) -> Result<()> {
    // SAFETY: the module is live and valid, and stays so.
    module.with_raw(|module| unsafe {
        clear_pie_level(module);
        for variable in walk::variables(module).collect::<Vec<_>>() {
            if LLVMIsThreadLocal(variable) != 0 {
                LLVMSetThreadLocalMode(variable, GENERAL_DYNAMIC);
            }
            if may_be_far(variable) {
                redeclare_variable(module, variable);
            }
        }
        // Calls reach anywhere, through the linker's stubs.
        let imports = walk::functions(module).filter(|&f| may_be_far(f) && is_address_taken(f));
        for function in imports.collect::<Vec<_>>() {
            redeclare_function(module, function);
        }
        Ok(())
    })
}

/// As [`for_loading`], for functions whose addresses are their stubs'.
pub(super) fn behind_stubs(module: &mut LlvmModule) -> Result<()> {
    for_loading(module)?;
    // SAFETY: the module is live and valid, and stays so.
    module.with_raw(|module| unsafe {
        // LLVM refers to a visible `dso_local` function by a label, which no linker can redirect.
        for function in walk::definitions(module) {
            use linkage::*;
            if !matches!(LLVMGetLinkage(function), INTERNAL | PRIVATE | AVAILABLE_EXTERNALLY) {
                LLVMSetVisibility(function, HIDDEN_VISIBILITY);
            }
        }
        Ok(())
    })
}

/// # Safety
/// `module` is live and valid.
unsafe fn clear_pie_level(module: LLVMModuleRef) {
    let name = c"llvm.module.flags".as_ptr();
    // SAFETY: the caller's promise; a valid flag is a behaviour, a key and a value.
    unsafe {
        let count = LLVMGetNamedMetadataNumOperands(module, name);
        let mut flags = vec![std::ptr::null_mut(); count as usize];
        LLVMGetNamedMetadataOperands(module, name, flags.as_mut_ptr());
        for flag in flags {
            let mut length = 0;
            let key = LLVMGetMDString(LLVMGetOperand(flag, 1), &mut length);
            if walk::bytes(key, length as usize) == "PIE Level" {
                let zero = LLVMConstNull(LLVMInt32TypeInContext(LLVMGetModuleContext(module)));
                LLVMReplaceMDNodeOperandWith(flag, 2, LLVMValueAsMetadata(zero));
            }
        }
    }
}

/// # Safety
/// `global` is a live function or variable.
unsafe fn may_be_far(global: LLVMValueRef) -> bool {
    // SAFETY: the caller's promise.
    unsafe { LLVMIsDeclaration(global) != 0 && LLVMGetVisibility(global) == DEFAULT_VISIBILITY }
}

/// # Safety
/// `function` is live.
unsafe fn is_address_taken(function: LLVMValueRef) -> bool {
    // SAFETY: the caller's promise. A call's last operand is its callee.
    unsafe {
        walk::list(LLVMGetFirstUse(function), LLVMGetNextUse).any(|usage| {
            let user = LLVMGetUser(usage);
            let is_call = !LLVMIsACallInst(user).is_null() || !LLVMIsAInvokeInst(user).is_null();
            !is_call || LLVMGetOperandUse(user, LLVMGetNumOperands(user) as c_uint - 1) != usage
        })
    }
}

/// The C API cannot read or clear `dso_local`, so a new declaration takes the old one's place.
///
/// # Safety
/// `old` is a variable that `module` declares, and is not used again.
unsafe fn redeclare_variable(module: LLVMModuleRef, old: LLVMValueRef) {
    // SAFETY: the caller's promise.
    unsafe {
        let space = LLVMGetPointerAddressSpace(LLVMTypeOf(old));
        let ty = LLVMGlobalGetValueType(old);
        let new = LLVMAddGlobalInAddressSpace(module, ty, c"".as_ptr(), space);
        LLVMSetGlobalConstant(new, LLVMIsGlobalConstant(old));
        LLVMSetThreadLocalMode(new, LLVMIsThreadLocal(old));
        LLVMSetAlignment(new, LLVMGetAlignment(old));
        replace(old, new, LLVMDeleteGlobal);
    }
}

/// # Safety
/// `old` is a function that `module` declares, and is not used again.
unsafe fn redeclare_function(module: LLVMModuleRef, old: LLVMValueRef) {
    // SAFETY: the caller's promise.
    unsafe {
        if LLVMGetIntrinsicID(old) != 0 || LLVMGetPointerAddressSpace(LLVMTypeOf(old)) != 0 {
            return;
        }
        let new = LLVMAddFunction(module, c"".as_ptr(), LLVMGlobalGetValueType(old));
        LLVMSetFunctionCallConv(new, LLVMGetFunctionCallConv(old));
        for index in (0..=LLVMCountParams(old)).chain([walk::FUNCTION_INDEX]) {
            for attribute in walk::attributes(old, index) {
                LLVMAddAttributeAtIndex(new, index, attribute);
            }
        }
        replace(old, new, LLVMDeleteFunction);
    }
}

/// # Safety
/// The two are globals of one type and module, and `delete` is for their kind.
unsafe fn replace(old: LLVMValueRef, new: LLVMValueRef, delete: unsafe fn(LLVMValueRef)) {
    // SAFETY: the caller's promise.
    unsafe {
        let name = walk::name(old).to_vec();
        LLVMSetLinkage(new, LLVMGetLinkage(old));
        LLVMReplaceAllUsesWith(old, new);
        delete(old);
        LLVMSetValueName2(new, name.as_ptr().cast(), name.len());
    }
}
