//! What can go wrong between a module and its machine code.

use std::io;
use std::path::PathBuf;

use crate::loader::{Attempt, describe_failure};

/// The result of anything that involves libLLVM.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request to LLVM failed. The process is sound after every one of these.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No usable libLLVM was found.
    #[error("{}", describe_failure(.0))]
    NoLlvm(Vec<Attempt>),

    /// The loaded libLLVM lacks a function of the C API.
    #[error("the loaded libLLVM has no function `{0}`")]
    MissingFunction(&'static str),

    /// LLVM met an error that it treats as the end of the process.
    #[error("LLVM gave up: {0}")]
    Fatal(String),

    /// LLVM crashed in a [child process](crate::Compiler::isolated).
    #[error("LLVM crashed: {0}")]
    Crashed(String),

    /// The module was in use when LLVM gave up, and cannot be trusted.
    #[error("the module was lost to an earlier fatal error in LLVM")]
    Abandoned,

    /// A [`ValueId`](crate::ValueId) no longer stands for a value of this module.
    #[error("{0}")]
    Stale(String),

    /// A value was asked for something that its kind lacks, or an option is not allowed.
    #[error("{0}")]
    Misuse(String),

    /// LLVM could not read the text or bitcode.
    #[error("{0}")]
    Parse(String),

    /// Wyvir's verifier refuses the module.
    #[error(transparent)]
    Verify(#[from] wyvir_ir::verify::VerifyErrors),

    /// The module cannot be written as bitcode, which is how it crosses to LLVM.
    #[error(transparent)]
    Write(#[from] wyvir_ir::bitcode::WriteError),

    /// LLVM's verifier refuses the module.
    #[error("invalid module: {0}")]
    Invalid(String),

    /// The module is valid, but cannot be compiled for this machine.
    #[error("{0}")]
    Unsupported(String),

    /// A pass pipeline is malformed or names an unknown pass.
    #[error("bad pass pipeline: {0}")]
    Pipeline(String),

    /// LLVM reported errors, such as a typo in inline assembly or a symbol defined twice.
    #[error("{0}")]
    Reported(String),

    /// A CPU or a feature is unknown.
    #[error(transparent)]
    Subtarget(#[from] wyvir_target::SubtargetError),

    /// The settings of a target machine do not go together.
    #[error("{0}")]
    Machine(String),

    /// The system's linker is missing, or failed.
    #[error("{0}")]
    Linker(String),

    /// No back end goes by this name or serves this triple.
    #[error("unknown target `{name}`{}", suggest(.nearest))]
    UnknownTarget {
        /// The name or triple asked for.
        name: String,
        /// A known name that is spelt much the same.
        nearest: Option<String>,
    },

    /// Text that LLVM takes as a C string holds a NUL byte.
    #[error("{0:?} contains a NUL byte")]
    Nul(String),

    /// A file could not be read or written.
    #[error("{}: {error}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },

    /// The system refused a resource.
    #[error("cannot {action}: {error}")]
    System {
        /// What was attempted.
        action: &'static str,
        /// What the system said.
        error: io::Error,
    },
}

impl Error {
    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Error {
        |error| Error::File { path: path.into(), error }
    }

    pub(crate) fn system(action: &'static str) -> impl FnOnce(io::Error) -> Error {
        move |error| Error::System { action, error }
    }
}

fn suggest(nearest: &Option<String>) -> String {
    nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
