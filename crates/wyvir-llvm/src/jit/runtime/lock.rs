//! A lock that a forked child never inherits in the locked state.

use std::cell::Cell;
use std::sync::{Mutex, Once, PoisonError, RwLock, RwLockWriteGuard};

/// Held shared inside every [`Lock`], and exclusively across `fork`.
static GATE: RwLock<()> = RwLock::new(());

thread_local! {
    static CLOSED: Cell<Option<RwLockWriteGuard<'static, ()>>> = const { Cell::new(None) };
}

extern "C" fn before_fork() {
    CLOSED.set(Some(GATE.write().unwrap_or_else(PoisonError::into_inner)));
}

extern "C" fn after_fork() {
    CLOSED.take();
}

/// A mutex for short sections, which `fork` waits for.
#[derive(Default)]
pub(crate) struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// Runs `section` on the value. It must not take another `Lock`, or drop anything that does.
    pub(crate) fn with<R>(&self, section: impl FnOnce(&mut T) -> R) -> R {
        static WATCH_FORKS: Once = Once::new();
        WATCH_FORKS.call_once(|| {
            // SAFETY: the handlers only take and release `GATE`, on the forking thread.
            unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(after_fork)) };
        });
        let _open = GATE.read().unwrap_or_else(PoisonError::into_inner);
        section(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
