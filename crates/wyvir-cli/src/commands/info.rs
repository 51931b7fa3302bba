//! `wyvir info`: the libLLVM in use, and this machine.

use std::io::{self, Write};

use anyhow::Result;
use wyvir::llvm::{Llvm, Target};

/// Show which libLLVM was found, where, and this machine's CPU
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    let llvm = Llvm::load()?;
    let features = llvm.host_features()?;
    let mut features: Vec<_> = features.split(',').filter_map(|f| f.strip_prefix('+')).collect();
    features.sort_unstable();
    let rows = [
        ("wyvir", env!("CARGO_PKG_VERSION").to_owned()),
        ("LLVM", llvm.version().to_string()),
        ("library", format!("{} ({})", llvm.path().display(), llvm.origin())),
        ("targets", format!("{} (`wyvir targets` lists them)", Target::all()?.len())),
        ("host", llvm.host_triple().to_owned()),
        ("CPU", llvm.host_cpu()?),
        ("features", features.join(" ")),
    ];
    let mut out = io::stdout().lock();
    Ok(rows.iter().try_for_each(|(name, value)| writeln!(out, "{name:<10}{value}"))?)
}
