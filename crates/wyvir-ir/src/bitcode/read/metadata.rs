//! Metadata blocks, of the module and of functions.

use rustc_hash::FxHashMap;

use super::Loader;
use super::error::{ReadError, Result, fail};
use super::words::{Words, entry, text};
use crate::bitcode::bitstream::{Reader, Record};
use crate::bitcode::codes::metadata as code;
use crate::bitcode::encoding::unpack_words;
use crate::bitcode::nodes::{Cell, Layout, NAMED_LANGUAGE, PTR_AUTH};
use crate::instruction::Operands;
use crate::metadata::{ABSENT, Field, FieldType, MdKind, Metadata, Node, NodeKind, to_slot};
use crate::{Md, Type, Value};

/// What the number of a piece of metadata stands for.
#[derive(Clone, Copy)]
enum Item {
    Pooled(Md),
    /// A value that a function wraps. The model leaves it unwrapped.
    Local(Value),
    /// A `!DIArgList`, by its place in [`Table::lists`].
    List(usize),
}

/// The metadata of the module, and then that of the current function.
#[derive(Default)]
pub(super) struct Table {
    items: Vec<Item>,
    lists: Vec<Operands>,
    /// The handles of what has been used but not yet defined.
    forward: FxHashMap<u64, Md>,
}

impl Table {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Forgets the metadata of a function.
    pub fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
        self.lists.clear();
    }

    /// Metadata that must be defined by now, and must be of the pool.
    #[inline]
    pub fn get(&self, id: u64) -> Result<Md> {
        match entry(&self.items, id, "metadata")? {
            Item::Pooled(md) => Ok(*md),
            _ => fail!("a local value stands where only other metadata can"),
        }
    }

    /// The values of the `!DIArgList` that has this number, if it is one.
    #[inline]
    pub fn list(&self, id: u64) -> Option<&Operands> {
        let Item::List(list) = self.items.get(usize::try_from(id).ok()?)? else { return None };
        self.lists.get(*list)
    }
}

