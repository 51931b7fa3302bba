//! LLVM's C API, bound by name on first use.
//!
//! Nothing links to libLLVM. Each function looks itself up when first called, so start-up pays only
//! for what it uses, and a function that a newer LLVM has dropped matters only to its callers.

#![allow(non_snake_case)]

use std::ffi::{CStr, CString};
pub(crate) use std::ffi::{c_char, c_int, c_uint, c_void};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::{Error, Llvm, Result, protect};

/// Declares C functions as free `unsafe fn`s of the same name and signature.
macro_rules! llvm_functions {
    ($($(#[$meta:meta])* fn $name:ident($($arg:ident: $ty:ty),* $(,)?) $(-> $ret:ty)?;)*) => {$(
        $(#[$meta])*
        #[inline]
        #[allow(clippy::too_many_arguments)]
        pub(crate) unsafe fn $name($($arg: $ty),*) $(-> $ret)? {
            static SYMBOL: $crate::ffi::Symbol = $crate::ffi::Symbol::new(stringify!($name));
            type Function = unsafe extern "C" fn($($ty),*) $(-> $ret)?;
            // SAFETY: the signature is the header's, and the caller keeps the function's contract.
            unsafe {
                std::mem::transmute::<*mut std::ffi::c_void, Function>(SYMBOL.address())($($arg),*)
            }
        }
    )*};
}

/// Declares pointer types for the C API's opaque handles.
macro_rules! opaque_handles {
    ($($name:ident),* $(,)?) => {$(
        pub(crate) type $name = *mut std::ffi::c_void;
    )*};
}

pub(crate) mod enums;
pub(crate) mod interpreter;
mod table;
pub(crate) mod walk;

pub(crate) use table::*;

/// A function of libLLVM and, once it has been called, its address.
pub(crate) struct Symbol {
    name: &'static str,
    address: AtomicPtr<c_void>,
}

impl Symbol {
    pub(crate) const fn new(name: &'static str) -> Symbol {
        Symbol { name, address: AtomicPtr::new(std::ptr::null_mut()) }
    }

    #[inline]
    pub(crate) fn address(&self) -> *mut c_void {
        let address = self.address.load(Ordering::Acquire);
        if address.is_null() { self.resolve() } else { address }
    }

    #[cold]
    fn resolve(&self) -> *mut c_void {
        let found = Llvm::load()
            .and_then(|llvm| llvm.symbol(self.name).ok_or(Error::MissingFunction(self.name)));
        let address = found.unwrap_or_else(|error| protect::fail(error));
        self.address.store(address, Ordering::Release);
        address
    }
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Nul(text.to_owned()))
}

/// Copies a C string that stays LLVM's. Null reads as empty.
///
/// # Safety
/// `text` is null or a live C string.
pub(crate) unsafe fn copy_string(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Copies and frees a message that LLVM handed over. Null reads as empty.
///
/// # Safety
/// `message` is null or is the caller's to pass to `LLVMDisposeMessage`.
pub(crate) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller's promise; disposing of null does nothing.
    unsafe {
        let text = copy_string(message);
        LLVMDisposeMessage(message);
        text
    }
}

/// Consumes an `LLVMErrorRef`, where null is success.
///
/// # Safety
/// `error` is null or has not been consumed.
pub(crate) unsafe fn take_error(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: asking for the message consumes the error; the message is then ours to free.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = copy_string(message);
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}

/// An owned `MemoryBuffer`, whose bytes may be borrowed for `'a`.
pub(crate) struct Buffer<'a>(LLVMMemoryBufferRef, PhantomData<&'a [u8]>);

impl<'a> Buffer<'a> {
    /// A view of `bytes`. It has no terminating NUL, which the text parser needs.
    pub(crate) fn borrowing(bytes: &'a [u8], name: &CStr) -> Buffer<'a> {
        let (start, name) = (bytes.as_ptr().cast(), name.as_ptr());
        // SAFETY: the bytes outlive the buffer, and the name is copied.
        let raw = unsafe { LLVMCreateMemoryBufferWithMemoryRange(start, bytes.len(), name, 0) };
        Buffer(raw, PhantomData)
    }

    /// A NUL-terminated copy of `bytes`.
    pub(crate) fn copying(bytes: &[u8], name: &CStr) -> Buffer<'static> {
        let (start, name) = (bytes.as_ptr().cast(), name.as_ptr());
        // SAFETY: both the bytes and the name are copied.
        let raw = unsafe { LLVMCreateMemoryBufferWithMemoryRangeCopy(start, bytes.len(), name) };
        Buffer(raw, PhantomData)
    }

    /// # Safety
    /// `raw` is a live buffer that the caller owns.
    pub(crate) unsafe fn from_raw(raw: LLVMMemoryBufferRef) -> Buffer<'static> {
        Buffer(raw, PhantomData)
    }

    pub(crate) fn as_raw(&self) -> LLVMMemoryBufferRef {
        self.0
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: the buffer is live, never null, and never changes.
        unsafe {
            std::slice::from_raw_parts(LLVMGetBufferStart(self.0).cast(), LLVMGetBufferSize(self.0))
        }
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: we own the buffer.
        unsafe { LLVMDisposeMemoryBuffer(self.0) }
    }
}
