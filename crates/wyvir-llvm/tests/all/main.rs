//! Tests of wyvir-llvm, against the libLLVM that it loads.

mod disasm;
