//! Reads a relocatable ELF object for the host, and says what its sections are for.

use std::fmt::Display;

use object::elf::*;
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, Object as _, SectionIndex, SymbolIndex};

use super::Binding;
use crate::jit::{JitError, Object, Result, arch};

type Header = FileHeader64<LE>;
pub(super) type Section = SectionHeader64<LE>;
pub(super) type ElfSymbol = Sym64<LE>;
pub(super) type Relocation = Rela64<LE>;

/// Constructors and destructors that state no priority come after all that do.
const DEFAULT_PRIORITY: u32 = 65535;

/// What a loaded section is for.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// Code, or data that is constant once relocated.
    Text,
    Data,
    ThreadLocal,
    Frames,
    /// An array of function addresses. The older `.ctors` and `.dtors` hold theirs `reversed`.
    Structors {
        destructors: bool,
        priority: u32,
        reversed: bool,
    },
}

pub(super) struct Elf<'a> {
    pub(super) name: &'a str,
    bytes: &'a [u8],
    header: &'a Header,
    sections: SectionTable<'a, Header>,
    symbols: SymbolTable<'a, Header>,
}

impl<'a> Elf<'a> {
    pub(super) fn parse(object: &'a Object) -> Result<Self> {
        let (name, bytes) = (object.name(), object.bytes());
        let refuse = |reason: String| JitError::Object { name: name.into(), reason };
        let for_host =
            |header: &&Header| header.endian().is_ok() && header.e_machine(LE) == arch::ELF_MACHINE;
        let Some(header) = Header::parse(bytes).ok().filter(for_host) else {
            return Err(refuse(match object::File::parse(bytes) {
                Ok(file) => format!(
                    "its format is {:?} for {:?}, and this machine runs ELF for {}",
                    file.format(),
                    file.architecture(),
                    std::env::consts::ARCH
                ),
                Err(_) => "it is not an object file".into(),
            }));
        };
        if header.e_type(LE) != ET_REL {
            return Err(refuse("it is a shared library or a program, not an object file".into()));
        }
        let damaged = |error| refuse(format!("it is damaged: {error}"));
        let sections = header.sections(LE, bytes).map_err(damaged)?;
        let symbols = sections.symbols(LE, bytes, SHT_SYMTAB).map_err(damaged)?;
        Ok(Self { name, bytes, header, sections, symbols })
    }

    pub(super) fn refuse(&self, reason: impl Display) -> JitError {
        JitError::Object { name: self.name.into(), reason: reason.to_string() }
    }

    pub(super) fn damaged(&self, how: impl Display) -> JitError {
        self.refuse(format_args!("it is damaged: {how}"))
    }

    pub(super) fn sections(&self) -> impl Iterator<Item = (SectionIndex, &'a Section)> {
        self.sections.enumerate()
    }

    pub(super) fn symbols(&self) -> impl Iterator<Item = (SymbolIndex, &'a ElfSymbol)> {
        self.symbols.enumerate()
    }

