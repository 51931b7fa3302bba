//! The metadata of a function's instructions.

use super::{Body, UseLists};
use crate::entity::expect_live;
use crate::metadata::MdKind;
use crate::{Inst, Md};

/// Side tables by instruction, each empty until it is first needed.
#[derive(Clone, Debug, Default)]
pub(super) struct Attached {
    locations: Vec<Option<Md>>,
    /// Where each instruction's other attachments start and end in `entries`.
    runs: Vec<(u32, u32)>,
    entries: Vec<(MdKind, Md)>,
}

/// The entry for `slot`. A table that must grow takes `room` entries at once, as the arena has.
#[inline]
fn entry<T: Clone + Default>(table: &mut Vec<T>, slot: usize, room: usize) -> &mut T {
    if slot >= table.len() {
        table.reserve_exact(room - table.len());
        table.resize(slot + 1, T::default());
    }
    &mut table[slot]
}

impl Attached {
    #[inline]
    fn run(&self, slot: usize) -> &[(MdKind, Md)] {
        self.runs.get(slot).map_or(&[], |&(start, end)| &self.entries[start as usize..end as usize])
    }

    fn set(&mut self, slot: usize, room: usize, kind: MdKind, node: Option<Md>) {
        let (start, end) = entry(&mut self.runs, slot, room);
        let run = &mut self.entries[*start as usize..*end as usize];
        match (run.binary_search_by_key(&kind, |it| it.0), node) {
            (Ok(position), Some(node)) => run[position].1 = node,
            (Ok(position), None) => {
                run[position..].rotate_left(1);
                *end -= 1;
            }
            (Err(position), Some(node)) => {
                // Only the last run can grow where it is.
                let (len, last) = (*end - *start, self.entries.len() as u32);
                if *end != last {
                    self.entries.extend_from_within(*start as usize..*end as usize);
                    *start = last;
                }
                self.entries.insert(*start as usize + position, (kind, node));
                *end = *start + len + 1;
            }
            (Err(_), None) => {}
        }
    }
}

impl Body {
    /// The `!dbg` location of an instruction.
    #[inline]
    pub fn location(&self, inst: Inst) -> Option<Md> {
        self.attached.locations.get(self.insts.check(inst).ok()?).copied().flatten()
    }

    /// The attachments of an instruction other than `!dbg`, sorted by kind.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> &[(MdKind, Md)] {
        self.insts.check(inst).map_or(&[], |slot| self.attached.run(slot))
    }

    /// One attachment of an instruction, `!dbg` included.
    #[inline]
    pub fn attachment(&self, inst: Inst, kind: MdKind) -> Option<Md> {
        match kind {
            MdKind::DBG => self.location(inst),
            _ => self.attachments(inst).iter().find(|it| it.0 == kind).map(|it| it.1),
        }
    }

    /// The nodes of this kind, other than `!dbg`, that instructions have or once had.
    pub(crate) fn ever_attached(&self, kind: MdKind) -> impl Iterator<Item = Md> {
        self.attached.entries.iter().filter(move |it| it.0 == kind).map(|it| it.1)
    }

    /// Sets or removes one attachment of an instruction, `!dbg` included.
    ///
    /// # Panics
    /// If the handle is bad.
    #[inline]
    #[track_caller]
    pub fn attach(&mut self, inst: Inst, kind: MdKind, node: impl Into<Option<Md>>) {
        let (slot, room) = (expect_live(self.insts.check(inst)), self.inst_links.capacity());
        match kind {
            MdKind::DBG => *entry(&mut self.attached.locations, slot, room) = node.into(),
            _ => self.attached.set(slot, room, kind, node.into()),
        }
    }

    /// Replaces every reference to metadata, in attachments and in operands.
    pub(crate) fn map_metadata(&mut self, replace: impl Fn(Md) -> Md) {
        let Attached { locations, entries, .. } = &mut self.attached;
        let nodes = entries.iter_mut().map(|it| &mut it.1).chain(locations.iter_mut().flatten());
        nodes.for_each(|md| *md = replace(*md));
        for operand in self.insts.values_mut().flat_map(|data| &mut data.operands) {
            if let Some(md) = operand.as_metadata() {
                *operand = replace(md).into();
            }
        }
        self.uses = UseLists::default();
    }
}
