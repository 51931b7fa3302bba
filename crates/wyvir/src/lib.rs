//! Build, verify, optimise and run LLVM IR, with no LLVM to install.
//!
//! ```
//! # #[cfg(feature = "llvm")] {
//! use wyvir::prelude::*;
//!
//! let mut module = Module::new("demo");
//! let mut b = module.define("sum", Type::I64, &[Type::I64, Type::I64]);
//! let total = b.add(b.param(0), b.param(1));
//! b.ret(total);
//! b.finish()?;
//!
//! let code = Engine::new()?.compile(&module)?;
//! // SAFETY: `sum` only adds.
//! let sum = unsafe { code.function::<extern "C" fn(i64, i64) -> i64>("sum")? };
//! assert_eq!(sum.call(17, 42), 59);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | build IR | [`Module::define`], [`Builder`], [`debug_info`], [`fold`] |
//! | read, write and check it | [`text`], [`bitcode`], [`verify`] |
//! | inspect and change it | [`Body`], [`analysis`], [`edit`] |
//! | ask about a target | [`Triple`], [`DataLayout`], [`target`] |
#![cfg_attr(
    feature = "llvm",
    doc = "| optimise it | [`LlvmModule`], [`Passes`] |
| run it | [`Engine`], [`jit`] |
| emit assembly, objects and programs | [`TargetMachine`], [`Linker`] |"
)]

/// The IR, which is pure Rust. All of it is also at the root of this crate.
#[doc(no_inline)]
pub use wyvir_ir as ir;
pub use wyvir_ir::builder::{Callee, Operand, Position, Var};
pub use wyvir_ir::layout::DataLayout;
pub use wyvir_ir::*;
#[cfg(feature = "llvm")]
pub use wyvir_llvm::{
    self as llvm, Compiler, FileType, Linker, LlvmModule, OptLevel, Passes, Target, TargetMachine,
    ToLlvm, disasm, jit, jit::Engine,
};
pub use wyvir_target::{self as target, Triple};

/// What most front ends use: `use wyvir::prelude::*`.
pub mod prelude {
    pub use crate::attr::{AttrKind, Attribute};
    pub use crate::constant::InlineAsm;
    pub use crate::global::Linkage;
    pub use crate::instruction::{
        BinaryOp, CallConv, CastOp, Flags, FloatPredicate, IntPredicate, Op, Ordering, RmwOp,
        TailKind,
    };
    pub use crate::metadata::MdKind;
    pub use crate::{
        Block, BuildError, Builder, Callee, Constant, Func, Global, Inst, Module, Position, Type,
        Value, Var,
    };
    #[cfg(feature = "llvm")]
    pub use crate::{Engine, LlvmModule, OptLevel, Passes, TargetMachine, ToLlvm};
}

/// The pages of the manual, whose examples run as tests.
#[cfg(all(doctest, feature = "llvm"))]
mod manual {
    #[doc = include_str!("../../../README.md")]
    mod readme {}
    #[doc = include_str!("../../../docs/bitcode.md")]
    mod bitcode {}
    #[doc = include_str!("../../../docs/building.md")]
    mod building {}
    #[doc = include_str!("../../../docs/from-inkwell.md")]
    mod from_inkwell {}
    #[doc = include_str!("../../../docs/editing.md")]
    mod editing {}
    #[doc = include_str!("../../../docs/compiling.md")]
    mod compiling {}
    #[doc = include_str!("../../../docs/jit.md")]
    mod jit {}
    #[doc = include_str!("../../../docs/text.md")]
    mod text {}
    #[doc = include_str!("../../../docs/kaleidoscope.md")]
    mod kaleidoscope {}
    #[doc = include_str!("../../../docs/targets.md")]
    mod targets {}
    #[doc = include_str!("../../../docs/verifier.md")]
    mod verifier {}
}
