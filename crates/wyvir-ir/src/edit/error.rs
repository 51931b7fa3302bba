//! [`EditError`], and how its messages name things.

use crate::escape::spell_name;
use crate::{BadHandle, Body, Global, Module, Place, Type, Value, ValueKind};

/// Why an edit was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// A handle is stale or foreign.
    #[error(transparent)]
    Handle(#[from] BadHandle),
    /// What was to be erased is still needed.
    #[error("cannot erase {what}: it is still used by {by}")]
    StillUsed {
        /// What was to be erased, in words.
        what: String,
        /// One of its users, in words.
        by: String,
        /// Where that user is.
        user: Place,
    },
    /// A replacement has another type than what it replaces.
    #[error("cannot replace a value of type `{old}` with one of type `{new}`")]
    TypeMismatch {
        /// The type of what was to be replaced.
        old: Type,
        /// The type of the replacement.
        new: Type,
    },
    /// The edit makes no sense here, or would make IR that is not valid.
    #[error("{0}")]
    Invalid(String),
}

macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::edit::EditError::Invalid(format!($($message)*)))
    };
}

pub(super) use refuse;

pub(super) fn describe_global(module: &Module, global: impl Into<Global>) -> String {
    match module.globals[global].name() {
        name if name.is_empty() => "an unnamed global".into(),
        name => format!("`{}`", spell_name('@', name)),
    }
}

/// Words for an instruction or a block.
pub(super) fn describe_local(body: &Body, value: impl Into<Value>) -> String {
    let value = value.into();
    match (value.kind(), body.name(value)) {
        (_, name) if !name.is_empty() => format!("`{}`", spell_name('%', name)),
        (ValueKind::Inst(inst), _) => match body.block_of(inst) {
            Some(block) => {
                format!("the `{}` in {}", body[inst].op.name(), describe_local(body, block))
            }
            None => format!("a detached `{}`", body[inst].op.name()),
        },
        _ => "an unnamed block".into(),
    }
}

pub(super) fn require_same_type(old: &Type, new: &Type) -> Result<(), EditError> {
    if old == new {
        return Ok(());
    }
    Err(EditError::TypeMismatch { old: old.clone(), new: new.clone() })
}
