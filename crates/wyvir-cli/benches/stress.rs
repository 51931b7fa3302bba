//! Long runs of the JIT, which fail on a leak or a wrong answer.
//!
//! `cargo bench -p wyvir-cli --bench stress` runs them in full, and `cargo test` a fiftieth of each.
//! They have a process to themselves because they watch its memory.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use wyvir::llvm::jit::Function;
use wyvir::prelude::*;

type Adder = Function<extern "C" fn(i64) -> i64>;

fn main() {
    let share = if std::env::args().any(|argument| argument == "--bench") { 1 } else { 50 };
    let engine = Engine::builder().opt_level(OptLevel::O0).build().unwrap();
    cycle(&engine, 100_000 / share);
    keep_alive(&engine, 100_000 / share);
    kill_cached_runs(200 / share);
}

/// A function of a name of its own, which adds `n`.
fn adder(n: i64) -> Module {
    let mut module = Module::new("adder");
    let mut b = module.define(format!("add{n}"), Type::I64, &[Type::I64]);
    let [x] = b.params(["x"]);
    let sum = b.add(x, n);
    b.ret(sum);
    b.finish().unwrap();
    module
}

fn compile(engine: &Engine, n: i64) -> Adder {
    // SAFETY: it only adds.
    unsafe { engine.compile(adder(n)).unwrap().function(&format!("add{n}")) }.unwrap()
}

fn resident_kilobytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

fn cycle(engine: &Engine, count: i64) {
    let run = |range: std::ops::Range<i64>| {
        range.for_each(|n| assert_eq!(compile(engine, n).call(1), n + 1));
        resident_kilobytes()
    };
    let (early, late) = (run(0..count / 10), run(count / 10..count));
    println!(
        "build, compile, call, drop: {early} kB after {}, {late} kB after {count}",
        count / 10
    );
    assert!(late <= early + early / 10, "memory grew by more than a tenth");
}

fn keep_alive(engine: &Engine, count: i64) {
    let before = resident_kilobytes();
    let live: Vec<_> = (0..count).map(|n| compile(engine, n)).collect();
    (0..).zip(&live).for_each(|(n, function)| assert_eq!(function.call(1), n + 1));
    let mappings = fs::read_to_string("/proc/self/maps").unwrap().lines().count();
    let growth = resident_kilobytes().saturating_sub(before);
    println!("{count} live functions: {growth} kB more, {mappings} mappings");
    assert!(mappings < 1000, "functions do not share mappings");
}

/// Kills a run at a random moment while another shares its cache, then runs again.
fn kill_cached_runs(rounds: i64) {
    const FUNCTIONS: i64 = 40;
    let step = |n| {
        let body = format!("%r = call i32 @f{}()  %s = add i32 %r, 1  ret i32 %s", n + 1);
        format!("define i32 @f{n}() noinline optnone {{ {body} }}\n")
    };
    let mut text: String = (0..FUNCTIONS).map(step).collect();
    text += &format!("define i32 @f{FUNCTIONS}() {{ ret i32 2 }}\n");
    text += "define i32 @main() { %r = call i32 @f0()  ret i32 %r }";
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("main.ll"), text).unwrap();

    let mut random = fastrand::Rng::with_seed(7);
    for mode in ["-O2", "--lazy"] {
        let start = |cache: i64| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_wyvir"));
            command.current_dir(&directory).stdin(Stdio::null());
            command
                .args(["run", mode, "--cache", &format!("cache{mode}{cache}"), "main.ll"])
                .spawn()
                .unwrap()
        };
        let check = |mut run: std::process::Child| assert_eq!(run.wait().unwrap().code(), Some(42));
        let began = Instant::now();
        check(start(0));
        let usual = began.elapsed();
        for round in 1..=rounds / 2 {
            let (mut victim, neighbour) = (start(round), random.bool().then(|| start(round)));
            std::thread::sleep(usual.mul_f64(random.f64() * 1.2));
            victim.kill().and_then(|()| victim.wait()).unwrap();
            check(start(round));
            neighbour.into_iter().for_each(check);
        }
    }
    println!("{rounds} runs killed at random: every later run was right");
}
