//! Listings: a line for each instruction, with its address and bytes.

use std::io::{self, Write};

use super::file::{Content, Section};
use super::{DisasmError, Disassembler, Instruction, ObjectFile};

/// The text starts after room for this many bytes, or later if there are more.
const BYTE_COLUMNS: usize = 8;

impl Disassembler {
    /// Writes a line for each instruction of `code`, whose first byte is at `address`.
    ///
    /// ```
    /// # use wyvir_llvm::disasm::Disassembler;
    /// let mut listing = Vec::new();
    /// Disassembler::new("x86_64")?.write_listing(&[0xc3], 0x40, &mut listing)?;
    /// assert_eq!(listing, b"      40: c3                       retq\n");
    /// # Ok::<(), wyvir_llvm::disasm::DisasmError>(())
    /// ```
    pub fn write_listing(
        &self,
        code: &[u8],
        address: u64,
        out: &mut dyn Write,
    ) -> Result<(), DisasmError> {
        self.write_annotated(code, address, out, |_| None)
    }

    fn write_annotated(
        &self,
        mut code: &[u8],
        address: u64,
        out: &mut dyn Write,
        reference: impl Fn(&Instruction) -> Option<String>,
    ) -> Result<(), DisasmError> {
        for instruction in self.instructions(code, address)? {
            let bytes;
            (bytes, code) = code.split_at(instruction.size);
            write_bytes(instruction.address, bytes, out)?;
            match reference(&instruction) {
                Some(name) => writeln!(out, "{instruction} <{name}>")?,
                None => writeln!(out, "{instruction}")?,
            }
        }
        Ok(())
    }

    /// The same settings, in one of 32-bit ARM's two instruction sets.
    fn in_arm_mode(&self, thumb: bool) -> Self {
        let mut settings = self.settings.clone();
        settings.features += if thumb { ",+thumb-mode" } else { ",-thumb-mode" };
        Self { settings }
    }
}

impl ObjectFile<'_> {
    /// Writes a listing of every section that holds code, labelled with the symbols.
    ///
    /// An instruction that the linker will patch, or that branches, ends in the name of its target.
    pub fn write_listing(
        &self,
        disassembler: &Disassembler,
        out: &mut dyn Write,
    ) -> Result<(), DisasmError> {
        for (index, section) in self.sections.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(out, "{gap}section {}", section.name.escape_debug())?;
            for span in &section.spans {
                for (index, label) in span.labels.iter().enumerate() {
                    let gap = if index == 0 { "\n" } else { "" };
                    writeln!(out, "{gap}{}:", label.escape_debug())?;
                }
                let mut write_code = |disassembler: &Disassembler| {
                    let reference =
                        |instruction: &Instruction| self.reference(section, instruction);
                    disassembler.write_annotated(span.bytes, span.address, out, reference)
                };
                match span.content {
                    Content::Data => write_data(span.bytes, span.address, out)?,
                    Content::Arm { thumb } if isa_is_arm(disassembler) => {
                        write_code(&disassembler.in_arm_mode(thumb))?;
                    }
                    _ => write_code(disassembler)?,
                }
            }
        }
        Ok(())
    }

    /// The symbol, and the distance from it, that an instruction refers to.
    fn reference(&self, section: &Section, instruction: &Instruction) -> Option<String> {
        let end = instruction.address.saturating_add(instruction.size as u64);
        let (name, distance) = match section.relocation_in(instruction.address..end) {
            Some(relocation) => (&*relocation.symbol, relocation.distance(end)),
            None => self.label_before(instruction.branch_target?, section)?,
        };
        let name = name.escape_debug();
        Some(match distance {
            0 => name.to_string(),
            1.. => format!("{name}+{distance:#x}"),
            _ => format!("{name}-{:#x}", distance.unsigned_abs()),
        })
    }
}

/// A user may disassemble a file as another target than its own.
fn isa_is_arm(disassembler: &Disassembler) -> bool {
    disassembler.triple().is_arm() || disassembler.triple().is_thumb()
}

fn write_data(bytes: &[u8], address: u64, out: &mut dyn Write) -> io::Result<()> {
    for (offset, word) in (0..).step_by(4).zip(bytes.chunks(4)) {
        write_bytes(address.wrapping_add(offset), word, out)?;
        writeln!(out, "<data>")?;
    }
    Ok(())
}

fn write_bytes(address: u64, bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{address:8x}:")?;
    bytes.iter().try_for_each(|byte| write!(out, " {byte:02x}"))?;
    write!(out, "{:1$}", "", 3 * BYTE_COLUMNS.saturating_sub(bytes.len()) + 2)
}
