//! Facts about control flow and calls.
//!
//! Each analysis is a snapshot: it borrows nothing, and is made again after an edit. All of them
//! take near-linear time, never recurse, and accept IR that is not valid. A handle that was not in
//! the snapshot is related to nothing, and never stands for another.

mod cfg;
mod dominators;
mod tree;
mod walk;

pub use cfg::Cfg;
pub use dominators::Dominators;
