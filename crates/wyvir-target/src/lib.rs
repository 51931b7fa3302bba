//! Target triples and CPU feature tables, as LLVM reads them, in pure Rust.
//!
//! ```
//! use wyvir_target::{SubtargetInfo, Triple};
//!
//! let triple = Triple::new("x86_64-linux-gnu").normalize();
//! assert!(triple.is_x86() && triple.is_linux());
//!
//! let haswell = SubtargetInfo::new(triple, "haswell", "-fma")?;
//! assert!(haswell.has_features("+avx2,-fma")?);
//! # Ok::<(), wyvir_target::SubtargetError>(())
//! ```

#![forbid(unsafe_code)]

mod backend;
mod names;
mod subtarget;
mod triple;

pub use backend::Backend;
pub use names::nearest_name;
pub use subtarget::{Cpu, Feature, LLVM_VERSION, SubtargetError, SubtargetInfo};
pub use triple::{Arch, ByteOrder, Environment, ObjectFormat, Os, SubArch, Triple, Vendor};
