//! The tokens of LLVM's assembly, read straight from the bytes as the grammar asks for them.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::symbols::Name;
use super::{ParseError, Result};

const WORD: u8 = 1;
const NAME: u8 = 2;

/// Which bytes may be part of a keyword, and of a name without quotes.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128u8 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// A position in the source that always rests on the start of a token, or on the end.
pub(super) struct Cursor<'a> {
    pub source: &'a [u8],
    pub pos: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        let mut cursor = Self { source, pos: 0 };
        cursor.advance(if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
        cursor
    }

    /// The byte this far ahead, or zero past the end.
    #[inline(always)]
    pub fn ahead(&self, distance: usize) -> u8 {
        self.source.get(self.pos + distance).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.ahead(0)
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.source[self.pos..]
    }

    /// Moves past `len` bytes, and then past blanks and comments.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.pos += len;
        self.pos += usize::from(self.peek() == b' ');
        let next = self.peek();
        if next <= b' ' || next == b';' || next == b'/' {
            self.skip_trivia();
        }
    }

    fn skip_trivia(&mut self) {
        loop {
            let rest = self.rest();
            self.pos += match rest {
                [b'\n', b' ', b' ', ..] => 3,
                [b' ' | b'\n' | b'\t' | b'\r', ..] => 1,
                [b';', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'/', b'*', comment @ ..] => match comment.find("*/") {
                    Some(end) => end + 4,
                    None => return,
                },
                _ => return,
            };
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == punctuation;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.missing(&[punctuation])) }
    }

    /// Eats a comma, unless an attachment such as `!dbg` follows it.
    #[inline(always)]
    pub fn eat_comma_before_operand(&mut self) -> bool {
        let start = self.pos;
        if self.eat(b',') && self.peek() == b'!' {
            self.pos = start;
        }
        self.pos != start
    }

    pub fn eat_ellipsis(&mut self) -> bool {
        self.rest().starts_with(b"...") && (self.advance(3), true).1
    }

    #[inline(always)]
    fn run(&self, skip: usize, class: u8) -> &'a [u8] {
        let rest = self.source.get(self.pos + skip..).unwrap_or_default();
        let len = rest.iter().position(|&byte| CLASSES[usize::from(byte)] & class == 0);
        &rest[..len.unwrap_or(rest.len())]
    }

    /// The keyword here, which is empty if there is none.
    #[inline(always)]
    pub fn peek_word(&self) -> &'a [u8] {
        self.run(0, WORD)
    }

    #[inline(always)]
    pub fn at_word(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes())
            && CLASSES[usize::from(self.ahead(word.len()))] & WORD == 0
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.missing(word.as_bytes())) }
    }

    /// Eats the keyword here if `lookup` knows it.
    #[inline(always)]
    pub fn keyword<T>(&mut self, lookup: impl FnOnce(&'a [u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        lookup(word).inspect(|_| self.advance(word.len()))
    }

    /// Eats a keyword that `lookup` must know; `what` describes those that it does.
    #[inline(always)]
    pub fn expect_keyword<T>(
        &mut self,
        what: &str,
        lookup: impl FnOnce(&'a [u8]) -> Option<T>,
    ) -> Result<T> {
        self.keyword(lookup).ok_or_else(|| self.expected(what))
    }

    /// Reads a decimal number that starts `skip` bytes ahead.
    #[inline(always)]
    pub fn number_after<T: TryFrom<u64>>(&mut self, skip: usize) -> Result<T> {
        let (mut len, mut value) = (skip, 0u64);
        while let digit @ b'0'..=b'9' = self.ahead(len) {
            let next = value.checked_mul(10).and_then(|it| it.checked_add(u64::from(digit - b'0')));
            value = next.ok_or_else(|| self.too_large())?;
            len += 1;
        }
        if len == skip {
            return self.hexadecimal()?.try_into().map_err(|_| self.too_large());
        }
        let value = T::try_from(value).map_err(|_| self.too_large())?;
        self.advance(len);
        Ok(value)
    }

    #[inline(always)]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.number_after(0)
    }

    /// Reads a string in quotes.
    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        self.string_after(0)
    }

    pub fn string_after(&mut self, skip: usize) -> Result<Cow<'a, [u8]>> {
        if self.ahead(skip) != b'"' {
            return Err(self.expected("a string in double quotes"));
        }
        let rest = &self.rest()[skip + 1..];
        let len = memchr::memchr(b'"', rest)
            .ok_or_else(|| self.error(self.pos + skip, "this string has no closing quote"))?;
        self.advance(skip + len + 2);
        Ok(unescape(&rest[..len]))
    }

    /// Reads a name or a number after its sigil, on which the cursor must be.
    #[inline(always)]
    pub fn name(&mut self) -> Result<Name<'a>> {
        if self.ahead(1).is_ascii_digit() {
            return self.number_after(1).map(Name::Number);
        }
        self.text_name(1).map(Name::Text)
    }

    /// Reads a name, in quotes or not, that starts `skip` bytes ahead.
    #[inline]
    pub fn text_name(&mut self, skip: usize) -> Result<Cow<'a, [u8]>> {
        let start = self.pos;
        if self.ahead(skip) == b'"' {
            let name = self.string_after(skip)?;
            if name.contains(&0) {
                return Err(self.error(start, "a name cannot hold a zero byte"));
            }
            return Ok(name);
        }
        let name = self.run(skip, NAME);
        if !self.ahead(skip + name.len()).is_ascii() {
            let help =
                "put a name with characters outside ASCII in double quotes, as in %\"größe\"";
            return Err(self.error(start, help));
        }
        if name.is_empty() {
            return Err(self.expected("a name"));
        }
        self.advance(skip + name.len());
        Ok(name.into())
    }

    /// Reads `!name`, in which a backslash escapes a byte.
    #[inline]
    pub fn metadata_name(&mut self) -> Result<Cow<'a, [u8]>> {
        let mut len = 1 + self.run(1, NAME).len();
        let escaped = self.ahead(len) == b'\\';
        while self.ahead(len) == b'\\' {
            len += 1 + self.run(len + 1, NAME).len();
        }
        if self.peek() != b'!' || len == 1 || self.ahead(1).is_ascii_digit() {
            return Err(self.expected("the name of metadata, such as `!dbg`"));
        }
        let name = &self.rest()[1..len];
        self.advance(len);
        Ok(if escaped { unescape(name) } else { name.into() })
    }

    /// Whether `name:` comes next.
    #[inline]
    pub fn at_label(&self) -> bool {
        let len = match self.rest() {
            [b'"', rest @ ..] => memchr::memchr(b'"', rest).map_or(0, |len| len + 2),
            _ => self.run(0, NAME).len(),
        };
        // A name that goes on outside ASCII is taken for one, so that `label` can say what to do.
        len > 0 && (self.ahead(len) == b':' || !self.ahead(len).is_ascii())
    }

    /// Reads `name:` if that is what comes next.
    #[inline]
    pub fn label(&mut self) -> Result<Option<Name<'a>>> {
        if !self.at_label() {
            return Ok(None);
        }
        let name = if self.peek() != b'"' && self.run(0, NAME).iter().all(u8::is_ascii_digit) {
            Name::Number(self.number()?)
        } else {
            Name::Text(self.text_name(0)?)
        };
        self.expect(b':').map(|()| Some(name))
    }

    /// An error that marks the token at `at`.
    #[cold]
    pub fn error(&self, at: usize, message: impl Into<String>) -> ParseError {
        ParseError::new(self.source, at..at + self.token_at(at).len(), message.into())
    }

    /// An error that says what should be here instead.
    #[cold]
    pub fn expected(&self, what: &str) -> ParseError {
        let token = self.token_at(self.pos);
        let found = match token.chars().next() {
            None => "the end of the file".into(),
            Some('/') if self.ahead(1) == b'*' => "a comment that never ends".into(),
            Some('\x1b') => "a terminal's colour code".into(),
            Some(first) if !first.is_ascii_graphic() => match token.to_str() {
                Ok(_) => format!("the character U+{:04X}", u32::from(first)),
                Err(_) => format!("the byte 0x{:02X}", token[0]),
            },
            Some(_) => format!("`{}`", token.chars().take(40).collect::<String>().escape_debug())
                .replace("\\\"", "\""),
        };
        self.error(self.pos, format!("expected {what}, found {found}"))
    }

    #[cold]
    fn missing(&self, token: &[u8]) -> ParseError {
        self.expected(&format!("`{}`", token.as_bstr()))
    }

    #[cold]
    pub fn too_large(&self) -> ParseError {
        self.error(self.pos, "this number is too large")
    }

    /// The token at `at`, for a message.
    pub fn token_at(&self, at: usize) -> &'a [u8] {
        let here = Self { source: self.source, pos: at };
        let sigil = usize::from(b"%@!#^".contains(&here.peek()));
        let len = match &here.rest()[sigil..] {
            [b'"', rest @ ..] => memchr::memchr2(b'"', b'\n', rest).map_or(1, |end| end + 2),
            _ => here.run(sigil, NAME).len(),
        };
        &here.rest()[..(sigil + len).max(bstr::decode_utf8(here.rest()).1)]
    }
}

/// Replaces each `\\` and `\XX` by its byte. Any other backslash stands for itself.
fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return text.into();
    }
    let hex = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some(&first) = rest.first() {
        let (byte, len) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => {
                hex(high).zip(hex(low)).map_or((first, 1), |(high, low)| (high << 4 | low, 3))
            }
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
    bytes.into()
}
