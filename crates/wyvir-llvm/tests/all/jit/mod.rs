//! The JIT, tested by running what it loads.

mod cache;
mod calls;
mod faults;
mod interpreter;
mod lazy;
mod names;
mod objects;
mod runtime;
mod threads;

use wyvir_llvm::OptLevel;
use wyvir_llvm::jit::{Code, Engine, Value};

use crate::support::parse;

/// Wyvir's own kind of module, where [`parse`] gives LLVM's.
#[track_caller]
fn module(text: &str) -> wyvir_ir::Module {
    wyvir_ir::text::parse(text).unwrap()
}

fn engine() -> Engine {
    Engine::builder().opt_level(OptLevel::O0).build().unwrap()
}

/// Without optimisation, and with.
fn lazy_engines() -> [Engine; 2] {
    [OptLevel::O0, OptLevel::O2]
        .map(|level| Engine::builder().opt_level(level).lazy(true).build().unwrap())
}

/// One of each kind.
fn engines() -> [Engine; 4] {
    let [lazy, lazy_and_optimising] = lazy_engines();
    [engine(), Engine::new().unwrap(), lazy, lazy_and_optimising]
}

#[track_caller]
fn compile(engine: &Engine, text: &str) -> Code {
    engine.compile(module(text)).unwrap()
}

/// A module whose function `name` returns `value`.
fn returning(name: &str, value: i64) -> String {
    format!("define i64 @{name}() {{\n ret i64 {value}\n}}\n")
}

/// A module whose function `name` returns one more than `callee` does.
fn calling(name: &str, callee: &str) -> String {
    format!(
        "declare i64 @{callee}()
         define i64 @{name}() {{
           %r = call i64 @{callee}()
           %s = add i64 %r, 1
           ret i64 %s
         }}\n"
    )
}

#[track_caller]
fn call(code: &Code, name: &str, arguments: &[Value]) -> Value {
    // SAFETY: the tests' functions are sound with the arguments that they are given.
    unsafe { code.call(name, arguments) }.unwrap()
}

/// Calls a function that takes nothing and returns an `i64`.
#[track_caller]
fn get(code: &Code, name: &str) -> i64 {
    // SAFETY: as for `call`.
    unsafe { code.function::<extern "C" fn() -> i64>(name) }.unwrap().call()
}

/// As [`get`], for the engine's current definition, if it has one.
fn current(engine: &Engine, name: &str) -> Option<i64> {
    // SAFETY: as for `call`.
    Some(unsafe { engine.function::<extern "C" fn() -> i64>(name) }.ok()?.call())
}
