//! One engine used from many threads, and across a fork.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::*;

#[test]
fn eight_threads_compile_and_call_at_once() {
    let engine = engine();
    let counter = "@count = weak global i64 0
        define i64 @bump() {
          %old = atomicrmw add ptr @count, i64 1 seq_cst
          ret i64 %old
        }";
    let start = Barrier::new(8);
    let work = |thread: i64| {
        start.wait();
        let counter = compile(&engine, counter);
        for round in 0..20 {
            let (name, value) = (format!("f{thread}"), thread * 100 + round);
            let _callee = compile(&engine, &returning(&name, value));
            assert_eq!(get(&compile(&engine, &calling("caller", &name)), "caller"), value + 1);
            get(&counter, "bump");
        }
        counter
    };
    let counters = thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });
    // However they raced to define it, there is one variable.
    assert_eq!(get(&counters[0], "bump"), 160);
}

#[test]
fn a_forked_child_uses_the_engine_and_leaves_the_parents_code_alone() {
    let (engine, stop) = (engine(), AtomicBool::new(false));
    let mut inherited = Some(compile(&engine, &returning("inherited", 6)));
    let statuses = thread::scope(|scope| {
        scope.spawn(|| {
            while !stop.load(Ordering::Relaxed) {
                assert_eq!(get(&compile(&engine, &returning("busy", 1)), "busy"), 1);
            }
        });
        // SAFETY: the child uses only the engine, and ends without running the parent's handlers.
        let statuses = [(); 10].map(|()| unsafe {
            let (child, mut status) = (libc::fork(), 0);
            if child == 0 {
                let first = get(&compile(&engine, &calling("f", "inherited")), "f");
                inherited = None;
                libc::_exit((first + get(&compile(&engine, &returning("f", 35)), "f")) as i32);
            }
            libc::waitpid(child, &mut status, 0);
            libc::WEXITSTATUS(status)
        });
        stop.store(true, Ordering::Relaxed);
        statuses
    });
    assert_eq!(statuses, [42; 10]);
    assert_eq!(get(&inherited.unwrap(), "inherited"), 6);
}
