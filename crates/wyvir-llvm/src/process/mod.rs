//! LLVM and the process around it: forks, child processes and crashes.

mod crash;
mod fork;
pub(crate) mod isolate;

pub use crash::report_crashes;
pub(crate) use fork::{Busy, alone};
