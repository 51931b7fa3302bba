//! What the names and numbers in the text stand for.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::entity::grown_entry;
use crate::escape::spell_name;
use crate::intern::{InternIndex, short_hash};

/// What follows a sigil.
#[derive(Clone, Debug)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl Name<'_> {
    /// The text, which a number lacks.
    pub fn text(&self) -> &[u8] {
        if let Self::Text(text) = self { text } else { &[] }
    }

    pub fn spell(&self, sigil: char) -> String {
        match self {
            Self::Number(number) => format!("`{sigil}{number}`"),
            Self::Text(text) => format!("`{}`", spell_name(sigil, text)),
        }
    }
}

/// A table by name or number. Numbers may have gaps, so one far ahead of the rest goes in a hash
/// map and allocates nothing in between.
pub(super) struct Symbols<'a, T> {
    dense: Vec<Option<T>>,
    /// How far past its length `dense` may grow at once.
    slack: usize,
    sparse: FxHashMap<u32, T>,
    named: Vec<(Cow<'a, [u8]>, T)>,
    index: InternIndex,
    /// The lowest number that the next definition may take.
    pub next_number: u32,
}

impl<T> Default for Symbols<'_, T> {
    fn default() -> Self {
        Self::with_slack(1024)
    }
}

impl<'a, T> Symbols<'a, T> {
    pub fn with_slack(slack: usize) -> Self {
        let (dense, sparse, named, index) = Default::default();
        Self { dense, slack, sparse, named, index, next_number: 0 }
    }

    #[inline(always)]
    pub fn get(&self, name: &Name<'a>) -> Option<&T> {
        match name {
            Name::Number(number) => match self.dense.get(*number as usize) {
                Some(Some(found)) => Some(found),
                _ => self.sparse.get(number),
            },
            Name::Text(text) => {
                let slot = self
                    .index
                    .find(short_hash(&**text), |slot| self.named[slot as usize].0 == *text)?;
                Some(&self.named[slot as usize].1)
            }
        }
    }

    /// Sets what a number stands for, or a name that is not in the table yet.
    #[inline]
    pub fn insert(&mut self, name: Name<'a>, item: T) {
        match name {
            Name::Number(number) if (number as usize) < self.dense.len() + self.slack => {
                *grown_entry(&mut self.dense, number as usize) = Some(item);
            }
            Name::Number(number) => _ = self.sparse.insert(number, item),
            Name::Text(text) => {
                self.index.insert(short_hash(&*text), self.named.len() as u32);
                self.named.push((text, item));
            }
        }
    }

    /// The name of a definition, which takes the next number if it has none. The error is the
    /// lowest number that it could have had.
    #[inline]
    pub fn claim(&mut self, name: Option<Name<'a>>) -> Result<Name<'a>, u32> {
        let number = match name {
            Some(Name::Text(text)) if !text.is_empty() => return Ok(Name::Text(text)),
            Some(Name::Number(number)) if number < self.next_number => return Err(self.next_number),
            Some(Name::Number(number)) => number,
            _ => self.next_number,
        };
        self.next_number = number.checked_add(1).ok_or(0u32)?;
        Ok(Name::Number(number))
    }

    pub fn clear(&mut self) {
        self.index.clear();
        self.named.clear();
        self.sparse = FxHashMap::default();
        self.dense.clear();
        self.next_number = 0;
    }
}
