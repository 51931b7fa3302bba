//! `cargo xtask bench`: Wyvir and its peers, side by side.

mod cases;
mod inputs;
mod measure;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, path};

use anyhow::Result;

use crate::python::Python;
use crate::{cargo, root};
use measure::{Sample, measure};

#[derive(clap::Args)]
pub struct Args {
    /// Run only the cases whose names hold one of these
    filters: Vec<String>,
    /// How often to run each side; the median is reported
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// A folder with lua.ll, lua-O2-g.ll and sqlite.ll, in place of those made from benches/programs
    #[arg(long, value_name = "FOLDER")]
    inputs: Option<PathBuf>,
}

/// Prints a table in Markdown, a row as each case ends.
pub fn run(Args { filters, runs, inputs }: Args) -> Result<()> {
    let target = root().join("target");
    crate::run(
        cargo().args(["build", "--release", "--bin", "wyvir", "--target-dir"]).arg(&target),
    )?;
    let inputs = path::absolute(inputs.unwrap_or_else(|| target.join("bench")))?;
    fs::create_dir_all(&inputs)?;
    inputs::make(&inputs)?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths([target.join("release")].into_iter().chain(env::split_paths(&path)))?;
    let env = [("PATH", path), ("IN", inputs.into()), ("ROOT", root().into())];

    println!("| case | Wyvir, s | peer, s | times as fast | Wyvir, MB | peer, MB |");
    println!("|---|--:|--:|--:|--:|--:|");
    for case in cases::all() {
        if !filters.is_empty() && !filters.iter().any(|filter| case.name.contains(filter)) {
            continue;
        }
        if case.name.starts_with("python") {
            Python::prepare("release")?;
        }
        let scratch = tempfile::tempdir()?;
        let mut setup = Command::new("sh");
        setup
            .args(["-c", &case.setup])
            .current_dir(&scratch)
            .envs(env.clone())
            .stdout(Stdio::null());
        crate::run(&mut setup)?;
        // The sides take turns, so that a change in the machine's speed falls on both.
        let (mut ours, mut peer) = (Vec::new(), Vec::new());
        for _ in 0..runs {
            ours.push(measure(&case.ours, case.output, scratch.path(), &env)?);
            peer.push(measure(&case.peer, case.output, scratch.path(), &env)?);
        }
        let (ours, peer) = (Sample::median(&ours), Sample::median(&peer));
        println!(
            "| {} | {:.3} | {:.3} | {:.2} | {:.0} | {:.0} |",
            case.name,
            ours.seconds,
            peer.seconds,
            peer.seconds / ours.seconds,
            ours.megabytes,
            peer.megabytes,
        );
    }
    Ok(())
}
