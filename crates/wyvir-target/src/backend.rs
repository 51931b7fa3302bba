//! LLVM's code generators.

use crate::names::named_enum;

named_enum! {
    /// One of LLVM's code generators, which serves a family of architectures.
    ///
    /// Its name is the one in `llvm-config --targets-built` and in `LLVMInitializeX86Target`.
    /// A given libLLVM may have been built without it.
    pub enum Backend {
        AArch64 "AArch64",
        AmdGpu "AMDGPU",
        Arc "ARC",
        Arm "ARM",
        Avr "AVR",
        Bpf "BPF",
        Csky "CSKY",
        DirectX "DirectX",
        Hexagon "Hexagon",
        Lanai "Lanai",
        LoongArch "LoongArch",
        M68k "M68k",
        Mips "Mips",
        Msp430 "MSP430",
        Nvptx "NVPTX",
        PowerPc "PowerPC",
        RiscV "RISCV",
        Sparc "Sparc",
        SpirV "SPIRV",
        SystemZ "SystemZ",
        Ve "VE",
        WebAssembly "WebAssembly",
        X86 "X86",
        XCore "XCore",
        Xtensa "Xtensa",
    }
}
