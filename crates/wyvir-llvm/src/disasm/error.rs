//! Why code could not be disassembled.

use wyvir_target::Arch;

/// Why a disassembler could not be made, a file read or a listing written.
/// Bytes that are no instruction are not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DisasmError {
    /// LLVM could not be loaded, or does not know the triple, the CPU or a feature.
    #[error(transparent)]
    Llvm(#[from] crate::Error),
    /// The back end only writes code.
    #[error("LLVM has no disassembler for {0}")]
    NoDisassembler(Arch),
    /// The alternate syntax was asked of a target that has none.
    #[error("{0} has only one assembly syntax")]
    NoAlternateSyntax(Arch),
    /// The target's CPUs encode instructions differently from one another.
    #[error("disassembling {0} needs a CPU, such as `gfx1100`")]
    NeedsCpu(Arch),
    /// The file is damaged, or in no known format.
    #[error("not a readable ELF, Mach-O, COFF, PE, XCOFF or WebAssembly file: {0}")]
    BadFile(String),
    /// The file is for a machine that LLVM does not know.
    #[error("the file is for a machine that LLVM does not know")]
    UnknownMachine,
    /// The listing could not be written.
    #[error("cannot write the listing")]
    Write(#[from] std::io::Error),
}

impl DisasmError {
    pub(super) fn bad_file(error: impl ToString) -> Self {
        Self::BadFile(error.to_string())
    }
}
