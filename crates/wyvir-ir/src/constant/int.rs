//! [`Int`]: the value of an integer constant of any width.

use std::fmt;

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

/// An integer of any size, which allocates only beyond 64 bits.
///
/// In a constant it is the signed reading of the bits, so `i8 255` and `i1 true` are both -1.
///
/// ```
/// use wyvir_ir::constant::Int;
///
/// let byte = Int::from(255).wrap(8);
/// assert_eq!(byte.to_i64(), Some(-1));
/// assert_eq!(byte.to_u64(8), Some(255));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    /// Never a value that fits in `Small`.
    Big(Box<BigInt>),
}

impl Int {
    /// Zero.
    pub const ZERO: Self = Self(Repr::Small(0));

    /// The signed reading of the low `bits` bits.
    #[inline]
    pub fn wrap(self, bits: u32) -> Self {
        match self.0 {
            Repr::Small(_) if bits >= 64 => self,
            _ if bits == 0 => Self::ZERO,
            Repr::Small(small) => Self(Repr::Small(small << (64 - bits) >> (64 - bits))),
            Repr::Big(ref big) if big.bits() < u64::from(bits) => self,
            Repr::Big(_) => {
                let low = self.to_unsigned(bits);
                let negative = low.bit(u64::from(bits) - 1);
                (if negative { low - (BigInt::from(1) << bits) } else { low }).into()
            }
        }
    }

    /// Whether `bits` bits hold the value, as a signed or as an unsigned number.
    pub fn fits(&self, bits: u32) -> bool {
        let unsigned_bits = match &self.0 {
            Repr::Small(small) => u64::from(64 - small.leading_zeros()),
            Repr::Big(big) => big.bits(),
        };
        if self.is_negative() {
            self.clone().wrap(bits) == *self
        } else {
            unsigned_bits <= u64::from(bits)
        }
    }

    /// Whether the value is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0))
    }

    /// Whether the value is below zero.
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(small) => *small < 0,
            Repr::Big(big) => big.sign() == Sign::Minus,
        }
    }

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Small(small) = self.0 { Some(small) } else { None }
    }

    /// The unsigned reading of the low `bits` bits, if it fits.
    #[inline]
    pub fn to_u64(&self, bits: u32) -> Option<u64> {
        match self.0 {
            Repr::Small(small) if bits < 64 => Some(small as u64 & ((1 << bits) - 1)),
            Repr::Small(small) if bits == 64 || small >= 0 => Some(small as u64),
            _ => self.to_unsigned(bits).to_u64(),
        }
    }

    /// The value as a big integer.
    pub fn to_big(&self) -> BigInt {
        match &self.0 {
            Repr::Small(small) => (*small).into(),
            Repr::Big(big) => (**big).clone(),
        }
    }

    /// The unsigned reading of the low `bits` bits.
    pub fn to_unsigned(&self, bits: u32) -> BigInt {
        self.to_big() & ((BigInt::from(1) << bits) - 1)
    }
}

impl From<BigInt> for Int {
    fn from(big: BigInt) -> Self {
        Self(big.to_i64().map_or_else(|| Repr::Big(Box::new(big)), Repr::Small))
    }
}

macro_rules! from_primitives {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Int {
            #[inline]
            fn from(value: $primitive) -> Self {
                value.to_i64().map_or_else(|| BigInt::from(value).into(), |it| Self(Repr::Small(it)))
            }
        }
    )*};
}

from_primitives!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Small(small) => small.fmt(f),
            Repr::Big(big) => big.fmt(f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
