//! [`Place`]: the part of a module that a message is about.

use crate::{Block, Func, Global, Inst, Md};

/// A part of a module. A parsed module's source map turns it into a line and a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The module as a whole.
    Module,
    /// A global, or the header of a function.
    Global(Global),
    /// A block.
    Block(Func, Block),
    /// An instruction or a debug record.
    Inst(Func, Inst),
    /// A metadata node.
    Metadata(Md),
}
