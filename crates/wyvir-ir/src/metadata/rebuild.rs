//! Changes to a [`Node`] that move or clear its references.

use super::{Node, NodeKind, to_slot};
use crate::Md;

impl Node {
    fn with_slots(&self, slots: impl Iterator<Item = u64>) -> Self {
        let mut node = Self::from_slots(self.kind(), slots.collect());
        node.distinct = self.distinct;
        node
    }

    /// The same tuple or generic node with these [`items`](Self::items).
    ///
    /// # Panics
    /// If it is another kind of node.
    #[track_caller]
    pub fn with_items(self, items: impl IntoIterator<Item: Into<Option<Md>>>) -> Self {
        let kind = self.kind();
        assert!(
            matches!(kind, NodeKind::Tuple | NodeKind::Generic),
            "!{} has no items",
            kind.name()
        );
        let fields = self.slots()[..kind.fields().len()].iter().copied();
        self.with_slots(fields.chain(items.into_iter().map(|item| to_slot(item.into()))))
    }

    /// The same node with null for each reference that `is_gone`.
    pub(crate) fn without_refs(&self, is_gone: impl Fn(Md) -> bool) -> Self {
        let refs = self.kind().fields().iter().map(|spec| self.md(spec.field)).chain(self.items());
        let gone = refs.map(|md| md.is_some_and(&is_gone)).chain(std::iter::repeat(false));
        self.with_slots(
            self.slots().iter().zip(gone).map(|(&slot, gone)| if gone { 0 } else { slot }),
        )
    }
}
