//! `wyvir.ir`: Python objects that are handles on Wyvir's IR.

use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MAX_NESTING", wyvir::ir::limits::MAX_NESTING)
}
