//! Runs LLVM so that its fatal errors become ours to return.
//!
//! LLVM calls a handler on a fatal error ("Cannot select") and ends the process if the handler
//! returns. It is built without exceptions, so its frames cannot be unwound either. Work therefore
//! runs on a stack of its own, and the handler switches back to the caller's stack for good.
//!
//! A switch of stacks costs nanoseconds where a hand-off to another thread costs two wake-ups, it
//! needs no lock, and there is no thread to lose in a `fork`. The stack is also large enough for
//! LLVM's recursion, whatever the caller's own is.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::ffi::{c_char, copy_string};
use crate::{Error, Result};

/// Address space only: pages are backed as they are touched.
const STACK_SIZE: usize = if usize::BITS >= 64 { 256 << 20 } else { 16 << 20 };

thread_local! {
    /// The way out of the innermost `protect` on this thread, or null.
    static EXIT: Cell<*const Yielder<(), String>> = const { Cell::new(ptr::null()) };
    static FATAL_ERRORS: Cell<u64> = const { Cell::new(0) };
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// Runs `work` on this thread, on a large stack, and survives a fatal error inside LLVM.
///
/// After [`Error::Fatal`], the frames of `work` are gone without their destructors having run: what
/// they owned is leaked, and every LLVM object that they were changing must be leaked by its owner.
/// So `work` must not hold a lock, or lend its locals to another thread, across a call into LLVM.
pub(crate) fn protect<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // `try_with`, since a module may be dropped while the thread's locals are being destroyed.
    let stack = match SPARE_STACKS.try_with(|stacks| stacks.borrow_mut().pop()) {
        Ok(Some(stack)) => stack,
        _ => DefaultStack::new(STACK_SIZE).map_err(Error::system("map a stack for LLVM"))?,
    };
    // The coroutine copies its closure and result through a small slot; references always fit.
    let (mut work, mut outcome) = (Some(work), None);
    let body = |exit: &Yielder<(), String>, ()| {
        EXIT.set(exit);
        outcome = work.take().map(|work| panic::catch_unwind(AssertUnwindSafe(work)));
    };
    // SAFETY: the coroutine is finished or reset below, before what it borrows goes away.
    let mut coroutine = unsafe { Coroutine::with_stack_unchecked(stack, body) };
    let outer = EXIT.get();
    let end = coroutine.resume(());
    EXIT.set(outer);
    // SAFETY: by this function's contract, nothing refers to the frames left on the stack.
    unsafe { coroutine.force_reset() };
    let stack = coroutine.into_stack();
    let _ = SPARE_STACKS.try_with(|stacks| stacks.borrow_mut().push(stack));

    if let CoroutineResult::Yield(reason) = end {
        FATAL_ERRORS.set(FATAL_ERRORS.get() + 1);
        return Err(Error::Fatal(reason));
    }
    outcome.expect("the work ran to its end").unwrap_or_else(|payload| {
        match payload.downcast::<Error>() {
            Ok(error) => Err(*error),
            Err(payload) => panic::resume_unwind(payload),
        }
    })
}

/// How many fatal errors this thread has survived, to tell whether one struck during some work.
pub(crate) fn fatal_errors() -> u64 {
    FATAL_ERRORS.get()
}

/// Makes the enclosing [`protect`] return `error`, from Rust code that has no `Result` to return.
pub(crate) fn fail(error: Error) -> ! {
    assert!(!EXIT.get().is_null(), "{error}");
    panic::resume_unwind(Box::new(error))
}

/// LLVM's fatal error handler.
pub(crate) unsafe extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { copy_string(reason) };
    // SAFETY: a non-null `EXIT` belongs to the coroutine that is running on this thread.
    match unsafe { EXIT.get().as_ref() } {
        Some(exit) => exit.suspend(reason.trim_end().to_owned()),
        // Another user of the same libLLVM: it gets what it would have got without us.
        None => eprintln!("LLVM ERROR: {reason}"),
    }
}
