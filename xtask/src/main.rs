//! Wyvir's development tasks, run as `cargo xtask TASK`.

mod bench;
mod generate;
mod python;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run every test, the documentation's examples included
    Test,
    /// Time Wyvir beside its peers (needs Debian's llvm-22, llvm-22-dev and clang-22)
    Bench(bench::Args),
    /// Rewrite the tables that come from LLVM's own (needs Debian's llvm-22-dev)
    Generate,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test => run(cargo().args(["test", "--workspace"])).and_then(|()| python::test()),
        Task::Bench(args) => bench::run(args),
        Task::Generate => generate::run(),
    }
}

/// The root of the workspace.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// A cargo command that runs in the root of the workspace.
fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command
}

/// Runs a command to its end, and fails if it does.
fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}
