//! LLVM's interpreter, under `wyvir.llvmpy.ee`.

use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use wyvir::llvm::jit::{self, Value};

use super::arguments::Arguments;
use super::exception;
use crate::binding::Module;

/// Runs a copy of one module without generating code.
#[pyclass(frozen, module = "wyvir._native.jit")]
pub struct Interpreter(Mutex<jit::Interpreter>);

impl Interpreter {
    fn detached<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut jit::Interpreter) -> Result<T, jit::JitError> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
            .map_err(exception)
    }
}

#[pymethods]
impl Interpreter {
    #[new]
    fn new(py: Python<'_>, module: &Module) -> PyResult<Self> {
        let made = module.detached(py, |module| Ok(jit::Interpreter::new(&*module)))?;
        Ok(Self(Mutex::new(made.map_err(exception)?)))
    }

    fn call(&self, name: &str, arguments: &Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> {
        let py = arguments.py();
        let signature = self.detached(py, |it| it.signature(name))?;
        let mut held = Arguments::new();
        let values = held.convert(name, &signature, arguments)?;
        // SAFETY: the program asked for its own code to run, and `held` keeps the buffers alive.
        match self.detached(py, |it| unsafe { it.call(name, values) })? {
            Value::Int(value) => value.into_py_any(py),
            Value::Float(value) => value.into_py_any(py),
            Value::Pointer(address) => address.into_py_any(py),
            _ => Ok(py.None()),
        }
    }
}
