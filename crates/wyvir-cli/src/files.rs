//! Inputs, outputs and error reports, as every subcommand handles them.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use wyvir::ir::limits::MAX_INPUT_BYTES;
use wyvir::ir::source::Diagnostics;
use wyvir::ir::{Module, Source, bitcode, text};
use wyvir::llvm::{LlvmModule, ToLlvm, read_through_llvm, write_file, write_file_with};

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The bytes of a file, or of standard input.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let within_limit = |size: u64| {
        ensure!(
            size <= MAX_INPUT_BYTES as u64,
            "larger than the limit of {} GiB",
            MAX_INPUT_BYTES >> 30
        );
        Ok(())
    };
    let read = || -> Result<_> {
        let (source, size): (Box<dyn Read>, _) = if is_standard(path) {
            (Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        within_limit(size)?;
        // A pipe or a device has no size to go by.
        let mut bytes = Vec::with_capacity(size as usize);
        within_limit(source.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)? as u64)?;
        Ok(bytes)
    };
    read().with_context(|| name(path))
}

/// Reads and verifies a module, printing any warnings.
pub fn read_module(path: &Path) -> Result<Module> {
    parse_module(&name(path), &read(path)?)
}

/// The verified module in an input that has been read, printing any warnings.
pub fn parse_module(name: &str, bytes: &[u8]) -> Result<Module> {
    let (module, warnings) =
        Source::new(name, bytes).with_fallback(read_through_llvm).read_verified()?;
    if !warnings.items.is_empty() {
        anstream::eprintln!("{}", warnings.styled());
    }
    Ok(module)
}

/// Reads and verifies a module, and hands it to LLVM.
pub fn read_llvm(path: &Path) -> Result<LlvmModule> {
    read_module(path)?.to_llvm().with_context(|| name(path))
}

/// Writes to a file, wholly or not at all; with none, to standard output.
pub fn write(path: Option<&Path>, contents: &[u8]) -> Result<()> {
    match path.filter(|path| !is_standard(path)) {
        Some(path) => Ok(write_file(path, contents)?),
        None => {
            let mut out = io::stdout().lock();
            Ok(out.write_all(contents).and_then(|()| out.flush())?)
        }
    }
}

/// Whether an output is to be bitcode rather than text.
pub fn wants_bitcode(path: Option<&Path>) -> bool {
    path.and_then(Path::extension).is_some_and(|ending| ending == "bc")
}

/// Writes a module in the form that the output's ending asks for.
pub fn write_module(path: Option<&Path>, module: &Module) -> Result<()> {
    if wants_bitcode(path) {
        return write(path, &bitcode::write(module)?);
    }
    match path.filter(|path| !is_standard(path)) {
        Some(path) => Ok(write_file_with(path, |file| text::write(module, file))?),
        None => Ok(text::write(module, io::stdout().lock())?),
    }
}

/// Writes a module that is in LLVM, in the form that the output's ending asks for.
pub fn write_llvm(path: Option<&Path>, module: &LlvmModule) -> Result<()> {
    write(
        path,
        &if wants_bitcode(path) { module.to_bitcode()? } else { module.to_text()?.into_bytes() },
    )
}

/// A failure whose causes have been printed already.
#[derive(Debug, thiserror::Error)]
#[error("see the errors above")]
pub struct Reported;

/// Prints an error and its causes on standard error.
pub fn report(error: &anyhow::Error) {
    match error.downcast_ref::<Diagnostics>() {
        Some(diagnostics) => anstream::eprintln!("{}", diagnostics.styled()),
        None if error.is::<Reported>() => {}
        None => anstream::eprintln!("error: {error:#}"),
    }
}
