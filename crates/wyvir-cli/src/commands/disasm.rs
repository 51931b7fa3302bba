//! `wyvir disasm`: machine code to assembly.

use std::io::{self, BufWriter, Write};
use std::num::ParseIntError;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use wyvir::llvm::disasm::{Disassembler, DisassemblerBuilder, ObjectFile};
use wyvir::llvm::{Llvm, write_file};

use crate::files;

/// Turn machine code into assembly
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("code").required(true))]
#[command(group = clap::ArgGroup::new("bare"))]
pub struct Args {
    /// An object file, executable, shared library or .wasm module; - is standard input
    #[arg(group = "code")]
    file: Option<PathBuf>,
    /// Bare bytes in place of a file, such as "41 2a 0b"
    #[arg(long, value_name = "BYTES", groups = ["code", "bare"])]
    hex: Option<String>,
    /// The file holds bare bytes, with no header
    #[arg(long, group = "bare")]
    raw: bool,
    /// The address of the first bare byte [default: 0]
    #[arg(long, requires = "bare", value_parser = address)]
    address: Option<u64>,
    /// The triple [default: the file's, or this machine's for bare bytes]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Decode only what this CPU has
    #[arg(long)]
    cpu: Option<String>,
    /// Turn features on or off, as in +zbb,-c
    #[arg(long, allow_hyphen_values = true)]
    features: Option<String>,
    /// Print immediates in hexadecimal
    #[arg(long)]
    hex_immediates: bool,
    /// Use Intel's syntax on x86, Apple's on AArch64 and HLASM on IBM Z
    #[arg(long, visible_alias = "intel")]
    alternate_syntax: bool,
    /// Add LLVM's comments, such as what a shuffle does
    #[arg(long)]
    comments: bool,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    match &args.output {
        Some(path) if !files::is_standard(path) => {
            let mut listing = Vec::new();
            args.list(&mut listing)?;
            Ok(write_file(path, listing)?)
        }
        _ => {
            let mut out = BufWriter::new(io::stdout().lock());
            args.list(&mut out)?;
            Ok(out.flush()?)
        }
    }
}

impl Args {
    fn list(&self, out: &mut dyn Write) -> Result<()> {
        let Some(path) = &self.file else {
            return self.list_bare(&parse_hex(self.hex.as_deref().unwrap_or_default())?, out);
        };
        let name = || files::name(path);
        let bytes = files::read(path)?;
        if self.raw {
            return self.list_bare(&bytes, out);
        }
        let file = ObjectFile::parse(&bytes).with_context(name)?;
        let builder = match &self.target {
            Some(triple) => Disassembler::builder(triple.as_str()),
            None => file.disassembler().with_context(name)?,
        };
        Ok(file.write_listing(&self.configure(builder)?, out)?)
    }

    fn list_bare(&self, code: &[u8], out: &mut dyn Write) -> Result<()> {
        let triple = self.target.as_deref().unwrap_or(Llvm::load()?.host_triple());
        let disassembler = self.configure(Disassembler::builder(triple))?;
        Ok(disassembler.write_listing(code, self.address.unwrap_or(0), out)?)
    }

    fn configure(&self, mut builder: DisassemblerBuilder) -> Result<Disassembler> {
        // Either option replaces the features that a file lists.
        if self.cpu.is_some() || self.features.is_some() {
            builder = builder
                .cpu(self.cpu.as_deref().unwrap_or_default())
                .features(self.features.as_deref().unwrap_or_default());
        }
        let builder = builder.hex_immediates(self.hex_immediates).comments(self.comments);
        Ok(builder.alternate_syntax(self.alternate_syntax).build()?)
    }
}

fn address(text: &str) -> Result<u64, ParseIntError> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16))
}

/// Reads `41 2a`, `412a` or `[0x41,0x2a]`.
fn parse_hex(text: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for word in text.split(|c: char| c.is_whitespace() || ",[]".contains(c)) {
        let digits = word.strip_prefix("0x").unwrap_or(word);
        let nibbles: Option<Vec<u32>> = digits.chars().map(|digit| digit.to_digit(16)).collect();
        match nibbles.as_deref().map(<[u32]>::as_chunks) {
            Some((pairs, [])) if word != "0x" => {
                bytes.extend(pairs.iter().map(|[high, low]| (high << 4 | low) as u8));
            }
            _ => bail!("--hex: `{}` is not pairs of hexadecimal digits", word.escape_debug()),
        }
    }
    Ok(bytes)
}
