//! State that only the holder of the interpreter's lock touches.

use std::cell::{Ref, RefCell, RefMut};
use std::ops::Deref;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// A cell inside a Python object. Unlike PyO3's own borrow flags, it takes no atomic operation.
#[derive(Default)]
pub struct Gil<T>(pub T);

// SAFETY: the module declares that it uses the GIL, and no reference to one of these is ever
// passed to code that runs detached, so only one thread at a time can reach the contents.
unsafe impl<T: Send> Sync for Gil<T> {}

impl<T> Deref for Gil<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// For state that stays borrowed while Python code runs, and so may be reached twice.
impl<T> Gil<RefCell<T>> {
    pub fn read(&self) -> PyResult<Ref<'_, T>> {
        self.try_borrow().map_err(|_| busy())
    }

    pub fn write(&self) -> PyResult<RefMut<'_, T>> {
        self.try_borrow_mut().map_err(|_| busy())
    }
}

#[cold]
fn busy() -> PyErr {
    PyRuntimeError::new_err("this IR is in use: it cannot change while it is being printed")
}

/// The error for an object whose `__init__` has not run, or runs twice.
#[cold]
pub fn not_initialised(what: &str) -> PyErr {
    PyValueError::new_err(format!("this {what} must be initialised exactly once before it is used"))
}
