//! The subcommands, one to a module.

mod api;
mod build;
mod cfg;
mod check;
mod compile_options;
mod convert;
mod disasm;
mod info;
mod link;
mod opt;
mod run;
mod targets;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Args),
    Convert(convert::Args),
    Opt(opt::Args),
    Build(build::Args),
    Link(link::Args),
    Disasm(disasm::Args),
    Api(api::Args),
    Cfg(cfg::Args),
    Run(run::Args),
    Targets(targets::Args),
    Info(info::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Convert(args) => convert::run(args),
            Self::Opt(args) => opt::run(args),
            Self::Build(args) => build::run(args),
            Self::Link(args) => link::run(args),
            Self::Api(args) => api::run(args),
            Self::Cfg(args) => cfg::run(args),
            Self::Disasm(args) => disasm::run(args),
            Self::Run(args) => run::run(args),
            Self::Targets(args) => targets::run(args),
            Self::Info(args) => info::run(args),
        }
    }
}
