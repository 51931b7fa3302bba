//! Compiles, on spare cores, the parts that are likely to be called next.
//!
//! Nothing is loaded or reported until it is called, so a wrong guess only costs a spare core's time.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{mem, process, ptr, thread};

use super::Lazy;
use crate::jit::runtime::lock::Lock;

/// Each guess that rests on another is this much less likely.
const DOUBT: f32 = 0.85;

/// No guess is made below these odds.
const LEAST_ODDS: f32 = 0.06;

/// A guess's odds halve with this many first calls, as the program moves on.
const HALF_LIFE: f64 = 10.0;

struct Guess {
    code: Weak<Lazy>,
    part: usize,
    odds: f32,
    /// How many first calls there had been when it was made.
    time: u64,
}

struct Pool {
    guesses: BinaryHeap<Guess>,
    time: u64,
    threads: usize,
    /// The process that has those threads: a forked child does not.
    process: u32,
    exiting: bool,
}

static POOL: Lock<Pool> =
    Lock::new(Pool { guesses: BinaryHeap::new(), time: 0, threads: 0, process: 0, exiting: false });

fn with_pool<T>(work: impl FnOnce(&mut Pool) -> T) -> T {
    POOL.with(|pool| {
        if mem::replace(&mut pool.process, process::id()) != pool.process {
            pool.threads = 0;
        }
        work(pool)
    })
}

/// Takes note of a part's first call.
pub(super) fn foresee(code: &Arc<Lazy>, part: usize) {
    let time = with_pool(|pool| {
        pool.time += 1;
        pool.time
    });
    // Exit handlers run newest first, and LLVM adds its own during its first compilations.
    if time.is_power_of_two() {
        // SAFETY: the handler only waits.
        unsafe { libc::atexit(finish) };
    }
    follow(code, part, 1.0, time);
}

/// Makes guesses about what a part calls.
fn follow(code: &Arc<Lazy>, part: usize, odds: f32, time: u64) {
    if code.spare_threads == 0 {
        return;
    }
    let guess = |(part, next): (usize, f32)| {
        let odds = odds * next * DOUBT;
        (odds >= LEAST_ODDS).then(|| Guess { code: Arc::downgrade(code), part, odds, time })
    };
    let guesses: Vec<_> = code.uncompiled_callees(part).filter_map(guess).collect();
    let wanted = with_pool(|pool| {
        let room = if pool.exiting { 0 } else { code.spare_threads.saturating_sub(pool.threads) };
        let wanted = room.min(guesses.len());
        pool.threads += wanted;
        pool.guesses.extend(guesses);
        wanted
    });
    for _ in 0..wanted {
        if without_signals(|| thread::Builder::new().name("wyvir".into()).spawn(work)).is_err() {
            with_pool(|pool| pool.threads -= 1);
        }
    }
}

fn work() {
    let next = |pool: &mut Pool| {
        let guess = if pool.exiting { None } else { pool.guesses.pop() };
        pool.threads -= usize::from(guess.is_none());
        guess
    };
    while let Some(Guess { code, part, odds, time }) = with_pool(next) {
        if let Some(code) = code.upgrade() {
            code.parts[part].compiled.make_unless_claimed(|| {
                follow(&code, part, odds, time);
                code.compile(part)
            });
        }
    }
}

/// Keeps LLVM's static objects from being destroyed under a compilation.
extern "C" fn finish() {
    let is_busy = |pool: &mut Pool| {
        pool.exiting = true;
        pool.threads > 0
    };
    while with_pool(is_busy) {
        thread::sleep(Duration::from_micros(200));
    }
}

/// A thread that is started in `work` never takes a signal that is meant for the program.
fn without_signals<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: zeroes are a valid set, and this thread's own mask is put back.
    unsafe {
        let (mut blocked, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut blocked);
        for fault in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP] {
            libc::sigdelset(&mut blocked, fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        let result = work();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        result
    }
}

impl Guess {
    fn rank(&self) -> f64 {
        f64::from(self.odds.log2()) + self.time as f64 / HALF_LIFE
    }
}

impl Ord for Guess {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().total_cmp(&other.rank())
    }
}

impl PartialOrd for Guess {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Guess {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Guess {}
