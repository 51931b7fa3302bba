//! From Python's objects to the arguments of a compiled function.

use std::mem::MaybeUninit;

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};
use smallvec::SmallVec;
use wyvir::llvm::jit::{Signature, Value, ValueType};

/// The values of one call, and the buffers that they point into, which are held until it is dropped.
pub struct Arguments {
    values: SmallVec<[Value; 4]>,
    /// Boxed, since an exporter may point into its view.
    #[expect(clippy::vec_box)]
    buffers: Vec<Box<ffi::Py_buffer>>,
}

impl Arguments {
    #[inline]
    pub fn new() -> Self {
        Self { values: SmallVec::new(), buffers: Vec::new() }
    }

    /// The engine goes on to check their number and their ranges.
    #[inline]
    pub fn convert(
        &mut self,
        function: &str,
        signature: &Signature,
        arguments: &Bound<PyTuple>,
    ) -> PyResult<&[Value]> {
        for (index, argument) in arguments.iter_borrowed().enumerate() {
            let ty = signature.params.get(index).map_or_else(|| own_type(&argument), |it| it.ty);
            // Written in place, since moving a `Value` stalls the processor.
            self.values.push(Value::Void);
            if matches!(ty, ValueType::Int(_))
                && let Ok(small) = argument.extract::<i64>()
            {
                self.values[index] = Value::Int(small.into());
                continue;
            }
            let value = self.value(ty, &argument).map_err(|error| {
                let why = error.value(argument.py());
                let message =
                    format!("cannot call `{function}`: argument {} is `{ty}`: {why}", index + 1);
                match error.is_instance_of::<PyOverflowError>(argument.py()) {
                    true => PyOverflowError::new_err(message),
                    false => PyTypeError::new_err(message),
                }
            })?;
            self.values[index] = value;
        }
        Ok(&self.values)
    }

    /// For any argument but an integer that fits 64 bits.
    #[inline]
    fn value(&mut self, ty: ValueType, argument: &Bound<PyAny>) -> PyResult<Value> {
        Ok(match ty {
            // NumPy's booleans are not integers.
            ValueType::Int(1) => argument.extract::<bool>()?.into(),
            ValueType::Int(bits) => match argument.extract::<u128>() {
                Ok(unsigned) if bits == 128 => Value::Int(unsigned as i128),
                _ => Value::Int(argument.extract()?),
            },
            ValueType::Float | ValueType::Double => Value::Float(argument.extract()?),
            ValueType::Pointer => Value::Pointer(self.address(argument)?),
            _ => Value::Void,
        })
    }

    fn address(&mut self, argument: &Bound<PyAny>) -> PyResult<usize> {
        if argument.is_none() {
            return Ok(0);
        }
        if argument.is_instance_of::<PyInt>() {
            return argument.extract();
        }
        if let Ok(function) = argument.cast::<super::symbol::Symbol>() {
            return function.getattr("address")?.extract();
        }
        let mut view = Box::new(MaybeUninit::uninit());
        let flags = ffi::PyBUF_ANY_CONTIGUOUS | ffi::PyBUF_FORMAT;
        // SAFETY: the GIL is held, and success fills the view, which `drop` releases.
        let view = unsafe {
            if ffi::PyObject_GetBuffer(argument.as_ptr(), view.as_mut_ptr(), flags) != 0 {
                return Err(PyErr::fetch(argument.py()));
            }
            &**self.buffers.push_mut(view.assume_init())
        };
        // SAFETY: a view's format is null or a C string.
        let format = unsafe { view.format.as_ref().map(|start| std::ffi::CStr::from_ptr(start)) };
        let format = format.map_or(&b"B"[..], |format| format.to_bytes());
        let is_scalar = view.ndim == 0;
        match format.strip_prefix(b"<").unwrap_or(format) {
            // A pointer of ctypes' stands for where it points.
            [b'P' | b'z' | b'Z'] | [b'&' | b'X', ..] if is_scalar && view.len == 8 => {
                // SAFETY: the buffer holds those eight bytes.
                Ok(unsafe { view.buf.cast::<usize>().read_unaligned() })
            }
            _ if is_scalar && view.readonly != 0 => {
                Err(PyTypeError::new_err("a number of NumPy's is neither an array nor an address"))
            }
            [b'>' | b'!' | b'O', ..] => Err(PyTypeError::new_err(
                "the buffer holds objects, or is not in this machine's byte order",
            )),
            _ => Ok(view.buf as usize),
        }
    }
}

impl Drop for Arguments {
    fn drop(&mut self) {
        for view in &mut self.buffers {
            // SAFETY: the view was filled, and the GIL is held wherever this type is used.
            unsafe { ffi::PyBuffer_Release(&raw mut **view) };
        }
    }
}

/// The type of an argument past a function's fixed parameters.
fn own_type(argument: &Bound<PyAny>) -> ValueType {
    if argument.is_instance_of::<PyFloat>() {
        ValueType::Double
    } else if argument.is_instance_of::<PyInt>() {
        ValueType::Int(64)
    } else {
        ValueType::Pointer
    }
}
