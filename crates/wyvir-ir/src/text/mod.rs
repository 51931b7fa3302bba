//! LLVM's assembly language: the parser and the printer.

mod print;

pub use print::{Numbering, Printer, write};
