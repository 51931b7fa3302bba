use std::collections::{HashMap, HashSet};

use wyvir_target::{Arch, Backend, ByteOrder, Environment, Os, SubArch, Triple, Vendor};

const RECORD: &str = include_str!("triples.txt");

/// The triple's normal form, parts and properties, in the oracle's format.
fn describe(t: &Triple) -> String {
    #[rustfmt::skip]
    let predicates = [
        t.is_x86(), t.is_aarch64(), t.is_arm(), t.is_thumb(), t.is_riscv(), t.is_wasm(),
        t.is_mips(), t.is_powerpc(), t.is_loongarch(), t.is_sparc(), t.is_systemz(), t.is_bpf(),
        t.is_nvptx(), t.is_amdgpu(), t.is_spirv(), t.is_gpu(), t.is_linux(), t.is_windows(),
        t.is_darwin(), t.is_macos(), t.is_ios(), t.is_wasi(), t.is_android(), t.is_musl(),
        t.is_windows_msvc(), t.is_windows_gnu(),
    ];
    let [major, minor, patch] = t.os_version().unwrap_or_default();
    format!(
        "{}\t{} {} {} {} {} {} {} {} {major}.{minor}.{patch} {:x}",
        t.normalize(),
        t.arch(),
        t.vendor(),
        t.os(),
        t.environment(),
        t.object_format(),
        t.pointer_width().unwrap_or(0),
        if t.byte_order() == Some(ByteOrder::Little) { "le" } else { "be" },
        t.arch().intrinsic_prefix().unwrap_or_default(),
        predicates.iter().fold(0, |bits, &holds| bits << 1 | u32::from(holds)),
    )
}

#[test]
fn parts_properties_and_normal_forms_are_llvms() {
    let wrong: Vec<_> = super::cases(RECORD)
        .map(|(text, answer)| (text, answer.rsplit_once('\t').unwrap().0, describe(&text.into())))
        .filter(|(_, expected, ours)| expected != ours)
        .collect();
    assert!(wrong.is_empty(), "(triple, LLVM, ours): {wrong:#?}");
}

/// LLVM has numbers for sub-architectures but no names, so ours must correspond one to one.
#[test]
fn sub_architectures_are_llvms() {
    let mut by_number = HashMap::from([("0", None)]);
    for (text, answer) in super::cases(RECORD) {
        let ours = Triple::new(text).sub_arch();
        let number = answer.rsplit_once('\t').unwrap().1;
        assert_eq!(*by_number.entry(number).or_insert(ours), ours, "{text}");
    }
    let distinct: HashSet<_> = by_number.values().collect();
    assert_eq!(distinct.len(), by_number.len());
    assert_eq!(distinct.len(), SubArch::ALL.len() + 1);
}

#[test]
fn the_record_covers_every_name() {
    let triples: Vec<Triple> = super::cases(RECORD).map(|(text, _)| text.into()).collect();
    let count = |name: fn(&Triple) -> &str| triples.iter().map(name).collect::<HashSet<_>>().len();
    assert_eq!(count(|t| t.arch().name()), Arch::ALL.len());
    assert_eq!(count(|t| t.vendor().name()), Vendor::ALL.len());
    assert_eq!(count(|t| t.os().name()), Os::ALL.len());
    assert_eq!(count(|t| t.environment().name()), Environment::ALL.len());
}

#[test]
fn parts_are_available_as_written() {
    let t = Triple::new("armv7a-acme-linux6.1-gnueabihf-elf");
    let parts = [t.arch_text(), t.vendor_text(), t.os_text(), t.environment_text()];
    assert_eq!(parts, ["armv7a", "acme", "linux6.1", "gnueabihf-elf"]);
    assert_eq!((t.sub_arch(), t.backend()), (Some(SubArch::ArmV7), Some(Backend::Arm)));
    assert_eq!(Triple::new("spir64").backend(), None);
}

/// LLVM aborts on this one.
#[test]
fn a_future_shader_model_normalises() {
    let t = Triple::new("dxil-pc-shadermodel6.77-pixel").normalize();
    assert_eq!(t.as_str(), "dxilv1.77-pc-shadermodel6.77-pixel");
}

#[test]
fn data_layouts_are_llvms() {
    for (layout, triples) in super::cases(include_str!("layouts.txt")) {
        for triple in triples.split(' ') {
            assert_eq!(Triple::new(triple).data_layout().as_deref(), Some(layout), "{triple}");
        }
    }
    assert_eq!(Triple::new("kalimba").data_layout(), None);
    assert_eq!(Triple::new("").data_layout(), None);
}
