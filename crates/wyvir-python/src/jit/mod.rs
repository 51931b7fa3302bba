//! `wyvir._native.jit`: the engine, under `wyvir.jit` and the engines of `wyvir.binding`.

mod arguments;
mod code;
mod engine;
mod interpreter;
mod symbol;

use pyo3::exceptions::{PyKeyError, PyOSError, PyOverflowError, PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use wyvir::llvm::jit::JitError;

pyo3::create_exception!(
    wyvir._native.jit,
    UnresolvedError,
    PyRuntimeError,
    "Code uses a symbol that nothing defines."
);

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<code::Code>()?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<interpreter::Interpreter>()?;
    module.add_class::<symbol::Symbol>()?;
    module.add("UnresolvedError", module.py().get_type::<UnresolvedError>())?;
    module.add_function(wrap_pyfunction!(engine::check_execution, module)?)?;
    module.add_function(wrap_pyfunction!(engine::declared_signatures, module)?)?;
    module.add_function(wrap_pyfunction!(engine::exports_and_imports, module)?)?;
    module.add_function(wrap_pyfunction!(symbol::raise_after_call, module)?)
}

fn exception(error: JitError) -> PyErr {
    let message = error.to_string();
    match error {
        JitError::NotFound(_) => PyKeyError::new_err(message),
        JitError::NotAFunction(_) | JitError::Call { .. } => PyTypeError::new_err(message),
        JitError::OutOfRange { .. } => PyOverflowError::new_err(message),
        JitError::Unresolved(_) => UnresolvedError::new_err(message),
        JitError::Memory(_) | JitError::Platform => PyOSError::new_err(message),
        JitError::Llvm(error) => crate::binding::exception(error),
        _ => PyRuntimeError::new_err(message),
    }
}

/// An error of either side, for work that is done without the GIL.
struct Failure(PyErr);

impl From<JitError> for Failure {
    fn from(error: JitError) -> Self {
        Self(exception(error))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
