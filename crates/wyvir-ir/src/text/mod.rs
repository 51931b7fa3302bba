//! LLVM's assembly language: the parser and the printer.
