//! What the core does with a whole module, which it reads from the module's text.

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;
use wyvir::ir::graph::{Detail, Drawing};
use wyvir::ir::text::{Printer, parse};
use wyvir::ir::{Module, Source};

pub fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn verified(name: &str, text: &str) -> PyResult<Module> {
    Source::new(name, text).read_verified().map(|(module, _)| module).map_err(value_error)
}

/// Raise ValueError unless `text` is a valid module.
#[pyfunction]
pub fn verify(py: Python<'_>, name: &str, text: &str) -> PyResult<()> {
    py.detach(|| verified(name, text).map(drop))
}

/// Return the bitcode of a valid module.
#[pyfunction]
pub fn bitcode(py: Python<'_>, name: &str, text: &str) -> PyResult<Vec<u8>> {
    py.detach(|| wyvir::ir::bitcode::write(&verified(name, text)?).map_err(value_error))
}

/// Return the control-flow graph of one function of a module, as SVG or for Graphviz.
#[pyfunction]
pub fn draw(py: Python<'_>, text: &str, function: &str, svg: bool) -> PyResult<String> {
    py.detach(|| {
        let module = Source::new(function, text).read().map_err(value_error)?;
        let drawing = Drawing::new(&module, module.function(function), Detail::Instructions);
        let drawing = drawing.map_err(value_error)?;
        if svg { drawing.to_svg().map_err(value_error) } else { Ok(drawing.to_dot()) }
    })
}

/// Return the constant that an instruction on constants computes.
#[pyfunction]
pub fn fold(instruction: &str) -> PyResult<String> {
    let fail = |cause: &str| value_error(format!("cannot compute `{instruction}`: {cause}"));
    let text = format!("define void @0() {{ {instruction}\n ret void }}");
    let mut module = parse(text).map_err(|error| fail(error.message()))?;
    let body = module.globals.functions().next().map(|(_, function)| &function.body);
    let data = body.and_then(|body| Some(body[body.all_insts().next()?].clone()));
    let folded =
        wyvir::ir::fold::instruction(&mut module, data.ok_or_else(|| fail("it is empty"))?);
    let value = folded.map_err(|error| fail(error.message()))?;
    Ok(Printer::new(&module).operand(None, value))
}

/// Join the lines of several iterables as they are made, so that the text is never there twice.
#[pyfunction]
pub fn join_lines<'py>(
    py: Python<'py>,
    parts: Vec<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let append = |text: Bound<'py, PyAny>, piece: &Bound<'py, PyAny>| {
        let mut text = text.into_ptr();
        // SAFETY: the call takes over our reference to `text`, and leaves in its place one to the
        // result, or null with an exception set. It grows a string in place that nobody else holds.
        unsafe {
            pyo3::ffi::PyUnicode_Append(&raw mut text, piece.as_ptr());
            Bound::from_owned_ptr_or_err(py, text)
        }
    };
    let (mut text, mut separator) = (PyString::new(py, "").into_any(), intern!(py, ""));
    for part in parts {
        for line in part.try_iter()? {
            text = append(append(text, separator)?, &line?)?;
            separator = intern!(py, "\n");
        }
    }
    Ok(text)
}
