//! The parser: one pass of recursive descent, straight into the model.
//!
//! Whatever is used before it is defined gets its handle at that first use, and its definition fills
//! the slot, so nothing is patched afterwards but attribute groups. The parser checks what only the
//! text can get wrong, such as a name used with two types, and leaves the rest to the verifier.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod error;
mod finish;
mod globals;
mod instructions;
mod memory;
mod metadata;
mod numbers;
mod symbols;
mod top_level;
mod types;

use std::ops::{Deref, DerefMut};

use super::SourceMap;
use crate::layout::LayoutCache;
use crate::limits::{MAX_INPUT_BYTES, MAX_NESTING};
use crate::{Md, Module};
use cursor::Cursor;
pub use error::ParseError;
use symbols::Symbols;

type Result<T> = std::result::Result<T, ParseError>;

/// Reads a module from LLVM's assembly, upgrading older spellings. It is not verified.
///
/// ```
/// let module = wyvir_ir::text::parse("define i32 @one() {\n  ret i32 1\n}")?;
/// assert!(module.function("one").is_some());
///
/// let error = wyvir_ir::text::parse("define i32 @one() {\n  ret i32 %x\n}").unwrap_err();
/// assert_eq!(error.to_string(), "2:11: `%x` is never defined in this function");
/// # Ok::<(), wyvir_ir::text::ParseError>(())
/// ```
pub fn parse(source: impl AsRef<[u8]>) -> Result<Module> {
    parse_mapped(source.as_ref()).map(|(module, _)| module)
}

/// Like [`parse`], and also tells where in the text each part of the module is.
pub fn parse_mapped(source: &[u8]) -> Result<(Module, SourceMap)> {
    let refuse = |message: String| Err(ParseError::new(source, 0..0, message));
    if source.len() > MAX_INPUT_BYTES {
        return refuse(format!("the input is over the limit of {MAX_INPUT_BYTES} bytes"));
    }
    if matches!(source, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..]) {
        return refuse("the input is UTF-16 or binary; save IR as UTF-8".into());
    }
    let mut parser = Parser::new(source);
    while parser.pos < source.len() {
        parser.top_level_entity()?;
    }
    parser.finish()
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    module: Module,
    map: SourceMap,
    depth: u32,
    layouts: LayoutCache,
    types: types::Types<'a>,
    globals: globals::GlobalNames<'a>,
    attributes: attributes::Attributes<'a>,
    calls: calls::Calls,
    nodes: Symbols<'a, Md>,
    local: body::Scope<'a>,
}

impl<'a> Deref for Parser<'a> {
    type Target = Cursor<'a>;

    #[inline(always)]
    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'a> Parser<'a> {
    fn new(source: &'a [u8]) -> Self {
        let module = Module::default();
        Self {
            cursor: Cursor::new(source),
            layouts: LayoutCache::new(&module.layout),
            module,
            map: SourceMap::default(),
            depth: 0,
            types: Default::default(),
            globals: Default::default(),
            attributes: Default::default(),
            calls: Default::default(),
            // The first function may already name the last node.
            nodes: Symbols::with_slack(source.len() / 16),
            local: Default::default(),
        }
    }

    /// Parses something that may hold its own kind, one level deeper.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.error(self.pos, format!("this is nested over {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Parses `open`, items with commas between them, and `close`.
    #[inline]
    fn list(
        &mut self,
        [open, close]: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(b',') {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
    }

    /// Like `list`, and collects the items.
    fn collect<T>(
        &mut self,
        brackets: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.list(brackets, |parser| item(parser).map(|it| items.push(it)))?;
        Ok(items)
    }

    fn in_parentheses<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let result = inner(self)?;
        self.expect(b')').map(|()| result)
    }

    /// Parses a comma and then `next`.
    #[inline(always)]
    fn then<T>(&mut self, next: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b',')?;
        next(self)
    }
}
