//! What the verifier reports.

use std::fmt;

use super::checker::Survey;
use crate::Place;

/// How many bytes of IR a finding quotes.
const EXCERPT_LEN: usize = 200;

/// Whether a [`Finding`] makes the module invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// LLVM refuses the module.
    Error,
    /// LLVM takes the module, but drops its debug info or compiles a call that cannot work.
    Warning,
}

/// One thing that is wrong with a module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Whether it makes the module invalid.
    pub severity: Severity,
    /// Whether it is a fault in debug info, all of which is then left out when compiling.
    pub loses_debug_info: bool,
    /// Where it is.
    pub place: Place,
    /// What is wrong.
    pub message: String,
    /// The place in words, such as ``in block `%loop` of `@main` ``. It is empty for the module.
    pub context: String,
    /// The start of the instruction, function header or metadata node, or empty for other places.
    pub excerpt: String,
    /// Other places that bear on it, each with a label.
    pub related: Vec<(Place, String)>,
}

impl Finding {
    pub(super) fn new(
        Survey { module, printer, .. }: &Survey<'_>,
        severity: Severity,
        place: Place,
        message: String,
    ) -> Self {
        let within = |global| format!("in `{}`", printer.operand(None, global));
        let (context, mut excerpt) = match place {
            Place::Module => Default::default(),
            Place::Global(global) => {
                let header = module.globals.as_func(global).map(|func| printer.header(func));
                (within(global), header.unwrap_or_default())
            }
            Place::Block(func, _) => (within(func.global()), String::new()),
            Place::Inst(func, inst) => {
                let block = module[func].body.block_of(inst).map(|it| printer.operand(func, it));
                let (block, name) = (block.unwrap_or_default(), printer.operand(None, func));
                (format!("in block `{block}` of `{name}`"), printer.bare_inst(func, inst))
            }
            Place::Metadata(md) => ("in metadata".into(), printer.metadata(md)),
        };
        let end = excerpt.find('\n').unwrap_or(excerpt.len()).min(EXCERPT_LEN);
        if end < excerpt.len() {
            excerpt = format!("{} ...", &excerpt[..excerpt.floor_char_boundary(end)]);
        }
        Self {
            severity,
            loses_debug_info: false,
            place,
            message,
            context,
            excerpt,
            related: Vec::new(),
        }
    }

    pub(super) fn relate(&mut self, place: Place, label: impl Into<String>) {
        self.related.push((place, label.into()));
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(f, "{severity}: {}", self.message)?;
        match (&*self.context, &*self.excerpt) {
            ("", _) => Ok(()),
            (context, "") => write!(f, "\n  {context}"),
            (context, excerpt) => write!(f, "\n  {context}:\n    {excerpt}"),
        }
    }
}

/// Why a module is invalid: at least one error, and any warnings.
#[derive(Clone, PartialEq, Eq)]
pub struct VerifyErrors(pub(super) Vec<Finding>);

impl VerifyErrors {
    /// The errors and warnings.
    pub fn findings(&self) -> &[Finding] {
        &self.0
    }
}

impl fmt::Display for VerifyErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, finding) in self.0.iter().enumerate() {
            write!(f, "{}{finding}", if position > 0 { "\n" } else { "" })?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` give a message to read.
impl fmt::Debug for VerifyErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for VerifyErrors {}
