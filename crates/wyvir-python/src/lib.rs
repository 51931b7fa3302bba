//! `wyvir._native`: the private extension module behind the Python package.
//!
//! Each part of the package has a directory here, whose `register` adds its classes and functions.

mod binding;
mod ir;
mod jit;

use pyo3::prelude::*;

/// The compiled part of Wyvir. It is private: import from the modules of `wyvir`.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    binding::register(&submodule(module, "binding")?)?;
    ir::register(&submodule(module, "ir")?)?;
    jit::register(&submodule(module, "jit")?)?;
    Ok(())
}

/// Makes `wyvir._native.NAME`, which can be imported although it has no file of its own.
fn submodule<'py>(parent: &Bound<'py, PyModule>, name: &str) -> PyResult<Bound<'py, PyModule>> {
    let full_name = format!("wyvir._native.{name}");
    let module = PyModule::new(parent.py(), &full_name)?;
    parent.add(name, &module)?;
    parent.py().import("sys")?.getattr("modules")?.set_item(full_name, &module)?;
    Ok(module)
}
