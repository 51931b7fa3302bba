//! Optimisation, code generation and a JIT, on a libLLVM found at run time.

mod compile;
pub mod disasm;
mod error;
mod ffi;
mod guard;
mod inspect;
pub mod jit;
mod linker;
mod loader;
mod machine;
mod module;
mod output;
mod passes;
mod process;
mod protect;
mod refprune;
mod remarks;
mod target;

pub use compile::{Compilation, Compiler, Phase, Progress, Report, Timings};
pub use error::{Error, Result};
pub use inspect::{DetachedType, LlvmValue, ValueId};
pub use linker::{Linker, Product};
pub use loader::{Attempt, Llvm, Origin, Version};
pub use machine::{CodeModel, FileType, RelocModel, TargetMachine, TargetMachineBuilder};
pub use module::{LlvmModule, ToLlvm, read_through_llvm};
pub use output::{write_file, write_file_with};
pub use passes::{OptLevel, Passes};
pub use process::report_crashes;
pub use refprune::{Pruned, RefPruning};
pub use remarks::{Place, Remark, RemarkFilter};
pub use target::Target;
