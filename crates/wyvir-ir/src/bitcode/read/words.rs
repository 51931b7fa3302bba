//! [`Words`]: the operands of a record, taken one by one.

use bstr::BString;

use super::error::{ReadError, Result, fail};
use crate::Align;
use crate::bitcode::encoding::{unpack_align, unpack_signed, unpack_words};
use crate::constant::Int;
use crate::limits::{MAX_ADDRESS_SPACE, MAX_INT_BITS};

/// The operands of a record that have not been taken yet.
#[derive(Clone, Copy)]
pub(super) struct Words<'r>(pub &'r [u64]);

#[cold]
fn too_short() -> ReadError {
    ReadError::new("a record is too short")
}

/// The entry of a table that a record names.
#[inline]
pub(super) fn entry<'t, T>(table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
    let found = usize::try_from(index).ok().and_then(|index| table.get(index));
    found.ok_or_else(|| ReadError::unknown(what, index))
}

/// Like [`entry`], where a record holds one more than the index, or 0 for none.
#[inline]
pub(super) fn optional_entry<'t, T>(
    table: &'t [T],
    word: u64,
    what: &str,
) -> Result<Option<&'t T>> {
    word.checked_sub(1).map(|index| entry(table, index, what)).transpose()
}

/// The bytes of a string that has a word for each.
pub(super) fn text(words: &[u64]) -> BString {
    words.iter().map(|&word| word as u8).collect::<Vec<u8>>().into()
}

/// Refuses a name that text could not spell.
#[inline]
pub(super) fn check_name(name: &[u8]) -> Result {
    if name.contains(&0) {
        fail!("a name holds a zero byte");
    }
    Ok(())
}

impl<'r> Words<'r> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The next word, if there is one.
    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// The next word, or 0 in a record that is too old to have it.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub fn word(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    /// The next word, which must fit in `T`.
    #[inline]
    pub fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let word = self.word()?;
        word.try_into().map_err(|_| ReadError::new(format_args!("{word} is out of range")))
    }

    /// The next `count` words.
    pub fn take(&mut self, count: u64) -> Result<&'r [u64]> {
        usize::try_from(count).ok().and_then(|it| self.0.split_off(..it)).ok_or_else(too_short)
    }

    /// A count, and that many words.
    pub fn counted(&mut self) -> Result<&'r [u64]> {
        self.word().and_then(|count| self.take(count))
    }

    /// A string that ends in a zero.
    pub fn terminated(&mut self) -> Result<BString> {
        let len = self.0.iter().position(|&word| word == 0).ok_or_else(too_short)?;
        self.take(len as u64 + 1).map(|words| text(&words[..len]))
    }

    /// All the words that are left.
    pub fn rest(&mut self) -> &'r [u64] {
        std::mem::take(&mut self.0)
    }

    /// Reads items until no words are left.
    #[inline]
    pub fn each(&mut self, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        while !self.is_empty() {
            item(self)?;
        }
        Ok(())
    }

    /// Checks that what is left says nothing. A newer LLVM's additions must not be dropped in silence.
    #[inline]
    pub fn finish(self) -> Result {
        if self.0.iter().any(|&word| word != 0) {
            fail!("a record is longer than any that is known");
        }
        Ok(())
    }

    /// What the next word stands for in one of the model's tables.
    #[inline]
    pub fn keyword<T>(&mut self, what: &str, from_code: impl Fn(u64) -> Option<T>) -> Result<T> {
        let word = self.word()?;
        from_code(word).ok_or_else(|| ReadError::unknown(what, word))
    }

    /// Like `keyword`, where 0 or the end of the record is none.
    pub fn optional_keyword<T>(
        &mut self,
        what: &str,
        from_code: impl Fn(u64) -> Option<T>,
    ) -> Result<Option<T>> {
        match self.or_zero() {
            0 => Ok(None),
            word => Words(&[word]).keyword(what, from_code).map(Some),
        }
    }

    #[inline]
    pub fn align(&mut self) -> Result<Align> {
        self.keyword("alignment", unpack_align)
    }

    pub fn address_space(&mut self) -> Result<u32> {
        let known = |space: u64| (space <= MAX_ADDRESS_SPACE.into()).then_some(space as u32);
        self.keyword("address space", known)
    }

    /// The width of an integer.
    pub fn width(&mut self) -> Result<u32> {
        let known = |bits| (1..=MAX_INT_BITS.into()).contains(&bits).then_some(bits as u32);
        self.keyword("integer width", known)
    }

    /// The bounds of a range of integers that have this many bits.
    pub fn bounds(&mut self, bits: u32) -> Result<[Int; 2]> {
        if bits <= 64 {
            return Ok(
                [self.word()?, self.word()?].map(|it| Int::from(unpack_signed(it)).wrap(bits))
            );
        }
        let lens = self.word()?;
        Ok([self.take(lens & 0xffff_ffff)?, self.take(lens >> 32)?]
            .map(|it| unpack_words(it, bits)))
    }

    /// The bounds of a range of offsets.
    pub fn offsets(&mut self, bits: u32) -> Result<(i64, i64)> {
        let [start, end] = self.bounds(bits)?.map(|bound| bound.to_i64());
        start.zip(end).ok_or_else(|| ReadError::new("an offset has over 64 bits"))
    }
}
