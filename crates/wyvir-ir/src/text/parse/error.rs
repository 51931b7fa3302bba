//! [`ParseError`]: what is wrong with a text, and where.

use std::fmt;
use std::ops::Range;

use crate::source::Lines;

/// Why a text is not LLVM's assembly. It displays as `LINE:COLUMN: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    span: Range<usize>,
    line: usize,
    column: usize,
}

impl ParseError {
    pub(super) fn new(source: &[u8], span: Range<usize>, message: String) -> Self {
        let (line, column) = Lines::new(source).position(span.start);
        Self(Box::new(Details { message, span, line, column }))
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The bytes of the source that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column, counted in characters from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line(), self.column(), self.message())
    }
}

impl std::error::Error for ParseError {}
