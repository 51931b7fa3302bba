//! A module inside LLVM, which Python's threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use wyvir::ir::Source;
use wyvir::llvm::{Error, LlvmModule, Result};

use super::exception;
use super::types::Type;
use super::value::Value;

// What llvmlite raises for a closed object, and so what its users catch.
pyo3::import_exception!(ctypes, ArgumentError);

/// What a module that was read from memory is called.
const NAME: &str = "<string>";

/// A module inside LLVM.
#[pyclass(frozen, module = "wyvir._native.binding")]
pub struct Module(Mutex<Option<LlvmModule>>);

fn closed() -> PyErr {
    ArgumentError::new_err("the module has been closed")
}

impl Module {
    fn new(module: LlvmModule) -> Self {
        Self(Mutex::new(Some(module)))
    }

    /// Runs something quick on the module. Only waiting for another thread releases the GIL.
    pub fn attached<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut LlvmModule) -> Result<T>,
    ) -> PyResult<T> {
        let done =
            self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner).as_mut().map(work);
        done.ok_or_else(closed)?.map_err(exception)
    }

    /// Runs something long on the module, without the GIL.
    pub fn detached<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut LlvmModule) -> Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| self.lock().as_mut().map(work)).ok_or_else(closed)?.map_err(exception)
    }

    fn lock(&self) -> MutexGuard<'_, Option<LlvmModule>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Module {
    /// Reads text. Where LLVM only says what it expected, Wyvir's reader may say what is wrong.
    #[staticmethod]
    fn parse(py: Python<'_>, text: &str) -> PyResult<Self> {
        let explain = |error| match (error, Source::new(NAME, text).read_verified()) {
            (Error::Parse(llvm), Err(own)) => Error::Parse(format!("{llvm}\n{own}")),
            (other, _) => other,
        };
        py.detach(|| LlvmModule::parse(text, NAME).map_err(explain))
            .map(Self::new)
            .map_err(exception)
    }

    /// Reads bitcode.
    #[staticmethod]
    fn parse_bitcode(py: Python<'_>, bitcode: &[u8]) -> PyResult<Self> {
        py.detach(|| LlvmModule::parse_bitcode(bitcode, NAME)).map(Self::new).map_err(exception)
    }

    /// Frees the module. Any later use raises.
    fn close(&self, py: Python<'_>) {
        py.detach(|| drop(self.lock().take()));
    }

    fn clone(&self, py: Python<'_>) -> PyResult<Self> {
        self.detached(py, |module| module.try_clone()).map(Self::new)
    }

    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.detached(py, |module| module.verify())
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        self.detached(py, |module| module.to_text())
    }

    fn bitcode(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.detached(py, |module| module.to_bitcode())
    }

    /// Links a copy of `other` into this module.
    fn link(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        if std::ptr::eq(self, other) {
            return Err(PyValueError::new_err("a module cannot be linked into itself"));
        }
        let linked = py.detach(|| {
            // In order of address, lest two threads each hold the lock that the other wants.
            let early = (std::ptr::from_ref(other) < self).then(|| other.lock());
            let mut this = self.lock();
            let other = early.unwrap_or_else(|| other.lock());
            Some(this.as_mut()?.link(other.as_ref()?))
        });
        linked.ok_or_else(closed)?.map_err(exception)
    }

    /// LLVM's warnings since the last call.
    fn take_warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.attached(py, |module| Ok(module.take_warnings()))
    }

    #[getter]
    fn name(&self, py: Python<'_>) -> PyResult<String> {
        self.attached(py, |module| module.name())
    }

    #[setter]
    fn set_name(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.attached(py, |module| module.set_name(name))
    }

    #[getter]
    fn triple(&self, py: Python<'_>) -> PyResult<String> {
        self.attached(py, |module| module.triple())
    }

    #[setter]
    fn set_triple(&self, py: Python<'_>, triple: &str) -> PyResult<()> {
        self.attached(py, |module| module.set_triple(triple))
    }

    #[getter]
    fn data_layout(&self, py: Python<'_>) -> PyResult<String> {
        self.attached(py, |module| module.data_layout())
    }

    #[setter]
    fn set_data_layout(&self, py: Python<'_>, layout: &str) -> PyResult<()> {
        self.attached(py, |module| module.set_data_layout(layout))
    }

    #[getter]
    fn source_filename(&self, py: Python<'_>) -> PyResult<String> {
        self.attached(py, |module| module.source_filename())
    }

    fn functions(this: &Bound<'_, Self>) -> PyResult<Vec<Value>> {
        Value::all(this, |module| module.functions())
    }

    fn variables(this: &Bound<'_, Self>) -> PyResult<Vec<Value>> {
        Value::all(this, |module| module.variables())
    }

    fn function(this: &Bound<'_, Self>, name: &str) -> PyResult<Option<Value>> {
        Ok(Value::all(this, |module| module.function(name))?.pop())
    }

    fn variable(this: &Bound<'_, Self>, name: &str) -> PyResult<Option<Value>> {
        Ok(Value::all(this, |module| module.variable(name))?.pop())
    }

    fn struct_types(&self, py: Python<'_>) -> PyResult<Vec<Type>> {
        Ok(self.detached(py, |module| module.struct_types())?.into_iter().map(Type::from).collect())
    }

    fn struct_type(&self, py: Python<'_>, name: &str) -> PyResult<Option<Type>> {
        Ok(self.attached(py, |module| module.struct_type(name))?.map(Type::from))
    }
}
