//! Spreads jobs over the cores. The threads last only as long as the call, so a fork loses none.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::Result;

/// Runs `job(i)` for each `i` in `order`, starting them in that order, on up to `threads` threads
/// (0 for one a core) of which the caller's is one. The results are in order of `i`.
///
/// After a failure no more jobs start, and the error is that of the first in `order` to fail, which
/// does not depend on timing, since every earlier job has started by then.
pub(super) fn run<T: Send>(
    order: &[usize],
    threads: usize,
    job: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let threads = match threads {
        0 if order.len() > 1 => thread::available_parallelism().map_or(1, NonZero::get),
        _ => threads,
    };
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done = Vec::new();
        loop {
            let turn = next.fetch_add(1, Relaxed);
            let Some(&index) = order.get(turn) else { return done };
            let result = job(index);
            if result.is_err() {
                next.store(order.len(), Relaxed);
            }
            done.push((turn, result));
        }
    };
    let mut done = thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        let spawn = |_| thread::Builder::new().name("wyvir".into()).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads.min(order.len())).filter_map(spawn).collect();
        let mut done = work();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|&(turn, _)| turn);
    let done = done.into_iter().map(|(turn, result)| Ok((order[turn], result?)));
    let mut results = done.collect::<Result<Vec<_>>>()?;
    results.sort_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
