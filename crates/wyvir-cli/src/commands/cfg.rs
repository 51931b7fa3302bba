//! `wyvir cfg`: a picture of control flow.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wyvir::ir::escape::spell_name;
use wyvir::ir::graph::{Detail, Drawing};
use wyvir::ir::{Func, Module};

use crate::files;

/// Draw the control-flow graphs of a module's functions, as SVG or for Graphviz
#[derive(clap::Args)]
pub struct Args {
    /// The module
    file: PathBuf,
    /// Draw only this function; may be repeated
    #[arg(short, long = "function", value_name = "NAME")]
    functions: Vec<String>,
    /// Show the names of blocks without their instructions
    #[arg(long)]
    names_only: bool,
    /// Where to write: a `.svg` picture, or a `.dot` graph [default: dot, to standard output]
    #[arg(short, long, value_name = "OUT", value_parser = parse_output)]
    output: Option<PathBuf>,
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}

/// Refuses an ending such as `.png`, which would otherwise get a file that is not one.
fn parse_output(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_known = ["svg", "dot", "gv"].iter().any(|ending| has_ending(&path, ending));
    ensure!(is_known || path.extension().is_none(), "the output must end in `.svg` or `.dot`");
    Ok(path)
}

fn definition(module: &Module, name: &str) -> Result<Func> {
    let found = module.function(name).or_else(|| module.function(name.strip_prefix('@')?));
    let spelled = spell_name('@', name.strip_prefix('@').unwrap_or(name).as_bytes());
    match found {
        Some(func) if module[func].body.is_empty() => bail!("`{spelled}` is only declared"),
        Some(func) => Ok(func),
        None => bail!("there is no function `{spelled}`"),
    }
}

fn draw(module: &Module, args: &Args) -> Result<String> {
    let named = args.functions.iter().map(|name| definition(module, name));
    let mut funcs = named.collect::<Result<Vec<_>>>()?;
    if funcs.is_empty() {
        funcs.extend(module.globals.functions().filter(|it| !it.1.body.is_empty()).map(|it| it.0));
    }
    ensure!(!funcs.is_empty(), "the module defines no function");
    let detail = if args.names_only { Detail::Names } else { Detail::Instructions };
    let drawing = Drawing::new(module, funcs, detail)?;
    let is_svg = args.output.as_deref().is_some_and(|path| has_ending(path, "svg"));
    Ok(if is_svg { drawing.to_svg()? } else { drawing.to_dot() })
}

pub fn run(args: Args) -> Result<()> {
    let module = files::read_module(&args.file)?;
    let picture = draw(&module, &args).with_context(|| files::name(&args.file))?;
    files::write(args.output.as_deref(), picture.as_bytes())
}
