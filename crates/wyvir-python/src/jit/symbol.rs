//! A compiled function as a Python callable.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Weak};

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};
use wyvir::llvm::jit::{self, Extension, JitError, Passed, Signature, Value, ValueType};

use super::arguments::Arguments;
use super::code::closed;
use super::exception;

thread_local! {
    /// How many calls into compiled code this thread is in.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// What a Python external raised during the innermost.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// A compiled function or variable.
///
/// A function takes integers, floats, and for a pointer a contiguous buffer, an address or None.
/// It runs without the GIL.
#[pyclass(frozen, module = "wyvir._native.jit")]
pub struct Symbol {
    symbol: Weak<jit::Symbol>,
    /// The symbol's name.
    #[pyo3(get, name = "__name__")]
    name: String,
    owner: Py<PyAny>,
}

impl Symbol {
    pub fn new(symbol: &Arc<jit::Symbol>, owner: Py<PyAny>) -> Self {
        Self { symbol: Arc::downgrade(symbol), name: symbol.name().into(), owner }
    }

    fn get(&self) -> PyResult<Arc<jit::Symbol>> {
        self.symbol.upgrade().ok_or_else(closed)
    }

    fn signature_of<'a>(&self, symbol: &'a jit::Symbol) -> PyResult<&'a Signature> {
        let what = if symbol.is_function() { "has no known signature" } else { "is a variable" };
        symbol.signature().ok_or_else(|| PyTypeError::new_err(format!("`{}` {what}", self.name)))
    }
}

#[pymethods]
impl Symbol {
    #[pyo3(signature = (*arguments))]
    fn __call__<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, symbol) = (arguments.py(), self.get()?);
        let signature = self.signature_of(&symbol)?;
        let mut converted = Arguments::default();
        let values = converted.convert(&self.name, signature, arguments)?;

        let outer = (DEPTH.replace(DEPTH.get() + 1) > 0).then(|| RAISED.take()).flatten();
        // SAFETY: the Python program has asked for its code to be run. Its buffers are held.
        let result = py.detach(|| unsafe { symbol.call(values) });
        DEPTH.set(DEPTH.get() - 1);
        if let Some(raised) = RAISED.replace(outer) {
            return Err(raised);
        }
        match result {
            Ok(Value::Int(value)) => match (signature.result.ty, i64::try_from(value)) {
                (ValueType::Int(1), _) => (value != 0).into_bound_py_any(py),
                (_, Ok(small)) => small.into_bound_py_any(py),
                _ => value.into_bound_py_any(py),
            },
            Ok(Value::Float(value)) => value.into_bound_py_any(py),
            Ok(Value::Pointer(address)) => address.into_bound_py_any(py),
            Ok(_) => Ok(py.None().into_bound(py)),
            Err(error @ JitError::OutOfRange { .. }) => {
                Err(PyOverflowError::new_err(error.to_string()))
            }
            Err(error) => Err(exception(error)),
        }
    }

    /// The address. Taking it keeps the code loaded until it is closed.
    #[getter]
    fn address(&self, py: Python) -> PyResult<usize> {
        let symbol = self.get()?;
        self.owner.call_method0(py, "pin")?;
        Ok(symbol.address() as usize)
    }

    /// The function as a ctypes pointer, which `scipy.LowLevelCallable` takes. Taking it keeps the
    /// code loaded until it is closed.
    #[getter]
    fn ctypes(&self, py: Python) -> PyResult<Py<PyAny>> {
        let types = types(&self.name, self.signature_of(&*self.get()?)?)?;
        self.owner.call_method1(py, "prototype", (types,))?.call1(py, (self.address(py)?,))
    }

    /// The function's type as the IR spells it, or None for a variable.
    #[getter]
    fn signature(&self) -> PyResult<Option<String>> {
        Ok(self.get()?.signature().map(Signature::to_string))
    }

    /// The size in bytes.
    #[getter]
    fn size(&self) -> PyResult<usize> {
        Ok(self.get()?.size())
    }

    fn __repr__(&self) -> String {
        let signature = self.signature().ok().flatten().map(|it| format!(": {it}"));
        format!("<compiled {}{}>", self.name, signature.unwrap_or_default())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (&str,))> {
        Ok((self.owner.bind(py).getattr("symbol")?, (&self.name,)))
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.owner)
    }
}

/// Has the call into compiled code that this thread is in raise `error` when it returns, unless it
/// has an earlier one to raise. Raises it now if there is no such call.
#[pyfunction]
pub fn raise_after_call(error: Bound<PyAny>) -> PyResult<()> {
    let error = PyErr::from_value(error);
    if DEPTH.get() == 0 {
        return Err(error);
    }
    let earlier = RAISED.take();
    RAISED.set(earlier.or(Some(error)));
    Ok(())
}

/// The names in ctypes of a function's result and parameters. That of `void` is empty.
pub type Types = Vec<String>;

pub fn types(function: &str, signature: &Signature) -> PyResult<Types> {
    let name = |&Passed { ty, extension }: &Passed| match ty {
        ValueType::Void => Some(String::new()),
        ValueType::Int(1) => Some("c_bool".into()),
        ValueType::Int(bits @ (8 | 16 | 32 | 64)) => {
            Some(format!("c_{}int{bits}", if extension == Extension::Zero { "u" } else { "" }))
        }
        ValueType::Float | ValueType::Double => Some(format!("c_{ty}")),
        ValueType::Pointer => Some("c_void_p".into()),
        _ => None,
    };
    let all = [&signature.result].into_iter().chain(&signature.params).map(name);
    let plain = signature.convention == 0 && !signature.variadic;
    all.collect::<Option<_>>().filter(|_| plain).ok_or_else(|| {
        PyTypeError::new_err(format!(
            "`{function}` is `{signature}`, which is not a plain C function"
        ))
    })
}
