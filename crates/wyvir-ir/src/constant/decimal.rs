//! Reading an [`Int`] that is too wide for a Rust literal.

use std::str::FromStr;

use num_bigint::{BigInt, ParseBigIntError};

use super::Int;

/// Decimal digits, after a sign if there is one.
impl FromStr for Int {
    type Err = ParseBigIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<BigInt>().map(Self::from)
    }
}
