//! The subcommands, one to a module.

mod disasm;
mod targets;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Disasm(disasm::Args),
    Targets(targets::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Disasm(args) => disasm::run(args),
            Self::Targets(args) => targets::run(args),
        }
    }
}
