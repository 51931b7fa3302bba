//! What can go wrong between a module and a call into it.

use std::fmt;
use std::io;
use std::path::PathBuf;

/// The result of a request to an engine.
pub type Result<T, E = JitError> = std::result::Result<T, E>;

/// Why a request to an engine failed. The engine is as it was before the request.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JitError {
    /// The module is not valid, or LLVM could not compile it.
    #[error(transparent)]
    Llvm(#[from] crate::Error),

    /// The engine cannot load code on this operating system or architecture.
    #[error(
        "the JIT runs on Linux with glibc, on x86-64 and AArch64; this is {} on {}",
        std::env::consts::OS,
        std::env::consts::ARCH
    )]
    Platform,

    /// The code is for a processor with a feature that this one lacks.
    #[error("the code is for a CPU with `{0}`, which this machine's lacks")]
    MissingFeature(String),

    /// The code was loaded by another engine.
    #[error("the code belongs to another engine")]
    OtherEngine,

    /// A variable cannot be read or written in the way that was asked.
    #[error("cannot access `{name}`: {reason}")]
    Access {
        /// The variable.
        name: String,
        /// Why not.
        reason: String,
    },

    /// The module or the target machine is not for this machine.
    #[error("code for `{triple}` cannot run on this machine, which is `{host}`")]
    ForeignTarget {
        /// The triple that the code is for.
        triple: String,
        /// This process's triple.
        host: String,
    },

    /// The target machine makes code that the engine cannot load.
    #[error("the target machine does not suit a JIT: {0}")]
    Machine(String),

    /// Code uses symbols that nothing defines.
    #[error("{}", Unresolved::describe(.0))]
    Unresolved(Vec<Unresolved>),

    /// An object file is damaged, is for another machine, or cannot be linked.
    #[error("cannot load {name}: {reason}")]
    Object {
        /// The object's name.
        name: String,
        /// What is wrong with it.
        reason: String,
    },

    /// A shared library could not be opened.
    #[error("cannot load the library {}: {reason}", path.display())]
    Library {
        /// The library.
        path: PathBuf,
        /// What the dynamic loader said.
        reason: String,
    },

    /// No loaded code exports this name.
    #[error("`{0}` is not defined, or has internal or private linkage")]
    NotFound(String),

    /// The name is a variable's, and a function was asked for.
    #[error("`{0}` is a variable, not a function")]
    NotAFunction(String),

    /// A function cannot be called in the way that was asked.
    #[error("cannot call `{name}`: {reason}")]
    Call {
        /// The function.
        name: String,
        /// How the call differs from the function's signature.
        reason: String,
    },

    /// An integer is too large for the parameter that it was given for.
    #[error("cannot call `{name}`: argument {position}: {value} does not fit `i{bits}`")]
    OutOfRange {
        /// The function.
        name: String,
        /// The argument's place, counting from 1.
        position: usize,
        /// The argument.
        value: i128,
        /// The parameter's width.
        bits: u32,
    },

    /// The module uses something that LLVM's interpreter does not have.
    #[error("the interpreter cannot run {construct}, in `{user}`")]
    Uninterpretable {
        /// The instruction, intrinsic, type or external name.
        construct: String,
        /// The function or variable that uses it.
        user: String,
    },

    /// Saved code is damaged, or was made by another version.
    #[error("cannot use the compiled code: {0}")]
    Stale(&'static str),

    /// The system gave no memory to load code into.
    #[error("cannot map memory for code: {0}")]
    Memory(#[from] io::Error),
}

/// A symbol that code uses and nothing defines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unresolved {
    /// Its name.
    pub symbol: String,
    /// A function or variable that uses it. Known only for the first few symbols of an object.
    pub user: Option<String>,
    /// The module or object file that uses it.
    pub source: String,
}

impl Unresolved {
    /// How many an error's message lists.
    pub(super) const SHOWN: usize = 10;

    pub(super) fn new(symbol: &[u8], user: Option<String>, source: &str) -> Self {
        Self { symbol: String::from_utf8_lossy(symbol).into_owned(), user, source: source.into() }
    }

    fn describe(all: &[Self]) -> String {
        let mut lines: Vec<_> = all.iter().take(Self::SHOWN).map(Self::to_string).collect();
        if all.len() > Self::SHOWN {
            lines.push(format!("and {} more", all.len() - Self::SHOWN));
        }
        lines.join("\n")
    }
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unresolved symbol `{}`, used ", self.symbol)?;
        if let Some(user) = &self.user {
            write!(f, "by `{user}` ")?;
        }
        write!(f, "in {}", self.source)
    }
}
