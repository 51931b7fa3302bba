//! A compiled function as a Python callable.

use std::cell::{Cell, OnceCell};
use std::sync::{Arc, Weak};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};
use wyvir::llvm::jit::{self, Extension, Passed, Signature, Value, ValueType};

use super::arguments::Arguments;
use super::code::closed;
use super::exception;

thread_local! {
    /// Where the innermost call into compiled code keeps what a Python external raises.
    static RAISED: Cell<*const OnceCell<PyErr>> = const { Cell::new(std::ptr::null()) };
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
    // With keywords too, PyO3 hands on the tuple as it is.
    #[pyo3(signature = (*arguments, **keywords))]
    fn __call__<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if keywords.is_some_and(|keywords| !keywords.is_empty()) {
            return Err(PyTypeError::new_err(format!("`{}` takes no keywords", self.name)));
        }
        let (py, symbol) = (arguments.py(), self.get()?);
        let signature = self.signature_of(&symbol)?;
        let mut converted = Arguments::new();
        let values = converted.convert(&self.name, signature, arguments)?;

        let raised = OnceCell::new();
        let restore = Restore(RAISED.replace(&raised));
        // SAFETY: the Python program has asked for its code to be run. Its buffers are held.
        let result = py.detach(|| match unsafe { symbol.call(values) } {
            Ok(Value::Int(value)) => {
                i64::try_from(value).map_or_else(|_| Returned::Wide(Box::new(value)), Returned::Int)
            }
            Ok(Value::Float(value)) => Returned::Float(value.to_bits()),
            Ok(Value::Pointer(address)) => Returned::Address(address),
            Ok(_) => Returned::Nothing,
            Err(error) => Returned::Failure(Box::new(exception(error))),
        });
        drop(restore);
        if let Some(raised) = raised.into_inner() {
            return Err(raised);
        }
        match result {
            Returned::Int(bit) if signature.result.ty == ValueType::Int(1) => {
                (bit != 0).into_bound_py_any(py)
            }
            Returned::Int(value) => value.into_bound_py_any(py),
            Returned::Wide(value) => (*value).into_bound_py_any(py),
            Returned::Float(bits) => f64::from_bits(bits).into_bound_py_any(py),
            Returned::Address(address) => address.into_bound_py_any(py),
            Returned::Nothing => Ok(py.None().into_bound(py)),
            Returned::Failure(error) => Err(*error),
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
    // SAFETY: a call on this thread takes its cell out of `RAISED` before the cell goes.
    let Some(raised) = (unsafe { RAISED.get().as_ref() }) else { return Err(error) };
    raised.get_or_init(|| error);
    Ok(())
}

/// The outcome of a call, in a form that two registers hold: copying a larger one is slow.
enum Returned {
    Int(i64),
    Wide(Box<i128>),
    Float(u64),
    Address(usize),
    Nothing,
    Failure(Box<PyErr>),
}

/// Gives `RAISED` back to the enclosing call, however this one ends.
struct Restore(*const OnceCell<PyErr>);

impl Drop for Restore {
    fn drop(&mut self) {
        RAISED.set(self.0);
    }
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
