//! `wyvir build`: modules to assembly, an object file, a library or a program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wyvir::llvm::{
    CodeModel, Compilation, Compiler, FileType, Linker, Phase, Product, RelocModel, Report,
    TargetMachine, report_crashes,
};
use wyvir::target::Triple;

use super::compile_options::{CompileOptions, TargetOptions};
use super::link::merge;
use crate::files;

/// Compile modules to assembly, an object file, a shared library, WebAssembly or a program
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wyvir build main.ll util.ll -o program
  wyvir build -O3 --cpu native kernel.ll -o libkernel.so
  wyvir build --target aarch64-linux-gnu main.ll -o main.s")]
pub struct Args {
    /// Modules, as text or bitcode; - is standard input. When linking, also .s, .o, .a and .so files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to make, by its ending: .s, .o, .so, .wasm, else a program; - prints assembly
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    options: CompileOptions,
    /// The most threads to use when linking [default: one a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<std::num::NonZero<usize>>,
    #[command(flatten)]
    target: TargetOptions,
    /// The ABI, on targets that have several, as in lp64d
    #[arg(long)]
    abi: Option<String>,
    /// static, pic, dynamic-no-pic, ropi, rwpi or ropi-rwpi
    #[arg(long, value_name = "MODEL")]
    reloc_model: Option<RelocModel>,
    /// tiny, small, kernel, medium or large
    #[arg(long, value_name = "MODEL")]
    code_model: Option<CodeModel>,
    /// Add LLVM's comments to assembly
    #[arg(long)]
    verbose_asm: bool,
    #[command(flatten)]
    linking: LinkOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Linking")]
struct LinkOptions {
    /// Link with this in place of cc or wasm-ld, such as a cross compiler
    #[arg(long, value_name = "PROGRAM")]
    linker: Option<PathBuf>,
    /// Link with a library
    #[arg(short = 'l', value_name = "LIBRARY")]
    libraries: Vec<OsString>,
    /// Look for libraries in a directory
    #[arg(short = 'L', value_name = "DIR")]
    directories: Vec<PathBuf>,
    /// Pass an argument to the linker
    #[arg(long = "link-arg", value_name = "ARG", allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// What a file is, going by its name.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Assembly,
    Object,
    Archive,
    SharedLibrary,
    Wasm,
    Other,
}

impl Ending {
    fn of(path: &Path) -> Ending {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let unversioned = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
        match name.rsplit_once('.').map(|(_, ending)| ending) {
            Some("s" | "ptx") => Ending::Assembly,
            Some("o" | "obj") => Ending::Object,
            Some("a" | "lib") => Ending::Archive,
            Some("dylib" | "dll") => Ending::SharedLibrary,
            Some("wasm") => Ending::Wasm,
            _ if unversioned.ends_with(".so") => Ending::SharedLibrary,
            _ => Ending::Other,
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    report_crashes();
    if let Ok(output) = args.output.canonicalize() {
        let is_input =
            args.files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == output));
        ensure!(!is_input, "{} is both an input and the output", args.output.display());
    }
    let report = match Ending::of(&args.output) {
        _ if files::is_standard(&args.output) => args.emit(FileType::Assembly),
        Ending::Assembly => args.emit(FileType::Assembly),
        Ending::Object => args.emit(FileType::Object),
        Ending::Archive => bail!("cannot make an archive: make an object file, and run `ar` on it"),
        Ending::SharedLibrary | Ending::Wasm => args.link(Product::SharedLibrary),
        Ending::Other => args.link(Product::Executable),
    }?;
    args.options.report(&report);
    Ok(())
}

impl Args {
    /// Makes one file of assembly or object code, for which the modules become one.
    fn emit(&self, kind: FileType) -> Result<Report> {
        if let Some(file) = self.files.iter().find(|file| Ending::of(file) != Ending::Other) {
            bail!(
                "{} is not a module, so it can go only into a program or a library",
                file.display()
            );
        }
        let Compilation { objects, report } = if let [file] = &self.files[..] {
            let module = files::read_module(file)?;
            self.compiler(&module.triple)?.emit(&module, kind).with_context(|| files::name(file))?
        } else {
            let module = merge(&self.files)?;
            self.compiler(&module.triple()?)?.emit_llvm(module, kind)?
        };
        files::write(Some(&self.output), &objects[0])?;
        Ok(report)
    }

    fn link(&self, product: Product) -> Result<Report> {
        let (modules, natives): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|file| Ending::of(file) == Ending::Other);
        let modules = modules.into_iter().map(|file| files::read_module(file));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let mut triples = modules.iter().map(|module| module.triple.as_str());
        let compiler =
            self.compiler(triples.find(|triple| !triple.is_empty()).unwrap_or_default())?;
        let linker = self.linker(compiler.machine(), &natives)?;
        linker.check(product)?;

        let Compilation { objects, mut report } =
            compiler.compile_all(&Vec::from_iter(&modules))?;
        let warnings = report
            .timings
            .measure(Phase::Link, || linker.objects(objects).link(product, &self.output));
        report.warnings.extend(warnings?);
        Ok(report)
    }

    /// The compiler for modules that name `triple`, or no triple if that is empty.
    fn compiler(&self, triple: &str) -> Result<Compiler> {
        let to_wasm = Ending::of(&self.output) == Ending::Wasm;
        let is_wasm = Triple::new(triple).is_wasm();
        let machine = (self.target)
            .machine(if to_wasm && !is_wasm { "wasm32-unknown-unknown" } else { triple })
            .abi(self.abi.as_deref().unwrap_or_default())
            .reloc_model(self.reloc_model.unwrap_or(RelocModel::Default))
            .code_model(self.code_model.unwrap_or(CodeModel::Default))
            .verbose_asm(self.verbose_asm)
            .opt_level(self.options.level())
            .build()?;
        let triple = machine.triple();
        ensure!(!to_wasm || triple.is_wasm(), "a .wasm file cannot hold code for `{triple}`");
        Ok(self.options.compiler(&machine).jobs(self.jobs.map_or(0, Into::into)))
    }

    /// A linker that has all but the modules' own code.
    fn linker(&self, machine: &TargetMachine, natives: &[&PathBuf]) -> Result<Linker> {
        let LinkOptions { linker: program, libraries, directories, arguments } = &self.linking;
        let mut linker = program.iter().fold(Linker::new(machine), Linker::program);
        for &file in natives {
            linker = if Ending::of(file) == Ending::Assembly {
                linker.objects([machine
                    .assemble(files::read(file)?)
                    .with_context(|| files::name(file))?])
            } else {
                linker.file(file)
            };
        }
        linker = directories.iter().fold(linker, Linker::search_path);
        linker = libraries.iter().fold(linker, Linker::library);
        Ok(arguments.iter().fold(linker, Linker::argument))
    }
}
