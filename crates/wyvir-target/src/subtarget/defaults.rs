//! What each back end adds to the CPU and features that a user names.

use super::table::FeatureSet;
use crate::triple::arm::ArmName;
use crate::{Arch, Backend, Environment, Os, SubArch, Triple};

/// The CPU that stands in when none is named, or only `generic`. It may be empty.
pub(super) fn cpu<'a>(triple: &Triple, named: &'a str) -> &'a str {
    let (Some(backend), "" | "generic") = (triple.backend(), named) else { return named };
    let by_width = |narrow, wide| if triple.pointer_width() == Some(64) { wide } else { narrow };
    match backend {
        Backend::RiscV => by_width("generic-rv32", "generic-rv64"),
        Backend::LoongArch => by_width("generic-la32", "generic-la64"),
        Backend::Mips if triple.sub_arch() == Some(SubArch::MipsR6) => {
            by_width("mips32r6", "mips64r6")
        }
        Backend::Mips => by_width("mips32", "mips64"),
        _ if !named.is_empty() => named,
        Backend::AArch64 if triple.sub_arch() == Some(SubArch::Arm64E) => "apple-a12",
        Backend::AArch64 | Backend::Csky | Backend::Lanai | Backend::Ve | Backend::X86 => "generic",
        Backend::Hexagon => "hexagonv68",
        Backend::Sparc => by_width("v8", "v9"),
        _ => "",
    }
}

/// The features that the triple turns on, after the CPU's and before the user's.
pub(super) fn features(triple: &Triple, cpu: &str, features: &str) -> Vec<&'static str> {
    let mut names = Vec::new();
    let mut add_if = |condition: bool, more: &[&'static str]| {
        names.extend(more.iter().filter(|_| condition));
    };
    match triple.backend() {
        Some(Backend::AArch64) => add_if(cpu.is_empty() && features.is_empty(), &["v8a"]),
        Some(Backend::Arm) => {
            let version = ArmName::split(triple.arch_text()).and_then(|name| name.version());
            add_if(matches!(cpu, "" | "generic"), version.map(|v| v.feature).as_slice());
            add_if(triple.is_thumb(), &["thumb-mode", "v4t"]);
            add_if(triple.is_windows(), &["noarm"]);
        }
        Some(Backend::PowerPc) => add_if(triple.os() == Os::Aix, &["aix"]),
        Some(Backend::X86) => {
            let mode: &[_] = match (triple.arch(), triple.environment()) {
                (Arch::X86_64, _) => &["64bit-mode", "sse2"],
                (_, Environment::Code16) => &["16bit-mode"],
                _ => &["32bit-mode"],
            };
            add_if(true, mode);
            add_if(
                matches!(triple.environment(), Environment::GnuX32 | Environment::MuslX32),
                &["x32"],
            );
        }
        _ => {}
    }
    names
}

/// Makes the choices that a back end leaves until it has seen the user's features.
pub(super) fn complete(triple: &Triple, cpu: &str, features: &str, set: &mut FeatureSet) {
    match triple.arch() {
        Arch::AmdGcn => complete_amdgcn(set),
        Arch::SparcV9 => set.force("64bit", true),
        Arch::Hexagon => complete_hexagon(cpu, features, set),
        _ => {}
    }
}

fn complete_amdgcn(set: &mut FeatureSet) {
    if !set.on.contains(&true) {
        set.force("southern-islands", true);
    }
    // Unless exactly one wavefront size is on, the generation decides.
    let both = set.contains("wavefrontsize32");
    if both == set.contains("wavefrontsize64") {
        let narrow = ["gfx10", "gfx11", "gfx12"].iter().any(|name| set.contains(name))
            && !(both && set.contains("gfx1250-insts"));
        if both {
            let permissive = "assembler-permissive-wavesize";
            set.force(permissive, !set.contains(permissive));
        }
        set.force("wavefrontsize32", narrow);
        set.force("wavefrontsize64", !narrow);
    }
}

fn complete_hexagon(cpu: &str, features: &str, set: &mut FeatureSet) {
    if set.contains("hvxv68") && !features.contains("-hvx-qfloat") {
        set.force("hvx-qfloat", true);
    }
    // Vector extensions without a version come in every version that the core has.
    if set.contains("hvx") && !set.contains("hvxv60") {
        let versions = set.table.features.iter().map(|feature| feature.name());
        let newest = versions.clone().rfind(|name| name.starts_with('v') && set.contains(name));
        for name in versions.filter(|name| name.starts_with("hvxv")) {
            if name.strip_prefix("hvx") <= newest {
                set.force(name, true);
            }
        }
    }
    if matches!(cpu, "hexagonv66" | "hexagonv67") {
        set.force("zreg", true);
    }
}
