//! What the engine needs of glibc beyond POSIX.

#![allow(clippy::missing_safety_doc, reason = "the contracts are glibc's")]

use std::ffi::{c_char, c_int, c_uint, c_void};

pub(super) type Handler = Option<unsafe extern "C" fn(*mut c_void)>;

pub(super) const MFD_CLOEXEC: c_uint = 1;
pub(super) const RTLD_DI_LINKMAP: c_int = 2;
pub(super) const MADV_NOHUGEPAGE: c_int = 15;

/// Where no engine can be made, these only have to link.
macro_rules! functions {
    ($(fn $name:ident($($arg:ident: $ty:ty),*) $(-> $ret:ty)?;)*) => {$(
        #[cfg(jit)]
        unsafe extern "C" {
            pub(super) fn $name($($arg: $ty),*) $(-> $ret)?;
        }
        #[cfg(not(jit))]
        pub(super) unsafe extern "C" fn $name($(_: $ty),*) $(-> $ret)? {
            unreachable!("there is no engine on this platform")
        }
    )*};
}

functions! {
    fn __cxa_atexit(handler: Handler, argument: *mut c_void, handle: *const c_void) -> c_int;
    fn __cxa_at_quick_exit(handler: Handler, handle: *const c_void) -> c_int;
    fn __cxa_thread_atexit_impl(handler: Handler, argument: *mut c_void, dso: *const u8) -> c_int;
    fn __cxa_finalize(handle: *const c_void);
    fn __register_atfork(before: Handler, parent: Handler, child: Handler, handle: *const c_void) -> c_int;
    fn __errno_location() -> *mut c_int;
    fn memfd_create(name: *const c_char, flags: c_uint) -> c_int;
    fn dlvsym(library: *mut c_void, name: *const c_char, version: *const c_char) -> *mut c_void;
    fn dlinfo(library: *mut c_void, request: c_int, answer: *mut c_void) -> c_int;
}
