//! A value that one thread makes while the others wait.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::jit::runtime::lock::Lock;

/// Unlike a `OnceLock`, it does not have a forked child wait for a thread that only its parent has.
pub(super) struct Claim<T> {
    /// The process in which a thread has started on the value, or 0.
    process: AtomicU32,
    value: OnceLock<T>,
}

impl<T> Claim<T> {
    pub(super) fn new() -> Self {
        Self { process: AtomicU32::new(0), value: OnceLock::new() }
    }

    pub(super) fn is_claimed(&self) -> bool {
        self.process.load(Ordering::Relaxed) != 0
    }

    /// `make` must not panic.
    pub(super) fn make_unless_claimed(&self, make: impl FnOnce() -> T) {
        static NO_FORK: Lock<()> = Lock::new(());
        let process = std::process::id();
        if self.value.get().is_none() && self.process.swap(process, Ordering::Relaxed) != process {
            let value = make();
            NO_FORK.with(|()| self.value.get_or_init(|| value));
        }
    }

    pub(super) fn get_or_make(&self, make: impl FnOnce() -> T) -> &T {
        self.make_unless_claimed(make);
        self.value.wait()
    }
}
