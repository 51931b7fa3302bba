//! LLVM's assembly language: the parser and the printer.

mod parse;
mod print;
mod source_map;

pub use parse::{ParseError, parse, parse_mapped};
pub use print::{Numbering, Printer, write};
pub use source_map::SourceMap;