    pub(super) fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    pub(super) fn symbol(&self, index: SymbolIndex) -> Result<&'a ElfSymbol> {
        self.symbols.symbols().get(index.0).ok_or_else(|| self.damaged("a symbol is missing"))
    }

    pub(super) fn symbol_name(&self, symbol: &ElfSymbol) -> Result<&'a [u8]> {
        self.symbols.symbol_name(LE, symbol).map_err(|error| self.damaged(error))
    }

    pub(super) fn section_of(
        &self,
        index: SymbolIndex,
        symbol: &ElfSymbol,
    ) -> Result<Option<SectionIndex>> {
        self.symbols.symbol_section(LE, symbol, index).map_err(|error| self.damaged(error))
    }

    /// A section's bytes: none, for one that is all zeros.
    pub(super) fn contents(&self, section: &Section) -> Result<&'a [u8]> {
        section.data(LE, self.bytes).map_err(|error| self.damaged(error))
    }

    /// If `section` holds relocations: the section that they change, and the relocations.
    pub(super) fn relocations(
        &self,
        section: &Section,
    ) -> Result<Option<(SectionIndex, &'a [Relocation])>> {
        if matches!(section.sh_type(LE), SHT_REL | SHT_CREL) {
            let target = self.sections.section(section.info_link(LE));
            if target.is_ok_and(|target| has_flag(target, SHF_ALLOC)) {
                return Err(self.refuse("its relocations are not in the usual RELA form"));
            }
        }
        let relocations = section.rela(LE, self.bytes).map_err(|error| self.damaged(error))?;
        Ok(relocations.map(|(relocations, _)| (section.info_link(LE), relocations)))
    }

    /// What `section` is for, or `None` if it is not loaded.
    pub(super) fn role(&self, section: &Section) -> Result<Option<Role>> {
        if !has_flag(section, SHF_ALLOC) {
            return Ok(None);
        }
        let name = self.sections.section_name(LE, section).map_err(|error| self.damaged(error))?;
        let writable = has_flag(section, SHF_WRITE);
        Ok(Some(if has_flag(section, SHF_TLS) {
            Role::ThreadLocal
        } else if writable && has_flag(section, SHF_EXECINSTR) {
            let name = name.escape_ascii();
            return Err(self.refuse(format_args!("section {name} is both writable and executable")));
        } else if section.sh_type(LE) == SHT_NOBITS {
            Role::Data
        } else if let Some(structors) = structors(name) {
            structors
        } else if name == b".eh_frame" && section.sh_size(LE) > 0 {
            Role::Frames
        } else if writable && !name.starts_with(b".data.rel.ro") {
            Role::Data
        } else {
            Role::Text
        }))
    }

    /// The name of the function or variable that covers an offset in a section.
    pub(super) fn owner_of(&self, section: SectionIndex, offset: u64) -> Option<String> {
        let (_, owner) = self.symbols().find(|&(index, symbol)| {
            offset.checked_sub(symbol.st_value(LE)).is_some_and(|at| at < symbol.st_size(LE))
                && self.section_of(index, symbol).is_ok_and(|found| found == Some(section))
        })?;
        Some(String::from_utf8_lossy(self.symbol_name(owner).ok()?).into_owned())
    }

    pub(super) fn has_debug_info(&self) -> bool {
        self.sections.section_by_name(LE, b".debug_info").is_some()
    }

    /// A copy of the object that records where its sections were loaded.
    pub(super) fn with_section_addresses(
        &self,
        address: impl Fn(SectionIndex) -> Option<usize>,
    ) -> Vec<u8> {
        let mut copy = self.bytes.to_vec();
        let table = &mut copy[self.header.e_shoff(LE) as usize..];
        let (headers, _) = object::slice_from_bytes_mut::<Section>(table, self.sections.len())
            .expect("the section table was parsed from these bytes");
        for (index, header) in headers.iter_mut().enumerate() {
            header.sh_addr.set(LE, address(SectionIndex(index)).unwrap_or(0) as u64);
        }
        copy
    }
}

pub(super) fn binding(symbol: &ElfSymbol) -> Binding {
    match symbol.st_bind() {
        STB_LOCAL => Binding::Local,
        STB_GLOBAL if !symbol.is_common(LE) => Binding::Strong,
        _ => Binding::Weak,
    }
}

fn has_flag(section: &Section, flag: u32) -> bool {
    section.sh_flags(LE) & u64::from(flag) != 0
}

/// The role of a section named `.init_array`, `.ctors.65434` or the like.
fn structors(name: &[u8]) -> Option<Role> {
    let name = str::from_utf8(name).ok()?.strip_prefix('.')?;
    let (stem, number) = match name.split_once('.') {
        Some((stem, number)) => (stem, Some(number.parse::<u32>().ok()?)),
        None => (name, None),
    };
    let (destructors, reversed) = match stem {
        "init_array" => (false, false),
        "fini_array" => (true, false),
        "ctors" => (false, true),
        "dtors" => (true, true),
        _ => return None,
    };
    let priority = match number {
        Some(number) if reversed => DEFAULT_PRIORITY.wrapping_sub(number),
        number => number.unwrap_or(DEFAULT_PRIORITY),
    };
    Some(Role::Structors { destructors, priority, reversed })
}
