//! LLVM IR in pure Rust: the model, and everything that reads, writes, checks or changes it.

#![forbid(unsafe_code)]

// The model.
mod align;
pub mod attr;
pub mod constant;
mod entity;
mod function;
pub mod global;
pub mod instruction;
mod intern;
pub mod intrinsic;
mod keyword;
pub mod layout;
pub mod limits;
pub mod metadata;
mod module;
mod place;
pub mod types;
mod value;

// Reading and writing it.

pub mod bitcode;
pub mod escape;
pub mod graph;
pub mod source;
pub mod text;
mod upgrade;

// Making, checking and changing it.
pub mod analysis;
pub mod api;
pub mod builder;
pub mod debug_info;
pub mod edit;
pub mod fold;
pub mod partition;
pub mod verify;

pub use align::Align;
pub use bstr::{BStr, BString};
pub use builder::{BuildError, Builder};
pub use constant::Constant;
pub use entity::{Arg, BadHandle, Block, Const, Func, Global, Inst, Md};
pub use function::{Body, Use};
pub use instruction::Instruction;
pub use module::Module;
pub use place::Place;
pub use source::Source;
pub use types::Type;
pub use value::{Value, ValueKind};
