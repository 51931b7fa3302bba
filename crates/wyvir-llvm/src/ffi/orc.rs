//! The functions of LLVM's C API that the JIT and the interpreter call.
