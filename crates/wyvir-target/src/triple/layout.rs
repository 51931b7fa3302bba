//! The data layout string of each target.

use super::{Arch, ByteOrder, Environment, ObjectFormat, Os, SubArch, Triple, Vendor};
use crate::Backend;

/// The address spaces of Microsoft's `__ptr32` and `__ptr64`.
const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
const AARCH64_TAIL: &str = "i64:64-i128:128-n32:64-S128-Fn32";
const GPU_VECTORS: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

impl Triple {
    /// The data layout that LLVM gives this target under its default ABI, or `None` if LLVM has no
    /// back end for it.
    ///
    /// ```
    /// # use wyvir_target::Triple;
    /// let layout = Triple::new("riscv32-unknown-none-elf").data_layout();
    /// assert_eq!(layout.as_deref(), Some("e-m:e-p:32:32-i64:64-n32-S128"));
    /// ```
    pub fn data_layout(&self) -> Option<String> {
        let e = if self.byte_order()? == ByteOrder::Little { "e" } else { "E" };
        let wide = self.pointer_width()? == 64;
        let (m, os, environment) = (self.mangling(), self.os, self.environment);
        let macho = self.object_format == ObjectFormat::MachO;
        let pointers = |narrow| when(narrow, "p:32:32");
        let parts: &[&str] = match self.backend()? {
            Backend::AArch64 => &match self.object_format {
                ObjectFormat::MachO => ["e", m, pointers(!wide), MIXED_POINTERS, "", AARCH64_TAIL],
                ObjectFormat::Coff => {
                    ["e", "m:w", "", MIXED_POINTERS, "p:64:64-i32:32", AARCH64_TAIL]
                }
                _ => {
                    let narrow = pointers(environment == Environment::GnuIlp32);
                    [e, "m:e", narrow, MIXED_POINTERS, "i8:8:32-i16:16:32", AARCH64_TAIL]
                }
            },
            Backend::AmdGpu if wide => &[
                "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32",
                "p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32",
                GPU_VECTORS,
                "v2048:2048-n32:64-S32-A5-G1-ni:7:8:9",
            ],
            Backend::AmdGpu => &["e-m:e-p:32:32", GPU_VECTORS, "v2048:2048-n32:64-S32-A5-G1"],
            Backend::Arc => &[
                "e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32",
            ],
            Backend::Arm => &[e, m, "p:32:32-Fi8", self.arm_alignments()],
            Backend::Avr => &["e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"],
            Backend::Bpf => &[e, "m:e-p:64:64-i64:64-i128:128-n32:64-S128"],
            Backend::Csky => &[
                "e-m:e-S32-p:32:32-i32:32:32-i64:32:32-f32:32:32-f64:32:32-v64:32:32-v128:32:32",
                "a:0:32-Fi32-n32",
            ],
            Backend::DirectX => &[
                "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64",
                "v48:16:16-v96:32:32-v192:64:64",
            ],
            Backend::Hexagon => &[
                "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32",
                "f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048",
            ],
            Backend::Lanai => &["E-m:e-p:32:32-i64:64-a:0:32-n32-S64"],
            Backend::RiscV if macho => &["e-m:o-p:32:32-i64:64-n32-S128"],
            Backend::LoongArch | Backend::RiscV if wide => {
                &[e, "m:e-p:64:64-i64:64-i128:128-n32:64-S128"]
            }
            Backend::LoongArch | Backend::RiscV => &[e, "m:e-p:32:32-i64:64-n32-S128"],
            Backend::M68k => &["E-m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16"],
            Backend::Mips => {
                let n32 = matches!(environment, Environment::GnuAbiN32 | Environment::MuslAbiN32);
                let [m, tail] =
                    if n32 || wide { ["m:e", "i128:128-n32:64-S128"] } else { ["m:m", "n32-S64"] };
                &[e, m, pointers(n32 || !wide), "i8:8:32-i16:16:32-i64:64", tail]
            }
            Backend::Msp430 => &["e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16"],
            Backend::Nvptx => &[
                if wide { "e-p6:32:32" } else { "e-p:32:32-p6:32:32-p7:32:32" },
                "i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
            ],
            Backend::PowerPc => &[
                e,
                m,
                pointers(!wide || os == Os::Lv2),
                self.powerpc_function_pointers(wide),
                if wide { "i64:64-i128:128-n32:64" } else { "i64:64-n32" },
                when(os == Os::Aix, "f64:32:64"),
                when(wide && matches!(os, Os::Aix | Os::Linux), "S128-v256:256:256-v512:512:512"),
            ],
            Backend::Sparc if wide => &["E-m:e-i64:64-i128:128-n32:64-S128"],
            Backend::Sparc => &[e, "m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64"],
            Backend::SpirV => {
                let spaces = match (self.arch, self.vendor, os) {
                    (Arch::SpirV, ..) => "n8:16:32:64-G10",
                    (Arch::SpirV64, Vendor::Amd, Os::AmdHsa) => "n32:64-S32-G1-P4-A0",
                    (Arch::SpirV64, Vendor::Intel, _) => "n8:16:32:64-G1-P9-A0",
                    _ => "n8:16:32:64-G1",
                };
                &["e", pointers(!wide), GPU_VECTORS, spaces]
            }
            Backend::SystemZ => &[
                e,
                m,
                when(os == Os::ZOs, "p1:32:32"),
                "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
            ],
            Backend::Ve => &[
                "e-m:e-i64:64-n32:64-S128-v64:64:64-v128:64:64-v256:64:64-v512:64:64-v1024:64:64",
                "v2048:64:64-v4096:64:64-v8192:64:64-v16384:64:64",
            ],
            Backend::WebAssembly => &[
                if wide { "e-m:e-p:64:64" } else { "e-m:e-p:32:32" },
                "p10:8:8-p20:8:8-i64:64-i128:128",
                when(os == Os::Emscripten, "f128:64"),
                "n32:64-S128-ni:1:10:20",
            ],
            Backend::X86 => {
                let x32 = matches!(environment, Environment::GnuX32 | Environment::MuslX32);
                &["e", m, pointers(!wide || x32), MIXED_POINTERS, self.x86_alignments(wide)]
            }
            Backend::XCore => &["e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32"],
            Backend::Xtensa => &["e-m:e-p:32:32-i8:8:32-i16:16:32-i64:64-n32"],
        };
        Some(Vec::from_iter(parts.iter().copied().filter(|part| !part.is_empty())).join("-"))
    }

