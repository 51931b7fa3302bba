//! LLVM's bitcode, written and read without LLVM.

mod bitstream;
mod codes;
mod encoding;
mod nodes;
mod read;
mod write;

pub use read::{ReadError, is_bitcode, read};
pub use write::{Form, Part, Treatment, WriteError, write, write_part};
