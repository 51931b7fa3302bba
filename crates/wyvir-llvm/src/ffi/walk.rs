//! Iterators and accessors over what is inside an LLVM module.
//!
//! Every function here is unsafe for one reason: its handle must be live and of the right kind, for
//! as long as the result is in use.

use std::iter;

use bstr::BStr;

use super::*;

/// The index of a function's own attributes, as opposed to a parameter's.
pub(crate) const FUNCTION_INDEX: c_uint = c_uint::MAX;

type Handle = *mut c_void;

/// One of LLVM's linked lists, which null ends.
pub(crate) unsafe fn list(
    first: Handle,
    next: unsafe fn(Handle) -> Handle,
) -> impl Iterator<Item = Handle> {
    let live = |handle: Handle| (!handle.is_null()).then_some(handle);
    // SAFETY: `next` only sees the list's own members.
    iter::successors(live(first), move |&handle| live(unsafe { next(handle) }))
}

pub(crate) unsafe fn functions(module: LLVMModuleRef) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: the caller's promise.
    unsafe { list(LLVMGetFirstFunction(module), LLVMGetNextFunction) }
}

pub(crate) unsafe fn definitions(module: LLVMModuleRef) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: the caller's promise.
    unsafe { functions(module).filter(|&function| LLVMIsDeclaration(function) == 0) }
}

pub(crate) unsafe fn blocks(function: LLVMValueRef) -> impl Iterator<Item = LLVMBasicBlockRef> {
    // SAFETY: the caller's promise.
    unsafe { list(LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock) }
}

pub(crate) unsafe fn instructions(block: LLVMBasicBlockRef) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: the caller's promise.
    unsafe { list(LLVMGetFirstInstruction(block), LLVMGetNextInstruction) }
}

pub(crate) unsafe fn name<'a>(value: LLVMValueRef) -> &'a BStr {
    let mut length = 0;
    // SAFETY: the caller's promise.
    unsafe { bytes(LLVMGetValueName2(value, &mut length), length) }
}

/// The value of a function's attribute `"key"="value"`.
pub(crate) unsafe fn string_attribute<'a>(function: LLVMValueRef, key: &str) -> Option<&'a BStr> {
    let (start, mut length) = (key.as_ptr().cast(), key.len() as c_uint);
    // SAFETY: the caller's promise.
    unsafe {
        let attribute = LLVMGetStringAttributeAtIndex(function, FUNCTION_INDEX, start, length);
        (!attribute.is_null())
            .then(|| bytes(LLVMGetStringAttributeValue(attribute, &mut length), length as usize))
    }
}

pub(crate) unsafe fn bytes<'a>(start: *const c_char, length: usize) -> &'a BStr {
    // LLVM's empty strings may start at null.
    if length == 0 {
        return BStr::new("");
    }
    // SAFETY: the caller's promise.
    BStr::new(unsafe { std::slice::from_raw_parts(start.cast::<u8>(), length) })
}

pub(crate) unsafe fn type_text(ty: LLVMTypeRef) -> String {
    // SAFETY: the caller's promise; the text is ours to free.
    unsafe { take_message(LLVMPrintTypeToString(ty)) }
}

pub(crate) unsafe fn variables(module: LLVMModuleRef) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: the caller's promise.
    unsafe { list(LLVMGetFirstGlobal(module), LLVMGetNextGlobal) }
}

pub(crate) unsafe fn aliases(module: LLVMModuleRef) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: the caller's promise.
    unsafe { list(LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias) }
}

pub(crate) unsafe fn ifuncs(module: LLVMModuleRef) -> impl Iterator<Item = LLVMValueRef> {
    // SAFETY: the caller's promise.
    unsafe { list(LLVMGetFirstGlobalIFunc(module), LLVMGetNextGlobalIFunc) }
}

pub(crate) unsafe fn operands(user: LLVMValueRef) -> impl DoubleEndedIterator<Item = LLVMValueRef> {
    // SAFETY: the caller's promise.
    unsafe { (0..LLVMGetNumOperands(user) as c_uint).map(move |index| LLVMGetOperand(user, index)) }
}

/// The attributes of a function's result (index 0), of a parameter, or of the function itself.
pub(crate) unsafe fn attributes(function: LLVMValueRef, index: c_uint) -> Vec<LLVMAttributeRef> {
    // SAFETY: the caller's promise; the vector has room for all.
    unsafe {
        let count = LLVMGetAttributeCountAtIndex(function, index);
        let mut attributes = vec![std::ptr::null_mut(); count as usize];
        LLVMGetAttributesAtIndex(function, index, attributes.as_mut_ptr());
        attributes
    }
}

pub(crate) unsafe fn has_attribute(function: LLVMValueRef, index: c_uint, name: &str) -> bool {
    // SAFETY: the caller's promise.
    unsafe {
        let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
        !LLVMGetEnumAttributeAtIndex(function, index, kind).is_null()
    }
}

/// The blocks that an instruction may go to: none, unless it is a terminator.
pub(crate) unsafe fn successors(
    instruction: LLVMValueRef,
) -> impl Iterator<Item = LLVMBasicBlockRef> {
    // SAFETY: the caller's promise.
    unsafe {
        let ends = !LLVMIsATerminatorInst(instruction).is_null();
        let count = if ends { LLVMGetNumSuccessors(instruction) } else { 0 };
        (0..count).map(move |index| LLVMGetSuccessor(instruction, index))
    }
}
