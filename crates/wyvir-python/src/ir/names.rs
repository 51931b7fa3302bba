//! The names of a function's values, given out as llvmlite does.
//!
//! Every value has one. A name that is taken, as the empty one always is, gets the next suffix
//! `.N` of its own counter, and no name is ever free again. So a name is stored as a stem and a
//! number, and making one neither formats nor allocates.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use wyvir::ir::{Value, ValueKind};

use super::spelling::{write_name, write_number};

#[derive(Clone, Copy, Default)]
pub struct Name {
    /// One more than the position among the stems, or 0 for the empty stem.
    stem: u32,
    /// 0 if there is none.
    suffix: u32,
}

#[derive(Default)]
pub struct Names {
    /// Each name that was asked for, and the last suffix that it was given.
    stems: IndexMap<Box<str>, u32, FxBuildHasher>,
    last_unnamed: u32,
    /// Whether some stem ends as if it had a suffix, and so may be in the way of one.
    has_lookalikes: bool,
    /// The names of instructions, arguments and blocks, by index.
    tables: [Vec<Name>; 3],
}

/// The stem and the suffix of a name that could have been made from them.
fn split(name: &str) -> Option<(&str, u32)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = &name[stem.len()..];
    Some((stem.strip_suffix('.')?, digits.parse().ok().filter(|_| !digits.starts_with('0'))?))
}

/// Which table a local value is in, and where.
pub fn slot(value: Value) -> (usize, usize) {
    match value.kind() {
        ValueKind::Inst(inst) => (0, inst.index()),
        ValueKind::Arg(arg) => (1, arg.index()),
        ValueKind::Block(block) => (2, block.index()),
        _ => unreachable!("only local values have names here"),
    }
}

impl Names {
    pub fn is_used(&self, name: &str) -> bool {
        name.is_empty() || self.stems.contains_key(name) || self.was_made(name)
    }

    fn was_made(&self, name: &str) -> bool {
        split(name).is_some_and(|(stem, suffix)| match stem {
            "" => suffix <= self.last_unnamed,
            _ => self.stems.get(stem).is_some_and(|&last| suffix <= last),
        })
    }

    /// Takes `wanted`, or the first name like it that is free.
    #[inline]
    pub fn take(&mut self, wanted: &str) -> Name {
        if wanted.is_empty() {
            self.last_unnamed = self.next_suffix("", self.last_unnamed);
            return Name { stem: 0, suffix: self.last_unnamed };
        }
        let index = match self.stems.get_index_of(wanted) {
            Some(index) => index,
            None => {
                let is_free = !self.was_made(wanted);
                self.has_lookalikes |= split(wanted).is_some();
                let index = self.stems.insert_full(wanted.into(), 0).0;
                if is_free {
                    return Name { stem: index as u32 + 1, suffix: 0 };
                }
                index
            }
        };
        self.stems[index] = self.next_suffix(wanted, self.stems[index]);
        Name { stem: index as u32 + 1, suffix: self.stems[index] }
    }

    #[inline]
    fn next_suffix(&self, stem: &str, mut suffix: u32) -> u32 {
        loop {
            suffix += 1;
            if !self.has_lookalikes || !self.stems.contains_key(&*format!("{stem}.{suffix}")) {
                return suffix;
            }
        }
    }

    #[inline]
    pub fn assign(&mut self, value: Value, wanted: &str) {
        let (name, (table, index)) = (self.take(wanted), slot(value));
        let table = &mut self.tables[table];
        if index >= table.len() {
            table.resize(index + 1, Name::default());
        }
        table[index] = name;
    }

    #[inline]
    pub fn of(&self, value: Value) -> Name {
        let (table, index) = slot(value);
        self.tables[table].get(index).copied().unwrap_or_default()
    }

    #[inline]
    pub fn stem(&self, name: Name) -> &str {
        let index = (name.stem as usize).wrapping_sub(1);
        self.stems.get_index(index).map_or("", |(stem, _)| stem)
    }

    pub fn text(&self, name: Name) -> String {
        let mut text = String::with_capacity(self.stem(name).len() + 16);
        text.push_str(self.stem(name));
        write_suffix(&mut text, name);
        text
    }

    /// Appends a value's name as it stands between double quotes.
    #[inline]
    pub fn write(&self, out: &mut String, value: Value) {
        let name = self.of(value);
        if name.stem != 0 {
            write_name(out, self.stem(name));
        }
        write_suffix(out, name);
    }
}

#[inline]
fn write_suffix(out: &mut String, name: Name) {
    if name.suffix != 0 {
        out.push('.');
        write_number(out, name.suffix);
    }
}
