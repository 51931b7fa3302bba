//! The printer, whose output is what `llvm-dis` prints.
//!
//! It trusts nothing in the module: a stale or foreign handle prints as `<badref>`, and an instruction
//! with the wrong number of operands as its opcode and a plain list of them.

mod attributes;
mod constants;
mod functions;
mod globals;
mod instructions;
mod metadata;
mod module;
mod numbering;
mod structs;
mod writer;

use std::{fmt, io};

use crate::attr::{AttrSet, Attribute};
use crate::{Block, Func, Global, Inst, Md, Module, Value};
pub use numbering::Numbering;
use writer::Writer;

/// Prints parts of a module as they stand in its text.
///
/// Making one costs nothing. It numbers the module, or a function, the first time that it needs to.
///
/// ```
/// use wyvir_ir::global::{GlobalData, Variable};
/// use wyvir_ir::text::Printer;
/// use wyvir_ir::{Module, Type};
///
/// let mut module = Module::new("demo");
/// let half = module.constants.add(0.5f64);
/// let ratio = module.globals.add(GlobalData::new("", Variable::new(Type::F64, Some(half))));
/// let printer = Printer::new(&module);
/// assert_eq!(printer.global(ratio), "@0 = global double 5.000000e-01");
/// assert_eq!(printer.value(None, ratio), "ptr @0");
/// ```
#[derive(Debug)]
pub struct Printer<'m> {
    module: &'m Module,
    numbering: Numbering,
}

impl<'m> Printer<'m> {
    /// A printer for `module`.
    pub fn new(module: &'m Module) -> Self {
        Self::with_numbering(module, Numbering::default())
    }

    /// A printer that goes on with an earlier one's numbering, which holds until the module changes.
    pub fn with_numbering(module: &'m Module, numbering: Numbering) -> Self {
        Self { module, numbering }
    }

    /// The numbering so far, to keep without borrowing the module.
    pub fn into_numbering(self) -> Numbering {
        self.numbering
    }

    /// The definition or declaration of a global. That of a function has its body.
    pub fn global(&self, global: impl Into<Global>) -> String {
        self.print(None, |writer| writer.global(global.into()))
    }

    /// The first line of a function, without its body or the comment above it.
    pub fn header(&self, func: Func) -> String {
        self.print(func, |writer| writer.header(func.global()))
    }

    /// A block with its label, and a line for each instruction.
    pub fn block(&self, func: Func, block: Block) -> String {
        self.print(func, |writer| writer.lone_block(block))
    }

    /// An instruction or a debug record, with no indentation.
    pub fn inst(&self, func: Func, inst: Inst) -> String {
        self.print(func, |writer| writer.inst(inst, true))
    }

    /// An instruction without its `!dbg` and other attachments.
    pub fn bare_inst(&self, func: Func, inst: Inst) -> String {
        self.print(func, |writer| writer.inst(inst, false))
    }

    /// A value after its type, such as `i32 %x`. An argument, block or instruction needs its `func`.
    pub fn value(&self, func: impl Into<Option<Func>>, value: impl Into<Value>) -> String {
        self.print(func, |writer| writer.typed(value.into()))
    }

    /// A value without its type, such as `%x`, `@0`, `!7` or `42`.
    pub fn operand(&self, func: impl Into<Option<Func>>, value: impl Into<Value>) -> String {
        self.print(func, |writer| writer.operand(value.into()))
    }

    /// Metadata in full: a node is `!7 = !{...}`, or just its contents if the module does not use it.
    pub fn metadata(&self, md: Md) -> String {
        self.print(None, |writer| writer.metadata_definition(md))
    }

    fn print(&self, func: impl Into<Option<Func>>, write: impl FnOnce(&mut Writer)) -> String {
        let mut writer = Writer::new(self.module, &self.numbering);
        if let Some(func) = func.into() {
            writer.enter(func.global(), self.numbering.locals(self.module, func.global()));
        }
        write(&mut writer);
        String::from_utf8_lossy(writer.out.trim_ascii()).into_owned()
    }
}

/// Writes the text of a module, in large pieces. Several threads print a large module.
///
/// ```
/// let mut text = Vec::new();
/// wyvir_ir::text::write(&wyvir_ir::Module::new("demo"), &mut text)?;
/// assert_eq!(text, b"; ModuleID = 'demo'\nsource_filename = \"demo\"\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write(module: &Module, mut out: impl io::Write) -> io::Result<()> {
    module::print(module, |piece| out.write_all(piece))
}

/// The module as LLVM's assembly.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        module::print(self, |piece| f.write_str(str::from_utf8(piece).map_err(|_| fmt::Error)?))
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = Vec::new();
        attributes::write_attribute(&mut out, self, false, &|number| number);
        f.pad(&String::from_utf8_lossy(&out))
    }
}

/// The attributes, separated by spaces.
impl fmt::Display for AttrSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(Attribute::to_string).collect::<Vec<_>>().join(" "))
    }
}
