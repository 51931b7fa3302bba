//! The Python classes of which the extension makes instances, as the package hands them over.

use std::marker::PhantomData;
use std::sync::OnceLock;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;
use pyo3::types::PyType;
use pyo3::{PyClass, ffi};
use rustc_hash::FxHashMap;

use super::constant::Constant;
use super::local::Local;
use super::types::Ty;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Classes {
    /// The class of each kind of local value: `argument`, `block`, or an opcode.
    locals: FxHashMap<String, Subclass<Local>>,
    /// The class of any other instruction.
    instruction: Subclass<Local>,
    pub constant: Subclass<Constant>,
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
pub fn configure(classes: Classes) {
    CLASSES.get_or_init(|| classes);
}

#[inline]
pub fn classes() -> PyResult<&'static Classes> {
    CLASSES.get().ok_or_else(|| PyRuntimeError::new_err("import wyvir.ir first"))
}

impl Classes {
    #[inline]
    pub fn local(&self, kind: &str) -> &Subclass<Local> {
        self.locals.get(kind).unwrap_or(&self.instruction)
    }
}

/// A Python class that derives from `T`, whose own base must be `object`.
pub struct Subclass<T> {
    pub class: Py<PyType>,
    /// Where in an instance the `T` is.
    offset: usize,
    base: PhantomData<T>,
}

impl<T: PyClass<Frozen = True> + Sync> FromPyObject<'_, '_> for Subclass<T> {
    type Error = PyErr;

    fn extract(class: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let sample = T::type_object(class.py()).call_method1("__new__", (class,))?;
        let sample = sample.cast_into::<T>()?;
        let offset = std::ptr::from_ref(sample.get()).addr() - sample.as_ptr().addr();
        Ok(Self { class: sample.as_any().get_type().unbind(), offset, base: PhantomData })
    }
}

impl<T> Subclass<T> {
    /// An instance that holds `value`. This takes half the time of calling the class, which would
    /// also make a `__dict__` that few instances ever need.
    #[inline]
    pub fn instantiate<'py>(&self, py: Python<'py>, value: T) -> PyResult<Bound<'py, T>> {
        // SAFETY: the memory is zeroed and of the class's size, and `offset` is where a real instance
        // of it has its `T`. A frozen class that is `Sync` has nothing else but the slots for
        // `__dict__` and weak references, in which null means none. Nothing allocates before the
        // write, so the garbage collector cannot see the object without its `T`.
        unsafe {
            let object = ffi::PyType_GenericAlloc(self.class.as_ptr().cast(), 0);
            let object = Bound::from_owned_ptr_or_err(py, object)?;
            object.as_ptr().byte_add(self.offset).cast::<T>().write(value);
            Ok(object.cast_into_unchecked())
        }
    }
}
