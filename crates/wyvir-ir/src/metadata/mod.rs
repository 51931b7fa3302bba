//! Metadata: strings, wrapped constants and nodes, debug info among them.

mod attachments;
pub mod dwarf;
mod merge;
mod node;
mod rebuild;
mod schema;

use std::ops::Index;

use bstr::{BStr, BString, ByteSlice};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::entity::Arena;
use crate::intern::{InternIndex, short_hash};
use crate::{BadHandle, Md, Value};
pub use attachments::{Attachments, MdKind};
pub use node::Node;
pub(crate) use node::{from_slot, to_slot};
pub use schema::{ABSENT, Field, FieldSpec, FieldType, NodeKind, Presence};

/// What an [`Md`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    /// `!"text"`
    String(Box<[u8]>),
    /// A constant or a global, such as `i32 1`.
    Value(Value),
    /// A tuple or a specialised node.
    Node(Node),
    /// What [`MetadataPool::reserve`] leaves until it is defined. The verifier rejects it.
    Pending,
}

impl Metadata {
    fn hash_if_uniqued(&self) -> Option<u32> {
        match self {
            Self::String(text) => Some(short_hash(&**text)),
            Self::Value(value) => Some(short_hash(value)),
            Self::Node(node) if !node.distinct => Some(short_hash(node)),
            Self::Node(_) | Self::Pending => None,
        }
    }
}

impl From<Node> for Metadata {
    fn from(node: Node) -> Self {
        Self::Node(node)
    }
}

/// The metadata of a module. Equal metadata has one handle, unless it is distinct.
///
/// ```
/// use wyvir_ir::Module;
/// use wyvir_ir::metadata::Node;
///
/// let mut module = Module::new("demo");
/// let hint = module.metadata.string("llvm.loop.mustprogress");
/// let hint = module.metadata.tuple([hint]);
/// // A loop's node refers to itself.
/// let id = module.metadata.reserve();
/// module.metadata.define(id, Node::tuple([id, hint]).distinct());
/// assert_eq!(module.metadata.node(id).unwrap().items().len(), 2);
/// ```
#[derive(Clone, Debug, Default)]
pub struct MetadataPool {
    /// Named metadata, such as `!llvm.module.flags`, by name without the `!`.
    pub named: IndexMap<BString, Vec<Md>, FxBuildHasher>,
    arena: Arena<Md, Metadata>,
    index: InternIndex,
    custom_kinds: IndexSet<BString, FxBuildHasher>,
    /// Whether `define` has made two handles stand for equal metadata.
    has_duplicates: bool,
}

impl MetadataPool {
    /// The handle of `metadata`, which is new if it is distinct or has no equal.
    pub fn add(&mut self, metadata: impl Into<Metadata>) -> Md {
        let metadata = metadata.into();
        let Some(hash) = metadata.hash_if_uniqued() else { return self.arena.push(metadata) };
        self.find(hash, |other| *other == metadata).unwrap_or_else(|| self.insert(hash, metadata))
    }

    /// `!"text"`
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Md {
        let (text, hash) = (text.as_ref(), short_hash(text.as_ref()));
        self.find(hash, |other| matches!(other, Metadata::String(other) if **other == *text))
            .unwrap_or_else(|| self.insert(hash, Metadata::String(text.into())))
    }

    /// A constant or a global as metadata.
    pub fn value(&mut self, value: impl Into<Value>) -> Md {
        self.add(Metadata::Value(value.into()))
    }

    /// `!{items}`
    pub fn tuple(&mut self, items: impl IntoIterator<Item: Into<Option<Md>>>) -> Md {
        self.add(Node::tuple(items))
    }

    /// A handle to refer to before [`define`](Self::define) says what it is.
    pub fn reserve(&mut self) -> Md {
        self.arena.push(Metadata::Pending)
    }

    /// Sets or changes what `md` stands for, for all who refer to it. If that makes it equal to other
    /// metadata, [`Module::merge_equal_metadata`](crate::Module::merge_equal_metadata) joins the two.
    ///
    /// # Panics
    /// If `md` is another module's.
    #[track_caller]
    pub fn define(&mut self, md: Md, metadata: impl Into<Metadata>) {
        self.has_duplicates |= self.replace(md, metadata.into()) != md;
    }

