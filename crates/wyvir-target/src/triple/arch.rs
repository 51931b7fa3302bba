//! The first part of a triple: the architecture and its version.

use super::arm::ArmName;
use crate::Backend;
use crate::names::{Named, named_enum, nearest_name};

/// The order in memory of the bytes of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// The least significant byte comes first.
    Little,
    /// The most significant byte comes first.
    Big,
}

/// What is known of every architecture but the unknown one.
struct Facts {
    pointer_width: u32,
    byte_order: ByteOrder,
    intrinsic_prefix: &'static str,
    backend: Option<Backend>,
}

/// Rows are `Variant (pointer width, byte order, intrinsic prefix, back end) spellings...`.
macro_rules! architectures {
    (@backend) => { None };
    (@backend $backend:ident) => { Some(Backend::$backend) };
    ($($variant:ident ($bits:literal $order:ident $prefix:literal $($backend:ident)?) $($name:literal)+,)*) => {
        named_enum! {
            /// An instruction set. The ARM names also take a version, as in `armv7a`: see [`SubArch`].
            pub enum Arch { Unknown "unknown", $($variant $($name)+,)* }
        }

        impl Arch {
            fn facts(self) -> Option<Facts> {
                match self {
                    Self::Unknown => None,
                    $(Self::$variant => Some(Facts {
                        pointer_width: $bits,
                        byte_order: ByteOrder::$order,
                        intrinsic_prefix: $prefix,
                        backend: architectures!(@backend $($backend)?),
                    }),)*
                }
            }
        }
    };
}

