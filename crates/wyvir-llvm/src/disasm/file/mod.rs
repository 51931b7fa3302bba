//! The code in object files, executables and shared libraries.

mod machine;
mod native;
mod wasm;

use std::borrow::Cow;
use std::ops::Range;

use wyvir_target::{Arch, Triple};

use super::{DisasmError, Disassembler, DisassemblerBuilder};

/// The code and symbols of an object file, executable or shared library, in ELF, Mach-O, COFF, PE,
/// XCOFF or WebAssembly format. Reading one needs no LLVM.
///
/// ```no_run
/// use wyvir_llvm::disasm::ObjectFile;
///
/// let bytes = std::fs::read("sum.o")?;
/// let file = ObjectFile::parse(&bytes)?;
/// file.write_listing(&file.disassembler()?.build()?, &mut std::io::stdout())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ObjectFile<'a> {
    triple: Triple,
    /// The features that the file says that it uses; empty if it does not say.
    features: String,
    /// Those that hold code, in order of address.
    pub(super) sections: Vec<Section<'a>>,
}

/// A name in the code of an [`ObjectFile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// The name, with any prefix that the format adds, such as Mach-O's `_`.
    pub name: &'a str,
    /// Its address. In WebAssembly, the offset in the file of the function's first instruction.
    pub address: u64,
    /// The bytes from there to the next symbol, or to data that lies among the code.
    pub code: &'a [u8],
}

impl<'a> ObjectFile<'a> {
    /// Reads a file, whose format is told by its content.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, DisasmError> {
        let mut file = match bytes.starts_with(b"\0asm") {
            true => wasm::parse(bytes).map_err(DisasmError::bad_file)?,
            false => native::parse(bytes)?,
        };
        file.sections.sort_by_key(|section| section.address);
        for section in &mut file.sections {
            section.relocations.sort_by_key(|relocation| relocation.address);
        }
        Ok(file)
    }

    /// The target, as far as the file tells it.
    pub fn triple(&self) -> &Triple {
        &self.triple
    }

    /// Starts a disassembler for this file's target and features.
    pub fn disassembler(&self) -> Result<DisassemblerBuilder, DisasmError> {
        match self.triple.arch() {
            Arch::Unknown => Err(DisasmError::UnknownMachine),
            _ => Ok(Disassembler::builder(&self.triple).features(&self.features)),
        }
    }

    /// The symbols in the code, section by section and in order of address.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.sections.iter().flat_map(|section| &section.spans).flat_map(|span| {
            span.labels.iter().map(|name| Symbol { name, address: span.address, code: span.bytes })
        })
    }

    /// The last label at or before `address`, and the distance from it. In an object file all
    /// sections may start at zero, so the one that the reference comes `from` is tried first.
    pub(super) fn label_before<'s>(
        &'s self,
        address: u64,
        from: &'s Section,
    ) -> Option<(&'s str, i64)> {
        let candidate = last_at_or_before(&self.sections, address, |section| section.address);
        let (label, distance) =
            from.label_before(address).or_else(|| candidate?.label_before(address))?;
        Some((label, distance))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Section<'a> {
    pub name: Cow<'a, str>,
    address: u64,
    /// In order of address.
    pub spans: Vec<Span<'a>>,
    /// In order of address.
    relocations: Vec<Relocation<'a>>,
}

impl<'a> Section<'a> {
    fn label_before(&self, address: u64) -> Option<(&Cow<'a, str>, i64)> {
        let span = last_at_or_before(&self.spans, address, |span| span.address)
            .filter(|span| address - span.address < span.bytes.len() as u64)?;
        let (start, label) = span.owner.as_ref()?;
        Some((label, (address - start) as i64))
    }

    pub fn relocation_in(&self, range: Range<u64>) -> Option<&Relocation<'_>> {
        let first = self.relocations.partition_point(|relocation| relocation.address < range.start);
        self.relocations.get(first).filter(|relocation| relocation.address < range.end)
    }
}

/// Bytes of one kind, with no label among them. Decoding starts afresh at each span.
#[derive(Clone, Debug)]
pub(super) struct Span<'a> {
    pub address: u64,
    pub bytes: &'a [u8],
    pub content: Content,
    pub labels: Vec<Cow<'a, str>>,
    /// The last label at or before this span, with its address.
    owner: Option<(u64, Cow<'a, str>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    /// Instructions of the triple's own kind.
    Code,
    /// Instructions of 32-bit ARM, whose files mix two kinds.
    Arm {
        thumb: bool,
    },
    Data,
}

/// A place that the linker will patch.
#[derive(Clone, Debug)]
pub(super) struct Relocation<'a> {
    address: u64,
    pub symbol: Cow<'a, str>,
    addend: i64,
    /// Whether the CPU counts from the end of the instruction, which the addend makes up for.
    from_instruction_end: bool,
}

impl Relocation<'_> {
    /// How far from the symbol the patched instruction, which ends at `end`, will point.
    pub fn distance(&self, end: u64) -> i64 {
        let bias = if self.from_instruction_end { end - self.address } else { 0 };
        self.addend.wrapping_add_unsigned(bias)
    }
}

fn last_at_or_before<T>(sorted: &[T], address: u64, start: impl Fn(&T) -> u64) -> Option<&T> {
    sorted[..sorted.partition_point(|item| start(item) <= address)].last()
}
