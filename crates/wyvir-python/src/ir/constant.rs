//! [`Constant`]: a type and a Python object. Plain numbers never need Python code to run.

use std::cell::{Cell, OnceCell};
use std::fmt::Write;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyTuple};
use pyo3::{PyTraverseError, PyVisit, intern};
use wyvir::ir::constant::{Int, float};
use wyvir::ir::text::Printer;
use wyvir::ir::types::FloatKind;
use wyvir::ir::{Module, Type};

use super::classes::classes;
use super::gil::{Gil, not_initialised};
use super::spelling::write_number;
use super::types::Ty;

/// The base of constants.
#[pyclass(frozen, subclass, dict, weakref, module = "wyvir._native.ir")]
#[derive(Default)]
pub struct Constant {
    /// The type and the payload. Only pointers are in here, so that zeroed memory reads as empty:
    /// Python 3.11 may collect garbage while it makes the `__dict__`, before PyO3 has written this.
    parts: Gil<OnceCell<(Py<Ty>, Py<PyAny>)>>,
    number: Gil<Cell<Option<Number>>>,
}

/// A number as the program spelled it: `i8 255` is not `i8 -1`, nor `i1 true` `i1 1`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Number {
    Int {
        bits: u32,
        value: i64,
    },
    Bool(bool),
    /// The bits are those of the Python float, before rounding.
    Float(FloatKind, u64),
}

impl Number {
    fn new(ty: &Type, payload: &Bound<'_, PyAny>) -> Option<Self> {
        match *ty {
            Type::Int(bits) if payload.is_exact_instance_of::<PyInt>() => {
                let value = payload.extract().ok()?;
                Int::from(value).fits(bits).then_some(Self::Int { bits, value })
            }
            Type::Int(1) => Some(Self::Bool(payload.cast::<PyBool>().ok()?.is_true())),
            Type::Float(kind) => {
                Some(Self::Float(kind, payload.cast_exact::<PyFloat>().ok()?.value().to_bits()))
            }
            _ => None,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Int { bits, .. } => Type::Int(bits),
            Self::Bool(_) => Type::I1,
            Self::Float(kind, _) => Type::Float(kind),
        }
    }

    pub fn write(self, out: &mut String) {
        match self {
            Self::Int { value, .. } => write_number(out, value),
            Self::Bool(value) => out.push_str(if value { "true" } else { "false" }),
            Self::Float(kind, bits) => write_float(out, kind, f64::from_bits(bits)),
        }
    }

    pub fn to_constant(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let ty = Ty::of(&self.ty(), py.None().bind(py))?;
        match self {
            Self::Int { value, .. } => ty.call1((value,)),
            Self::Bool(value) => ty.call1((value,)),
            Self::Float(_, bits) => ty.call1((f64::from_bits(bits),)),
        }
    }
}

fn write_float(out: &mut String, kind: FloatKind, value: f64) {
    let rounded = match kind {
        FloatKind::Double => value,
        FloatKind::Single if !value.is_nan() => f64::from(value as f32),
        _ if kind.bits() < 64 => float::to_f64(kind, float::from_f64(kind, value).0),
        // A wider format has a notation of its own.
        _ => {
            let mut module = Module::default();
            let constant =
                module.constants.add(wyvir::ir::Constant::float(Type::Float(kind), value));
            return out.push_str(&Printer::new(&module).operand(None, constant));
        }
    };
    // Writing to a string cannot fail.
    _ = write!(out, "{:#16x}", rounded.to_bits());
}

/// Return the literal for the number of a floating-point type that is nearest to `value`.
#[pyfunction]
pub fn spell_float(ty: &Bound<'_, Ty>, value: f64) -> PyResult<String> {
    let kind = Ty::core(ty)?.float_kind();
    let kind = kind.ok_or_else(|| PyValueError::new_err(format!("{ty} is not a floating type")))?;
    let mut out = String::new();
    write_float(&mut out, kind, value);
    Ok(out)
}

impl Constant {
    /// What `Constant(ty, value)` gives, sooner.
    pub fn make<'py>(
        ty: &Bound<'py, Ty>,
        value: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, constant) = (ty.py(), &classes()?.constant);
        let core = ty.get().known().map(|core| core.clone());
        let Some(number) = core.and_then(|core| Number::new(&core, value)) else {
            return constant.class.bind(py).call1((ty, value));
        };
        let parts = Gil((ty.clone().unbind(), value.clone().unbind()).into());
        let number = Gil(Some(number).into());
        constant.instantiate(py, Self { parts, number }).map(Bound::into_any)
    }

    fn parts(&self) -> PyResult<&(Py<Ty>, Py<PyAny>)> {
        self.parts.get().ok_or_else(|| not_initialised("constant"))
    }

    #[inline]
    pub fn number(&self) -> Option<Number> {
        self.number.get()
    }

    /// The integer that this is, if it is one that fits.
    pub fn index(&self, py: Python<'_>) -> Option<i64> {
        match self.number() {
            Some(Number::Int { value, .. }) => Some(value),
            _ => self.parts.get()?.1.extract(py).ok(),
        }
    }
}

#[pymethods]
impl Constant {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    fn __init__(
        slf: &Bound<'_, Self>,
        typ: &Bound<'_, Ty>,
        constant: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let core = Ty::core(typ)?;
        if core.is_void() {
            return Err(PyTypeError::new_err("there is no constant of type void"));
        }
        // A subclass may spell its numbers in its own way.
        let is_plain = slf.get_type_ptr().cast() == classes()?.constant.class.as_ptr();
        let number = |payload| Number::new(&core, payload).filter(|_| is_plain);
        let (number, payload) = match number(constant) {
            Some(number) => (Some(number), constant.clone()),
            None => {
                let payload =
                    typ.call_method1(intern!(slf.py(), "wrap_constant_value"), (constant,))?;
                (Number::new(&core, &payload).filter(|_| is_plain), payload)
            }
        };
        slf.get().hold(typ.clone().unbind(), payload.unbind())?;
        slf.get().number.set(number);
        Ok(())
    }

    /// Initialise with a payload that the type has no say in.
    #[pyo3(name = "_hold")]
    fn hold(&self, typ: Py<Ty>, constant: Py<PyAny>) -> PyResult<()> {
        self.parts.set((typ, constant)).map_err(|_| not_initialised("constant"))
    }

    /// The type of the constant.
    #[getter(r#type)]
    pub fn ty<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Ty>> {
        Ok(self.parts()?.0.bind(py).clone())
    }

    /// The Python value that the constant was made from.
    #[getter]
    fn constant(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        Ok(self.parts()?.1.clone_ref(py))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        let Some((ty, payload)) = self.parts.get() else { return Ok(()) };
        visit.call(ty).and_then(|()| visit.call(payload))
    }
}
