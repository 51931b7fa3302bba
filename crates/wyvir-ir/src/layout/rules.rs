//! What a data layout string says.

use crate::Align;

/// A parsed layout. Each table is sorted by its key: a width in bits, or an address space.
#[derive(Debug, Default)]
pub(super) struct Rules {
    pub text: Box<str>,
    pub big_endian: bool,
    pub program_space: u32,
    pub globals_space: u32,
    pub alloca_space: u32,
    pub stack: Option<Align>,
    pub function_pointers: Option<FunctionPointerAlign>,
    pub mangling: Option<Mangling>,
    pub native_integers: Vec<u32>,
    pub aggregates: Alignments,
    /// Never empty.
    pub integers: Vec<(u32, Alignments)>,
    pub floats: Vec<(u32, Alignments)>,
    pub vectors: Vec<(u32, Alignments)>,
    /// Starts with address space 0.
    pub pointers: Vec<(u32, Pointers)>,
}

impl Rules {
    /// A width that is not listed is aligned as the next wider that is, or else as the widest.
    pub fn integer(&self, bits: u32) -> Alignments {
        let wider = self.integers.partition_point(|&(width, _)| width < bits);
        self.integers[wider.min(self.integers.len() - 1)].1
    }

    /// An address space that is not listed is like address space 0.
    pub fn pointers(&self, space: u32) -> &Pointers {
        &self.pointers[self.pointers.binary_search_by_key(&space, |row| row.0).unwrap_or(0)].1
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Alignments {
    pub abi: Align,
    pub preferred: Align,
}

/// The pointers of one address space.
#[derive(Clone, Debug)]
pub(super) struct Pointers {
    pub bits: u32,
    pub index_bits: u32,
    pub alignments: Alignments,
    pub non_integral: bool,
    pub name: Option<Box<str>>,
}

/// What is known of the alignment of a pointer to a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FunctionPointerAlign {
    /// It is this, whatever the function's own.
    Independent(Align),
    /// It is a multiple of this, and of the function's own.
    MultipleOfFunction(Align),
}

/// How the names of globals become symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mangling {
    /// `m:e`
    Elf,
    /// `m:l`, on z/OS.
    Goff,
    /// `m:o`
    MachO,
    /// `m:m`
    Mips,
    /// `m:w`
    WindowsCoff,
    /// `m:x`, on 32-bit x86, where a calling convention can add to a name too.
    WindowsX86Coff,
    /// `m:a`, on AIX.
    XCoff,
}

impl Mangling {
    pub(super) fn from_letter(letter: &str) -> Option<Self> {
        Some(match letter {
            "e" => Self::Elf,
            "l" => Self::Goff,
            "o" => Self::MachO,
            "m" => Self::Mips,
            "w" => Self::WindowsCoff,
            "x" => Self::WindowsX86Coff,
            "a" => Self::XCoff,
            _ => return None,
        })
    }

    /// What every global's symbol starts with.
    pub fn global_prefix(self) -> &'static str {
        if matches!(self, Self::MachO | Self::WindowsX86Coff) { "_" } else { "" }
    }

    /// What comes before that, if the global is private.
    pub fn private_prefix(self) -> &'static str {
        match self {
            Self::Elf | Self::WindowsCoff => ".L",
            Self::Goff => "L#",
            Self::MachO | Self::WindowsX86Coff => "L",
            Self::Mips => "$",
            Self::XCoff => "L..",
        }
    }
}
