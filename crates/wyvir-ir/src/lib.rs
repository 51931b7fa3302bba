//! LLVM IR in pure Rust.

#![forbid(unsafe_code)]

mod align;
pub mod escape;
mod keyword;
pub mod limits;
pub mod types;

pub use align::Align;
pub use types::Type;
