//! `wyvir run`: compiles a program into this process, and runs it.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wyvir::llvm::jit::{Cache, Code, Engine, Interpreter, Object};
use wyvir::llvm::{TargetMachine, report_crashes};

use super::compile_options::CompileOptions;
use crate::files;

/// Run a module's `main`, and exit with its status
#[derive(clap::Args)]
pub struct Args {
    /// Compile each function when it is first called
    #[arg(long)]
    lazy: bool,
    /// Keep compiled code in this directory, and reuse it
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Load a shared library, or an object file ending in .o, for the program to use
    #[arg(long, value_name = "LIB")]
    load: Vec<PathBuf>,
    /// Compile on at most this many threads [default: one a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    /// Name the compiled functions for perf, in /tmp/perf-PID.map
    #[arg(long)]
    perf_map: bool,
    /// Use LLVM's interpreter, which is slow and runs only plain code
    #[arg(long, conflicts_with_all = ["lazy", "cache", "load", "perf_map", "passes", "remarks", "time"])]
    interpret: bool,
    /// The module, then the program's arguments
    #[arg(required = true, trailing_var_arg = true, num_args = 1.., value_names = ["FILE", "ARGS"])]
    command: Vec<OsString>,
    #[command(flatten)]
    options: CompileOptions,
}

pub fn run(args: Args) -> Result<()> {
    report_crashes();
    let path = Path::new(&args.command[0]);
    let source = files::read(path)?;
    let parse = || files::parse_module(&files::name(path), &source);
    let status = if args.interpret {
        let mut interpreter = Interpreter::new(&parse()?)?;
        sigpipe::reset();
        // SAFETY: the user has asked for this program to be run.
        unsafe { interpreter.run_main(&args.command)? }
    } else {
        let code = engine(&args)?.compile_from(&source, parse)?;
        drop(source);
        args.options.report(&code.take_report());
        if args.lazy {
            LAST_REPORT.set(Some(LastReport(code.clone(), args.options)));
        }
        // Rust ignores the signal, which a C program does not expect.
        sigpipe::reset();
        // SAFETY: as above.
        let status = unsafe { code.run_main(&args.command) };
        // Other threads may still be running it, and its exit handlers run at exit.
        std::mem::forget(code);
        status?
    };
    std::process::exit(status)
}

/// An engine with the libraries and objects loaded.
fn engine(args: &Args) -> Result<Engine> {
    let compiler = args.options.compiler(&TargetMachine::host()?).jobs(args.jobs.unwrap_or(0));
    // A lazy engine compiles no dead code in any case.
    let compiler = if args.lazy { compiler } else { compiler.exports(["main"]) };
    // Code from the cache would have no remarks.
    let cache = args.cache.as_ref().filter(|_| args.options.remarks().is_none());
    let settings = Engine::builder().compiler(compiler).lazy(args.lazy).perf_map(args.perf_map);
    let engine = settings.cache(cache.map(Cache::open).transpose()?).build()?;

    let is_object = |path: &&PathBuf| path.extension().is_some_and(|ending| ending == "o");
    let (objects, libraries): (Vec<_>, Vec<_>) = args.load.iter().partition(is_object);
    for library in libraries {
        // The system's loader would not look for a bare name in the working directory.
        let path = if library.is_file() { &Path::new(".").join(library) } else { library };
        // SAFETY: the user has asked for it to be loaded.
        unsafe { engine.load_library(path)? };
    }
    if !objects.is_empty() {
        let objects = objects.into_iter().map(Object::read).collect::<Result<Vec<_>, _>>()?;
        let objects = engine.load_objects(&objects)?;
        // SAFETY: as for a library.
        unsafe { objects.run_constructors() };
        std::mem::forget(objects);
    }
    Ok(engine)
}

/// Reports on the functions that were compiled as the program ran.
struct LastReport(Code, CompileOptions);

thread_local! {
    /// It is dropped by `exit`, whether we call that or the program does.
    static LAST_REPORT: Cell<Option<LastReport>> = const { Cell::new(None) };
}

impl Drop for LastReport {
    fn drop(&mut self) {
        self.1.report(&self.0.take_report());
    }
}
