//! Build, verify, optimise and run LLVM IR, with no LLVM to install.

pub use wyvir_ir as ir;
#[cfg(feature = "llvm")]
pub use wyvir_llvm as llvm;
pub use wyvir_target as target;

/// The pages of the manual, whose examples run as tests.
#[cfg(all(doctest, feature = "llvm"))]
mod manual {
    #[doc = include_str!("../../../docs/editing.md")]
    mod editing {}
    #[doc = include_str!("../../../docs/compiling.md")]
    mod compiling {}
    #[doc = include_str!("../../../docs/jit.md")]
    mod jit {}
    #[doc = include_str!("../../../docs/text.md")]
    mod text {}
    #[doc = include_str!("../../../docs/targets.md")]
    mod targets {}
}
