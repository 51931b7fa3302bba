//! The module's metadata block.

use super::Emitter;
use super::error::{Result, WriteError};
use crate::Md;
use crate::bitcode::bitstream::{Abbreviation, Encoding, Writer};
use crate::bitcode::codes::{block, metadata as code};
use crate::bitcode::encoding::pack_words;
use crate::bitcode::nodes::{Cell, Layout, NAMED_LANGUAGE, PTR_AUTH};
use crate::metadata::{Field, MdKind, Node};

const STRINGS: Abbreviation = Abbreviation {
    index: 0,
    code: code::STRINGS,
    operands: &[Encoding::Vbr(6), Encoding::Vbr(6), Encoding::Blob],
};

impl Emitter<'_> {
    pub(super) fn write_metadata(&mut self) -> Result {
        let (ids, named) = (self.ids, &self.module.metadata.named);
        if ids.metadata_count() == 0 && named.is_empty() {
            return Ok(());
        }
        self.out.enter(block::METADATA, 3);
        if !ids.strings.is_empty() {
            self.write_strings();
        }
        for &value in &ids.wrapped {
            self.push_typed_constant(value)?;
            self.emit(code::VALUE);
        }
        ids.distinct.iter().chain(&ids.uniqued).try_for_each(|node| self.write_node(node))?;
        for (name, nodes) in named {
            self.out.text(code::NAME, name);
            for &node in nodes {
                self.record.push(ids.metadata_id(node)?);
            }
            self.emit(code::NAMED);
        }
        for (id, symbol) in (0..).zip(&ids.symbols) {
            if symbol.has_attachments() && !symbol.has_body() && !symbol.data.metadata.is_empty() {
                self.record.push(id);
                self.push_attachments(&symbol.data.metadata)?;
                self.emit(code::GLOBAL_ATTACHMENT);
            }
        }
        self.out.exit();
        Ok(())
    }

    /// One record holds every string: their lengths as a small bitstream, and then their bytes.
    fn write_strings(&mut self) {
        let strings = &self.ids.strings;
        let mut lengths = Writer::new();
        strings.iter().for_each(|text| lengths.vbr(text.len() as u64, 6));
        let mut blob = lengths.finish();
        let operands = [strings.len() as u64, blob.len() as u64];
        strings.iter().for_each(|text| blob.extend_from_slice(text));
        self.out.define(&STRINGS);
        self.out.with_bytes(&STRINGS, &operands, &blob);
    }

    pub(super) fn push_attachments(&mut self, attachments: &[(MdKind, Md)]) -> Result {
        for &(kind, node) in attachments {
            self.record.extend([self.tables.kind(kind)?, self.ids.metadata_id(node)?]);
        }
        Ok(())
    }

    fn write_node(&mut self, node: &Node) -> Result {
        let ids = self.ids;
        let items = node.items().map(|item| ids.nullable_id(item));
        let Some(layout) = Layout::of(node.kind()) else {
            let code = if node.distinct { code::DISTINCT_TUPLE } else { code::TUPLE };
            self.out.record_from(code, items);
            return Ok(());
        };
        self.record.push(u64::from(node.distinct) | layout.version | layout.bits_are_refs);
        for &cell in layout.cells {
            let word = match cell {
                Cell::Plain(field) | Cell::Bits(field) => match node.md(field) {
                    None => node.int(field),
                    md => ids.nullable_id(md),
                },
                Cell::HeadFlag(field) => {
                    self.record[0] |= u64::from(node.int(field) != 0) << 1;
                    continue;
                }
                Cell::NonNull(field) => ids.metadata_id(node.md(field))?,
                Cell::PlusOne(field) => node.int(field).wrapping_add(1),
                Cell::Optional32(field) => node.int(field).min(u32::MAX.into()),
                Cell::Width(field) => self.wide_int(node, field)?.0,
                Cell::Words(field) | Cell::WideInt(field) => {
                    let (bits, words) = self.wide_int(node, field)?;
                    if matches!(cell, Cell::WideInt(_)) {
                        self.record.push((words.len() as u64) << 32 | bits);
                    }
                    self.record.extend(words);
                    continue;
                }
                Cell::PtrAuth => (PTR_AUTH.iter())
                    .fold(0, |word, &(field, shift, _)| word | node.int(field) << shift),
                Cell::Language => match node.int(Field::SourceLanguageName) {
                    0 => node.int(Field::Language),
                    name => name | NAMED_LANGUAGE,
                },
                Cell::Unused => 0,
            };
            self.record.push(word);
        }
        self.record.extend(items.chain(node.elements().iter().copied()));
        self.emit(layout.code);
        Ok(())
    }

    /// The width and the words of the integer in a field, which is a one-bit zero if it is null.
    fn wide_int(&self, node: &Node, field: Field) -> Result<(u64, Vec<u64>)> {
        let Some(md) = node.md(field) else { return Ok((1, vec![0])) };
        let pool = &self.module.constants;
        let wide = self.module.metadata.wrapped(md).and_then(|value| {
            let bits = pool.of(value).filter(|it| it.ty.flaw().is_none())?.ty.int_bits()?;
            Some((bits.into(), pack_words(pool.as_int(value)?, bits)))
        });
        wide.ok_or_else(|| {
            let (field, kind) = (field.name(), node.kind().name());
            WriteError::new(format_args!("`{field}:` of a `!{kind}` is not an integer"))
        })
    }
}
