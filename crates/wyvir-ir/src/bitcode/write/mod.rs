//! The writer. One pass numbers what is reachable, and a second writes it.

mod constants;
mod error;
mod function;
mod globals;
mod id_table;
mod instruction;
mod metadata;
mod numbering;
mod part;
mod search;
mod tables;

use super::bitstream::{Abbreviation, BLOCK_INFO, Encoding, Writer};
use super::codes::{self, MAGIC, MODULE_VERSION, block, small};
use crate::Module;
pub use error::WriteError;
use numbering::Numbering;
pub use part::{Form, Part, Treatment};
use tables::Tables;

/// Tools take the version of the format from the start of this.
const PRODUCER: &str = concat!("LLVM22.1.0-wyvir-", env!("CARGO_PKG_VERSION"));

const MODULE_ID_WIDTH: u32 = 2;

const STRINGS: Abbreviation =
    Abbreviation { index: 0, code: small::STRINGS, operands: &[Encoding::Blob] };

/// Writes a module as LLVM 22's bitcode.
///
/// The module is not verified. One that is invalid gives an error if bitcode cannot express it, and
/// otherwise bitcode that LLVM will refuse.
///
/// ```
/// use wyvir_ir::{Module, bitcode};
///
/// let bytes = bitcode::write(&Module::new("empty"))?;
/// assert!(bytes.starts_with(b"BC"));
/// # Ok::<(), bitcode::WriteError>(())
/// ```
pub fn write(module: &Module) -> Result<Vec<u8>, WriteError> {
    write_selection(module, None)
}

/// Writes some globals of a module, and what they reach, as the bitcode of a module of their own.
///
/// Nothing is copied, and the time taken follows the size of the part. Named metadata goes into every
/// part.
///
/// ```
/// use wyvir_ir::bitcode::{self, Form, Part};
/// use wyvir_ir::global::{GlobalData, Variable};
/// use wyvir_ir::{Module, Type};
///
/// let mut module = Module::new("demo");
/// let table = module.constants.add(wyvir_ir::Constant::bytes([7; 1000]));
/// let ty = Type::array(Type::I8, 1000);
/// let table = module.globals.add(GlobalData::new("table", Variable::new(ty, Some(table))));
/// let start = GlobalData::new("start", Variable::new(Type::PTR, Some(table.into())));
/// let start = module.globals.add(start);
///
/// let treat = |global| if global == start { Form::Define } else { Form::Declare }.into();
/// let part = Part { roots: &[start], treat: &treat, local_names: false, primary: true };
/// assert!(bitcode::write_part(&module, part)?.len() < 1000);
/// # Ok::<(), bitcode::WriteError>(())
/// ```
pub fn write_part<'a>(module: &'a Module, part: Part<'a>) -> Result<Vec<u8>, WriteError> {
    write_selection(module, Some(part))
}

/// What the second pass works with.
struct Emitter<'a> {
    module: &'a Module,
    ids: &'a Numbering<'a>,
    tables: Tables<'a>,
    out: Writer,
    /// The operands of the record that is being put together.
    record: Vec<u64>,
}

impl Emitter<'_> {
    /// Writes `record` with this code, and empties it.
    #[inline]
    fn emit(&mut self, code: u32) {
        self.out.record(code, &self.record);
        self.record.clear();
    }
}

fn write_selection<'a>(module: &'a Module, part: Option<Part<'a>>) -> error::Result<Vec<u8>> {
    let ids = &search::search(module, part)?;
    let (tables, out) = (Tables::new(module), Writer::inside(MODULE_ID_WIDTH));
    let mut emitter = Emitter { module, ids, tables, out, record: Vec::new() };
    let strings = emitter.write_globals()?;
    emitter.write_constants()?;
    emitter.write_metadata()?;
    emitter.write_functions(part.is_none_or(|part| part.local_names))?;

    let mut file = Writer::new();
    file.fixed(u32::from_le_bytes(MAGIC).into(), 32);
    file.enter(block::IDENTIFICATION, 2);
    file.text(small::PRODUCER, PRODUCER.as_bytes());
    file.record(small::EPOCH, &[0]);
    file.exit();

    file.enter(block::MODULE, MODULE_ID_WIDTH);
    file.record(codes::module::VERSION, &[MODULE_VERSION]);
    let asm = if part.is_none_or(|part| part.primary) { &module.inline_asm[..] } else { &[] };
    for (code, text) in [
        (codes::module::TRIPLE, module.triple.as_bytes()),
        (codes::module::LAYOUT, module.layout.as_str().as_bytes()),
        (codes::module::ASM, asm),
    ] {
        if !text.is_empty() {
            file.text(code, text);
        }
    }
    file.text(codes::module::SOURCE_FILENAME, &module.source_filename);
    file.enter(BLOCK_INFO, 2);
    file.define_for(block::FUNCTION, function::ABBREVIATIONS);
    file.define_for(block::NAMES, function::NAME_ABBREVIATIONS);
    file.exit();
    emitter.tables.write(&mut file)?;
    file.append(&mut emitter.out);
    file.exit();

    file.enter(block::STRINGS, 3);
    file.define(&STRINGS);
    file.with_bytes(&STRINGS, &[], &strings);
    file.exit();
    Ok(file.finish())
}
