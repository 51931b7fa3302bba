"""Build, read and check LLVM IR, with llvmlite's API."""
