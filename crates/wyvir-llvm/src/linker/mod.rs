//! From object files to a program, by way of the system's linker.

mod runtimes;

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, path};

use wyvir_target::Triple;

use crate::loader::search::{find_program, toolchains};
use crate::output::replace_file;
use crate::{Error, Llvm, RelocModel, Result, TargetMachine};

/// What a [`Linker`] makes. For WebAssembly, either is a `.wasm` module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// A program that starts at `main`; for WebAssembly, at `_start`.
    Executable,
    /// A library that exports each symbol that is neither internal nor hidden.
    SharedLibrary,
}

/// Links object files through the system's `cc`, or for WebAssembly through LLD.
///
/// The maths library is always there, and so are the C++ runtime and libatomic for the objects that
/// call them. A function that a WebAssembly module lacks becomes an import from `env`.
///
/// ```
/// use wyvir_llvm::{Linker, LlvmModule, Product, TargetMachine};
///
/// let machine = TargetMachine::host()?;
/// let module = LlvmModule::parse("define i32 @main() {\n  ret i32 42\n}", "main.ll")?;
/// let directory = tempfile::tempdir()?;
/// let program = directory.path().join("answer");
/// Linker::new(&machine).objects([machine.emit_object(&module)?]).link(Product::Executable, &program)?;
/// assert_eq!(std::process::Command::new(program).status()?.code(), Some(42));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Linker {
    machine: TargetMachine,
    program: Option<PathBuf>,
    objects: Vec<Vec<u8>>,
    files: Vec<PathBuf>,
    arguments: Vec<OsString>,
}

impl Linker {
    /// A linker for the code of `machine`.
    pub fn new(machine: &TargetMachine) -> Linker {
        let machine = machine.clone();
        Linker { machine, program: None, objects: vec![], files: vec![], arguments: vec![] }
    }

    /// The program to run in place of `cc`, such as a cross compiler, or in place of `wasm-ld`.
    /// One whose name has `clang` in it is told the target.
    pub fn program(self, program: impl Into<PathBuf>) -> Linker {
        Linker { program: Some(program.into()), ..self }
    }

    /// Adds object files that are in memory.
    pub fn objects(mut self, objects: impl IntoIterator<Item = Vec<u8>>) -> Linker {
        self.objects.extend(objects);
        self
    }

