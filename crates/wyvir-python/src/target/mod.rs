//! `wyvir.target`: the Rust target API, class for class. The doc comments are Python's docstrings.

/// Gives a wrapper class read-only attributes, each computed from the wrapped value.
macro_rules! attributes {
    ($class:ident, |$it:ident| $(#[doc = $doc:literal] $name:ident: $ty:ty = $value:expr;)*) => {
        #[pymethods]
        impl $class {
            $(
                #[doc = $doc]
                #[getter]
                fn $name(&self) -> $ty {
                    let $it = &self.0;
                    $value
                }
            )*
        }
    };
}

mod disassembler;
mod layout;
mod machine;
mod subtarget;
mod triple;

use pyo3::prelude::*;
use wyvir::target::ByteOrder;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<disassembler::Disassembler>()?;
    module.add_class::<disassembler::Instruction>()?;
    module.add_class::<disassembler::Instructions>()?;
    module.add_class::<disassembler::ObjectFile>()?;
    module.add_class::<layout::DataLayout>()?;
    module.add_class::<layout::StructLayout>()?;
    module.add_class::<layout::TypeLayout>()?;
    module.add_class::<machine::Target>()?;
    module.add_class::<machine::TargetMachine>()?;
    module.add_class::<subtarget::Cpu>()?;
    module.add_class::<subtarget::Feature>()?;
    module.add_class::<subtarget::SubtargetInfo>()?;
    module.add_class::<triple::Triple>()
}

/// A byte order as `sys.byteorder` spells it.
fn byte_order(order: ByteOrder) -> &'static str {
    match order {
        ByteOrder::Little => "little",
        ByteOrder::Big => "big",
    }
}
