//! [`Module`]: the operands that are not local to a function.
//!
//! Each is a *leaf*: a reserved metadata handle in the core, and here what it stands for.

use std::cell::RefCell;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use rustc_hash::FxHashMap;
use wyvir::ir::Md;

use super::constant::{Constant, Number};
use super::gil::{Gil, not_initialised};

/// The base of modules.
#[pyclass(frozen, subclass, module = "wyvir._native.ir")]
#[derive(Default)]
pub struct Module(pub Gil<RefCell<Leaves>>);

/// It is never borrowed while Python code runs.
#[derive(Default)]
pub struct Leaves {
    /// Where the handles and the synchronisation scopes come from.
    pub core: wyvir::ir::Module,
    leaves: Vec<Leaf>,
    by_number: FxHashMap<Number, Md>,
    by_address: FxHashMap<usize, Md>,
}

pub enum Leaf {
    /// Equal numbers are one leaf, which keeps no Python object alive.
    Number(Number),
    /// Anything else, which is asked for its text whenever it is printed.
    Object(Py<PyAny>),
}

impl Module {
    /// The leaf for a Python object.
    pub fn add(&self, object: &Bound<'_, PyAny>) -> Md {
        if let Some(number) = object.cast::<Constant>().ok().and_then(|it| it.get().number()) {
            return self.add_number(number);
        }
        let Leaves { core, leaves, by_address, .. } = &mut *self.0.borrow_mut();
        *by_address.entry(object.as_ptr().addr()).or_insert_with(|| {
            leaves.push(Leaf::Object(object.clone().unbind()));
            core.metadata.reserve()
        })
    }

    #[inline]
    pub fn add_number(&self, number: Number) -> Md {
        let Leaves { core, leaves, by_number, .. } = &mut *self.0.borrow_mut();
        *by_number.entry(number).or_insert_with(|| {
            leaves.push(Leaf::Number(number));
            core.metadata.reserve()
        })
    }

    #[inline]
    pub fn leaf(&self, py: Python<'_>, leaf: Md) -> PyResult<Leaf> {
        match self.0.borrow().leaves.get(leaf.index()) {
            Some(Leaf::Number(number)) => Ok(Leaf::Number(*number)),
            Some(Leaf::Object(object)) => Ok(Leaf::Object(object.clone_ref(py))),
            None => Err(not_initialised("module")),
        }
    }

    pub fn object<'py>(&self, py: Python<'py>, leaf: Md) -> PyResult<Bound<'py, PyAny>> {
        match self.leaf(py, leaf)? {
            Leaf::Number(number) => number.to_constant(py),
            Leaf::Object(object) => Ok(object.into_bound(py)),
        }
    }
}

#[pymethods]
impl Module {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        let Ok(leaves) = self.0.try_borrow() else { return Ok(()) };
        leaves.leaves.iter().try_for_each(|leaf| match leaf {
            Leaf::Object(object) => visit.call(object),
            Leaf::Number(_) => Ok(()),
        })
    }

    fn __clear__(&self) {
        self.0.take();
    }
}
