//! `wyvir._native.binding`: LLVM's modules, types and machines, under `wyvir.binding`.

mod host;
mod machine;
mod module;
mod object_file;
mod passes;
mod types;
mod value;

pub use machine::Machine;
pub use module::Module;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use wyvir::llvm::Error;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Machine>()?;
    module.add_class::<Module>()?;
    module.add_class::<types::Layout>()?;
    module.add_class::<types::Type>()?;
    module.add_class::<value::Value>()?;
    module.add_function(wrap_pyfunction!(object_file::sections, module)?)?;
    host::register(module)?;
    passes::register(module)
}

/// The Python exception for an error from LLVM's side.
pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Misuse(_) | Error::Nul(_) | Error::Subtarget(_) | Error::Machine(_) => {
            PyValueError::new_err(message)
        }
        Error::File { .. } | Error::System { .. } => PyOSError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}
