//! From an index back to its handle, for side tables that are saved and restored.

use super::Body;
use crate::{Block, Inst};

impl Body {
    /// The instruction that has this [`Inst::index`], placed or not, unless it is erased.
    pub fn inst_at(&self, index: usize) -> Option<Inst> {
        self.insts.handle_at(index.try_into().ok()?)
    }

    /// The block that has this [`Block::index`], placed or not, unless it is erased.
    pub fn block_at(&self, index: usize) -> Option<Block> {
        self.blocks.handle_at(index.try_into().ok()?)
    }
}
