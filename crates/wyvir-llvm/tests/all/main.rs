//! Tests of wyvir-llvm, against the libLLVM that it loads.

mod disasm;
mod faults;
mod jit;
mod linking;
mod machines;
mod modules;
mod processes;
mod support;
