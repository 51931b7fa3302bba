//! [`WriteError`]: why a module has no bitcode.

use std::fmt;

use bstr::{BStr, BString};

use crate::BadHandle;

pub(super) type Result<T = ()> = std::result::Result<T, WriteError>;

/// A module too broken for bitcode to express, such as one with a block that has no terminator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WriteError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    reason: String,
    global: Option<BString>,
}

impl WriteError {
    #[cold]
    pub(super) fn new(reason: impl fmt::Display) -> Self {
        Self(Box::new(Details { reason: reason.to_string(), global: None }))
    }

    #[cold]
    pub(super) fn within(mut self, global: &[u8]) -> Self {
        self.0.global.get_or_insert_with(|| global.into());
        self
    }

    /// The name of the function or other global that holds the fault, if one does.
    pub fn global(&self) -> Option<&BStr> {
        self.0.global.as_ref().map(AsRef::as_ref)
    }
}

impl From<BadHandle> for WriteError {
    #[cold]
    fn from(error: BadHandle) -> Self {
        Self::new(format_args!("an operand is not usable: {error}"))
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = &self.0.reason;
        match self.global() {
            None => write!(f, "cannot write bitcode: {reason}"),
            Some(name) if name.is_empty() => {
                write!(f, "cannot write bitcode for an unnamed global: {reason}")
            }
            Some(name) => write!(f, "cannot write bitcode for `@{name}`: {reason}"),
        }
    }
}

impl std::error::Error for WriteError {}
