//! Appending to an unfinished block, which is nearly all that a builder does.

use super::Body;
use super::order::{Link, NONE};
use crate::{Block, Inst, Instruction};

impl Body {
    /// Like `push`, unless the block is not this function's or has a terminator. The instruction is
    /// made where it will stay, since moving it would cost as much as all the rest.
    #[inline(always)]
    pub(crate) fn push_if_open(
        &mut self,
        block: Block,
        make: impl FnOnce() -> Instruction,
    ) -> Option<Inst> {
        let ends = self.blocks.get_mut(block).ok()?;
        let (prev, slot) = (ends.last, self.inst_links.len() as u32);
        if prev == NONE {
            ends.first = slot;
        } else if self.insts.slot(prev).op.is_terminator() {
            return None;
        } else {
            self.inst_links[prev as usize].next = slot;
        }
        ends.last = slot;
        self.inst_links.push(Link { prev, next: NONE, owner: block.0.index });
        let inst = self.insts.push_with(make);
        self.uses.note_changed(inst);
        Some(inst)
    }
}
