//! The Python classes of which the extension makes instances, as the package hands them over.

use std::sync::OnceLock;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};
use pyo3::{PyTypeInfo, ffi};
use rustc_hash::FxHashMap;

use super::local::Local;
use super::types::Ty;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Classes {
    /// The class of each kind of local value: `argument`, `block`, or an opcode.
    locals: FxHashMap<String, Py<PyType>>,
    /// The class of any other instruction.
    instruction: Py<PyType>,
    pub constant: Py<PyType>,
    pub metadata_argument: Py<PyType>,
    /// Makes a type from a context and the arguments of `Type._define`.
    pub make_type: Py<PyAny>,
    pub void: Py<Ty>,
    pub i1: Py<Ty>,
    pub i32: Py<Ty>,
}

static CLASSES: OnceLock<Classes> = OnceLock::new();

/// Tell the extension which classes stand for what. Only the first call counts.
#[pyfunction]
pub fn configure(classes: Classes) -> PyResult<()> {
    for class in classes.locals.values().chain([&classes.instruction]) {
        if !Python::attach(|py| class.bind(py).is_subclass_of::<Local>())? {
            return Err(PyRuntimeError::new_err(format!("{class} is not a kind of local value")));
        }
    }
    CLASSES.get_or_init(|| classes);
    Ok(())
}

pub fn classes() -> PyResult<&'static Classes> {
    CLASSES.get().ok_or_else(|| PyRuntimeError::new_err("import wyvir.ir first"))
}

impl Classes {
    /// A blank instance of the class for this kind of local value. No Python code runs.
    pub fn blank_local<'py>(&self, py: Python<'py>, kind: &str) -> PyResult<Bound<'py, Local>> {
        let class = self.locals.get(kind).unwrap_or(&self.instruction);
        // SAFETY: `Local` is a heap type with a `__new__`, and `configure` has checked that `class`
        // derives from it, so the call returns a new reference to a `Local` or sets an exception.
        unsafe {
            let slot = ffi::PyType_GetSlot(Local::type_object_raw(py), ffi::Py_tp_new);
            let new = std::mem::transmute::<*mut std::ffi::c_void, ffi::newfunc>(slot);
            let object =
                new(class.as_ptr().cast(), PyTuple::empty(py).as_ptr(), std::ptr::null_mut());
            Ok(Bound::from_owned_ptr_or_err(py, object)?.cast_into_unchecked())
        }
    }
}