impl Loader<'_> {
    pub(super) fn read_metadata(&mut self, stream: &mut Reader<'_>) -> Result {
        let mut record = Record::default();
        let mut name = None;
        while let Some(code) = stream.next_record(&mut record)? {
            let mut words = Words(&record.operands);
            match code {
                code::STRINGS => self.metadata_strings(words, record.blob)?,
                code::VALUE => {
                    let ty = self.ty(&mut words)?.clone();
                    match self.value_of_type(words.word()?, &ty)? {
                        value if value.is_local() => self.metadata.items.push(Item::Local(value)),
                        value => self.define(Metadata::Value(value)),
                    }
                }
                code::TUPLE | code::DISTINCT_TUPLE => {
                    let mut slots = Vec::with_capacity(words.0.len());
                    self.push_references(&mut slots, words.0)?;
                    let mut node = Node::from_slots(NodeKind::Tuple, slots.into());
                    node.distinct = code == code::DISTINCT_TUPLE;
                    self.define(node.into());
                }
                code::ARG_LIST => {
                    let values = words.0.iter().map(|&id| self.metadata_operand(id));
                    let values = values.collect::<Result<_>>()?;
                    self.metadata.items.push(Item::List(self.metadata.lists.len()));
                    self.metadata.lists.push(values);
                }
                code::NAME => name = Some(text(words.0)),
                code::NAMED => {
                    let Some(name) = name.take() else { fail!("named metadata has no name") };
                    let nodes = words.0.iter().map(|&id| self.reference(id));
                    let nodes = nodes.collect::<Result<Vec<_>>>()?;
                    self.module.metadata.named.entry(name).or_default().extend(nodes);
                }
                code::GLOBAL_ATTACHMENT => {
                    let value = entry(&self.values, words.word()?, "global")?;
                    let global = value.and_then(Value::as_global);
                    let Some(global) = global else { fail!("only a global has attachments") };
                    let attachments = self.attachments(words)?;
                    attachments.for_each(|(kind, md)| self.module[global].metadata.push(kind, md));
                }
                code::INDEX_OFFSET | code::INDEX => {}
                _ => {
                    let layout = Layout::with_code(code);
                    let layout =
                        layout.ok_or_else(|| ReadError::unknown("kind of metadata", code))?;
                    let node = self.node(layout, words)?;
                    self.define(node.into());
                }
            }
        }
        match self.metadata.forward.keys().min() {
            Some(&id) => Err(ReadError::unknown("metadata", id)),
            None => Ok(()),
        }
    }

    fn metadata_strings(&mut self, mut words: Words<'_>, blob: &[u8]) -> Result {
        let outside = || ReadError::new("the strings of metadata overrun their record");
        let count = words.word()?;
        let (lengths, mut bytes) = blob.split_at_checked(words.narrow()?).ok_or_else(outside)?;
        let mut lengths = Reader::new(lengths);
        for _ in 0..count {
            let len = usize::try_from(lengths.vbr(6)?).ok();
            let string = len.and_then(|len| bytes.split_off(..len)).ok_or_else(outside)?;
            if self.metadata.forward.is_empty() {
                self.metadata.items.push(Item::Pooled(self.module.metadata.string(string)));
            } else {
                self.define(Metadata::String(string.into()));
            }
        }
        Ok(())
    }

    /// Gives `metadata` the next number.
    fn define(&mut self, metadata: Metadata) {
        let pool = &mut self.module.metadata;
        let md = match self.metadata.forward.remove(&(self.metadata.len() as u64)) {
            Some(md) => {
                pool.define(md, metadata);
                md
            }
            None => pool.add(metadata),
        };
        self.metadata.items.push(Item::Pooled(md));
    }

    /// Metadata that may be defined later in its block.
    #[inline]
    fn reference(&mut self, id: u64) -> Result<Md> {
        if id < self.metadata.len() as u64 {
            return self.metadata.get(id);
        }
        Ok(*self.metadata.forward.entry(id).or_insert_with(|| self.module.metadata.reserve()))
    }

    /// The slot for a word that is one more than the number of metadata, or 0 for null.
    #[inline]
    fn reference_slot(&mut self, word: u64) -> Result<u64> {
        word.checked_sub(1).map(|id| self.reference(id)).transpose().map(to_slot)
    }

    fn push_references(&mut self, slots: &mut Vec<u64>, words: &[u64]) -> Result {
        words.iter().try_for_each(|&word| self.reference_slot(word).map(|slot| slots.push(slot)))
    }

    /// Metadata as an operand of an instruction, where a wrapped value is unwrapped.
    pub(super) fn metadata_operand(&self, id: u64) -> Result<Value> {
        match *entry(&self.metadata.items, id, "metadata")? {
            Item::Pooled(md) => Ok(self.module.metadata.wrapped(md).unwrap_or(md.into())),
            Item::Local(value) => Ok(value),
            Item::List(_) => fail!("a `!DIArgList` stands where it cannot"),
        }
    }

    /// The pairs of a kind and a node that fill a record, sorted by kind.
    pub(super) fn attachments(
        &self,
        mut words: Words<'_>,
    ) -> Result<impl Iterator<Item = (MdKind, Md)> + use<>> {
        let mut attachments = smallvec::SmallVec::<[_; 4]>::new();
        words.each(|words| {
            let kind = words.keyword("kind of attachment", |id| self.kinds.get(&id).copied())?;
            self.metadata.get(words.word()?).map(|md| attachments.push((kind, md)))
        })?;
        attachments.sort_by_key(|attachment| attachment.0);
        Ok(attachments.into_iter())
    }

    fn node(&mut self, layout: &Layout, mut words: Words<'_>) -> Result<Node> {
        let (kind, head) = (layout.kind, words.word()?);
        let has_flag = matches!(layout.cells.first(), Some(Cell::HeadFlag(_)));
        if head & !(1 | u64::from(has_flag) << 1 | layout.bits_are_refs) != layout.version {
            fail!("this form of `!{}` is unknown", kind.name());
        }
        let fields = kind.fields();
        let mut slots: Vec<u64> = fields.iter().map(|spec| spec.default).collect();
        let slot = |field: Field| kind.slot(field).expect("a layout has only its node's fields");
        let mut set = |field: Field, word: u64| slots[slot(field)] = word;
        let mut bits = 0;
        for &cell in layout.cells {
            // What an older LLVM did not write keeps its default.
            let Some(&word) = words.0.first() else { break };
            if !matches!(cell, Cell::HeadFlag(_) | Cell::Words(_)) {
                words.word()?;
            }
            match cell {
                Cell::Plain(field) => match fields[slot(field)].ty {
                    ty if ty.is_ref() => set(field, self.reference_slot(word)?),
                    FieldType::Bool => set(field, (word != 0).into()),
                    FieldType::Signed => set(field, i64::from(word as i32) as u64),
                    _ => set(field, word),
                },
                Cell::HeadFlag(field) => set(field, head >> 1 & 1),
                Cell::NonNull(field) => set(field, to_slot(Some(self.reference(word)?))),
                Cell::PlusOne(field) => set(field, word.wrapping_sub(1)),
                Cell::Optional32(field) => {
                    set(field, if word >= u32::MAX.into() { ABSENT } else { word })
                }
                Cell::Bits(field) if word == 0 || head & layout.bits_are_refs != 0 => {
                    set(field, self.reference_slot(word)?)
                }
                Cell::Bits(field) => {
                    let size = self.module.constants.add(word);
                    set(field, to_slot(Some(self.module.metadata.value(size))))
                }
                Cell::Width(_) => bits = word,
                Cell::Words(field) => set(field, self.wide_int_slot(bits, words.rest())?),
                Cell::WideInt(field) => match (word & 0xffff_ffff, words.take(word >> 32)?) {
                    (1, [0]) => {}
                    (bits, words) => set(field, self.wide_int_slot(bits, words)?),
                },
                Cell::PtrAuth => (PTR_AUTH.iter())
                    .for_each(|&(field, shift, bits)| set(field, word >> shift & !(!0 << bits))),
                Cell::Language if word & NAMED_LANGUAGE == 0 => set(Field::Language, word),
                Cell::Language => set(Field::SourceLanguageName, word & !NAMED_LANGUAGE),
                Cell::Unused => Words(&[word]).finish()?,
            }
        }
        match kind {
            NodeKind::Expression => slots = words.0.to_vec(),
            NodeKind::Generic => self.push_references(&mut slots, words.0)?,
            _ => words.finish()?,
        }
        let mut node = Node::from_slots(kind, slots.into());
        node.distinct = head & 1 == 1;
        Ok(node)
    }

    fn wide_int_slot(&mut self, bits: u64, words: &[u64]) -> Result<u64> {
        let bits = Words(&[bits]).width()?;
        let value = self.module.constants.int(Type::Int(bits), unpack_words(words, bits));
        Ok(to_slot(Some(self.module.metadata.value(value))))
    }
}
