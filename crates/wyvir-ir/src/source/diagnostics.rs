//! Errors and warnings about an input, marked in its text as rustc marks them.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use bstr::ByteSlice;

use super::Lines;

/// How much of a line is kept to each side of a mark. Generated code has lines of megabytes.
const CONTEXT_BYTES: usize = 400;

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it is an error.
    pub is_error: bool,
    /// What is wrong.
    pub message: String,
    /// The place that is at fault, and then any that explain it. Bitcode has none.
    pub marks: Vec<Mark>,
}

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The line, counted from 1.
    pub line: usize,
    /// What is said about the place, or nothing.
    pub label: String,
    /// The line's text, and what is marked in it.
    excerpt: String,
    span: Range<usize>,
    /// How many bytes of a long line come before the excerpt.
    skipped: usize,
}

impl Mark {
    /// Marks `len` bytes, or with `None` the rest of the line up to a comment.
    pub(super) fn new(lines: &Lines<'_>, offset: usize, len: Option<usize>, label: &str) -> Self {
        let (line, before, after) = lines.split(offset);
        let skipped = before.len().saturating_sub(CONTEXT_BYTES);
        let after = &after[..after.len().min(CONTEXT_BYTES)];
        let len = len.unwrap_or_else(|| {
            after.split_str(" ;").next().unwrap_or(after).trim_ascii_end().len()
        });
        let (marked, rest) = after.split_at(len.min(after.len()));
        let [before, marked, rest] =
            [&before[skipped..], marked, rest].map(String::from_utf8_lossy);
        let span = before.len()..before.len() + marked.len();
        Self { line, label: label.into(), excerpt: [before, marked, rest].concat(), span, skipped }
    }

    /// The column, counted in characters from 1.
    pub fn column(&self) -> usize {
        self.skipped + self.excerpt[..self.span.start].chars().count() + 1
    }
}

/// The errors and warnings about one input. It displays them with their lines, without colour.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Diagnostics {
    /// The name of the input.
    pub file: String,
    /// The errors and warnings, in the order in which they were found.
    pub items: Vec<Diagnostic>,
}

impl Diagnostics {
    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.items.iter().any(|item| item.is_error)
    }

    /// The text that `Display` gives, with ANSI colours.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let texts = self.items.iter().map(|item| renderer.render(&[self.group(item)]));
        texts.collect::<Vec<_>>().join("\n\n")
    }

    fn group<'a>(&'a self, item: &'a Diagnostic) -> Group<'a> {
        let level = if item.is_error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&item.message));
        let origin = Origin::path(&self.file);
        match item.marks.first() {
            None => group = group.element(origin),
            // The excerpt would give a wrong column.
            Some(mark) if mark.skipped > 0 => {
                group = group.element(origin.line(mark.line).char_column(mark.column()));
            }
            Some(_) => {}
        }
        group.elements(item.marks.iter().enumerate().map(|(position, mark)| {
            let kind =
                if position == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let label = Some(&mark.label[..]).filter(|label| !label.is_empty());
            Snippet::source(&mark.excerpt)
                .line_start(mark.line)
                .path(Some(&self.file[..]).filter(|_| mark.skipped == 0))
                .annotation(kind.span(mark.span.clone()).label(label))
        }))
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// As `Display`, so that `?` in `main` and `unwrap` show the marked lines.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}
