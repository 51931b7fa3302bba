//! Whether this machine can run the code that another is described as running.

use wyvir_target::{Arch, SubtargetInfo, Triple};

use super::{JitError, Result};
use crate::{CodeModel, Llvm, RelocModel, TargetMachine};

/// The families of x86 features that LLVM uses for ordinary code. It takes an intrinsic to get any
/// other, such as `pku`, which virtual machines often hide.
const X86_USED_UNASKED: [&str; 24] = [
    "avx",
    "bmi",
    "ccmp",
    "cf",
    "cx16",
    "egpr",
    "f16c",
    "fma",
    "gfni",
    "lzcnt",
    "movbe",
    "ndd",
    "nf",
    "pclmul",
    "popcnt",
    "ppx",
    "push2pop2",
    "sahf",
    "sse",
    "ssse",
    "tbm",
    "vpclmulqdq",
    "xop",
    "zu",
];

/// Refuses a module that was made for another architecture. One that names none suits any.
pub(super) fn check_module(triple: &str) -> Result<()> {
    let (triple, host) = (Triple::new(triple), Triple::new(Llvm::load()?.host_triple()));
    let suits = triple.arch() == Arch::Unknown || triple.arch() == host.arch();
    if suits { Ok(()) } else { Err(foreign(&triple, &host)) }
}

pub(super) fn check_machine(machine: &TargetMachine) -> Result<()> {
    check(&describe(machine))?;
    let reaches_anywhere = matches!(machine.code_model(), CodeModel::Large | CodeModel::JitDefault);
    match (machine.reloc_model(), machine.code_model()) {
        (_, model @ (CodeModel::Tiny | CodeModel::Kernel)) => {
            Err(JitError::Machine(format!("its code model is `{model}`; use `small` or `large`")))
        }
        (RelocModel::Pic, _) => Ok(()),
        _ if reaches_anywhere => Ok(()),
        (model, _) => Err(JitError::Machine(format!(
            "its relocation model is `{model}`; use `pic`, or the code model `large`"
        ))),
    }
}

/// What a machine's code needs in order to run.
pub(super) fn describe(machine: &TargetMachine) -> String {
    format!("{} {} {}", machine.triple(), machine.cpu(), machine.features())
}

/// Checks what [`describe`] wrote, here or on another machine.
pub(super) fn check(description: &str) -> Result<()> {
    let mut parts = description.splitn(3, ' ');
    let [triple, cpu, features] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let native = TargetMachine::host()?;
    let (triple, host) = (Triple::new(triple), native.triple());
    let platform = |triple: &Triple| (triple.arch(), triple.os(), triple.object_format());
    if platform(&triple) != platform(host) {
        return Err(foreign(&triple, host));
    }
    if (cpu, features) == (native.cpu(), native.features()) {
        return Ok(());
    }
    // The tables may not know a newer LLVM's names, and then there is nothing to go by.
    let Ok(wanted) = SubtargetInfo::new(&triple, cpu, features) else { return Ok(()) };
    let matters = |feature: &str| {
        !triple.is_x86() || X86_USED_UNASKED.iter().any(|family| feature.starts_with(family))
    };
    let mut absent = native.features().split(',').filter_map(|feature| feature.strip_prefix('-'));
    match absent.find(|&feature| matters(feature) && wanted.has_feature(feature).unwrap_or(false)) {
        Some(feature) => Err(JitError::MissingFeature(feature.into())),
        None => Ok(()),
    }
}

fn foreign(triple: &Triple, host: &Triple) -> JitError {
    JitError::ForeignTarget { triple: triple.to_string(), host: host.to_string() }
}
