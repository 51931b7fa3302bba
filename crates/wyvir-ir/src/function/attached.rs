//! The metadata of a function's instructions.

use super::{Body, UseLists};
use crate::entity::{expect_live, grown_entry};
use crate::metadata::MdKind;
use crate::{Inst, Md};

impl Body {
    /// The `!dbg` location of an instruction.
    #[inline]
    pub fn location(&self, inst: Inst) -> Option<Md> {
        self.locations.get(self.insts.check(inst).ok()?).copied().flatten()
    }

    /// The attachments of an instruction other than `!dbg`, sorted by kind.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> &[(MdKind, Md)] {
        let slot = self.insts.check(inst).ok();
        slot.and_then(|slot| self.attachments.get(slot)).map_or(&[], |all| all)
    }

    /// One attachment of an instruction, `!dbg` included.
    pub fn attachment(&self, inst: Inst, kind: MdKind) -> Option<Md> {
        match kind {
            MdKind::DBG => self.location(inst),
            _ => self.attachments(inst).iter().find(|it| it.0 == kind).map(|it| it.1),
        }
    }

    /// Every instruction that has an attachment of this kind, other than `!dbg`.
    pub(crate) fn attached(&self, kind: MdKind) -> impl Iterator<Item = (Inst, Md)> {
        let slots = (0..).zip(&self.attachments);
        slots
            .filter_map(move |(slot, all)| Some((all.get(kind)?, self.insts.handle_at(slot)?)))
            .map(|(md, inst)| (inst, md))
    }

    /// Sets or removes one attachment of an instruction, `!dbg` included.
    ///
    /// # Panics
    /// If the handle is bad.
    #[inline]
    #[track_caller]
    pub fn attach(&mut self, inst: Inst, kind: MdKind, node: impl Into<Option<Md>>) {
        let slot = expect_live(self.insts.check(inst));
        match kind {
            MdKind::DBG => *grown_entry(&mut self.locations, slot) = node.into(),
            _ => grown_entry(&mut self.attachments, slot).set(kind, node.into()),
        }
    }

    /// Replaces every reference to metadata, in attachments and in operands.
    pub(crate) fn map_metadata(&mut self, replace: impl Fn(Md) -> Md) {
        let attached = self.attachments.iter_mut().flat_map(|all| all.nodes_mut());
        attached.chain(self.locations.iter_mut().flatten()).for_each(|md| *md = replace(*md));
        for operand in self.insts.values_mut().flat_map(|data| &mut data.operands) {
            if let Some(md) = operand.as_metadata() {
                *operand = replace(md).into();
            }
        }
        self.uses = UseLists::default();
    }
}