    /// Adds a file that the linker can read, such as an archive or a shared library.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Linker {
        self.files.push(path.into());
        self
    }

    /// Adds a library by name, as `-l` does.
    pub fn library(self, name: impl AsRef<OsStr>) -> Linker {
        self.argument(joined("-l", name))
    }

    /// Adds a directory in which to look for libraries, as `-L` does.
    pub fn search_path(self, directory: impl AsRef<Path>) -> Linker {
        self.argument(joined("-L", directory.as_ref()))
    }

    /// Passes one argument as it stands, after the inputs.
    pub fn argument(mut self, argument: impl Into<OsString>) -> Linker {
        self.arguments.push(argument.into());
        self
    }

    /// Runs the linker, and returns its warnings. A failure leaves `output` as it was.
    pub fn link(&self, product: Product, output: impl AsRef<Path>) -> Result<Vec<String>> {
        let output = output.as_ref();
        let mut command = self.command(product)?;
        let scratch = tempfile::tempdir().map_err(Error::system("create a temporary directory"))?;
        for (index, object) in self.objects.iter().enumerate() {
            let path = scratch.path().join(format!("part{index}.o"));
            fs::write(&path, object).map_err(Error::file(&path))?;
            command.arg(operand(&path)?);
        }
        let mut read = Vec::new();
        for file in &self.files {
            let mut opened = fs::File::open(file).map_err(Error::file(file))?;
            if file.extension().is_some_and(|ending| ending == "o") {
                opened.read_to_end(read.push_mut(Vec::new())).map_err(Error::file(file))?;
            }
            command.arg(operand(file)?);
        }
        let objects: Vec<_> = self.objects.iter().chain(&read).map(Vec::as_slice).collect();
        command.args(&self.arguments).args(runtimes::needed(self.machine.triple(), &objects));

        let program = Path::new(command.get_program()).display().to_string();
        let mut said = String::new();
        replace_file(output, |draft| {
            let ran = command.arg("-o").arg(operand(draft)?).stdin(Stdio::null()).output();
            let ran = ran.map_err(|why| {
                Error::Linker(format!("cannot run the linker `{program}`: {why}"))
            })?;
            let scratch = format!("{}{}", scratch.path().display(), path::MAIN_SEPARATOR);
            said =
                String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).replace(&scratch, "");
            if ran.status.success() && draft.exists() {
                return Ok(());
            }
            let message = format!("the linker `{program}` made no output ({})\n{said}", ran.status);
            Err(Error::Linker(message.trim_end().to_owned()))
        })?;
        Ok(said.lines().map(str::to_owned).collect())
    }

    /// Fails as [`link`](Linker::link) would, if there is no linker for this product and machine.
    /// It lets a caller find that out before a long compilation.
    pub fn check(&self, product: Product) -> Result<()> {
        self.command(product).map(drop)
    }

    /// The linker, with the options that come before the inputs.
    fn command(&self, product: Product) -> Result<Command> {
        let triple = self.machine.triple();
        let mut command = Command::new(match &self.program {
            Some(program) => program.clone(),
            None if triple.is_wasm() => find_wasm_linker()?,
            None => host_linker(triple)?,
        });
        let name = Path::new(command.get_program()).file_stem().unwrap_or_default();
        let name = name.to_string_lossy().into_owned();
        if name.contains("clang") {
            command.arg(format!("--target={triple}"));
        }
        if triple.is_wasm() {
            if name.ends_with("lld") {
                command.args(["-flavor", "wasm"]);
            }
            let options = [
                (triple.pointer_width() == Some(64)).then_some("-mwasm64"),
                (product == Product::SharedLibrary).then_some("--no-entry"),
                Some("--export-dynamic"),
                Some("--import-undefined"),
            ];
            // Anything but LLD itself is a compiler, such as the one of a WASI SDK.
            let prefix =
                if name.ends_with("lld") || name.contains("wasm-ld") { "" } else { "-Wl," };
            command.args(options.into_iter().flatten().map(|option| joined(prefix, option)));
        } else if product == Product::SharedLibrary {
            command.arg("-shared");
        } else if self.machine.reloc_model() == RelocModel::Static && triple.is_linux() {
            command.arg("-no-pie");
        }
        Ok(command)
    }
}

fn host_linker(triple: &Triple) -> Result<PathBuf> {
    let host = Triple::new(Llvm::load()?.host_triple());
    if (triple.arch(), triple.object_format()) == (host.arch(), host.object_format()) {
        return Ok("cc".into());
    }
    Err(Error::Linker(format!(
        "`cc` links for `{host}`, not `{triple}`: name a cross compiler as the linker, or make an object file"
    )))
}

fn find_wasm_linker() -> Result<PathBuf> {
    let llvm = Llvm::load()?;
    let rust_lld =
        format!("lib/rustlib/{}/bin/rust-lld{}", llvm.host_triple(), env::consts::EXE_SUFFIX);
    // The first two are as new as the LLVM that made the objects.
    find_program(&format!("wasm-ld-{}", llvm.version().major))
        .or_else(|| toolchains().map(|root| root.join(&rust_lld)).find(|path| path.is_file()))
        .or_else(|| find_program("wasm-ld"))
        .ok_or_else(|| {
            Error::Linker("linking WebAssembly needs `wasm-ld` or a Rust toolchain".to_owned())
        })
}

/// A path that no linker takes for an option (`-x`) or for a file of options (`@x`).
fn operand(path: &Path) -> Result<PathBuf> {
    path::absolute(path).map_err(Error::file(path))
}

fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    [option.as_ref(), value.as_ref()].into_iter().collect()
}
