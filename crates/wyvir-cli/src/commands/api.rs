//! `wyvir api`: a module as the program that builds it.

use std::path::PathBuf;

use anyhow::Result;
use wyvir::ir::api;

use crate::files;

/// Print a program that builds this module through the builder
#[derive(clap::Args)]
pub struct Args {
    /// The module
    file: PathBuf,
    /// The language of the program
    #[arg(long, value_enum, default_value_t = Language::Rust)]
    lang: Language,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Rust,
    Python,
}

pub fn run(args: Args) -> Result<()> {
    let module = files::read_module(&args.file)?;
    let program = match args.lang {
        Language::Rust => api::rust_program(&module)?,
        Language::Python => api::python_program(&module)?,
    };
    files::write(args.output.as_deref(), program.as_bytes())
}
