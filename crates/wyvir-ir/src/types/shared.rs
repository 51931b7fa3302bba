//! The reference-counted payload of a compound type.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::Type;
use crate::limits::{MAX_NESTING, MAX_PARTS};

/// How deep and how large a tree is, counting a shared part each time that it is used.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    depth: u32,
    parts: u32,
}

impl Extent {
    pub const OVERSIZED: Self = Self { depth: MAX_NESTING, parts: 0 };

    /// The extent of a node with these children, unless that is past the limits.
    pub fn around(children: impl IntoIterator<Item = Self>) -> Option<Self> {
        let extent = children.into_iter().fold(Self::default(), |sum, child| Self {
            depth: sum.depth.max(child.depth + 1),
            parts: sum.parts.saturating_add(child.parts + 1),
        });
        (extent.depth <= MAX_NESTING && extent.parts <= MAX_PARTS).then_some(extent)
    }
}

struct Node<T> {
    hash: u64,
    extent: Extent,
    data: T,
}

/// An immutable part of a [`Type`] that is cheap to clone, hash and compare. It dereferences to `T`.
///
/// There is no global table of types, so their memory goes with the last module that uses them.
pub struct Shared<T>(Arc<Node<T>>);

impl<T: Hash> Shared<T> {
    pub(super) fn new(data: T, extent: Extent) -> Self {
        Self(Arc::new(Node { hash: FxBuildHasher.hash_one(&data), extent, data }))
    }

    pub(super) fn extent(&self) -> Extent {
        self.0.extent
    }
}

/// The extent of a type that is made of these.
pub(super) fn extent_around<'a>(parts: impl IntoIterator<Item = &'a Type>) -> Option<Extent> {
    Extent::around(parts.into_iter().map(Type::extent))
}

impl<T> Clone for Shared<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.data
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.0.hash == other.0.hash && **self == **other)
    }
}

impl<T: Eq> Eq for Shared<T> {}

impl<T> Hash for Shared<T> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.data.fmt(f)
    }
}