architectures! {
    AArch64 (64 Little "aarch64" AArch64) "aarch64" "arm64" "arm64e" "arm64ec" "aarch64_lfi",
    AArch64Be (64 Big "aarch64" AArch64) "aarch64_be",
    AArch64_32 (32 Little "aarch64" AArch64) "aarch64_32" "arm64_32",
    AmdGcn (64 Little "amdgcn" AmdGpu) "amdgcn",
    AmdIl (32 Little "amdil") "amdil",
    AmdIl64 (64 Little "amdil") "amdil64",
    Arc (32 Big "arc" Arc) "arc",
    Arm (32 Little "arm" Arm) "arm" "xscale",
    ArmEb (32 Big "arm" Arm) "armeb" "xscaleeb",
    Avr (16 Little "avr" Avr) "avr",
    BpfEb (64 Big "bpf" Bpf) "bpfeb" "bpf_be",
    BpfEl (64 Little "bpf" Bpf) "bpfel" "bpf_le",
    Csky (32 Little "csky" Csky) "csky",
    Dxil (32 Little "dx" DirectX) "dxil" "dxilv1.0" "dxilv1.1" "dxilv1.2" "dxilv1.3" "dxilv1.4"
        "dxilv1.5" "dxilv1.6" "dxilv1.7" "dxilv1.8" "dxilv1.9",
    Hexagon (32 Little "hexagon" Hexagon) "hexagon",
    Hsail (32 Little "hsail") "hsail",
    Hsail64 (64 Little "hsail") "hsail64",
    Kalimba (32 Little "kalimba") "kalimba",
    Lanai (32 Big "lanai" Lanai) "lanai",
    LoongArch32 (32 Little "loongarch" LoongArch) "loongarch32",
    LoongArch64 (64 Little "loongarch" LoongArch) "loongarch64",
    M68k (32 Big "m68k" M68k) "m68k",
    Mips (32 Big "mips" Mips) "mips" "mipseb" "mipsallegrex" "mipsisa32r6" "mipsr6",
    MipsEl (32 Little "mips" Mips) "mipsel" "mipsallegrexel" "mipsisa32r6el" "mipsr6el",
    Mips64 (64 Big "mips" Mips) "mips64" "mips64eb" "mips64r6" "mipsisa64r6" "mipsn32" "mipsn32r6",
    Mips64El (64 Little "mips" Mips) "mips64el" "mips64r6el" "mipsisa64r6el" "mipsn32el"
        "mipsn32r6el",
    Msp430 (16 Little "" Msp430) "msp430",
    Nvptx (32 Little "nvvm" Nvptx) "nvptx",
    Nvptx64 (64 Little "nvvm" Nvptx) "nvptx64",
    PowerPc (32 Big "ppc" PowerPc) "powerpc" "powerpcspe" "ppc" "ppc32",
    PowerPcLe (32 Little "ppc" PowerPc) "powerpcle" "ppcle" "ppc32le",
    PowerPc64 (64 Big "ppc" PowerPc) "powerpc64" "ppc64" "ppu",
    PowerPc64Le (64 Little "ppc" PowerPc) "powerpc64le" "ppc64le",
    R600 (32 Little "r600" AmdGpu) "r600",
    RenderScript32 (32 Little "") "renderscript32",
    RenderScript64 (64 Little "") "renderscript64",
    RiscV32 (32 Little "riscv" RiscV) "riscv32",
    RiscV32Be (32 Big "riscv" RiscV) "riscv32be",
    RiscV64 (64 Little "riscv" RiscV) "riscv64",
    RiscV64Be (64 Big "riscv" RiscV) "riscv64be",
    Shave (32 Little "shave") "shave",
    Sparc (32 Big "sparc" Sparc) "sparc",
    SparcEl (32 Little "sparc" Sparc) "sparcel",
    SparcV9 (64 Big "sparc" Sparc) "sparcv9" "sparc64",
    Spir (32 Little "spir") "spir",
    Spir64 (64 Little "spir") "spir64",
    SpirV (64 Little "spv" SpirV) "spirv" "spirv1.5" "spirv1.6",
    SpirV32 (32 Little "spv" SpirV) "spirv32" "spirv32v1.0" "spirv32v1.1" "spirv32v1.2"
        "spirv32v1.3" "spirv32v1.4" "spirv32v1.5" "spirv32v1.6",
    SpirV64 (64 Little "spv" SpirV) "spirv64" "spirv64v1.0" "spirv64v1.1" "spirv64v1.2"
        "spirv64v1.3" "spirv64v1.4" "spirv64v1.5" "spirv64v1.6",
    SystemZ (64 Big "s390" SystemZ) "s390x" "systemz",
    Tce (32 Big "") "tce",
    TceLe (32 Little "") "tcele",
    Thumb (32 Little "arm" Arm) "thumb",
    ThumbEb (32 Big "arm" Arm) "thumbeb",
    Ve (64 Little "ve" Ve) "ve",
    Wasm32 (32 Little "wasm" WebAssembly) "wasm32",
    Wasm64 (64 Little "wasm" WebAssembly) "wasm64",
    X86 (32 Little "x86" X86) "i386" "i486" "i586" "i686" "i786" "i886" "i986",
    X86_64 (64 Little "x86" X86) "x86_64" "amd64" "x86_64h",
    XCore (32 Little "xcore" XCore) "xcore",
    Xtensa (32 Little "xtensa" Xtensa) "xtensa",
}

impl Arch {
    /// Reads the first part of a triple.
    pub fn parse(text: &str) -> Self {
        match text {
            // Plain `bpf` is for the kernel of the machine that compiles it.
            "bpf" if cfg!(target_endian = "big") => Self::BpfEb,
            "bpf" => Self::BpfEl,
            _ if text.starts_with("kalimba") => Self::Kalimba,
            _ => Self::best_match(|name| name == text)
                .or_else(|| ArmName::split(text)?.arch())
                .unwrap_or(Self::Unknown),
        }
    }

