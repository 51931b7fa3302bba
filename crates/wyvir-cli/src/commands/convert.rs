//! `wyvir convert`: text or bitcode to either.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;

use crate::files;

/// Rewrite a module as text or bitcode; needs no LLVM
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wyvir convert program.bc
  wyvir convert program.ll -o program.bc")]
pub struct Args {
    /// The module, as text or bitcode; - is standard input
    file: PathBuf,
    /// Write to this file, as bitcode if it ends in .bc
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(Args { file, output }: Args) -> Result<()> {
    // Exiting frees it at once; dropping it would visit every instruction.
    let module = ManuallyDrop::new(files::read_module(&file)?);
    files::write_module(output.as_deref(), &module)
}
