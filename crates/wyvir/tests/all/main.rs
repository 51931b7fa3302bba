//! Tests that build programs, hand them to LLVM and run them, in one binary.

mod debug_info;
mod examples;
mod folding;
mod instructions;
mod random_modules;
mod variables;

use wyvir::jit::Code;
use wyvir::prelude::*;

/// Compiles a module without optimising it, so that what runs is what was built.
fn compile(module: &Module) -> Code {
    let engine = Engine::builder().opt_level(OptLevel::O0).build().unwrap();
    engine.compile(module).unwrap_or_else(|error| panic!("{error}\n{module}"))
}

/// Calls a function of type `i64 (i64)` that the test has built.
fn call(code: &Code, name: &str, argument: i64) -> i64 {
    // SAFETY: the tests' functions touch only their own memory, and the engine checks the type.
    unsafe { code.function::<extern "C" fn(i64) -> i64>(name) }.unwrap().call(argument)
}

fn pick<T: Clone>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
