//! The settings of a target machine, and the checks on them.
//!
//! LLVM answers a bad setting with a line on standard error and some other setting, or a crash.

use std::fmt;
use std::str::FromStr;

use wyvir_target::{Backend, LLVM_VERSION, Os, SubtargetInfo, Triple};

use super::TargetMachine;
use crate::{Error, Llvm, OptLevel, Result, Target};

/// Declares an enum whose values are the C API's, and whose names are `llc`'s.
macro_rules! setting {
    ($(#[$meta:meta])* $what:literal $name:ident { $($(#[$doc:meta])* $variant:ident = $value:literal $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant = $value,)*
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $text,)* })
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                match text {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(not_one_of($what, text, &[$($text),*])),
                }
            }
        }
    };
}

setting! {
    /// How code refers to addresses.
    "relocation model" RelocModel {
        /// Position-independent where programs are loaded that way, and otherwise LLVM's choice.
        Default = 0 "default",
        /// Addresses are fixed at link time.
        Static = 1 "static",
        /// Position-independent, for shared libraries and today's executables.
        Pic = 2 "pic",
        /// Fixed code that refers to shared libraries indirectly (Darwin).
        DynamicNoPic = 3 "dynamic-no-pic",
        /// Position-independent code and constants (ARM).
        Ropi = 4 "ropi",
        /// Position-independent writable data (ARM).
        Rwpi = 5 "rwpi",
        /// Both of those (ARM).
        RopiRwpi = 6 "ropi-rwpi",
    }
}

setting! {
    /// How far apart code and data may lie.
    "code model" CodeModel {
        /// The target's choice, which is small for most.
        Default = 0 "default",
        /// The target's choice for code that a JIT may place anywhere.
        JitDefault = 1 "jit-default",
        /// Within a megabyte (AArch64).
        Tiny = 2 "tiny",
        /// Within a few gigabytes.
        Small = 3 "small",
        /// In the top two gigabytes of the address space (x86-64).
        Kernel = 4 "kernel",
        /// Small code, with data anywhere.
        Medium = 5 "medium",
        /// Anywhere.
        Large = 6 "large",
    }
}

/// The settings of a [`TargetMachine`]. By default: this process's triple, its baseline CPU, `O2`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct TargetMachineBuilder {
    pub(super) triple: String,
    pub(super) cpu: String,
    pub(super) features: String,
    pub(super) abi: String,
    pub(super) opt_level: OptLevel,
    pub(super) reloc_model: RelocModel,
    pub(super) code_model: CodeModel,
    pub(super) verbose_asm: bool,
}

impl Default for TargetMachineBuilder {
    fn default() -> Self {
        TargetMachineBuilder {
            triple: String::new(),
            cpu: String::new(),
            features: String::new(),
            abi: String::new(),
            opt_level: OptLevel::default(),
            reloc_model: RelocModel::Default,
            code_model: CodeModel::Default,
            verbose_asm: false,
        }
    }
}

impl TargetMachineBuilder {
    /// The triple to compile for, which is normalised. Empty means this process's.
    pub fn triple(self, triple: impl Into<Triple>) -> Self {
        Self { triple: triple.into().to_string(), ..self }
    }

    /// The CPU. `native` means this machine's, with the features that it really has.
    pub fn cpu(self, cpu: impl Into<String>) -> Self {
        Self { cpu: cpu.into(), ..self }
    }

    /// Features to turn on and off after the CPU's, such as `+avx2,-fma`.
    pub fn features(self, features: impl Into<String>) -> Self {
        Self { features: features.into(), ..self }
    }

    /// The ABI, on targets that have several, such as RISC-V's `lp64d`.
    pub fn abi(self, abi: impl Into<String>) -> Self {
        Self { abi: abi.into(), ..self }
    }

    /// How hard the code generator works.
    pub fn opt_level(self, opt_level: OptLevel) -> Self {
        Self { opt_level, ..self }
    }

    /// The relocation model.
    pub fn reloc_model(self, reloc_model: RelocModel) -> Self {
        Self { reloc_model, ..self }
    }

    /// The code model.
    pub fn code_model(self, code_model: CodeModel) -> Self {
        Self { code_model, ..self }
    }

    /// Whether assembly has LLVM's comments.
    pub fn verbose_asm(self, verbose_asm: bool) -> Self {
        Self { verbose_asm, ..self }
    }

