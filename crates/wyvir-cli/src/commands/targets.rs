//! `wyvir targets`: the back ends, or what is known of one triple.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use wyvir::llvm::Target;
use wyvir::target::{ByteOrder, SubtargetError, SubtargetInfo, Triple};

/// List the targets, or show a triple's parts, data layout, CPUs and features
#[derive(clap::Args)]
pub struct Args {
    /// A triple, such as aarch64-apple-darwin
    triple: Option<String>,
    /// Mark the features that this CPU has
    #[arg(long, requires = "triple", default_value = "", hide_default_value = true)]
    cpu: String,
    /// Turn features on or off before marking them, as in +avx2,-fma
    #[arg(long, requires = "triple", allow_hyphen_values = true)]
    #[arg(default_value = "", hide_default_value = true)]
    features: String,
}

pub fn run(args: Args) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match args.triple {
        None => list(&mut out)?,
        Some(text) => {
            describe(&Triple::new(text).normalize(), &args.cpu, &args.features, &mut out)?;
        }
    }
    Ok(out.flush()?)
}

fn list(out: &mut impl Write) -> Result<()> {
    let targets = Target::all()?;
    writeln!(out, "{:12} {:4} {:8} DESCRIPTION", "NAME", "JIT", "OBJECTS")?;
    for target in targets {
        let [jit, objects] =
            [target.has_jit(), target.has_asm_backend()].map(|has| if has { "yes" } else { "no" });
        writeln!(out, "{:12} {jit:4} {objects:8} {}", target.name(), target.description())?;
    }
    Ok(())
}

fn describe(triple: &Triple, cpu: &str, features: &str, out: &mut impl Write) -> Result<()> {
    let subtarget = match SubtargetInfo::new(triple, cpu, features) {
        // The triple still has parts to show.
        Err(SubtargetError::NoBackend(_)) if cpu.is_empty() && features.is_empty() => None,
        other => Some(other?),
    };
    let order = |order| if order == ByteOrder::Little { "little-endian" } else { "big-endian" };
    for (name, value) in [
        ("triple", Some(triple.to_string())),
        ("architecture", Some(triple.arch().to_string())),
        ("sub-architecture", triple.sub_arch().map(|sub_arch| sub_arch.to_string())),
        ("vendor", Some(triple.vendor().to_string())),
        ("os", Some(triple.os().to_string())),
        ("environment", Some(triple.environment().to_string())),
        ("object format", Some(triple.object_format().to_string())),
        ("pointer width", triple.pointer_width().map(|bits| bits.to_string())),
        ("byte order", triple.byte_order().map(|bytes| order(bytes).into())),
        ("data layout", triple.data_layout()),
    ] {
        if let Some(value) = value {
            writeln!(out, "{name:17} {value}")?;
        }
    }
    let Some(subtarget) = subtarget else { return Ok(()) };

    writeln!(out, "\nCPUs:")?;
    for cpu in subtarget.known_cpus() {
        writeln!(out, "  {}", cpu.name())?;
    }
    writeln!(out, "\nFeatures (+ is on):")?;
    let features = subtarget.known_features();
    let width = features.iter().map(|feature| feature.name().len()).max().unwrap_or(0);
    for feature in features {
        let mark = if subtarget.has_feature(feature.name())? { '+' } else { ' ' };
        writeln!(out, "{mark} {:width$}  {}", feature.name(), feature.description())?;
    }
    Ok(())
}
