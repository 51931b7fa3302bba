//! `wyvir link`: many modules to one.

use std::path::PathBuf;

use anyhow::{Context, Result};
use wyvir::llvm::{LlvmModule, report_crashes};

use super::compile_options::warn;
use crate::files;

/// Merge modules into one
#[derive(clap::Args)]
pub struct Args {
    /// The modules, as text or bitcode; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write to this file, as bitcode if it ends in .bc
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    report_crashes();
    let mut module = merge(&args.files)?;
    warn(&module.take_warnings());
    files::write_llvm(args.output.as_deref(), &module)
}

/// Reads the modules, of which there is at least one, and links the rest into the first.
pub fn merge(paths: &[PathBuf]) -> Result<LlvmModule> {
    let mut merged = files::read_llvm(&paths[0])?;
    for path in &paths[1..] {
        merged.link(&files::read_llvm(path)?).with_context(|| files::name(path))?;
    }
    Ok(merged)
}
