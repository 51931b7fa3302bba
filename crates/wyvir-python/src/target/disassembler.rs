//! Reading machine code.

use std::borrow::Cow;

use pyo3::prelude::*;
use wyvir::llvm::Llvm;
use wyvir::llvm::disasm::{self, DisasmError};

use super::machine::bad_setting;
use super::triple::{Triple, triple_of};
use crate::ir::value_error;

fn exception(error: DisasmError) -> PyErr {
    match error {
        DisasmError::Llvm(error) => bad_setting(error),
        _ => value_error(error),
    }
}

/// The text that `write` produces, without the GIL.
fn listing(
    py: Python<'_>,
    write: impl FnOnce(&mut Vec<u8>) -> Result<(), DisasmError> + Send,
) -> PyResult<String> {
    let mut text = Vec::new();
    py.detach(|| write(&mut text)).map_err(exception)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Turns machine code into assembly, by default for this process's triple.
///
/// With no `cpu`, the common extensions are all decoded. `alternate_syntax` is Intel's on x86,
/// Apple's on AArch64 and HLASM on IBM Z.
#[pyclass(frozen, module = "wyvir.target")]
pub struct Disassembler(disasm::Disassembler);

#[pymethods]
impl Disassembler {
    #[new]
    #[pyo3(signature = (
        triple=None, cpu="", features="", *,
        hex_immediates=false, alternate_syntax=false, comments=false,
    ))]
    fn new(
        triple: Option<&Bound<'_, PyAny>>,
        cpu: &str,
        features: &str,
        hex_immediates: bool,
        alternate_syntax: bool,
        comments: bool,
    ) -> PyResult<Self> {
        let triple = triple.map_or_else(|| Ok(Llvm::HOST_TRIPLE.into()), triple_of)?;
        let builder = disasm::Disassembler::builder(triple).cpu(cpu).features(features);
        let builder = builder.hex_immediates(hex_immediates).alternate_syntax(alternate_syntax);
        builder.comments(comments).build().map(Self).map_err(exception)
    }

    /// Return a lazy iterator that covers every byte of `code`, whose first is at `address`.
    #[pyo3(signature = (code, address=0))]
    fn instructions(&self, code: Cow<'_, [u8]>, address: u64) -> PyResult<Instructions> {
        self.0.instructions(code.into_owned(), address).map(Instructions).map_err(exception)
    }

    /// Return a line for each instruction: its address, its bytes and its text.
    #[pyo3(signature = (code, address=0))]
    fn listing(&self, py: Python<'_>, code: Cow<'_, [u8]>, address: u64) -> PyResult<String> {
        listing(py, |out| self.0.write_listing(&code, address, out))
    }
}

attributes! { Disassembler, |it|
    /// The triple, in normal form.
    triple: Triple = Triple(it.triple().clone());
    /// The CPU that is decoded for.
    cpu: String = it.cpu().into();
    /// The features that are decoded beyond the CPU's.
    features: String = it.features().into();
}

/// The iterator of `Disassembler.instructions`.
#[pyclass(module = "wyvir.target")]
pub struct Instructions(disasm::Instructions<Vec<u8>>);

#[pymethods]
impl Instructions {
    fn __iter__(slf: Bound<'_, Self>) -> Bound<'_, Self> {
        slf
    }

    fn __next__(&mut self) -> Option<Instruction> {
        self.0.next().map(Instruction)
    }
}

/// One machine instruction, or bytes that are none.
#[pyclass(frozen, module = "wyvir.target")]
pub struct Instruction(disasm::Instruction);

attributes! { Instruction, |it|
    /// The address of its first byte.
    address: u64 = it.address;
    /// The number of its bytes.
    size: usize = it.size;
    /// Its assembly, or None if the bytes are no instruction.
    text: Option<String> = it.text.clone();
    /// Where a direct branch goes, on x86, ARM and AArch64.
    branch_target: Option<u64> = it.branch_target;
}

#[pymethods]
impl Instruction {
    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Instruction {:#x}: {}>", self.0.address, self.0)
    }
}

/// The bytes of an object file, an executable or a shared library.
#[pyclass(frozen, module = "wyvir.target")]
pub struct ObjectFile(Vec<u8>);

impl ObjectFile {
    fn parsed(&self) -> PyResult<disasm::ObjectFile<'_>> {
        disasm::ObjectFile::parse(&self.0).map_err(exception)
    }
}

#[pymethods]
impl ObjectFile {
    #[new]
    fn new(data: Cow<'_, [u8]>) -> PyResult<Self> {
        let file = Self(data.into_owned());
        file.parsed()?;
        Ok(file)
    }

    /// The target that its header names.
    #[getter]
    fn triple(&self) -> PyResult<Triple> {
        Ok(Triple(self.parsed()?.triple().clone()))
    }

    /// The name, the address and the bytes of each symbol in its code.
    #[getter]
    fn symbols(&self) -> PyResult<Vec<(String, u64, Vec<u8>)>> {
        let file = self.parsed()?;
        Ok(file.symbols().map(|it| (it.name.into(), it.address, it.code.into())).collect())
    }

    /// Return a disassembler for the file's target and features.
    fn disassembler(&self) -> PyResult<Disassembler> {
        let built = self.parsed()?.disassembler().and_then(|builder| builder.build());
        built.map(Disassembler).map_err(exception)
    }

    /// Return all its code as text, with labels and the targets of relocations.
    #[pyo3(signature = (disassembler=None))]
    fn listing(&self, py: Python<'_>, disassembler: Option<&Disassembler>) -> PyResult<String> {
        let disassembler = match disassembler {
            Some(given) => given.0.clone(),
            None => self.disassembler()?.0,
        };
        listing(py, |out| disasm::ObjectFile::parse(&self.0)?.write_listing(&disassembler, out))
    }
}
