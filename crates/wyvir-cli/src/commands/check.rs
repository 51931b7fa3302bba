//! `wyvir check`: is this valid IR?

use std::path::PathBuf;

use anyhow::Result;

use crate::files::{self, Reported};

/// Parse and verify modules; needs no LLVM
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wyvir check program.ll
  clang -emit-llvm -c a.c -o - | wyvir check -")]
pub struct Args {
    /// The modules, as text or bitcode; - is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

pub fn run(Args { files }: Args) -> Result<()> {
    let (mut all_valid, mut last) = (true, None);
    for file in &files {
        drop(last.take());
        match files::read_module(file) {
            Ok(module) => last = Some(module),
            Err(error) => {
                files::report(&error);
                all_valid = false;
            }
        }
    }
    // Exiting frees it at once; dropping it would visit every instruction.
    std::mem::forget(last);
    if all_valid { Ok(()) } else { Err(Reported.into()) }
}
