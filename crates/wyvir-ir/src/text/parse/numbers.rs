//! Integer and floating-point literals.

use num_bigint::BigInt;

use super::Result;
use super::cursor::Cursor;
use crate::constant::{Int, float};
use crate::limits::MAX_LITERAL_DIGITS;
use crate::types::FloatKind;

impl<'a> Cursor<'a> {
    fn digits(&self, skip: usize, is_digit: impl Fn(&u8) -> bool) -> &'a [u8] {
        let rest = &self.rest()[skip..];
        &rest[..rest.iter().position(|byte| !is_digit(byte)).unwrap_or(rest.len())]
    }

    #[inline]
    pub fn at_integer(&self) -> bool {
        matches!(self.rest(), [b'0'..=b'9' | b'-', ..] | [b'u' | b's', b'0', b'x', ..])
    }

    /// An integer of any size: decimal, or hexadecimal after `u0x` or `s0x`.
    #[inline]
    pub fn integer(&mut self) -> Result<Int> {
        let (skip, radix) = match self.rest() {
            [b'u' | b's', b'0', b'x', ..] => (3, 16),
            [b'-', ..] => (1, 10),
            _ => (0, 10),
        };
        let digits = self.digits(skip, |&byte| char::from(byte).is_digit(radix));
        let len = skip + digits.len();
        if digits.is_empty() || matches!(self.ahead(len), b'.' | b'x') {
            return Err(self.expected("an integer"));
        }
        let value = if radix == 10 && digits.len() <= 18 {
            let size = digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
            Int::from(if skip == 1 { -size } else { size })
        } else {
            self.long_integer(digits, radix)?
        };
        self.advance(len);
        Ok(value)
    }

    fn long_integer(&self, digits: &[u8], radix: u32) -> Result<Int> {
        let size = (digits.len() <= MAX_LITERAL_DIGITS).then(|| BigInt::parse_bytes(digits, radix));
        let size = size.flatten().ok_or_else(|| {
            self.error(self.pos, format!("a number has at most {MAX_LITERAL_DIGITS} digits"))
        })?;
        let bits = size.bits() as u32;
        Ok(match self.peek() {
            b'-' => (-size).into(),
            // The highest bit that is set is the sign.
            b's' => Int::from(size).wrap(bits),
            _ => size.into(),
        })
    }

    /// `u0x...`, which may stand wherever a count does.
    #[cold]
    pub fn hexadecimal(&mut self) -> Result<u64> {
        let digits = self.rest().starts_with(b"u0x").then(|| self.digits(3, u8::is_ascii_hexdigit));
        let value = digits.and_then(hex).ok_or_else(|| self.expected("a number"))?;
        self.advance(3 + digits.map_or(0, <[u8]>::len));
        Ok(value)
    }

    pub fn signed<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let start = self.pos;
        let value = self.integer()?.to_i64().and_then(|value| T::try_from(value).ok());
        value.ok_or_else(|| self.error(start, "this number is too large"))
    }

    /// The bits of a literal that this format holds exactly.
    pub fn float(&mut self, kind: FloatKind) -> Result<u128> {
        let start = self.pos;
        let double = match self.rest() {
            [b'0', b'x', letter @ (b'H' | b'R' | b'K' | b'L' | b'M'), ..] => {
                return self.lettered_float(kind, *letter);
            }
            [b'0', b'x', ..] => {
                let digits = self.digits(2, u8::is_ascii_hexdigit);
                let bits =
                    hex(digits).ok_or_else(|| self.expected("up to 16 hexadecimal digits"))?;
                self.advance(2 + digits.len());
                f64::from_bits(bits)
            }
            _ => self.decimal_float()?,
        };
        match float::from_f64(kind, double) {
            _ if kind.bits() > 64 => Err(self.wrong_form(start, kind)),
            (bits, true) => Ok(bits),
            (bits, false) => {
                let nearest = float::to_f64(kind, bits).to_bits();
                let message =
                    format!("no `{kind}` is exactly this; the nearest is 0x{nearest:016X}");
                Err(self.error(start, message))
            }
        }
    }

    fn decimal_float(&mut self) -> Result<f64> {
        let signed_digits_end = |from: usize| {
            let from = from + usize::from(matches!(self.ahead(from), b'-' | b'+'));
            from + self.digits(from, u8::is_ascii_digit).len()
        };
        let mut len = signed_digits_end(0);
        let has_point = self.ahead(len) == b'.';
        if has_point {
            len += 1 + self.digits(len + 1, u8::is_ascii_digit).len();
            if matches!(self.ahead(len), b'e' | b'E') {
                len = signed_digits_end(len + 1);
            }
        }
        let text = str::from_utf8(&self.rest()[..len]).ok().filter(|_| has_point);
        let value = text.and_then(|text| text.parse().ok());
        let value = value.ok_or_else(|| self.expected("a number with a decimal point"))?;
        self.advance(len);
        Ok(value)
    }

    fn lettered_float(&mut self, kind: FloatKind, letter: u8) -> Result<u128> {
        if kind.hex_letter() != Some(letter) {
            return Err(self.wrong_form(self.pos, kind));
        }
        let digits = self.digits(3, u8::is_ascii_hexdigit);
        let (high, low) = match letter {
            b'K' => digits.split_at(digits.len().min(4)),
            // The 128-bit formats are written low word first.
            b'L' | b'M' => digits.split_at_checked(16).map_or((digits, &[][..]), |it| (it.1, it.0)),
            _ => (&[][..], digits),
        };
        let word = |digits: &[u8]| if digits.is_empty() { Some(0) } else { hex(digits) };
        let bits = word(high).zip(word(low)).map(|it| u128::from(it.0) << 64 | u128::from(it.1));
        let bits =
            bits.filter(|bits| !digits.is_empty() && 128 - bits.leading_zeros() <= kind.bits());
        let bits = bits.ok_or_else(|| self.expected(&format!("the bits of a `{kind}`")))?;
        self.advance(3 + digits.len());
        Ok(bits)
    }

    fn wrong_form(&self, at: usize, kind: FloatKind) -> super::ParseError {
        let form = match kind.hex_letter() {
            Some(letter) => format!("as `0x{}` and its bits", char::from(letter)),
            None => "in decimal, or as `0x` and the bits of a double".into(),
        };
        self.error(at, format!("a `{kind}` is written {form}"))
    }
}

fn hex(digits: &[u8]) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
