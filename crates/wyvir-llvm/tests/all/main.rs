//! Tests of wyvir-llvm, against the libLLVM that it loads.

mod bitcode;
mod disasm;
mod faults;
mod inspection;
mod jit;
mod linking;
mod machines;
mod modules;
mod partition;
mod parts;
mod printing;
mod processes;
mod support;
mod verifier;
