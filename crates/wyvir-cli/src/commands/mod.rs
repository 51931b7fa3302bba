//! The subcommands, one to a module.

mod build;
mod compile_options;
mod disasm;
mod info;
mod link;
mod opt;
mod run;
mod targets;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Opt(opt::Args),
    Build(build::Args),
    Link(link::Args),
    Disasm(disasm::Args),
    Run(run::Args),
    Targets(targets::Args),
    Info(info::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Opt(args) => opt::run(args),
            Self::Build(args) => build::run(args),
            Self::Link(args) => link::run(args),
            Self::Disasm(args) => disasm::run(args),
            Self::Run(args) => run::run(args),
            Self::Targets(args) => targets::run(args),
            Self::Info(args) => info::run(args),
        }
    }
}
