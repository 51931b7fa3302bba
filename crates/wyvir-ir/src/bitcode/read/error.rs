//! [`ReadError`]: why bitcode could not be read, and who wrote it.

use std::fmt;
use std::ops::RangeInclusive;

use crate::BadHandle;
use crate::bitcode::bitstream::Malformed;

/// The releases of LLVM whose bitcode is read in full.
const SUPPORTED: RangeInclusive<u32> = 19..=22;

pub(super) type Result<T = ()> = std::result::Result<T, ReadError>;

/// Bitcode that is damaged, past a [limit](crate::limits), or from an LLVM that is too old or too
/// new. [`is_from_other_llvm`](Self::is_from_other_llvm) tells the last from the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    reason: String,
    offset: Option<usize>,
    /// Empty for a module that does not say what wrote it, and `None` if there is no module.
    producer: Option<String>,
}

/// Returns a [`ReadError`] with a formatted reason.
macro_rules! fail {
    ($($reason:tt)*) => {
        return Err($crate::bitcode::ReadError::new(format_args!($($reason)*)))
    };
}

pub(super) use fail;

impl ReadError {
    #[cold]
    pub(super) fn new(reason: impl fmt::Display) -> Self {
        Self(Box::new(Details { reason: reason.to_string(), offset: None, producer: None }))
    }

    /// That `number` stands for no such thing as `what`.
    #[cold]
    pub(super) fn unknown(what: &str, number: impl Into<u64>) -> Self {
        Self::new(format_args!("{what} {} is unknown", number.into()))
    }

    /// Says where in the stream of blocks the fault is, unless that is known already.
    pub(super) fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Says where in the file the stream of blocks starts, and who wrote it.
    pub(super) fn in_file(mut self, start: usize, producer: Option<String>) -> Self {
        (self.0.offset, self.0.producer) = (Some(start + self.offset()), producer);
        self
    }

    /// How many bytes into the input the fault came to light.
    pub fn offset(&self) -> usize {
        self.0.offset.unwrap_or(0)
    }

    /// What the file says wrote it, such as `LLVM14.0.6`.
    pub fn producer(&self) -> Option<&str> {
        self.0.producer.as_deref().filter(|producer| !producer.is_empty())
    }

    /// Whether something other than LLVM 19 to 22 wrote the file, so that it may well be sound, and
    /// libLLVM is worth trying.
    pub fn is_from_other_llvm(&self) -> bool {
        self.0.producer.as_ref().is_some_and(|producer| {
            let major = producer.strip_prefix("LLVM").and_then(|it| it.split('.').next());
            !major.and_then(|it| it.parse().ok()).is_some_and(|it| SUPPORTED.contains(&it))
        })
    }
}

impl From<Malformed> for ReadError {
    #[cold]
    fn from(error: Malformed) -> Self {
        Self::new(error)
    }
}

impl From<BadHandle> for ReadError {
    #[cold]
    fn from(_: BadHandle) -> Self {
        Self::new("a local value is used outside its function")
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (reason, offset) = (&self.0.reason, self.offset());
        if !self.is_from_other_llvm() {
            return write!(f, "invalid bitcode at byte {offset}: {reason}");
        }
        let producer = self.producer().unwrap_or("an LLVM older than 3.8").escape_debug();
        let (oldest, newest) = SUPPORTED.into_inner();
        write!(
            f,
            "this bitcode was written by {producer}, and only that of LLVM {oldest} to {newest} is \
             sure to be read without libLLVM (at byte {offset}: {reason})"
        )
    }
}

impl std::error::Error for ReadError {}
