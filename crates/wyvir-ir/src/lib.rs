//! LLVM IR in pure Rust.
