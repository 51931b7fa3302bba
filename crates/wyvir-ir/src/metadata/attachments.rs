//! Metadata attached to instructions and globals, by kind.

use thin_vec::ThinVec;

use crate::Md;

/// The kind of an attachment, such as `!tbaa`. [`MetadataPool::kind`](super::MetadataPool::kind)
/// gives one for any name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MdKind(pub(crate) u32);

macro_rules! fixed_kinds {
    ($($name:ident = $text:literal $code:literal,)*) => {
        impl MdKind {
            $(#[doc = concat!("`!", $text, "`")] pub const $name: Self = Self($code);)*

            /// The names of the kinds that every module has, by index.
            pub(super) const FIXED: &[&str] = &[$($text),*];

            pub(super) fn fixed(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$name),)* _ => None }
            }
        }
    };
}

fixed_kinds! {
    DBG = "dbg" 0,
    TBAA = "tbaa" 1,
    PROF = "prof" 2,
    FPMATH = "fpmath" 3,
    RANGE = "range" 4,
    TBAA_STRUCT = "tbaa.struct" 5,
    INVARIANT_LOAD = "invariant.load" 6,
    ALIAS_SCOPE = "alias.scope" 7,
    NOALIAS = "noalias" 8,
    NONTEMPORAL = "nontemporal" 9,
    MEM_PARALLEL_LOOP_ACCESS = "llvm.mem.parallel_loop_access" 10,
    NONNULL = "nonnull" 11,
    DEREFERENCEABLE = "dereferenceable" 12,
    DEREFERENCEABLE_OR_NULL = "dereferenceable_or_null" 13,
    MAKE_IMPLICIT = "make.implicit" 14,
    UNPREDICTABLE = "unpredictable" 15,
    INVARIANT_GROUP = "invariant.group" 16,
    ALIGN = "align" 17,
    LOOP = "llvm.loop" 18,
    TYPE = "type" 19,
    SECTION_PREFIX = "section_prefix" 20,
    ABSOLUTE_SYMBOL = "absolute_symbol" 21,
    ASSOCIATED = "associated" 22,
    CALLEES = "callees" 23,
    IRR_LOOP = "irr_loop" 24,
    ACCESS_GROUP = "llvm.access.group" 25,
    CALLBACK = "callback" 26,
    PRESERVE_ACCESS_INDEX = "llvm.preserve.access.index" 27,
    VCALL_VISIBILITY = "vcall_visibility" 28,
    NOUNDEF = "noundef" 29,
    ANNOTATION = "annotation" 30,
    NOSANITIZE = "nosanitize" 31,
    FUNC_SANITIZE = "func_sanitize" 32,
    EXCLUDE = "exclude" 33,
    MEMPROF = "memprof" 34,
    CALLSITE = "callsite" 35,
    KCFI_TYPE = "kcfi_type" 36,
    PCSECTIONS = "pcsections" 37,
    DI_ASSIGN_ID = "DIAssignID" 38,
    CORO_OUTSIDE_FRAME = "coro.outside.frame" 39,
    MMRA = "mmra" 40,
    NOALIAS_ADDRSPACE = "noalias.addrspace" 41,
    CALLEE_TYPE = "callee_type" 42,
    NOFREE = "nofree" 43,
    CAPTURES = "captures" 44,
    ALLOC_TOKEN = "alloc_token" 45,
    IMPLICIT_REF = "implicit.ref" 46,
}

impl MdKind {
    /// The number of the kind. Those with a constant here have LLVM's numbers.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Attachments, sorted by kind. A global may have several of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachments(ThinVec<(MdKind, Md)>);

impl Attachments {
    /// The first attachment of this kind.
    pub fn get(&self, kind: MdKind) -> Option<Md> {
        self.iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// Makes `node` the only attachment of this kind, or removes them all.
    pub fn set(&mut self, kind: MdKind, node: Option<Md>) {
        self.0.retain(|entry| entry.0 != kind);
        if let Some(node) = node {
            self.push(kind, node);
        }
    }

    /// Adds an attachment after any others of its kind.
    pub fn push(&mut self, kind: MdKind, node: Md) {
        if self.0.capacity() == 0 {
            self.0 = ThinVec::with_capacity(1);
        }
        let position = self.0.partition_point(|entry| entry.0 <= kind);
        self.0.insert(position, (kind, node));
    }

    pub(crate) fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Md> {
        self.0.iter_mut().map(|entry| &mut entry.1)
    }
}

impl std::ops::Deref for Attachments {
    type Target = [(MdKind, Md)];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
