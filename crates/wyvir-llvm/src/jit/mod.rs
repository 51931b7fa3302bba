//! Compiles modules into this process's memory, and calls them.
//!
//! An [`Engine`] turns modules and object files into [`Code`], whose functions are called through a
//! typed [`Function`] or, with [`Value`]s, through a [`Symbol`]. An [`Interpreter`] runs a module
//! without compiling it.
//!
//! ```
//! use wyvir_llvm::LlvmModule;
//! use wyvir_llvm::jit::Engine;
//!
//! let text = "define i64 @sum(i64 %a, i64 %b) {\n %r = add i64 %a, %b\n ret i64 %r\n}";
//! let code = Engine::new()?.compile(LlvmModule::parse(text, "sum.ll")?)?;
//! // SAFETY: `sum` only adds.
//! let sum = unsafe { code.function::<extern "C" fn(i64, i64) -> i64>("sum")? };
//! assert_eq!(sum.call(17, 42), 59);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! LLVM only generates object files. The engine links them itself, which packs any number of them
//! into a few mappings, gives them thread-locals, and makes a bad one an error rather than a crash.
//! It does so on Linux with glibc, for x86-64 and AArch64.

#![cfg_attr(not(jit), allow(dead_code))]

mod arch;
mod builder;
mod cache;
mod code;
mod compiled;
mod dynamic;
mod engine;
mod error;
mod interpreter;
mod lazy;
mod link;
mod names;
mod prepare;
mod processor;
mod program;
mod runtime;
mod signature;
mod source;
mod symbol;
mod typed;
mod unit;

pub use builder::EngineBuilder;
pub use cache::Cache;
pub use code::Code;
pub use compiled::{Compiled, Object};
pub use dynamic::Value;
pub use engine::Engine;
pub use error::{JitError, Result, Unresolved};
pub use interpreter::Interpreter;
pub use signature::{Extension, Passed, Signature, ValueType};
pub use source::Source;
pub use symbol::Symbol;
pub use typed::{Function, FunctionPointer};
