//! Attributes of functions, calls, parameters and results. Like types, they need no module.

mod kinds;
pub mod packed;

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use bstr::{BStr, BString};
use rustc_hash::FxBuildHasher;

use crate::Type;
use crate::constant::Int;
pub use kinds::{AttrKind, AttrShape, Positions};

/// One attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// A bare keyword, such as `nounwind`.
    Flag(AttrKind),
    /// A keyword with a number. An alignment is in bytes; [`packed`] has the other encodings.
    Int(AttrKind, u64),
    /// A keyword with a type, such as `byval(i32)`.
    Type(AttrKind, Type),
    /// `range(iN lower, upper)`, which may wrap around.
    Range {
        /// The width of the integers.
        bits: u32,
        /// The first value in the range.
        lower: Int,
        /// The first value past it.
        upper: Int,
    },
    /// `initializes((start, end), ...)`
    Ranges(Box<[(i64, i64)]>),
    /// `"key"="value"`, where the value may be empty.
    Text(BString, BString),
}

impl Attribute {
    /// `"key"="value"`
    pub fn text(key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Self {
        Self::Text(key.as_ref().into(), value.as_ref().into())
    }

    /// The keyword, which a string attribute lacks.
    pub fn kind(&self) -> Option<AttrKind> {
        match self {
            Self::Flag(kind) | Self::Int(kind, _) | Self::Type(kind, _) => Some(*kind),
            Self::Range { .. } => Some(AttrKind::Range),
            Self::Ranges(_) => Some(AttrKind::Initializes),
            Self::Text(..) => None,
        }
    }

    /// Keywords sort before strings.
    fn key(&self) -> Result<AttrKind, &[u8]> {
        self.kind().ok_or(if let Self::Text(key, _) = self { key } else { &[] })
    }
}

impl From<AttrKind> for Attribute {
    fn from(kind: AttrKind) -> Self {
        Self::Flag(kind)
    }
}

/// An immutable set of attributes in LLVM's order, cheap to clone, hash and compare. It
/// dereferences to a slice.
///
/// ```
/// use wyvir_ir::attr::{AttrKind, AttrSet, Attribute};
///
/// let mut set = AttrSet::from_iter([AttrKind::NoUndef]);
/// set.insert(Attribute::Int(AttrKind::Align, 8));
/// assert!(set.has(AttrKind::NoUndef));
/// assert_eq!(set.int(AttrKind::Align), Some(8));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AttrSet(Option<Arc<Sorted>>);

#[derive(Debug, PartialEq, Eq)]
struct Sorted {
    hash: u64,
    /// One bit for each keyword that is present.
    kinds: u128,
    attributes: Box<[Attribute]>,
}

impl AttrSet {
    /// The set with nothing in it.
    pub const EMPTY: Self = Self(None);

    /// Whether the keyword is present.
    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.0.as_ref().is_some_and(|set| set.kinds >> kind as u32 & 1 == 1)
    }

    /// The attribute that has this keyword.
    #[inline]
    pub fn get(&self, kind: AttrKind) -> Option<&Attribute> {
        self.has(kind).then(|| self.iter().find(|it| it.kind() == Some(kind)))?
    }

    /// The number that goes with this keyword.
    pub fn int(&self, kind: AttrKind) -> Option<u64> {
        if let Attribute::Int(_, value) = self.get(kind)? { Some(*value) } else { None }
    }

    /// The type that goes with this keyword.
    pub fn ty(&self, kind: AttrKind) -> Option<&Type> {
        if let Attribute::Type(_, ty) = self.get(kind)? { Some(ty) } else { None }
    }

    /// The value of the string attribute `key`.
    pub fn text(&self, key: impl AsRef<[u8]>) -> Option<&BStr> {
        self.iter().find_map(|attribute| match attribute {
            Attribute::Text(name, value) if *name == key.as_ref() => Some(value.as_ref()),
            _ => None,
        })
    }

    /// Adds an attribute, in place of any with the same keyword or key.
    pub fn insert(&mut self, attribute: impl Into<Attribute>) {
        *self = self.iter().cloned().chain([attribute.into()]).collect();
    }

    /// Keeps only the attributes that pass the test.
    pub fn retain(&mut self, mut keep: impl FnMut(&Attribute) -> bool) {
        *self = self.iter().filter(|attribute| keep(attribute)).cloned().collect();
    }

    /// Removes the attribute that has this keyword.
    pub fn remove(&mut self, kind: AttrKind) {
        if self.has(kind) {
            self.retain(|attribute| attribute.kind() != Some(kind));
        }
    }
}

/// Of attributes with the same keyword or key, the last wins.
impl<A: Into<Attribute>> FromIterator<A> for AttrSet {
    fn from_iter<I: IntoIterator<Item = A>>(attributes: I) -> Self {
        let mut all: Vec<Attribute> = attributes.into_iter().map(Into::into).collect();
        if all.is_empty() {
            return Self::EMPTY;
        }
        all.reverse();
        all.sort_by(|a, b| a.key().cmp(&b.key()));
        all.dedup_by(|a, b| a.key() == b.key());
        let kinds = all.iter().filter_map(Attribute::kind).map(|kind| 1 << kind as u32).sum();
        let hash = FxBuildHasher.hash_one(&all);
        Self(Some(Arc::new(Sorted { hash, kinds, attributes: all.into() })))
    }
}

impl std::ops::Deref for AttrSet {
    type Target = [Attribute];

    #[inline]
    fn deref(&self) -> &[Attribute] {
        self.0.as_ref().map_or(&[], |set| &set.attributes)
    }
}

impl Hash for AttrSet {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.as_ref().map_or(0, |set| set.hash));
    }
}

/// All the attributes of a function or a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList {
    /// Those of the function or call as a whole.
    pub function: AttrSet,
    /// Those of the result.
    pub ret: AttrSet,
    /// Never ends in an empty set, so that equal lists compare equal.
    params: Vec<AttrSet>,
}

impl AttrList {
    /// A list from its parts.
    pub fn new(function: AttrSet, ret: AttrSet, params: &[AttrSet]) -> Self {
        let len = params.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1);
        Self { function, ret, params: params[..len].to_vec() }
    }

    /// Whether there are no attributes anywhere.
    pub fn is_empty(&self) -> bool {
        self.function.is_empty() && self.ret.is_empty() && self.params.is_empty()
    }

    /// The attributes of one parameter.
    #[inline]
    pub fn param(&self, index: usize) -> &AttrSet {
        self.params.get(index).unwrap_or(const { &AttrSet::EMPTY })
    }

    /// The attributes of each parameter, up to the last that has any.
    pub fn params(&self) -> &[AttrSet] {
        &self.params
    }

    /// Replaces the attributes of one parameter.
    pub fn set_param(&mut self, index: usize, set: AttrSet) {
        *crate::entity::grown_entry(&mut self.params, index) = set;
        while self.params.pop_if(|set| set.is_empty()).is_some() {}
    }

    /// Adds an attribute to one parameter.
    pub fn add_param(&mut self, index: usize, attribute: impl Into<Attribute>) {
        let mut set = self.param(index).clone();
        set.insert(attribute);
        self.set_param(index, set);
    }
}
