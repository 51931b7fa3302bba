//! The CPUs and features of each back end.
//!
//! `cargo xtask generate` writes the tables as text, which needs no compiling and no relocation
//! at start-up. One is indexed when it is first used. It has a row for each feature (name, implied
//! features, description), an empty line, then a row for each CPU (name, features), sorted by name.

use std::sync::OnceLock;

use crate::{Arch, Backend};

/// The major and minor version of the LLVM whose CPUs and features this crate knows.
pub const LLVM_VERSION: (u32, u32) = include!("../../tables/version.rs");

/// Something that a CPU may have: an instruction set extension, a mode or a tuning hint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    name: &'static str,
    implies: &'static str,
    description: &'static str,
}

impl Feature {
    /// The name, as a feature string has it after the sign.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// LLVM's one-line description.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// The features that this one directly turns on.
    pub fn implies(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.implies.split_ascii_whitespace()
    }
}

/// A processor that a back end knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu {
    name: &'static str,
    features: &'static str,
}

impl Cpu {
    /// The name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The features that describe this CPU. They may imply others.
    pub fn features(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.features.split_ascii_whitespace()
    }
}

pub(super) struct Table {
    pub features: Vec<Feature>,
    pub cpus: Vec<Cpu>,
    /// For each feature, the indices of those that it directly implies.
    implies: Vec<Vec<usize>>,
    /// The same edges, reversed.
    implied_by: Vec<Vec<usize>>,
}

impl Table {
    pub fn of(arch: Arch) -> Option<&'static Self> {
        macro_rules! table {
            ($name:literal) => {{
                static TABLE: OnceLock<Table> = OnceLock::new();
                TABLE.get_or_init(|| {
                    Table::index(include_str!(concat!("../../tables/", $name, ".tsv")))
                })
            }};
        }
        Some(match arch.backend()? {
            Backend::AArch64 => table!("aarch64"),
            Backend::AmdGpu if arch == Arch::R600 => table!("r600"),
            Backend::AmdGpu => table!("amdgcn"),
            Backend::Arm => table!("arm"),
            Backend::Avr => table!("avr"),
            Backend::Bpf => table!("bpf"),
            Backend::Csky => table!("csky"),
            Backend::Hexagon => table!("hexagon"),
            Backend::Lanai => table!("lanai"),
            Backend::LoongArch => table!("loongarch"),
            Backend::M68k => table!("m68k"),
            Backend::Mips => table!("mips"),
            Backend::Msp430 => table!("msp430"),
            Backend::Nvptx => table!("nvptx"),
            Backend::PowerPc => table!("powerpc"),
            Backend::RiscV => table!("riscv"),
            Backend::Sparc => table!("sparc"),
            Backend::SpirV => table!("spirv"),
            Backend::SystemZ => table!("systemz"),
            Backend::Ve => table!("ve"),
            Backend::WebAssembly => table!("webassembly"),
            Backend::X86 => table!("x86"),
            Backend::XCore => table!("xcore"),
            Backend::Xtensa => table!("xtensa"),
            // Experimental back ends that neither Rust nor Debian builds.
            Backend::Arc | Backend::DirectX => return None,
        })
    }

    fn index(text: &'static str) -> Self {
        let column = |row: &'static str| row.split_once('\t').expect("a row has all its columns");
        let mut rows = text.lines();
        let features: Vec<_> = (rows.by_ref().take_while(|row| !row.is_empty()).map(column))
            .map(|(name, rest)| (name, column(rest)))
            .map(|(name, (implies, description))| Feature { name, implies, description })
            .collect();
        let cpus = rows.map(column).map(|(name, features)| Cpu { name, features }).collect();
        let no_edges = vec![Vec::new(); features.len()];
        let mut table = Self { features, cpus, implies: no_edges.clone(), implied_by: no_edges };
        for from in 0..table.features.len() {
            for name in table.features[from].implies() {
                let to = table.feature(name).expect("an implied feature has a row");
                table.implies[from].push(to);
                table.implied_by[to].push(from);
            }
        }
        table
    }

    pub fn feature(&self, name: &str) -> Option<usize> {
        self.features.binary_search_by_key(&name, |feature| feature.name).ok()
    }

    pub fn cpu(&self, name: &str) -> Option<&Cpu> {
        Some(&self.cpus[self.cpus.binary_search_by_key(&name, |cpu| cpu.name).ok()?])
    }
}

/// Which of a table's features are on.
#[derive(Clone)]
pub(super) struct FeatureSet {
    pub table: &'static Table,
    pub on: Vec<bool>,
}

impl FeatureSet {
    pub fn empty(table: &'static Table) -> Self {
        Self { table, on: vec![false; table.features.len()] }
    }

    /// Turns a feature on with all that it implies, or off with all that imply it.
    pub fn set(&mut self, feature: usize, on: bool) {
        // Each change keeps the set closed under implication, so an unchanged feature ends the walk.
        if std::mem::replace(&mut self.on[feature], on) != on {
            let edges = if on { &self.table.implies } else { &self.table.implied_by };
            edges[feature].iter().for_each(|&next| self.set(next, on));
        }
    }

    /// Whether the table has this feature and it is on.
    pub fn contains(&self, name: &str) -> bool {
        self.table.feature(name).is_some_and(|feature| self.on[feature])
    }

    /// Turns one feature on or off, if the table has it, and leaves the others alone.
    /// No call to [`set`](Self::set) may follow.
    pub fn force(&mut self, name: &str, on: bool) {
        if let Some(feature) = self.table.feature(name) {
            self.on[feature] = on;
        }
    }
}
