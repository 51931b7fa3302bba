//! Exit handlers of loaded code.
//!
//! They are registered with the C library under a handle of their own, as a shared library's are,
//! so they run when the code is unloaded or the process exits, whichever comes first.

use std::any::Any;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use super::glibc::*;
use super::memory::{Extent, Memory};
use crate::jit::{Result, arch};

type Owner = dyn Any + Send + Sync;

unsafe extern "C" {
    static __dso_handle: u8;
}

/// The functions that take over from the C library's. Each is reached through a stub that adds
/// the caller's [`Exits`] as a fourth argument.
const REPLACEMENTS: [(&str, *const ()); 6] = [
    ("atexit", at_exit as _),
    ("__cxa_atexit", at_exit as _),
    ("at_quick_exit", at_quick_exit as _),
    ("pthread_atfork", __register_atfork as _),
    ("__cxa_thread_atexit", at_thread_exit as _),
    ("__cxa_thread_atexit_impl", at_thread_exit as _),
];

/// The handlers of one unit of loaded code. Its address is their handle.
#[derive(Default)]
pub(crate) struct Exits {
    stubs: OnceLock<Memory>,
    /// What a pending thread-exit handler keeps alive.
    owner: OnceLock<Weak<Owner>>,
    /// Whether there may be handlers, and running them has not begun.
    pending: AtomicBool,
}

impl Exits {
    /// The address to use for `name`, if it is one of the C library's that this replaces.
    pub(crate) fn find(self: &Arc<Self>, name: &[u8]) -> Result<Option<usize>> {
        // Code only passes `__dso_handle` on to the replacements, so any nearby address will do.
        let index = REPLACEMENTS.iter().position(|(replaced, _)| replaced.as_bytes() == name);
        match index.or((name == b"__dso_handle").then_some(0)) {
            Some(index) => Ok(Some(self.stubs()? + index * arch::CONTEXT_STUB_SIZE)),
            None => Ok(None),
        }
    }

    fn stubs(self: &Arc<Self>) -> Result<usize> {
        if let Some(stubs) = self.stubs.get() {
            return Ok(stubs.text_address());
        }
        self.pending.store(true, Ordering::Relaxed);
        let context = Arc::as_ptr(self) as usize;
        let code = REPLACEMENTS.map(|(_, target)| arch::context_stub(target as usize, context));
        let mut memory = Memory::allocate(Extent::of(size_of_val(&code)), Extent::EMPTY)?;
        memory.write_text(code.as_flattened())?;
        Ok(self.stubs.get_or_init(|| memory).text_address())
    }

    pub(crate) fn set_owner(&self, owner: Weak<Owner>) {
        self.owner.get_or_init(|| owner);
    }

    /// Has `destructor` run with the exit handlers: after those that are registered later.
    ///
    /// # Safety
    /// It is a function of no arguments that stays loaded until [`Exits::run`].
    pub(crate) unsafe fn push(&self, destructor: usize) {
        self.pending.store(true, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe {
            let handler = std::mem::transmute::<usize, Handler>(destructor);
            at_exit(handler, std::ptr::null_mut(), 0, self);
        }
    }

    /// Has the handlers run at exit before all that the process has registered so far.
    ///
    /// A handler that is compiled on its first call needs LLVM's static objects, each of whose
    /// destructors is registered when a compilation first uses it.
    pub(crate) fn move_to_front(&self) {
        unsafe extern "C" fn run(exits: *mut c_void) {
            // SAFETY: this is itself one of the handlers, so their code is still loaded.
            unsafe { (*exits.cast::<Exits>()).run() };
        }
        if self.pending.load(Ordering::Relaxed) {
            // SAFETY: `Exits::run` removes the handler before `self` goes.
            unsafe { at_exit(Some(run), self.handle().cast_mut(), 0, self) };
        }
    }

    /// Runs the pending exit handlers, newest first, and withdraws the other kinds.
    ///
    /// # Safety
    /// Their code is still loaded.
    pub(crate) unsafe fn run(&self) {
        if self.pending.swap(false, Ordering::Relaxed) {
            // SAFETY: the caller's promise.
            unsafe { __cxa_finalize(self.handle()) };
        }
    }

    fn handle(&self) -> *const c_void {
        std::ptr::from_ref(self).cast()
    }
}

/// Serves `atexit` too, whose handlers ignore the argument.
unsafe extern "C" fn at_exit(
    run: Handler,
    argument: *mut c_void,
    _: usize,
    exits: &Exits,
) -> c_int {
    // SAFETY: `Exits::run` removes the handler before its code goes.
    unsafe { __cxa_atexit(run, argument, exits.handle()) }
}

unsafe extern "C" fn at_quick_exit(run: Handler, _: usize, _: usize, exits: &Exits) -> c_int {
    // SAFETY: as for `at_exit`.
    unsafe { __cxa_at_quick_exit(run, exits.handle()) }
}

unsafe extern "C" fn at_thread_exit(
    run: unsafe extern "C" fn(*mut c_void),
    argument: *mut c_void,
    _: usize,
    exits: &Exits,
) -> c_int {
    struct Pending {
        run: unsafe extern "C" fn(*mut c_void),
        argument: *mut c_void,
        _code: Arc<Owner>,
    }
    unsafe extern "C" fn finish(pending: *mut c_void) {
        // SAFETY: it was boxed below, and keeps the handler's code loaded.
        unsafe {
            let pending = Box::from_raw(pending.cast::<Pending>());
            (pending.run)(pending.argument);
        }
    }
    // Code that is already being unloaded will not see the thread end.
    let Some(_code) = exits.owner.get().and_then(Weak::upgrade) else { return 0 };
    let pending = Box::into_raw(Box::new(Pending { run, argument, _code }));
    // SAFETY: `finish` takes what is passed here, and is part of the binary that the handle names.
    unsafe { __cxa_thread_atexit_impl(Some(finish), pending.cast(), &raw const __dso_handle) }
}
