//! Machine code to assembly: of bare bytes with a [`Disassembler`], or of an [`ObjectFile`].

mod decoder;
mod error;
mod file;
mod isa;
mod listing;

use std::fmt;
use std::iter::FusedIterator;

use wyvir_target::Triple;

use crate::machine::resolve_cpu;
use decoder::Decoder;
pub use error::DisasmError;
pub use file::{ObjectFile, Symbol};

/// Turns one target's machine code into assembly.
///
/// ```
/// use wyvir_llvm::disasm::Disassembler;
///
/// let wasm = Disassembler::new("wasm32")?;
/// let lines: Vec<_> = wasm
///     .instructions([0x41, 0x2a, 0x0b], 0x100)?
///     .map(|i| format!("{:#x} ({}): {i}", i.address, i.size))
///     .collect();
/// assert_eq!(lines, ["0x100 (2): i32.const 42", "0x102 (1): end"]);
///
/// let intel = Disassembler::builder("x86_64").alternate_syntax(true).hex_immediates(true).build()?;
/// let first = intel.instructions([0x83, 0xc0, 0x2a], 0)?.next().unwrap();
/// assert_eq!(first.text.as_deref(), Some("add eax, 0x2a"));
/// # Ok::<(), wyvir_llvm::disasm::DisasmError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Disassembler {
    settings: DisassemblerBuilder,
}

/// The settings of a [`Disassembler`] that is yet to be built.
#[derive(Clone, Debug)]
#[must_use]
pub struct DisassemblerBuilder {
    triple: Triple,
    cpu: String,
    features: String,
    hex_immediates: bool,
    alternate_syntax: bool,
    comments: bool,
}

impl DisassemblerBuilder {
    /// Decodes for this CPU, or for the host's if it is `native`. If neither a CPU nor features
    /// are given, the target's common extensions are all decoded.
    pub fn cpu(self, cpu: impl Into<String>) -> Self {
        Self { cpu: cpu.into(), ..self }
    }

    /// Turns features on or off, as in `+zbb,-c`.
    pub fn features(self, features: impl Into<String>) -> Self {
        Self { features: features.into(), ..self }
    }

    /// Prints immediates in hexadecimal.
    pub fn hex_immediates(self, hex_immediates: bool) -> Self {
        Self { hex_immediates, ..self }
    }

    /// Prints Intel's syntax on x86, Apple's on AArch64 and HLASM on IBM Z. No other target has one.
    pub fn alternate_syntax(self, alternate_syntax: bool) -> Self {
        Self { alternate_syntax, ..self }
    }

    /// Appends LLVM's comments, such as what a shuffle does.
    pub fn comments(self, comments: bool) -> Self {
        Self { comments, ..self }
    }

    /// Checks the settings and makes the disassembler.
    pub fn build(mut self) -> Result<Disassembler, DisasmError> {
        crate::Target::for_triple(self.triple.as_str())?;
        if self.alternate_syntax && !isa::has_alternate_syntax(&self.triple) {
            return Err(DisasmError::NoAlternateSyntax(self.triple.arch()));
        }
        if self.cpu.is_empty() && self.features.is_empty() {
            let (cpu, features) = isa::widest(&self.triple)?;
            self = self.cpu(cpu).features(features);
        }
        (self.cpu, self.features) = resolve_cpu(&self.triple, &self.cpu, &self.features)?;
        Decoder::new(&self)?;
        Ok(Disassembler { settings: self })
    }
}

impl Disassembler {
    /// A disassembler with the default settings.
    pub fn new(triple: impl Into<Triple>) -> Result<Self, DisasmError> {
        Self::builder(triple).build()
    }

    /// Starts choosing the settings of a disassembler.
    pub fn builder(triple: impl Into<Triple>) -> DisassemblerBuilder {
        DisassemblerBuilder {
            triple: triple.into().normalize(),
            cpu: String::new(),
            features: String::new(),
            hex_immediates: false,
            alternate_syntax: false,
            comments: false,
        }
    }

    /// The triple, normalised.
    pub fn triple(&self) -> &Triple {
        &self.settings.triple
    }

    /// The CPU that is decoded for.
    pub fn cpu(&self) -> &str {
        &self.settings.cpu
    }

    /// The features that are decoded beyond the CPU's.
    pub fn features(&self) -> &str {
        &self.settings.features
    }

    /// Decodes `code`, whose first byte is at `address`, as the iterator advances.
    /// The items cover every byte, those that cannot be decoded included.
    pub fn instructions<Code: AsRef<[u8]>>(
        &self,
        code: Code,
        address: u64,
    ) -> Result<Instructions<Code>, DisasmError> {
        Ok(Instructions { decoder: Decoder::new(&self.settings)?, code, address, offset: 0 })
    }
}

/// One instruction, or a few bytes that are none. It displays as its text, or as `<unknown>`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction {
    /// The address of the first byte.
    pub address: u64,
    /// The number of bytes, at least one.
    pub size: usize,
    /// The assembly, on one line, or `None` if the bytes cannot be decoded.
    pub text: Option<String>,
    /// Where a direct branch or call goes. Known on x86, AArch64 and ARM, where the text has this
    /// address too; on other targets the text has the distance.
    pub branch_target: Option<u64>,
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text.as_deref().unwrap_or("<unknown>"))
    }
}

/// The iterator of [`Disassembler::instructions`].
pub struct Instructions<Code> {
    /// Each iterator has its own, since decoding has state: a Thumb `it` changes what follows.
    decoder: Decoder,
    code: Code,
    address: u64,
    offset: usize,
}

impl<Code: AsRef<[u8]>> Iterator for Instructions<Code> {
    type Item = Instruction;

    fn next(&mut self) -> Option<Instruction> {
        let rest = self.code.as_ref().get(self.offset..).filter(|rest| !rest.is_empty())?;
        let instruction = self.decoder.decode(rest, self.address.wrapping_add(self.offset as u64));
        self.offset += instruction.size;
        Some(instruction)
    }
}

impl<Code: AsRef<[u8]>> FusedIterator for Instructions<Code> {}

impl<Code> fmt::Debug for Instructions<Code> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instructions").field("offset", &self.offset).finish_non_exhaustive()
    }
}
