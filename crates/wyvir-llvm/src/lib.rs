//! Optimisation, code generation and a JIT, on a libLLVM found at run time.

pub mod disasm;
pub mod jit;
