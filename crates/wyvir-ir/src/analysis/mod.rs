//! Facts about control flow and calls.
//!
//! Each analysis is a snapshot: it borrows nothing, and is made again after an edit. All of them
//! take near-linear time, never recurse, and accept IR that is not valid. A handle that was not in
//! the snapshot is related to nothing, and never stands for another.

mod calls;
mod cfg;
mod components;
mod dominators;
mod loops;
mod post_dominators;
mod tree;
pub(crate) mod walk;

pub use calls::CallGraph;
pub use cfg::Cfg;
pub(crate) use components::Components;
pub use dominators::Dominators;
pub use loops::{Loop, Loops};
pub use post_dominators::PostDominators;
