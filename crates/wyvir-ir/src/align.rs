//! [`Align`]: an alignment in bytes.

use std::fmt;

/// An alignment: a power of two from 1 to 2³² bytes.
///
/// ```
/// use wyvir_ir::Align;
///
/// assert_eq!(Align::new(16).unwrap().log2(), 4);
/// assert_eq!(Align::new(12), None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// No alignment at all.
    pub const ONE: Self = Self(0);
    /// The largest that LLVM allows.
    pub const MAX: Self = Self(32);

    /// An alignment of this many bytes, if there is one.
    pub const fn new(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() { Self::from_log2(bytes.trailing_zeros() as u64) } else { None }
    }

    /// An alignment of two to this power, if there is one.
    pub const fn from_log2(log2: u64) -> Option<Self> {
        if log2 <= Self::MAX.0 as u64 { Some(Self(log2 as u8)) } else { None }
    }

    /// The number of bytes.
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The base-two logarithm of the number of bytes.
    pub const fn log2(self) -> u8 {
        self.0
    }
}

impl fmt::Display for Align {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bytes().fmt(f)
    }
}
