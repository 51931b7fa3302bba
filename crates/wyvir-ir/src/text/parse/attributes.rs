//! Attributes and attribute groups.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::symbols::{Name, Symbols};
use super::{Parser, Result};
use crate::Type;
use crate::attr::{AttrKind, AttrSet, AttrShape, Attribute, Positions, packed};

/// The `#N` that a function, call or variable names.
pub(super) type Groups = SmallVec<[u32; 2]>;

#[derive(Default)]
pub(super) struct Attributes<'a> {
    groups: Symbols<'a, AttrSet>,
    /// Sets by their text, so that each is sorted and allocated once.
    by_text: FxHashMap<&'a [u8], AttrSet>,
    scratch: Vec<Attribute>,
}

impl Attributes<'_> {
    /// `own` with the contents of `groups`. As in LLVM, a group that is never defined is empty.
    pub fn merged(&self, own: &AttrSet, groups: &Groups) -> AttrSet {
        let mut sets = groups.iter().filter_map(|&group| self.groups.get(&Name::Number(group)));
        match (own.is_empty(), groups.len()) {
            (true, 1) => sets.next().cloned().unwrap_or_default(),
            _ => own.iter().chain(sets.flat_map(|set| set.iter())).cloned().collect(),
        }
    }
}

impl<'a> Parser<'a> {
    /// The attributes of a parameter, whose type has just been parsed, or of a result.
    #[inline]
    pub(super) fn value_attributes(&mut self, position: Positions) -> Result<AttrSet> {
        if !matches!(self.peek(), b'a'..=b'z' | b'"') {
            return Ok(AttrSet::EMPTY);
        }
        let (start, pointee) = (self.pos, self.written_pointee());
        let mut found = std::mem::take(&mut self.attributes.scratch);
        while let Some(attribute) = self.attribute(position, pointee.as_ref())? {
            found.push(attribute);
        }
        let set = if found.is_empty() || pointee.is_some() {
            found.drain(..).collect()
        } else {
            let text = &self.cursor.source[start..self.cursor.pos];
            self.attributes.by_text.entry(text).or_insert_with(|| found.drain(..).collect()).clone()
        };
        found.clear();
        self.attributes.scratch = found;
        Ok(set)
    }

    /// The attributes of a function, a call or a variable, and the groups among them.
    pub(super) fn function_attributes(&mut self) -> Result<(AttrSet, Groups)> {
        let (mut found, mut groups, mut memory) = (Vec::new(), Groups::new(), None);
        loop {
            if self.peek() == b'#' && self.ahead(1).is_ascii_digit() {
                groups.push(self.number_after(1)?);
            } else if !matches!(self.peek(), b'a'..=b'z' | b'"') || self.at_label() {
                break;
            } else if let Some(limit) =
                self.keyword(|word| packed::old_memory_limit(str::from_utf8(word).ok()?))
            {
                memory = Some(memory.unwrap_or(limit) & limit);
            } else if let Some(attribute) = self.attribute(Positions::FUNCTION, None)? {
                found.push(attribute);
            } else {
                break;
            }
        }
        found.extend(memory.map(|effects| Attribute::Int(AttrKind::Memory, effects)));
        Ok((found.into_iter().collect(), groups))
    }

