//! What disassembly needs to know about each instruction set, and LLVM's C API does not tell.

use wyvir_target::{Arch, Backend, SubArch, Triple};

use super::DisasmError;

pub(super) const RISCV_EXTENSIONS: &str =
    "+m,+a,+f,+d,+c,+v,+zicsr,+zifencei,+zicond,+zba,+zbb,+zbc,+zbs,+zcb,+zfa,+zfh";

/// The CPU and features that decode the most code. Some targets decode everything regardless.
pub(super) fn widest(triple: &Triple) -> Result<(&'static str, &'static str), DisasmError> {
    use SubArch::*;
    Ok(match (triple.backend(), triple.sub_arch()) {
        _ if triple.arch() == Arch::AmdGcn => return Err(DisasmError::NeedsCpu(Arch::AmdGcn)),
        (Some(Backend::AArch64), _) => ("", "+all"),
        (Some(Backend::Arm), None | Some(ArmV7 | ArmV7K | ArmV7S | ArmV7VE)) => {
            ("", "+armv7ve,+neon,+vfp4")
        }
        (Some(Backend::Arm), Some(ArmV7M | ArmV7EM | ArmV8MMain)) => ("", "+dsp,+fp-armv8d16"),
        (Some(Backend::Arm), Some(ArmV8_1MMain)) => ("", "+mve.fp,+fp-armv8d16"),
        (Some(Backend::Arm), Some(ArmV5TE | ArmV6 | ArmV6K | ArmV6T2)) => ("", "+vfp2"),
        (Some(Backend::Avr), _) => ("avr6", "+des,+rmw"),
        (Some(Backend::Bpf), _) => ("v4", ""),
        (Some(Backend::Csky), _) => ("ck860fv", ""),
        (Some(Backend::Hexagon), _) => ("hexagonv81", "+hvx-length128b,+hvxv81"),
        (Some(Backend::M68k), _) => ("M68060", ""),
        (Some(Backend::Mips), None) if triple.pointer_width() == Some(64) => ("mips64r5", "+msa"),
        (Some(Backend::Mips), None) => ("mips32r5", ""),
        (Some(Backend::PowerPc), None) => ("pwr11", ""),
        (Some(Backend::RiscV), _) => ("", RISCV_EXTENSIONS),
        (Some(Backend::Sparc), _) if triple.arch() == Arch::SparcV9 => ("niagara4", ""),
        (Some(Backend::SystemZ), _) => ("z17", ""),
        (Some(Backend::Xtensa), _) => ("esp32", ""),
        _ => ("", ""),
    })
}

pub(super) fn has_alternate_syntax(triple: &Triple) -> bool {
    triple.is_x86() || triple.is_aarch64() || triple.is_systemz()
}

/// Whether LLVM's disassembler tells a symbol lookup where each branch goes.
pub(super) fn reports_branches(triple: &Triple) -> bool {
    matches!(triple.backend(), Some(Backend::X86 | Backend::AArch64 | Backend::Arm))
}

/// Whether `code` starts with one of the encodings on which LLVM 22's disassembler crashes.
pub(super) fn crashes_llvm(triple: &Triple, code: &[u8]) -> bool {
    let word = match (code.first_chunk(), triple.arch()) {
        (Some(&bytes), Arch::SparcEl) => u32::from_le_bytes(bytes),
        (Some(&bytes), _) => u32::from_be_bytes(bytes),
        (None, _) => 0,
    };
    let bits = |low: u32, count: u32| word >> low & ((1 << count) - 1);
    match triple.backend() {
        // `push @rN` and `push @rN+`, where the register does not stand for a constant.
        Some(Backend::Msp430) => {
            matches!(code, [0x21 | 0x24..=0x2f | 0x31 | 0x34..=0x3f, 0x12, ..])
        }
        // A branch, move or floating-point move on a reserved condition of a register.
        Some(Backend::Sparc) => match (bits(30, 2), bits(19, 6)) {
            (0, _) => bits(22, 3) == 3 && bits(25, 4) & 0b1011 == 0,
            (2, 47) => bits(10, 2) == 0,
            (2, 53) => bits(10, 2) == 0 && bits(13, 1) == 0 && matches!(bits(5, 5), 5..=7),
            _ => false,
        },
        // A load or store whose address takes a reserved operation.
        Some(Backend::Lanai) => bits(29, 3) == 5 && bits(8, 3) == 7 && bits(5, 1) == 1,
        _ => false,
    }
}

/// How far the next instruction is from the start of `code`, which could not be decoded.
pub(super) fn resume_distance(triple: &Triple, thumb: bool, code: &[u8]) -> usize {
    let distance = match (triple.backend(), code) {
        (Some(Backend::X86 | Backend::WebAssembly | Backend::Xtensa), _) => 1,
        // In these three, the first bits tell the length of any instruction.
        (Some(Backend::RiscV), [low, ..]) if low & 0b11 != 0b11 => 2,
        (Some(Backend::Arm), [_, high, ..]) if thumb && *high < 0xe8 => 2,
        (Some(Backend::SystemZ), [first, ..]) => [2, 4, 4, 6][usize::from(first >> 6)],
        (Some(Backend::Avr | Backend::Csky | Backend::M68k | Backend::Msp430), _) => 2,
        (Some(Backend::Bpf | Backend::Ve), _) => 8,
        _ => 4,
    };
    distance.min(code.len())
}
