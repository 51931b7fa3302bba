//! Attribute groups and the lists that are made of them, with the upgrades of older attributes.

use super::Loader;
use super::error::{ReadError, Result, fail};
use super::words::{Words, optional_entry};
use crate::attr::packed::{memory_everywhere, old_memory_limit};
use crate::attr::{AttrKind, AttrList, AttrSet, AttrShape, Attribute};
use crate::bitcode::codes::{FUNCTION_POSITION, MEMORY_VERSION, attribute as form};
use crate::{Align, BString};

/// The code of `nocapture`, which LLVM 21 replaced.
const NO_CAPTURE: u64 = 11;

/// The function attributes that LLVM 16 folded into `memory`.
const OLD_MEMORY: [(u64, &str); 6] = [
    (20, "readnone"),
    (21, "readonly"),
    (45, "argmemonly"),
    (49, "inaccessiblememonly"),
    (50, "inaccessiblemem_or_argmemonly"),
    (52, "writeonly"),
];

/// The number of a `memory` attribute, from any version of its encoding.
fn upgrade_memory(word: u64) -> Result<u64> {
    match (word / MEMORY_VERSION, word % MEMORY_VERSION) {
        // Up to LLVM 20, `errno` was part of all other memory, which came third.
        (0, access) if access < 1 << 6 => Ok(access | access >> 4 << 6),
        (1, access) if access <= memory_everywhere(3) => Ok(access),
        _ => Err(ReadError::unknown("`memory` attribute", word)),
    }
}

impl Loader<'_> {
    pub(super) fn attribute_group(&mut self, mut words: Words<'_>) -> Result {
        let (id, position) = (words.word()?, words.word()?);
        let mut attributes = Vec::new();
        let mut memory = None;
        words.each(|words| {
            let form = words.narrow()?;
            let old = OLD_MEMORY.iter().find(|row| words.0.first() == Some(&row.0));
            match old.and_then(|row| old_memory_limit(row.1)) {
                Some(limit) if form == form::FLAG && position == FUNCTION_POSITION => {
                    *memory.get_or_insert(limit) &= limit;
                    words.word().map(drop)
                }
                _ => self.attribute(form, words).map(|attribute| attributes.push(attribute)),
            }
        })?;
        attributes.extend(memory.map(|access| Attribute::Int(AttrKind::Memory, access)));
        self.attribute_groups.insert(id, (position, attributes.into_iter().collect()));
        Ok(())
    }

    fn attribute(&self, form: u32, words: &mut Words<'_>) -> Result<Attribute> {
        match (form, words.0) {
            (form::KEY, _) => return Ok(Attribute::Text(words.terminated()?, BString::default())),
            (form::KEY_AND_VALUE, _) => {
                return Ok(Attribute::Text(words.terminated()?, words.terminated()?));
            }
            (form::FLAG, [NO_CAPTURE, ..]) => {
                return words.word().map(|_| Attribute::Int(AttrKind::Captures, 0));
            }
            _ => {}
        }
        let kind = words.keyword("attribute", AttrKind::from_code)?;
        Ok(match (form, kind.shape()) {
            (form::FLAG, AttrShape::Flag) => Attribute::Flag(kind),
            (form::INT, AttrShape::Int) => match (kind, words.word()?) {
                (AttrKind::Memory, word) => Attribute::Int(kind, upgrade_memory(word)?),
                (AttrKind::Align | AttrKind::AlignStack, bytes) if Align::new(bytes).is_none() => {
                    fail!("{bytes} is not an alignment")
                }
                (_, value) => Attribute::Int(kind, value),
            },
            (form::TYPE, AttrShape::Type) => Attribute::Type(kind, self.ty(words)?.clone()),
            (form::RANGE, AttrShape::Range) => {
                let bits = words.width()?;
                let [lower, upper] = words.bounds(bits)?;
                Attribute::Range { bits, lower, upper }
            }
            (form::RANGES, AttrShape::Ranges) => {
                let (count, bits) = (words.word()?, words.width()?);
                Attribute::Ranges((0..count).map(|_| words.offsets(bits)).collect::<Result<_>>()?)
            }
            _ => fail!("the attribute `{kind}` has an unknown form"),
        })
    }

    pub(super) fn attribute_list(&mut self, words: Words<'_>) -> Result {
        let mut list = AttrList::default();
        for &id in words.0 {
            let group = self.attribute_groups.get(&id).cloned();
            let (position, set) = group.ok_or_else(|| ReadError::unknown("attribute group", id))?;
            match position {
                FUNCTION_POSITION => list.function = set,
                0 => list.ret = set,
                _ if set.is_empty() => {}
                _ => {
                    let count = usize::try_from(position).unwrap_or(usize::MAX);
                    self.spend::<AttrSet>(count.saturating_sub(list.params().len()))?;
                    list.set_param(count - 1, set);
                }
            }
        }
        self.attribute_lists.push(list);
        Ok(())
    }

    /// The attributes that a function, a variable or a call names with `word`.
    pub(super) fn attributes(&mut self, word: u64) -> Result<AttrList> {
        let list = optional_entry(&self.attribute_lists, word, "attribute list")?;
        let list = list.cloned().unwrap_or_default();
        self.spend::<AttrSet>(list.params().len()).map(|()| list)
    }
}