    /// What follows `attributes`.
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        let start = self.pos;
        if self.peek() != b'#' {
            return Err(self.expected("a group, such as `#0`"));
        }
        let number = self.number_after(1)?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let (own, groups) = self.function_attributes()?;
        if !self.eat(b'}') {
            return Err(self.expected("an attribute or `}`"));
        }
        if own.is_empty() || !groups.is_empty() {
            return Err(self.error(start, "a group needs an attribute, and cannot hold a group"));
        }
        let earlier = self.attributes.groups.get(&Name::Number(number));
        let set =
            earlier.into_iter().flat_map(|set| set.iter()).chain(own.iter()).cloned().collect();
        self.attributes.groups.insert(Name::Number(number), set);
        Ok(())
    }

    fn attribute(
        &mut self,
        position: Positions,
        pointee: Option<&Type>,
    ) -> Result<Option<Attribute>> {
        let start = self.pos;
        if self.peek() == b'"' {
            let key = self.string()?;
            let value = if self.eat(b'=') { self.string()? } else { Default::default() };
            return Ok(Some(Attribute::text(key, value)));
        }
        if self.eat_word("noundef") && position != Positions::FUNCTION {
            return Ok(Some(AttrKind::NoUndef.into()));
        }
        self.pos = start;
        if position == Positions::PARAM && self.eat_word("nocapture") {
            return Ok(Some(Attribute::Int(AttrKind::Captures, 0)));
        }
        let Some(kind) = self.keyword(AttrKind::from_name) else { return Ok(None) };
        // A function's own alignment may stand among its attributes.
        if !kind.positions().contains(position) && kind != AttrKind::Align {
            let place = match position {
                Positions::FUNCTION => "a function",
                Positions::PARAM => "a parameter",
                _ => "a result",
            };
            return Err(self.error(start, format!("`{kind}` is not an attribute of {place}")));
        }
        Ok(Some(match (kind.shape(), pointee) {
            (AttrShape::Flag, _) => kind.into(),
            (AttrShape::Int, _) => Attribute::Int(kind, self.attribute_number(kind)?),
            // Up to LLVM 11 these took their type from the pointer.
            (_, Some(pointee))
                if self.peek() != b'(' && matches!(kind, AttrKind::ByVal | AttrKind::StructRet) =>
            {
                Attribute::Type(kind, pointee.clone())
            }
            (AttrShape::Type, _) => Attribute::Type(kind, self.in_parentheses(Self::ty)?),
            (AttrShape::Range, _) => self.in_parentheses(Self::range_attribute)?,
            (AttrShape::Ranges, _) => Attribute::Ranges(self.collect(*b"()", Self::bounds)?.into()),
        }))
    }

    /// `(start, end)`
    pub(super) fn bounds(&mut self) -> Result<(i64, i64)> {
        self.in_parentheses(|parser| Ok((parser.signed()?, parser.then(|it| it.signed())?)))
    }

    fn range_attribute(&mut self) -> Result<Attribute> {
        let start = self.pos;
        let ty = self.ty()?;
        let (lower, upper) = (self.integer()?, self.then(|parser| parser.integer())?);
        let bits = ty.int_bits().filter(|&bits| lower.fits(bits) && upper.fits(bits));
        let bits = bits.ok_or_else(|| {
            self.error(start, "a range needs an integer type that holds its ends")
        })?;
        Ok(Attribute::Range { bits, lower: lower.wrap(bits), upper: upper.wrap(bits) })
    }

    fn attribute_number(&mut self, kind: AttrKind) -> Result<u64> {
        match kind {
            AttrKind::Align | AttrKind::AlignStack if self.eat(b'=') || self.peek() != b'(' => {
                Ok(self.alignment()?.bytes())
            }
            AttrKind::UwTable if self.peek() != b'(' => Ok(2),
            _ => self.in_parentheses(|parser| parser.attribute_argument(kind)),
        }
    }

    fn attribute_argument(&mut self, kind: AttrKind) -> Result<u64> {
        let start = self.pos;
        match kind {
            AttrKind::Align | AttrKind::AlignStack => Ok(self.alignment()?.bytes()),
            AttrKind::UwTable => self.word_of("`sync` or `async`", &[(1, "sync"), (2, "async")]),
            AttrKind::AllocSize | AttrKind::VScaleRange => {
                let first = u64::from(self.number::<u32>()?);
                let second = match kind {
                    _ if self.eat(b',') => self.number::<u32>()?.into(),
                    AttrKind::AllocSize => packed::NO_COUNT,
                    _ => first,
                };
                Ok(first << 32 | second)
            }
            AttrKind::AllocKind => {
                self.string()?.split(|&it| it == b',').try_fold(0, |bits, word| {
                    let row = packed::ALLOC_KINDS.iter().find(|row| row.1.as_bytes() == word);
                    let unknown =
                        || format!("`{}` is not a kind of allocation", word.escape_ascii());
                    row.map(|row| bits | row.0).ok_or_else(|| self.error(start, unknown()))
                })
            }
            AttrKind::NoFpClass if !self.peek().is_ascii_digit() => {
                let mut classes = 0;
                while classes == 0 || self.peek() != b')' {
                    classes |=
                        self.word_of("a class of numbers, such as `nan`", packed::FP_CLASSES)?;
                }
                Ok(classes)
            }
            AttrKind::Memory => self.memory_effects(),
            AttrKind::Captures => self.captures(),
            _ => match self.number()? {
                0 => Err(self.error(start, format!("`{kind}` cannot be zero"))),
                number => Ok(number),
            },
        }
    }

    fn word_of(&mut self, what: &str, rows: &[(u64, &str)]) -> Result<u64> {
        self.expect_keyword(what, |word| Some(rows.iter().find(|row| row.1.as_bytes() == word)?.0))
    }

    fn memory_effects(&mut self) -> Result<u64> {
        let position_in = |names: &'static [&str]| {
            move |word: &[u8]| names.iter().position(|it| !it.is_empty() && it.as_bytes() == word)
        };
        let (mut effects, mut seen_location) = (0, false);
        loop {
            let start = self.pos;
            let location = self.keyword(position_in(&packed::MEMORY_LOCATIONS));
            if location.is_some() {
                self.expect(b':')?;
            }
            let what = "`none`, `read`, `write` or `readwrite`";
            let access = self.expect_keyword(what, position_in(&packed::MEMORY_ACCESS))? as u64;
            effects = match location {
                Some(location) => effects & !(3 << (2 * location)) | access << (2 * location),
                None if seen_location => {
                    return Err(self.error(start, "the access to all other memory comes first"));
                }
                None => packed::memory_everywhere(access),
            };
            seen_location |= location.is_some();
            if !self.eat(b',') {
                return Ok(effects);
            }
        }
    }

    fn captures(&mut self) -> Result<u64> {
        let (mut other, mut ret) = (0, None);
        loop {
            if ret.is_none() && self.eat_word("ret") {
                self.expect(b':')?;
                ret = Some(0);
            }
            if !self.eat_word("none") {
                *ret.as_mut().unwrap_or(&mut other) |=
                    self.word_of("what is captured, such as `address`", packed::CAPTURES)?;
            }
            if !self.eat(b',') {
                return Ok(other << 4 | ret.unwrap_or(other));
            }
        }
    }
}
