//! Optimisation, code generation and a JIT, on a libLLVM found at run time.

pub mod disasm;
mod error;
mod ffi;
pub mod jit;
mod loader;
mod protect;
mod target;

pub use error::{Error, Result};
pub use loader::{Attempt, Llvm, Origin, Version};
pub use target::Target;
