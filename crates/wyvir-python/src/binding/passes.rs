//! LLVM's passes, and the pruning of reference counts.

use pyo3::prelude::*;
use wyvir::llvm::{Passes, Place, RefPruning, Remark, RemarkFilter};

use super::value::Value;
use super::{Machine, Module};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(prune_reference_counts, module)?)?;
    module.add_function(wrap_pyfunction!(run_passes, module)?)?;
    module.add_function(wrap_pyfunction!(run_passes_with_remarks, module)?)
}

/// Whether to vectorise, unroll and interleave, and the inliner's threshold.
type Tuning = (bool, bool, bool, Option<i32>);

fn passes(pipeline: &str, (vectorize, unroll, interleave, threshold): Tuning) -> Passes {
    let passes = Passes::pipeline(pipeline)
        .vectorize(vectorize)
        .unroll_loops(unroll)
        .interleave_loops(interleave);
    threshold.into_iter().fold(passes, Passes::inline_threshold)
}

/// Runs a pipeline on a module, or on one of its functions.
#[pyfunction]
fn run_passes(
    py: Python<'_>,
    module: &Module,
    function: Option<&Value>,
    pipeline: &str,
    tuning: Tuning,
    machine: Option<&Machine>,
) -> PyResult<()> {
    let (passes, machine) = (passes(pipeline, tuning), machine.map(|machine| &machine.0));
    module.detached(py, |module| match function {
        Some(function) => module.optimize_function(function.id, &passes, machine),
        None => module.optimize(&passes, machine),
    })
}

/// A remark's message, file, line, column, function and block.
type RemarkFields = (String, Option<String>, u32, u32, Option<String>, Option<String>);

/// Runs a pipeline on a module, and returns the remarks of the passes that match `pattern`.
#[pyfunction]
fn run_passes_with_remarks(
    py: Python<'_>,
    module: &Module,
    pipeline: &str,
    tuning: Tuning,
    machine: Option<&Machine>,
    pattern: Option<&str>,
) -> PyResult<Vec<RemarkFields>> {
    let (passes, machine) = (passes(pipeline, tuning), machine.map(|machine| &machine.0));
    let filter = pattern.map_or_else(RemarkFilter::default, RemarkFilter::passes);
    let remarks =
        module.detached(py, |module| module.optimize_with_remarks(&passes, machine, &filter))?;
    let fields = |Remark { place, message }| match place {
        Place::Source { file, line, column } => (message, Some(file), line, column, None, None),
        Place::Block { function, block } => (message, None, 0, 0, Some(function), Some(block)),
        Place::Unknown => (message, None, 0, 0, None, None),
    };
    Ok(remarks.into_iter().map(fields).collect())
}

/// Prunes a module or one of its functions. `kinds` and the counts are in the order of `PruneStats`.
#[pyfunction]
fn prune_reference_counts(
    py: Python<'_>,
    module: &Module,
    function: Option<&Value>,
    kinds: [bool; 4],
    subgraph_limit: usize,
) -> PyResult<[usize; 4]> {
    let [within_block, diamond, fanout, fanout_raise] = kinds;
    let what = RefPruning { within_block, diamond, fanout, fanout_raise, subgraph_limit };
    let only = function.map(|function| function.id);
    let pruned = module.detached(py, |module| module.prune_reference_counts(only, what))?;
    Ok([pruned.within_block, pruned.diamond, pruned.fanout, pruned.fanout_raise])
}