    /// Appends an item to `tuple` in place, and says whether it could: only a distinct tuple can grow.
    pub(crate) fn push_item(&mut self, tuple: Md, item: Md) -> bool {
        match self.arena.get_mut(tuple) {
            Ok(Metadata::Node(node)) if node.distinct && node.kind() == NodeKind::Tuple => {
                node.push_item(item);
                true
            }
            _ => false,
        }
    }

    /// Stores `metadata` in `md`, and returns the handle under which it is found.
    #[track_caller]
    fn replace(&mut self, md: Md, metadata: Metadata) -> Md {
        if let Some(hash) =
            std::mem::replace(&mut self.arena[md], Metadata::Pending).hash_if_uniqued()
        {
            self.index.remove(hash, md.0.index);
        }
        let equal = metadata.hash_if_uniqued().and_then(|hash| {
            let equal = self.find(hash, |other| *other == metadata);
            if equal.is_none() {
                self.index.insert(hash, md.0.index);
            }
            equal
        });
        self.arena[md] = metadata;
        equal.unwrap_or(md)
    }

    fn find(&self, hash: u32, matches: impl Fn(&Metadata) -> bool) -> Option<Md> {
        self.arena.handle_at(self.index.find(hash, |slot| matches(self.arena.slot(slot)))?)
    }

    fn insert(&mut self, hash: u32, metadata: Metadata) -> Md {
        let md = self.arena.push(metadata);
        self.index.insert(hash, md.0.index);
        md
    }

    /// What a handle stands for.
    #[inline]
    pub fn get(&self, md: Md) -> Result<&Metadata, BadHandle> {
        self.arena.get(md)
    }

    /// The node that `md` is, if it is one.
    #[inline]
    pub fn node(&self, md: impl Into<Option<Md>>) -> Option<&Node> {
        if let Ok(Metadata::Node(node)) = self.get(md.into()?) { Some(node) } else { None }
    }

    /// The string that `md` is, if it is one.
    #[inline]
    pub fn text(&self, md: impl Into<Option<Md>>) -> Option<&BStr> {
        if let Ok(Metadata::String(it)) = self.get(md.into()?) { Some(it.as_bstr()) } else { None }
    }

    /// The constant or global that `md` wraps, if it wraps one.
    #[inline]
    pub fn wrapped(&self, md: impl Into<Option<Md>>) -> Option<Value> {
        if let Ok(Metadata::Value(value)) = self.get(md.into()?) { Some(*value) } else { None }
    }

    /// The nodes of named metadata, if there is any by this name.
    pub fn named(&self, name: impl AsRef<[u8]>) -> &[Md] {
        self.named.get(name.as_ref().as_bstr()).map_or(&[], Vec::as_slice)
    }

    /// Appends a node to named metadata.
    pub fn push_named(&mut self, name: impl AsRef<[u8]>, node: Md) {
        self.named.entry(name.as_ref().into()).or_default().push(node);
    }

    /// One more than the highest [`Md::index`].
    pub fn capacity(&self) -> usize {
        self.arena.len()
    }

    /// All metadata that was ever added, used or not.
    pub fn iter(&self) -> impl Iterator<Item = (Md, &Metadata)> {
        self.arena.iter()
    }

    /// The kind of attachment that has this name, without the `!`.
    pub fn kind(&mut self, name: impl AsRef<[u8]>) -> MdKind {
        let name = name.as_ref();
        str::from_utf8(name).ok().and_then(MdKind::fixed).unwrap_or_else(|| {
            let known = self.custom_kinds.get_index_of(name.as_bstr());
            let index = known.unwrap_or_else(|| self.custom_kinds.insert_full(name.into()).0);
            MdKind((MdKind::FIXED.len() + index) as u32)
        })
    }

    /// The name of a kind, unless it is another module's.
    pub fn kind_name(&self, kind: MdKind) -> Option<&BStr> {
        match kind.index().checked_sub(MdKind::FIXED.len()) {
            Some(index) => self.custom_kinds.get_index(index).map(|name| name.as_bstr()),
            None => Some(MdKind::FIXED[kind.index()].into()),
        }
    }

    /// The name of every kind, in the order of [`MdKind::index`].
    pub fn kind_names(&self) -> impl Iterator<Item = &BStr> {
        let fixed = MdKind::FIXED.iter().map(|&name| name.into());
        fixed.chain(self.custom_kinds.iter().map(|name| name.as_bstr()))
    }
}

impl Index<Md> for MetadataPool {
    type Output = Metadata;

    #[inline]
    #[track_caller]
    fn index(&self, md: Md) -> &Metadata {
        &self.arena[md]
    }
}
