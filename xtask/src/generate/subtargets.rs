//! Writes the CPU and feature tables, and records which features LLVM turns on.

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

use super::{Oracle, pick, random, write};

const FEATURE_STRINGS_PER_TABLE: usize = 30;

/// The name of each table, its back end, and triples that between them have all of its defaults.
pub const TABLES: &[(&str, &str, &str)] = &[
    (
        "aarch64",
        "AArch64",
        "aarch64-unknown-linux-gnu aarch64_be arm64-apple-macos arm64e-apple-ios \
         arm64_32-apple-watchos arm64ec-pc-windows-msvc",
    ),
    ("amdgcn", "AMDGPU", "amdgcn-amd-amdhsa amdgcn-amd-amdpal amdgcn"),
    (
        "arm",
        "ARM",
        "armv7-unknown-linux-gnueabihf arm armebv7r armv4t armv5te armv6 armv6m thumb thumbv7em \
         thumbv8m.main armv8.2a armv9a armv7s-apple-ios thumbv7-pc-windows-msvc xscale",
    ),
    ("avr", "AVR", "avr"),
    ("bpf", "BPF", "bpfel bpfeb"),
    ("csky", "CSKY", "csky-unknown-linux-gnu"),
    ("hexagon", "Hexagon", "hexagon"),
    ("lanai", "Lanai", "lanai"),
    ("loongarch", "LoongArch", "loongarch64-unknown-linux-gnu loongarch32"),
    ("m68k", "M68k", "m68k"),
    ("mips", "Mips", "mips-unknown-linux-gnu mipsel mips64 mipsn32el mipsisa32r6 mipsisa64r6el"),
    ("msp430", "MSP430", "msp430"),
    ("nvptx", "NVPTX", "nvptx64-nvidia-cuda nvptx"),
    ("powerpc", "PowerPC", "powerpc64le-unknown-linux-gnu powerpc powerpcspe powerpc64-ibm-aix"),
    ("r600", "AMDGPU", "r600"),
    ("riscv", "RISCV", "riscv64-unknown-linux-gnu riscv32 riscv32be riscv64be"),
    ("sparc", "Sparc", "sparcv9 sparc sparcel"),
    ("spirv", "SPIRV", "spirv64 spirv32 spirv-unknown-vulkan"),
    ("systemz", "SystemZ", "s390x-unknown-linux-gnu s390x-ibm-zos"),
    ("ve", "VE", "ve"),
    ("webassembly", "WebAssembly", "wasm32-unknown-wasip1 wasm64"),
    (
        "x86",
        "X86",
        "x86_64-unknown-linux-gnu i386 i686-pc-windows-msvc x86_64h-apple-darwin \
         x86_64-unknown-linux-gnux32 i386-unknown-unknown-code16 x86_64-unknown-unknown-code16",
    ),
    ("xcore", "XCore", "xcore"),
    ("xtensa", "Xtensa", "xtensa"),
];

/// For the features that a back end treats specially, strings to try on its CPUs.
const SPECIAL_FEATURE_STRINGS: &[(&str, &str)] = &[
    ("amdgcn", "+wavefrontsize32 +wavefrontsize64 +wavefrontsize32,+wavefrontsize64"),
    ("hexagon", "+hvx +hvx-length64b +hvxv68,-hvx-qfloat -zreg"),
    ("sparc", "-64bit"),
];

pub fn generate(oracles: &[Oracle; 2]) -> Result<()> {
    let version = oracles[0].ask_one("version")?;
    ensure!(version == oracles[1].ask_one("version")?, "the two libLLVMs differ in version");
    let version = format!("({})\n", version.replace('.', ", "));
    write("crates/wyvir-target/tables/version.rs", &version)?;

    let mut rng = random();
    let mut record = String::new();
    for &(name, backend, triples) in TABLES {
        let triples: Vec<&str> = triples.split(' ').collect();
        let load = [format!("load\t{backend}")];
        let mut tables = Vec::new();
        for oracle in oracles {
            if oracle.ask(&load)? == ["yes"] {
                let answers = oracle.ask(&[load[0].clone(), format!("table\t{}", triples[0])])?;
                tables.push((oracle, answers[1].replace('\x1e', "\n") + "\n"));
            }
        }
        let Some((oracle, table)) = tables.first() else { bail!("no libLLVM has {backend}") };
        if tables.iter().any(|(_, other)| other != table) {
            println!("note: the libLLVMs differ on {name}; the toolchain's is used");
        }
        write(&format!("crates/wyvir-target/tables/{name}.tsv"), table)?;
        record += &oracle.record(&load, "subtarget", &cases(name, &triples, table, &mut rng)?)?;
    }
    write("crates/wyvir-target/tests/llvm/subtargets.txt", &record)
}

/// Each triple's defaults, every CPU, and random feature strings.
fn cases(name: &str, triples: &[&str], table: &str, rng: &mut Rng) -> Result<Vec<String>> {
    let names: Vec<&str> = table.lines().filter_map(|row| row.split('\t').next()).collect();
    let divide = names.iter().position(|name| name.is_empty()).context("a table has no CPUs")?;
    // The empty line between the features and the CPUs serves as the default CPU.
    let (features, cpus) = names.split_at(divide);

    let mut cases = Vec::new();
    for triple in triples {
        let defaults = cpus.iter().filter(|cpu| matches!(**cpu, "" | "generic"));
        cases.extend(defaults.map(|cpu| format!("{triple}\t{cpu}\t")));
    }
    cases.extend(cpus[1..].iter().map(|cpu| format!("{}\t{cpu}\t", triples[0])));
    for (_, strings) in SPECIAL_FEATURE_STRINGS.iter().filter(|row| row.0 == name) {
        for flags in strings.split(' ') {
            cases.extend(cpus.iter().map(|cpu| format!("{}\t{cpu}\t{flags}", triples[0])));
        }
    }
    for _ in 0..FEATURE_STRINGS_PER_TABLE.min(features.len() * 4) {
        let cpu = if rng.u8(..4) == 0 { "" } else { pick(rng, cpus) };
        let flags: Vec<String> = (0..rng.usize(1..7))
            .map(|_| format!("{}{}", pick(rng, &["+", "+", "-"]), pick(rng, features)))
            .collect();
        cases.push(format!("{}\t{cpu}\t{}", pick(rng, triples), flags.join(",")));
    }
    Ok(cases)
}
