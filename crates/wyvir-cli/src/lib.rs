//! The `wyvir` command, as a function, so that the Python package can offer it too.

mod commands;
mod files;

use std::ffi::OsString;
use std::io;

use clap::Parser;

/// Check, convert, optimise, run and compile LLVM IR
///
/// An input is text or bitcode, told apart by content; `-` is standard input.
#[derive(Parser)]
#[command(name = "wyvir", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Does what a command line asks, and returns the exit status. It may end the process itself.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match Cli::parse_from(arguments).command.run() {
        Ok(()) => 0,
        // Whoever reads our output has seen enough.
        Err(error) if is_broken_pipe(&error) => 0,
        Err(error) => {
            files::report(&error);
            1
        }
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
