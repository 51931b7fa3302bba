//! The functions of LLVM's C API that the interpreter calls.
