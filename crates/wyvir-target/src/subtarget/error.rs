//! Mistakes in naming a subtarget.

use crate::Arch;

/// A triple, CPU or feature that LLVM does not know.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubtargetError {
    /// The first part of the triple is not an architecture.
    #[error("unknown architecture `{name}`{}", hint(*.nearest))]
    UnknownArch {
        /// The first part of the triple.
        name: String,
        /// A known architecture with a similar name.
        nearest: Option<&'static str>,
    },
    /// LLVM names the architecture, but its usual builds generate no code for it.
    #[error("no CPUs or features are known for {0}: LLVM's usual builds have no back end for it")]
    NoBackend(Arch),
    /// The back end has no such CPU.
    #[error("unknown CPU `{name}` for {arch}{}", hint(*.nearest))]
    UnknownCpu {
        /// The name that was given.
        name: String,
        /// The triple's architecture.
        arch: Arch,
        /// A known CPU with a similar name.
        nearest: Option<&'static str>,
    },
    /// The back end has no such feature.
    #[error("unknown feature `{name}` for {arch}{}", hint(*.nearest))]
    UnknownFeature {
        /// The name that was given, without its sign.
        name: String,
        /// The triple's architecture.
        arch: Arch,
        /// A known feature with a similar name.
        nearest: Option<&'static str>,
    },
    /// An item of a feature string does not start with `+` or `-`.
    #[error("feature `{0}` must start with `+` to turn it on or `-` to turn it off")]
    MissingSign(String),
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
