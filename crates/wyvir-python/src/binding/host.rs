//! The loaded libLLVM, its targets, and this machine.

use std::path::PathBuf;

use pyo3::prelude::*;
use wyvir::llvm::{Llvm, Target};
use wyvir::target::Triple;

use super::exception;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(describe_target, module)?)?;
    module.add_function(wrap_pyfunction!(host_cpu, module)?)?;
    module.add_function(wrap_pyfunction!(host_triple, module)?)?;
    module.add_function(wrap_pyfunction!(library, module)?)?;
    module.add_function(wrap_pyfunction!(set_option, module)?)?;
    module.add_function(wrap_pyfunction!(triple_parts, module)?)
}

fn llvm() -> PyResult<Llvm> {
    Llvm::load().map_err(exception)
}

/// Loads libLLVM, and returns its path and version.
#[pyfunction]
fn library() -> PyResult<(PathBuf, (u32, u32, u32))> {
    let llvm = llvm()?;
    let version = llvm.version();
    Ok((llvm.path().into(), (version.major, version.minor, version.patch)))
}

/// The triple of this process.
#[pyfunction]
fn host_triple() -> &'static str {
    Llvm::HOST_TRIPLE
}

/// This machine's CPU and its feature string.
#[pyfunction]
fn host_cpu() -> PyResult<(String, String)> {
    let llvm = llvm()?;
    Ok((llvm.host_cpu().map_err(exception)?, llvm.host_features().map_err(exception)?))
}

/// The name and description of the target for a triple.
#[pyfunction]
fn describe_target(triple: &str) -> PyResult<(&'static str, &'static str)> {
    let target = Target::for_triple(triple).map_err(exception)?;
    Ok((target.name(), target.description()))
}

/// A triple's architecture as it is spelt, and then the parts of its normal form.
#[pyfunction]
fn triple_parts(triple: &str) -> (String, String, String, String, String, String) {
    let triple = Triple::new(triple).normalize();
    (
        triple.arch_text().to_owned(),
        triple.arch().to_string(),
        triple.vendor().to_string(),
        triple.os().to_string(),
        triple.environment().to_string(),
        triple.object_format().to_string(),
    )
}

/// Sets one of LLVM's command-line options.
#[pyfunction]
fn set_option(option: &str) -> PyResult<()> {
    llvm()?.set_option(option).map_err(exception)
}
