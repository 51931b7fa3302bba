//! Working out a file's target from its header and build attributes.

use object::read::elf::{AttributesSection, FileHeader};
use object::{Architecture, BinaryFormat, Endianness, File, FileFlags, Object, ObjectSection, elf};
use wyvir_target::{SubtargetInfo, Triple};

use crate::disasm::isa::RISCV_EXTENSIONS;

const EM_LANAI: u16 = 244;
const EM_VE: u16 = 251;

// From the ARM and RISC-V ELF ABIs.
const TAG_RISCV_ARCH: u64 = 5;
const TAG_ARM_VERSION: u64 = 6;
const TAG_ARM_PROFILE: u64 = 7;
const ARM_VERSION_8: u64 = 14;

/// Returns the triple, and the features if the file lists them.
pub(super) fn identify(file: &File) -> (Triple, String) {
    use Architecture::*;
    let flags = match file.flags() {
        FileFlags::Elf { e_flags, .. } => e_flags,
        _ => 0,
    };
    let by_order = |little, big| if file.is_little_endian() { little } else { big };
    let mips_r6 =
        matches!(flags & elf::EF_MIPS_ARCH, elf::EF_MIPS_ARCH_32R6 | elf::EF_MIPS_ARCH_64R6);
    let arm;
    let arch = match file.architecture() {
        Aarch64 => by_order("aarch64", "aarch64_be"),
        Aarch64_Ilp32 => "aarch64_32",
        Arm => {
            // In a BE8 image only the data is big-endian.
            let order = if flags & elf::EF_ARM_BE8 != 0 { "" } else { by_order("", "eb") };
            arm = format!("{}{order}", arm_version(file));
            &arm
        }
        Avr => "avr",
        Bpf | Sbf => by_order("bpfel", "bpfeb"),
        Csky => "csky",
        Hexagon => "hexagon",
        I386 => "i386",
        LoongArch32 => "loongarch32",
        LoongArch64 => "loongarch64",
        M68k => "m68k",
        Mips if mips_r6 => by_order("mipsisa32r6el", "mipsisa32r6"),
        Mips => by_order("mipsel", "mips"),
        Mips64 | Mips64_N32 if mips_r6 => by_order("mipsisa64r6el", "mipsisa64r6"),
        Mips64 | Mips64_N32 => by_order("mips64el", "mips64"),
        Msp430 => "msp430",
        PowerPc => by_order("powerpcle", "powerpc"),
        PowerPc64 => by_order("powerpc64le", "powerpc64"),
        Riscv32 => by_order("riscv32", "riscv32be"),
        Riscv64 => by_order("riscv64", "riscv64be"),
        S390x => "s390x",
        Sparc => by_order("sparcel", "sparc"),
        Sparc32Plus | Sparc64 => "sparcv9",
        X86_64 | X86_64_X32 => "x86_64",
        Xtensa => "xtensa",
        _ => match elf_machine(file) {
            Some(elf::EM_AMDGPU) if file.is_64() => "amdgcn",
            Some(EM_LANAI) => "lanai",
            Some(EM_VE) => "ve",
            _ => "unknown",
        },
    };
    let platform = match file.format() {
        BinaryFormat::MachO => "apple-darwin",
        BinaryFormat::Coff | BinaryFormat::Pe => "pc-windows-msvc",
        BinaryFormat::Xcoff => "ibm-aix",
        _ => "unknown-unknown",
    };
    let triple = Triple::new(format!("{arch}-{platform}"));
    let features = if triple.is_riscv() { riscv_features(file, &triple) } else { None };
    (triple, features.unwrap_or_default())
}

fn elf_machine(file: &File) -> Option<u16> {
    match file {
        File::Elf32(elf) => Some(elf.elf_header().e_machine(elf.endian())),
        File::Elf64(elf) => Some(elf.elf_header().e_machine(elf.endian())),
        _ => None,
    }
}

/// The newest version that decodes the file's code: the profiles, and ARMv8, reuse some encodings.
fn arm_version(file: &File) -> &'static str {
    let number = |tag| attribute(file, ".ARM.attributes", tag)?.read_integer().ok();
    match (number(TAG_ARM_PROFILE), number(TAG_ARM_VERSION)) {
        _ if matches!(file.format(), BinaryFormat::Coff | BinaryFormat::Pe) => "thumbv7",
        (Some(profile), _) if profile == u64::from(b'M') => "thumbv8.1m.main",
        (_, Some(ARM_VERSION_8..)) => "armv8.6a",
        _ => "armv7",
    }
}

/// Reads an ISA string such as `rv64i2p1_m2p0_zba1p0`.
fn riscv_features(file: &File, triple: &Triple) -> Option<String> {
    let isa = attribute(file, ".riscv.attributes", TAG_RISCV_ARCH)?.read_string().ok()?;
    let known = SubtargetInfo::new(triple, "", "").ok()?;
    let digit = |c: char| c.is_ascii_digit();
    let mut flags: Vec<String> = (str::from_utf8(isa).ok()?.split('_'))
        .filter_map(|word| {
            Some(word.trim_end_matches(digit).strip_suffix('p')?.trim_end_matches(digit))
        })
        .flat_map(|name| [name.to_owned(), format!("experimental-{name}")])
        .filter(|name| known.has_feature(name).is_ok())
        .map(|name| format!("+{name}"))
        .collect();
    // A function may use more than its file lists. These few clash with the common extensions.
    let clashes = ["+zcmp", "+zcmt", "+zfinx", "+zclsd", "+xtheadvector"];
    if !flags.iter().any(|flag| clashes.contains(&flag.as_str())) {
        flags.push(RISCV_EXTENSIONS.into());
    }
    Some(flags.join(","))
}

/// A reader placed at the value of one of the file's build attributes, if it has that attribute.
fn attribute<'a>(
    file: &File<'a>,
    section: &str,
    wanted: u64,
) -> Option<object::read::elf::AttributeReader<'a>> {
    let data = file.section_by_name(section)?.data().ok()?;
    // Attributes are laid out alike in 32- and 64-bit files.
    let section = AttributesSection::<elf::FileHeader32<Endianness>>::new(file.endianness(), data);
    let vendor = section.ok()?.subsections().ok()?.next().ok()??;
    let mut reader = vendor.subsubsections().next().ok()??.attributes();
    loop {
        match reader.read_tag().ok()?? {
            tag if tag == wanted => return Some(reader),
            // Of the tags that can come before those that we want, these have text for a value.
            4 if vendor.vendor() == b"aeabi" => reader.read_string().map(drop),
            5 | 67 => reader.read_string().map(drop),
            _ => reader.read_integer().map(drop),
        }
        .ok()?;
    }
}
