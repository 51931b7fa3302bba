//! Reading and changing IR that already exists.
//!
//! [`Instruction::view`](crate::Instruction::view) takes an instruction apart for `match`.
//! [`Module::edit`](crate::Module::edit) gives an [`Editor`] for one function, and the edits that
//! span functions are methods of [`Module`](crate::Module). Every edit checks its handles first,
//! and one that fails has changed nothing.

mod blocks;
mod clone;
mod editor;
mod error;
mod globals;
mod strip;
mod substitute;
mod users;
mod view;

pub use clone::Cloned;
pub use editor::{Editor, Position};
pub use error::EditError;
pub use users::{User, Users};
pub use view::View;
