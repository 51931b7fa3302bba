//! `wyvir.ir`: Python objects that are handles on Wyvir's IR.
//!
//! The classes here are the bases of those in `python/wyvir/ir`, and hold what must be fast. A type
//! wraps the core's, and a function owns a core `Body`, on which arguments, blocks and instructions
//! are handles. What llvmlite lets a program spell for itself (constants, metadata, the properties
//! of globals) stays a Python object, which a body refers to as a *leaf*. Whatever needs the whole
//! module reads its text with the core's parser, which also upgrades llvmlite's older spellings.

mod builder;
mod classes;
mod constant;
mod details;
mod function;
mod gil;
mod leaves;
mod load;
mod local;
mod names;
mod order;
mod print;
mod spelling;
mod text;
mod types;

use pyo3::prelude::*;
use pyo3::types::PyFrozenSet;
pub use text::value_error;
pub use types::Ty;
use wyvir::ir::attr::AttrKind;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<builder::Builder>()?;
    module.add_class::<builder::Scope>()?;
    module.add_class::<constant::Constant>()?;
    module.add_class::<function::Function>()?;
    module.add_class::<leaves::Module>()?;
    module.add_class::<local::Local>()?;
    module.add_class::<types::Ty>()?;
    module.add_function(wrap_pyfunction!(classes::configure, module)?)?;
    module.add_function(wrap_pyfunction!(constant::spell_float, module)?)?;
    module.add_function(wrap_pyfunction!(load::load, module)?)?;
    module.add_function(wrap_pyfunction!(spelling::escape, module)?)?;
    module.add_function(wrap_pyfunction!(spelling::quote, module)?)?;
    module.add_function(wrap_pyfunction!(spelling::use_typed_pointers, module)?)?;
    module.add_function(wrap_pyfunction!(text::bitcode, module)?)?;
    module.add_function(wrap_pyfunction!(text::draw, module)?)?;
    module.add_function(wrap_pyfunction!(text::fold, module)?)?;
    module.add_function(wrap_pyfunction!(text::verify, module)?)?;
    module.add_function(wrap_pyfunction!(types::intrinsic, module)?)?;
    module.add_function(wrap_pyfunction!(text::join_lines, module)?)?;
    let attributes = AttrKind::ALL.iter().map(|kind| kind.name());
    module.add("ATTRIBUTES", PyFrozenSet::new(module.py(), attributes)?)
}