    /// The known spelling of an architecture that a misspelled one most likely stands for.
    pub fn nearest(text: &str) -> Option<&'static str> {
        nearest_name(text, Self::ALL[1..].iter().flat_map(|arch| arch.spellings()).copied())
    }

    /// The width of a pointer in bits. An ABI such as x32 may narrow it: the data layout decides.
    pub fn pointer_width(self) -> Option<u32> {
        Some(self.facts()?.pointer_width)
    }

    /// The byte order, unless the architecture is unknown.
    pub fn byte_order(self) -> Option<ByteOrder> {
        Some(self.facts()?.byte_order)
    }

    /// The word after `llvm.` in the names of this architecture's own intrinsics, if it has any.
    pub fn intrinsic_prefix(self) -> Option<&'static str> {
        Some(self.facts()?.intrinsic_prefix).filter(|prefix| !prefix.is_empty())
    }

    /// The code generator for this architecture, if LLVM has one.
    pub fn backend(self) -> Option<Backend> {
        self.facts()?.backend
    }
}

named_enum! {
    /// A version or variant of an architecture, named by the part of its name that tells it.
    pub enum SubArch {
        ArmV4T "v4t", ArmV5 "v5", ArmV5TE "v5te",
        ArmV6 "v6", ArmV6K "v6k", ArmV6M "v6m", ArmV6T2 "v6t2",
        ArmV7 "v7", ArmV7EM "v7em", ArmV7K "v7k", ArmV7M "v7m", ArmV7S "v7s", ArmV7VE "v7ve",
        ArmV8 "v8", ArmV8_1A "v8.1a", ArmV8_2A "v8.2a", ArmV8_3A "v8.3a", ArmV8_4A "v8.4a",
        ArmV8_5A "v8.5a", ArmV8_6A "v8.6a", ArmV8_7A "v8.7a", ArmV8_8A "v8.8a", ArmV8_9A "v8.9a",
        ArmV8R "v8r", ArmV8MBase "v8m.base", ArmV8MMain "v8m.main", ArmV8_1MMain "v8.1m.main",
        ArmV9 "v9", ArmV9_1A "v9.1a", ArmV9_2A "v9.2a", ArmV9_3A "v9.3a", ArmV9_4A "v9.4a",
        ArmV9_5A "v9.5a", ArmV9_6A "v9.6a", ArmV9_7A "v9.7a",
        Arm64E "arm64e", Arm64EC "arm64ec", AArch64Lfi "aarch64_lfi",
        MipsR6 "r6", PowerPcSpe "powerpcspe",
        SpirV1_0 "spirv1.0", SpirV1_1 "spirv1.1", SpirV1_2 "spirv1.2", SpirV1_3 "spirv1.3",
        SpirV1_4 "spirv1.4", SpirV1_5 "spirv1.5", SpirV1_6 "spirv1.6",
        Dxil1_0 "dxilv1.0", Dxil1_1 "dxilv1.1", Dxil1_2 "dxilv1.2", Dxil1_3 "dxilv1.3",
        Dxil1_4 "dxilv1.4", Dxil1_5 "dxilv1.5", Dxil1_6 "dxilv1.6", Dxil1_7 "dxilv1.7",
        Dxil1_8 "dxilv1.8", Dxil1_9 "dxilv1.9",
    }
}

impl SubArch {
    /// Reads the first part of a triple.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let variants = [Self::Arm64E, Self::Arm64EC, Self::AArch64Lfi, Self::PowerPcSpe];
        if let Some(variant) = variants.into_iter().find(|variant| variant.name() == text) {
            return Some(variant);
        }
        if text.starts_with("mips") && (text.ends_with("r6") || text.ends_with("r6el")) {
            return Some(Self::MipsR6);
        }
        if let Some(family) = ["spirv", "dxil"].into_iter().find(|name| text.starts_with(name)) {
            // Both end in a version such as `v1.5`.
            return Self::best_match(|name| {
                name.starts_with(family) && text.ends_with(&name[name.len() - "v1.5".len()..])
            });
        }
        ArmName::split(text)?.version()?.sub_arch
    }
}
