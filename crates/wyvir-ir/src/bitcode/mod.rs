//! LLVM's bitcode, written and read without LLVM.

mod bitstream;
mod codes;
mod encoding;
mod nodes;
mod write;

pub use write::{Form, Part, Treatment, WriteError, write, write_part};