    /// Checks the settings and makes the machine.
    pub fn build(mut self) -> Result<TargetMachine> {
        let given = if self.triple.is_empty() { Llvm::load()?.host_triple() } else { &self.triple };
        let triple = Triple::new(given).normalize();
        let target = Target::for_triple(triple.as_str()).map_err(|error| match error {
            Error::UnknownTarget { nearest, .. } => {
                Error::UnknownTarget { name: given.to_owned(), nearest }
            }
            other => other,
        })?;
        (self.cpu, self.features) = resolve_cpu(&triple, &self.cpu, &self.features)?;
        check_abi(&triple, &self.abi)?;
        self.check_float_abi(&triple)?;
        self.reloc_model = resolve_reloc_model(&triple, self.reloc_model)?;
        self.triple = triple.to_string();
        TargetMachine::new(self, triple, target)
    }

    /// An ABI such as `lp64d` passes floats in the registers of the feature that it ends with.
    fn check_float_abi(&self, triple: &Triple) -> Result<()> {
        let abi = &self.abi;
        let Some(feature) = ["f", "d"].into_iter().find(|letter| abi.ends_with(letter)) else {
            return Ok(());
        };
        if (triple.is_riscv() || triple.is_loongarch())
            && tables_apply()?
            && !SubtargetInfo::new(triple, &self.cpu, &self.features)?.has_feature(feature)?
        {
            return Err(Error::Machine(format!("the ABI `{abi}` needs the feature `+{feature}`")));
        }
        Ok(())
    }
}

/// Whether the CPU and feature tables describe the loaded LLVM. A newer one knows more names.
pub(crate) fn tables_apply() -> Result<bool> {
    Ok(Llvm::load()?.version().major == LLVM_VERSION.0)
}

/// Checks a CPU and a feature string, and spells out `native`.
pub(crate) fn resolve_cpu(triple: &Triple, cpu: &str, features: &str) -> Result<(String, String)> {
    let native = cpu == "native";
    if tables_apply()? && !(matches!(cpu, "" | "native") && features.is_empty()) {
        SubtargetInfo::new(triple, if native { "" } else { cpu }, features)?;
    }
    if !native {
        return Ok((cpu.to_owned(), features.to_owned()));
    }
    let llvm = Llvm::load()?;
    if Triple::new(llvm.host_triple()).backend() != triple.backend() {
        return Err(Error::Machine(format!("the CPU `native` cannot run code for `{triple}`")));
    }
    let features = format!("{},{features}", llvm.host_features()?);
    Ok((llvm.host_cpu()?, features.trim_matches(',').to_owned()))
}

fn check_abi(triple: &Triple, abi: &str) -> Result<()> {
    let wide = triple.pointer_width() == Some(64);
    let known: &[&str] = match triple.backend() {
        Some(Backend::AArch64) => &["aapcs", "aapcs-soft", "darwinpcs", "pauthtest"],
        Some(Backend::Arm) => &["aapcs", "aapcs-linux", "aapcs-vfp", "aapcs16", "apcs-gnu"],
        Some(Backend::LoongArch) if wide => &["lp64s", "lp64f", "lp64d"],
        Some(Backend::LoongArch) => &["ilp32s", "ilp32f", "ilp32d"],
        Some(Backend::Mips) => &["o32", "n32", "n64"],
        Some(Backend::PowerPc) if wide => &["elfv1", "elfv2"],
        Some(Backend::RiscV) if wide => &["lp64", "lp64f", "lp64d", "lp64e"],
        Some(Backend::RiscV) => &["ilp32", "ilp32f", "ilp32d", "ilp32e"],
        Some(Backend::WebAssembly) => &["mvp", "experimental-mv"],
        _ => &[],
    };
    if abi.is_empty() || known.contains(&abi) || !tables_apply()? {
        Ok(())
    } else if known.is_empty() {
        Err(Error::Machine(format!("unknown ABI `{abi}`: `{triple}` has no choice of ABI")))
    } else {
        Err(not_one_of("ABI", abi, known))
    }
}

fn resolve_reloc_model(triple: &Triple, model: RelocModel) -> Result<RelocModel> {
    use RelocModel::*;
    // Their linkers make position-independent executables, which LLVM's default code cannot join.
    let loads_anywhere = matches!(
        triple.os(),
        Os::Linux | Os::FreeBsd | Os::NetBsd | Os::OpenBsd | Os::DragonFly | Os::Fuchsia
    );
    match model {
        Default if loads_anywhere && triple.backend() != Some(Backend::WebAssembly) => Ok(Pic),
        Ropi | Rwpi | RopiRwpi if triple.backend() != Some(Backend::Arm) => Err(Error::Machine(
            format!("the relocation model `{model}` is for ARM, not `{triple}`"),
        )),
        _ => Ok(model),
    }
}

fn not_one_of(what: &str, name: &str, known: &[&str]) -> Error {
    Error::Machine(format!("unknown {what} `{name}`; the choices are {}", known.join(", ")))
}
