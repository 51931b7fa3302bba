//! Target triples and CPU feature tables, as LLVM reads them, in pure Rust.

mod backend;
mod names;
mod triple;

pub use backend::Backend;
pub use triple::{Arch, ByteOrder, Environment, ObjectFormat, Os, SubArch, Triple, Vendor};
