//! `wyvir._native`: the private extension module behind the Python package.
//!
//! Each part of the package has a directory here, whose `register` adds its classes and functions.

mod binding;
mod ir;
mod jit;
mod target;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use wyvir::llvm::Llvm;

/// The compiled part of Wyvir. It is private: import from the modules of `wyvir`.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    // Only a name: the library is opened when it is first needed.
    let package: PathBuf =
        module.py().import("wyvir")?.getattr("__path__")?.get_item(0)?.extract()?;
    Llvm::set_bundled(package.join("_llvm/libLLVM.so"));
    binding::register(&submodule(module, "binding")?)?;
    ir::register(&submodule(module, "ir")?)?;
    jit::register(&submodule(module, "jit")?)?;
    target::register(&submodule(module, "target")?)?;
    Ok(())
}

/// Runs the `wyvir` command, and returns its exit status. It may end the process itself.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| wyvir_cli::main(arguments))
}

/// Makes `wyvir._native.NAME`, which can be imported although it has no file of its own.
fn submodule<'py>(parent: &Bound<'py, PyModule>, name: &str) -> PyResult<Bound<'py, PyModule>> {
    let full_name = format!("wyvir._native.{name}");
    let module = PyModule::new(parent.py(), &full_name)?;
    parent.add(name, &module)?;
    parent.py().import("sys")?.getattr("modules")?.set_item(full_name, &module)?;
    Ok(module)
}
