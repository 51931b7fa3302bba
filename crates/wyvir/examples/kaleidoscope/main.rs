//! Kaleidoscope, the classic teaching language: a JIT, a REPL and a compiler with debug info.
//! `docs/kaleidoscope.md` walks through it.

mod ast;
mod codegen;
mod lexer;
mod object;
mod parser;
mod session;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ast::SourceError;
use codegen::Result;
use parser::{Operators, parse};
use session::Session;

const USAGE: &str = "\
usage: kaleidoscope [--ir] [FILE]              run FILE, or start a REPL
       kaleidoscope [--ir] [-g] FILE -o OUT.o  compile it, with -g for a debugger";

#[derive(Default)]
struct Options {
    source: Option<PathBuf>,
    output: Option<PathBuf>,
    debug: bool,
    shows_ir: bool,
}

fn main() -> ExitCode {
    let Some(options) = options() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let source = options.source.as_deref();
    match source.map_or_else(|| repl(&options), |source| run_file(source, &options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let gap = if error.is::<SourceError>() { "" } else { " " };
            eprintln!("{}:{gap}{error}", source.unwrap_or(Path::new("kaleidoscope")).display());
            ExitCode::FAILURE
        }
    }
}

fn options() -> Option<Options> {
    let (mut options, mut args) = (Options::default(), std::env::args_os().skip(1));
    while let Some(arg) = args.next() {
        match arg.as_encoded_bytes() {
            b"--ir" => options.shows_ir = true,
            b"-g" => options.debug = true,
            b"-o" => options.output = Some(args.next()?.into()),
            [b'-', ..] => return None,
            _ if options.source.is_some() => return None,
            _ => options.source = Some(arg.into()),
        }
    }
    let makes_sense =
        if options.output.is_some() { options.source.is_some() } else { !options.debug };
    makes_sense.then_some(options)
}

fn run_file(source: &Path, options: &Options) -> Result<()> {
    let items = parse(&std::fs::read_to_string(source)?, &mut Operators::new())?;
    if let Some(output) = &options.output {
        return object::compile(&items, source, output, options);
    }
    let mut session = Session::new(options.shows_ir)?;
    items.iter().try_for_each(|item| session.run(item))
}

/// Runs each entry as soon as its lines are complete, and carries on after a mistake.
fn repl(options: &Options) -> Result<()> {
    let mut session = Session::new(options.shows_ir)?;
    let (mut operators, mut entry) = (Operators::new(), String::new());
    loop {
        if io::stdin().is_terminal() {
            print!("{}", if entry.is_empty() { "ready> " } else { "  ...> " });
            io::stdout().flush()?;
        }
        let has_more = io::stdin().read_line(&mut entry)? > 0;
        let outcome = match parse(&entry, &mut operators) {
            Err(error) if error.at_end && has_more => continue,
            Err(error) => Err(error.into()),
            Ok(items) => items.iter().try_for_each(|item| session.run(item)),
        };
        if let Err(error) = outcome {
            eprintln!("error: {error}");
        }
        if !has_more {
            return Ok(());
        }
        entry.clear();
    }
}