    fn mangling(&self) -> &'static str {
        match (self.object_format, self.os) {
            (ObjectFormat::Coff, Os::Windows | Os::Uefi) if self.arch == Arch::X86 => "m:x",
            (ObjectFormat::Coff, Os::Windows | Os::Uefi) => "m:w",
            (ObjectFormat::Goff, _) => "m:l",
            (ObjectFormat::MachO, _) => "m:o",
            (ObjectFormat::XCoff, _) => "m:a",
            _ => "m:e",
        }
    }

    /// Apple's application processors and NetBSD keep the ABI from before the EABI.
    fn arm_alignments(&self) -> &'static str {
        use SubArch::*;
        const EABI: &str = "i64:64-v128:64:128-a:0:32-n32-S64";
        const OLD: &str = "f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32";
        if self.object_format != ObjectFormat::MachO {
            let eabi = self.environment.name().contains("eabi")
                || matches!(self.environment, Environment::Android | Environment::OpenHarmony);
            return if self.os == Os::NetBsd && !eabi { OLD } else { EABI };
        }
        match self.sub_arch {
            _ if self.environment == Environment::Eabi || self.os == Os::Unknown => EABI,
            Some(ArmV6M | ArmV7M | ArmV7EM | ArmV8MBase | ArmV8MMain | ArmV8_1MMain) => EABI,
            Some(ArmV7K) => "i64:64-a:0:32-n32-S128",
            _ => OLD,
        }
    }

    /// Under AIX and the first 64-bit ELF ABI, a function pointer is the address of a descriptor.
    fn powerpc_function_pointers(&self, wide: bool) -> &'static str {
        let second_abi = match (self.os, self.os_version().unwrap_or_default()) {
            (Os::FreeBsd, [0, 0, 0] | [(13..), _, _]) | (Os::OpenBsd, _) => true,
            _ => self.is_musl(),
        };
        match self.os {
            Os::Aix if wide => "Fi64",
            Os::Aix => "Fi32",
            _ if self.arch == Arch::PowerPc64 && !second_abi => "Fi64",
            _ => "Fn32",
        }
    }

    fn x86_alignments(&self, wide: bool) -> &'static str {
        match self.os {
            Os::ElfIamcu if wide => "i64:64-i128:128-f128:32-n8:16:32:64-a:0:32-S32",
            Os::ElfIamcu => "i64:32-f64:32-f128:32-n8:16:32-a:0:32-S32",
            _ if wide => "i64:64-i128:128-f80:128-n8:16:32:64-S128",
            _ if self.is_windows_msvc() => "i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32",
            Os::Windows => "i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32",
            _ if self.is_darwin() => "i128:128-f64:32:64-f80:128-n8:16:32-S128",
            _ => "i128:128-f64:32:64-f80:32-n8:16:32-S128",
        }
    }
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}
