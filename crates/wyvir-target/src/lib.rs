//! Target triples and CPU feature tables, as LLVM reads them, in pure Rust.
