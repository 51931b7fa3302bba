//! Reading a file's bytes, whether text or bitcode, with errors that point into it.

mod diagnostics;
mod lines;

use crate::text::{self, SourceMap};
use crate::verify::{self, Finding, Severity};
use crate::{Module, Place, bitcode};
pub use diagnostics::{Diagnostic, Diagnostics, Mark};
pub(crate) use lines::Lines;

/// The contents of a `.ll` or `.bc` file, and the name to call it by.
///
/// ```
/// use wyvir_ir::Source;
///
/// let source = Source::new("one.ll", "define i32 @one() {\n  ret i64 1\n}\n");
/// assert!(source.read().is_ok());
/// let errors = source.read_verified().unwrap_err();
/// assert!(errors.to_string().contains("one.ll:2:3"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    name: &'a str,
    bytes: &'a [u8],
    fallback: fn(&[u8]) -> Option<Module>,
}

impl<'a> Source<'a> {
    /// A source of text or bitcode, which are told apart by content.
    pub fn new(name: &'a str, contents: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, bytes: contents.as_ref(), fallback: |_| None }
    }

    /// Lets `read` try bitcode that an LLVM other than 19 to 22 wrote, if Wyvir's reader cannot.
    pub fn with_fallback(self, read: fn(&[u8]) -> Option<Module>) -> Self {
        Self { fallback: read, ..self }
    }

    /// The module, which is not verified.
    pub fn read(self) -> Result<Module, Diagnostics> {
        self.read_mapped().map(|(module, _)| module)
    }

    /// The module and any warnings, if it is valid. If not, every error in it.
    pub fn read_verified(self) -> Result<(Module, Diagnostics), Diagnostics> {
        let (module, map) = self.read_mapped()?;
        let diagnostics = self.explain(map.as_ref(), &verify::diagnose(&module));
        if diagnostics.has_errors() { Err(diagnostics) } else { Ok((module, diagnostics)) }
    }

    fn read_mapped(self) -> Result<(Module, Option<SourceMap>), Diagnostics> {
        let fail = |message, marks| Diagnostics {
            file: self.name.into(),
            items: vec![Diagnostic { is_error: true, message, marks }],
        };
        let (mut module, map) = if bitcode::is_bitcode(self.bytes) {
            let module = bitcode::read(self.bytes).or_else(|error| {
                let other = error.is_from_other_llvm().then(|| (self.fallback)(self.bytes));
                other.flatten().ok_or_else(|| fail(error.to_string(), vec![]))
            })?;
            (module, None)
        } else {
            let (module, map) = text::parse_mapped(self.bytes).map_err(|error| {
                let span = error.span();
                let mark = Mark::new(&Lines::new(self.bytes), span.start, Some(span.len()), "");
                fail(error.message().into(), vec![mark])
            })?;
            (module, Some(map))
        };
        module.name = self.name.into();
        if module.source_filename.is_empty() {
            module.source_filename = self.name.into();
        }
        Ok((module, map))
    }

    /// Gives the verifier's findings their places in the text.
    fn explain(self, map: Option<&SourceMap>, findings: &[Finding]) -> Diagnostics {
        let text = map.filter(|_| !findings.is_empty()).map(|map| (map, Lines::new(self.bytes)));
        let mark = |place: Place, label: &str| {
            let (map, lines) = text.as_ref()?;
            // What the upgrade of an old file added has no line of its own, but its function has.
            let offset = map.offset(place).or_else(|| match place {
                Place::Inst(func, _) | Place::Block(func, _) => {
                    map.offset(Place::Global(func.into()))
                }
                _ => None,
            })?;
            Some(Mark::new(lines, offset, None, label))
        };
        let items = findings.iter().map(|finding| {
            let related = finding.related.iter().filter_map(|(place, label)| mark(*place, label));
            let marks: Vec<_> =
                mark(finding.place, &finding.context).into_iter().chain(related).collect();
            let mut message = finding.message.clone();
            if marks.is_empty() {
                // With no line to show, the finding's own account of the place stands in.
                let place =
                    [&finding.context, &finding.excerpt].into_iter().filter(|it| !it.is_empty());
                message.extend(place.flat_map(|it| ["\n", it]));
            }
            Diagnostic { is_error: finding.severity == Severity::Error, message, marks }
        });
        Diagnostics { file: self.name.into(), items: items.collect() }
    }
}
