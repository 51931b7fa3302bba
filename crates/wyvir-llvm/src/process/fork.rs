//! Makes `fork` wait for threads that are inside LLVM.
//!
//! LLVM takes locks of its own, around its pass registry for one. A child forked while another
//! thread holds one would wait for it for ever. Threads never wait for each other here, only for a
//! fork, and a fork for them.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

static BUSY_THREADS: AtomicUsize = AtomicUsize::new(0);
static PENDING_FORKS: AtomicUsize = AtomicUsize::new(0);
static HANDLERS_SET: AtomicBool = AtomicBool::new(false);

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Marks this thread as inside LLVM, which it must leave without the help of any other thread.
pub(crate) struct Busy(PhantomData<*const ()>);

impl Busy {
    pub(crate) fn enter() -> Busy {
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            if !HANDLERS_SET.load(SeqCst) && !HANDLERS_SET.swap(true, SeqCst) {
                // SAFETY: the handlers touch only the atomics above.
                unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
            }
            BUSY_THREADS.fetch_add(1, SeqCst);
            while PENDING_FORKS.load(SeqCst) > 0 {
                BUSY_THREADS.fetch_sub(1, SeqCst);
                wait_while(|| PENDING_FORKS.load(SeqCst) > 0);
                BUSY_THREADS.fetch_add(1, SeqCst);
            }
        }
        Busy(PhantomData)
    }

    /// Whether this thread is inside LLVM. A signal handler may ask.
    pub(crate) fn here() -> bool {
        DEPTH.get() > 0
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        if DEPTH.replace(DEPTH.get() - 1) == 1 {
            BUSY_THREADS.fetch_sub(1, SeqCst);
        }
    }
}

/// Runs `work` while the other threads are kept out of LLVM, as they are for a fork.
pub(crate) fn alone<T>(work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    before();
    let result = work();
    in_parent();
    result
}

/// Polls, since forks are rare and a lock would itself need care across one.
fn wait_while(condition: impl Fn() -> bool) {
    while condition() {
        thread::sleep(Duration::from_micros(200));
    }
}

extern "C" fn before() {
    PENDING_FORKS.fetch_add(1, SeqCst);
    wait_while(|| BUSY_THREADS.load(SeqCst) > usize::from(Busy::here()));
}

extern "C" fn in_parent() {
    PENDING_FORKS.fetch_sub(1, SeqCst);
}

extern "C" fn in_child() {
    PENDING_FORKS.store(0, SeqCst);
    BUSY_THREADS.store(usize::from(Busy::here()), SeqCst);
}
