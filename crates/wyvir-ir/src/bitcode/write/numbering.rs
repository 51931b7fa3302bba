//! [`Numbering`]: what is written, in which order and under which numbers.
//!
//! Constants and metadata are numbered for the module as a whole, so that each is written once, and
//! after their operands, so that a reader meets few forward references.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::error::{Result, WriteError};
use super::id_table::IdTable;
use super::part::Symbol;
use crate::constant::Constant;
use crate::metadata::Node;
use crate::{Global, Md, Module, Value, ValueKind};

/// In an [`IdTable`], a global that is omitted, or metadata that names one.
pub(super) const OMITTED: u32 = u32::MAX;
/// In an [`IdTable`], a node whose operands are being visited.
pub(super) const OPEN: u32 = u32::MAX - 1;

/// The groups of metadata, in the order in which they are written. LLVM reads a forward reference
/// cheaply from a distinct node, and dearly from any other.
#[derive(Clone, Copy)]
pub(super) enum Group {
    String,
    Value,
    Distinct,
    Uniqued,
}

/// What the first pass found.
pub(super) struct Numbering<'a> {
    pub symbols: Vec<Symbol<'a>>,
    pub constants: Vec<&'a Constant>,
    pub strings: Vec<&'a [u8]>,
    pub wrapped: Vec<Value>,
    pub distinct: Vec<Cow<'a, Node>>,
    pub uniqued: Vec<Cow<'a, Node>>,
    /// For each function, the others that take the address of one of its blocks.
    pub block_address_users: FxHashMap<Global, Vec<Global>>,
    /// One more than the place of each global.
    pub global_ids: IdTable,
    /// One more than the place of each constant among the `constant_count` that get a record.
    pub constant_ids: IdTable,
    pub constant_count: u32,
    /// Holds a [`Group`] in the low two bits, and above them one more than the place in it.
    pub metadata_ids: IdTable,
    group_starts: [u32; 4],
}

impl Numbering<'_> {
    pub fn new(module: &Module) -> Self {
        Self {
            symbols: Vec::new(),
            constants: Vec::new(),
            strings: Vec::new(),
            wrapped: Vec::new(),
            distinct: Vec::new(),
            uniqued: Vec::new(),
            block_address_users: FxHashMap::default(),
            global_ids: IdTable::new(module.globals.capacity()),
            constant_ids: IdTable::new(module.constants.capacity()),
            constant_count: 0,
            metadata_ids: IdTable::new(module.metadata.capacity()),
            group_starts: [0; 4],
        }
    }

    /// Settles the numbers of metadata, once there is no more to come.
    pub fn finish(mut self) -> Self {
        let lens = [self.strings.len(), self.wrapped.len(), self.distinct.len()];
        for (group, len) in lens.into_iter().enumerate() {
            self.group_starts[group + 1] = self.group_starts[group] + len as u32;
        }
        self
    }

    /// How many globals and constants there are.
    pub fn value_count(&self) -> u32 {
        self.symbols.len() as u32 + self.constant_count
    }

    /// How much metadata there is.
    pub fn metadata_count(&self) -> u32 {
        self.group_starts[Group::Uniqued as usize] + self.uniqued.len() as u32
    }

    /// The number of a constant or a global that the first pass has reached.
    #[inline]
    pub fn value_id(&self, value: Value) -> u64 {
        let id = match value.kind() {
            ValueKind::Const(it) => self.symbols.len() as u32 + self.constant_ids.get(it.index()),
            ValueKind::Global(it) => self.global_ids.get(it.index()),
            _ => unreachable!("the first pass refuses what is not a constant"),
        };
        u64::from(id) - 1
    }

    /// One more than the number of metadata that the first pass has reached, or 0 for null.
    #[inline]
    pub fn nullable_id(&self, md: Option<Md>) -> u64 {
        match md.map_or(OMITTED, |md| self.metadata_ids.get(md.index())) {
            OMITTED => 0,
            entry => (self.group_starts[entry as usize & 3] + (entry >> 2)).into(),
        }
    }

    /// The number of metadata in a place where it cannot be null.
    #[inline]
    pub fn metadata_id(&self, md: impl Into<Option<Md>>) -> Result<u64> {
        let id = self.nullable_id(md.into()).checked_sub(1);
        id.ok_or_else(|| WriteError::new("metadata that must be there is missing"))
    }
}
