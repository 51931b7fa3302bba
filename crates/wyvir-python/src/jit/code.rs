//! Loaded code, which can be closed while handles on it remain.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rustc_hash::FxHashMap;
use wyvir::llvm::jit;

use super::exception;
use super::symbol::Symbol;

#[pyclass(frozen, module = "wyvir._native.jit")]
pub struct Code(Mutex<Option<Open>>);

struct Open {
    code: jit::Code,
    /// The only lasting references, so that closing frees the code once calls in progress end.
    symbols: FxHashMap<String, Arc<jit::Symbol>>,
}

impl From<jit::Code> for Code {
    fn from(code: jit::Code) -> Self {
        Self(Mutex::new(Some(Open { code, symbols: FxHashMap::default() })))
    }
}

pub fn closed() -> PyErr {
    PyRuntimeError::new_err("the code has been closed")
}

impl Code {
    fn state(&self) -> MutexGuard<'_, Option<Open>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn loaded(&self) -> PyResult<jit::Code> {
        Ok(self.state().as_ref().ok_or_else(closed)?.code.clone())
    }
}

#[pymethods]
impl Code {
    /// The names that it exports.
    fn names(&self) -> PyResult<Vec<String>> {
        Ok(self.loaded()?.names().map(Into::into).collect())
    }

    /// The address of an exported or internal symbol, or 0.
    fn address(&self, name: &str) -> PyResult<usize> {
        let code = self.loaded()?;
        let symbol = code.symbol(name).or_else(|_| code.internal_symbol(name));
        Ok(symbol.map_or(0, |symbol| symbol.address() as usize))
    }

    /// An exported symbol. It keeps `owner` alive, which keeps this code open.
    fn symbol(&self, name: String, owner: Py<PyAny>) -> PyResult<Symbol> {
        let mut state = self.state();
        let Open { code, symbols } = state.as_mut().ok_or_else(closed)?;
        let found = Arc::new(code.symbol(&name).map_err(exception)?);
        Ok(Symbol::new(symbols.entry(name).or_insert(found), owner))
    }

    fn run_constructors(&self, py: Python) -> PyResult<()> {
        let code = self.loaded()?;
        // SAFETY: the Python program has asked for its code to be run.
        py.detach(|| unsafe { code.run_constructors() });
        Ok(())
    }

    /// Closed code has none left to run.
    fn run_destructors(&self, py: Python) {
        if let Ok(code) = self.loaded() {
            // SAFETY: as for the constructors.
            py.detach(|| unsafe { code.run_destructors() });
        }
    }

    /// Lets go of the code, which is unloaded once no other code and no call uses it.
    fn close(&self, py: Python) {
        let open = self.state().take();
        // Destructors may wait for a thread that needs the GIL.
        py.detach(|| drop(open));
    }
}
