//! [`Node`]: a tuple or a specialised node, as slots that the schema gives meaning to.

use super::{Field, NodeKind};
use crate::Md;
use crate::entity::Raw;

/// A metadata node.
///
/// ```
/// use wyvir_ir::Module;
/// use wyvir_ir::metadata::{Field, Node, NodeKind};
///
/// let mut module = Module::new("demo");
/// let name = module.metadata.string("int");
/// let int = Node::new(NodeKind::BasicType).with_md(Field::Name, name).with(Field::Encoding, 5);
/// assert_eq!(int.md(Field::Name), Some(name));
/// assert_eq!(int.int(Field::Encoding), 5);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    kind: NodeKind,
    /// Whether the node has an identity of its own, instead of being merged with equal ones.
    pub distinct: bool,
    slots: Box<[u64]>,
}

/// The slot that holds a reference.
#[inline]
pub(crate) fn to_slot(md: Option<Md>) -> u64 {
    md.map_or(0, |md| md.0.to_bits())
}

/// The reference in a slot.
#[inline]
pub(crate) fn from_slot(slot: u64) -> Option<Md> {
    Raw::from_bits(slot).map(Md)
}

impl Node {
    /// A node whose fields have their defaults.
    pub fn new(kind: NodeKind) -> Self {
        Self::from_slots(kind, kind.fields().iter().map(|spec| spec.default).collect())
    }

    /// `!{items}`, where `None` is `null`.
    pub fn tuple(items: impl IntoIterator<Item: Into<Option<Md>>>) -> Self {
        Self::from_slots(NodeKind::Tuple, items.into_iter().map(|it| to_slot(it.into())).collect())
    }

    /// `!DIExpression(elements)`
    pub fn expression(elements: &[u64]) -> Self {
        Self::from_slots(NodeKind::Expression, elements.into())
    }

    /// A node from a slot for each field and then its list, if it has one.
    pub(crate) fn from_slots(kind: NodeKind, slots: Box<[u64]>) -> Self {
        debug_assert!(slots.len() >= kind.fields().len());
        Self { kind, distinct: false, slots }
    }

    /// The same node, made distinct.
    pub fn distinct(self) -> Self {
        Self { distinct: true, ..self }
    }

    /// The same node with a number, flag or constant in `field`.
    ///
    /// # Panics
    /// If this kind of node has no such field, or holds a reference in it.
    #[track_caller]
    pub fn with(mut self, field: Field, value: u64) -> Self {
        *self.slot_mut(field, false) = value;
        self
    }

    /// The same node with a reference in `field`.
    ///
    /// # Panics
    /// If this kind of node has no such field, or holds a number in it.
    #[track_caller]
    pub fn with_md(mut self, field: Field, md: impl Into<Option<Md>>) -> Self {
        *self.slot_mut(field, true) = to_slot(md.into());
        self
    }

    #[track_caller]
    fn slot_mut(&mut self, field: Field, is_ref: bool) -> &mut u64 {
        match self.typed_slot(field, is_ref) {
            Some(slot) => &mut self.slots[slot],
            None => panic!("!{} cannot hold that in `{}:`", self.kind.name(), field.name()),
        }
    }

    #[inline]
    fn typed_slot(&self, field: Field, is_ref: bool) -> Option<usize> {
        self.kind.slot(field).filter(|&slot| self.kind.fields()[slot].ty.is_ref() == is_ref)
    }

    /// The kind of node.
    #[inline]
    pub fn kind(&self) -> NodeKind {
        self.kind
    }

    /// The number in `field`, or 0 if the node has no such number.
    #[inline]
    pub fn int(&self, field: Field) -> u64 {
        self.typed_slot(field, false).map_or(0, |slot| self.slots[slot])
    }

    /// The reference in `field`, unless it is null or the node has no such reference.
    #[inline]
    pub fn md(&self, field: Field) -> Option<Md> {
        from_slot(self.slots[self.typed_slot(field, true)?])
    }

    /// The items of a tuple, or the `operands:` of a generic node.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = Option<Md>> + ExactSizeIterator + Clone {
        let list = match self.kind {
            NodeKind::Expression => &[],
            kind => &self.slots[kind.fields().len()..],
        };
        list.iter().map(|&slot| from_slot(slot))
    }

    /// Appends an item to a tuple.
    pub(super) fn push_item(&mut self, item: Md) {
        let mut slots = std::mem::take(&mut self.slots).into_vec();
        slots.reserve_exact(1);
        slots.push(to_slot(Some(item)));
        self.slots = slots.into();
    }

    /// The elements of an expression.
    pub fn elements(&self) -> &[u64] {
        if self.kind == NodeKind::Expression { &self.slots } else { &[] }
    }

    /// The metadata that this node refers to, in LLVM's order and without the nulls.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = Md> + Clone {
        let fields = self.kind.operand_order().iter().map(|&field| self.md(field));
        fields.chain(self.items()).flatten()
    }

    /// Replaces every reference that is not null.
    pub fn map_refs(&mut self, mut replace: impl FnMut(Md) -> Md) {
        let (fields, has_items) = (self.kind.fields(), self.kind != NodeKind::Expression);
        for (position, slot) in self.slots.iter_mut().enumerate() {
            if fields.get(position).map_or(has_items, |spec| spec.ty.is_ref()) {
                *slot = to_slot(from_slot(*slot).map(&mut replace));
            }
        }
    }

    /// A slot for each of the kind's fields, and then the list.
    #[inline]
    pub(crate) fn slots(&self) -> &[u64] {
        &self.slots
    }
}
