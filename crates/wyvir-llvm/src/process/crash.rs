//! Turns a crash inside LLVM into an error message and an exit status, for commands.

use std::ffi::c_int;
use std::sync::OnceLock;
use std::{mem, ptr};

use super::Busy;

/// The signals by which LLVM dies, and what each is called.
pub(super) const CRASHES: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "segmentation fault"),
    (libc::SIGBUS, "bus error"),
    (libc::SIGILL, "illegal instruction"),
    (libc::SIGFPE, "arithmetic exception"),
    (libc::SIGTRAP, "trap"),
    (libc::SIGABRT, "abort"),
];

static PREVIOUS: OnceLock<[libc::sigaction; CRASHES.len()]> = OnceLock::new();

/// From now on, a crash inside LLVM prints an error and ends the process with status 1.
///
/// This is for commands, since it takes over the process's signal handlers; a library should use
/// [`Compiler::isolated`](crate::Compiler::isolated). A crash anywhere else, as in the user's own
/// compiled code, stays what it was.
pub fn report_crashes() {
    PREVIOUS.get_or_init(|| {
        // SAFETY: zeroes are a valid `sigaction`, and the handler is async-signal-safe. It runs on
        // the alternate stack that Rust gives each thread, so a stack overflow is reported too.
        CRASHES.map(|(signal, _)| unsafe {
            let (mut action, mut previous): (libc::sigaction, _) = (mem::zeroed(), mem::zeroed());
            action.sa_sigaction = on_crash as extern "C" fn(c_int) as usize;
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, &mut previous);
            previous
        })
    });
}

extern "C" fn on_crash(signal: c_int) {
    let Some(index) = CRASHES.iter().position(|&(crash, _)| crash == signal) else { return };
    // SAFETY: only async-signal-safe functions are called, on live data.
    unsafe {
        if Busy::here() {
            let advice = "; the input holds something that LLVM cannot compile for this target\n";
            for text in ["error: LLVM crashed: ", CRASHES[index].1, advice] {
                libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len());
            }
            libc::_exit(1);
        }
        // Not LLVM's. An earlier handler sees a fault when the instruction runs again; with none,
        // the signal is sent again, since it may have come from `raise` or a trap.
        match PREVIOUS.get().map(|previous| &previous[index]) {
            Some(previous) if previous.sa_sigaction != libc::SIG_DFL => {
                libc::sigaction(signal, previous, ptr::null_mut());
            }
            _ => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
        }
    }
}
