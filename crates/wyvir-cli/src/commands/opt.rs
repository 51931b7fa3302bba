//! `wyvir opt`: IR to better IR.

use std::path::PathBuf;

use anyhow::{Context, Result};
use wyvir::llvm::{Error, Phase, Report, TargetMachine, report_crashes};

use super::compile_options::{CompileOptions, TargetOptions, warn};
use crate::files;

/// Optimise a module
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wyvir opt -O3 --cpu native --remarks kernel.ll
  wyvir opt --passes mem2reg,instcombine in.ll -o out.bc")]
pub struct Args {
    /// The module, as text or bitcode; - is standard input
    file: PathBuf,
    /// Write to this file, as bitcode if it ends in .bc
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: CompileOptions,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(Args { file, output, options, target }: Args) -> Result<()> {
    report_crashes();
    let mut report = Report::default();
    let mut module = report.timings.measure(Phase::HandOver, || files::read_llvm(&file))?;
    let machine = machine(&target, &module.triple()?)?;
    let machine = machine.map(|machine| machine.with_opt_level(options.level()));
    let (passes, machine) = (options.passes(), machine.as_ref());
    let remarks = report.timings.measure(Phase::Optimize, || match options.remarks() {
        Some(filter) => module.optimize_with_remarks(&passes, machine, &filter),
        None => module.optimize(&passes, machine).map(|()| Vec::new()),
    });
    report.remarks = remarks.with_context(|| files::name(&file))?;
    report.warnings = module.take_warnings();
    files::write_llvm(output.as_deref(), &module)?;
    options.report(&report);
    Ok(())
}

/// A module for no target stays so, and one for a target that LLVM lacks can still be optimised.
fn machine(target: &TargetOptions, triple: &str) -> Result<Option<TargetMachine>> {
    if triple.is_empty() && !target.any_given() {
        return Ok(None);
    }
    match target.machine(triple).build() {
        Err(error @ Error::UnknownTarget { .. }) if !target.any_given() => {
            warn(&[format!("optimising for no target: {error}")]);
            Ok(None)
        }
        built => Ok(Some(built?)),
    }
}
