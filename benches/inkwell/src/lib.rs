//! What the two programs share. Each builds the same module with the system's allocator and prints
//! the seconds that took; given `--print`, it prints the module instead, so the two can be compared.
//!
//! The module has [`FUNCTIONS`] functions of [`ROUNDS`] rounds. A round is 20 instructions in three
//! blocks: integer and floating-point arithmetic, casts, an address, a load, a store, a comparison, a
//! select, a call, branches and a phi.

use std::time::Instant;

pub const FUNCTIONS: usize = 1000;
pub const ROUNDS: u64 = 50;
pub const TRIPLE: &str = "x86_64-unknown-linux-gnu";
pub const LAYOUT: &str =
    "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

pub fn measure<M>(build: impl FnOnce() -> M, text: impl FnOnce(&M) -> String) {
    let start = Instant::now();
    let module = build();
    let seconds = start.elapsed().as_secs_f64();
    if std::env::args().any(|arg| arg == "--print") {
        print!("{}", text(&module));
    } else {
        println!("{seconds:.4}");
    }
    std::process::exit(0);
}
