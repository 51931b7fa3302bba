//! `cargo xtask generate`: rewrites the tables that come from LLVM's own, and the records of
//! LLVM's answers that the tests compare ours with.

mod intrinsics;
mod layouts;
mod oracle;
mod subtargets;
mod triples;

use anyhow::{Context, Result};
use fastrand::Rng;

use oracle::Oracle;

/// Regenerates every table and record.
pub fn run() -> Result<()> {
    let directory = tempfile::tempdir()?;
    let oracles = Oracle::build(directory.path())?;
    triples::generate(&oracles[0])?;
    subtargets::generate(&oracles)?;
    intrinsics::generate(&oracles[0])?;
    layouts::generate(&oracles[0])
}

/// Writes a file, given its path from the root of the workspace.
fn write(path: &str, text: &str) -> Result<()> {
    println!("{path}: {} lines", text.lines().count());
    std::fs::write(crate::root().join(path), text).with_context(|| format!("cannot write {path}"))
}

/// The source of random cases. Its seed is fixed, so that the records change only when LLVM does.
fn random() -> Rng {
    Rng::with_seed(22)
}

/// One of `choices`, at random.
fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
