//! Target triples.

mod arch;
pub(crate) mod arm;
mod layout;
mod normalize;
mod platform;

use std::fmt;

pub use arch::{Arch, ByteOrder, SubArch};
pub use platform::{Environment, ObjectFormat, Os, Vendor};

use crate::Backend;

/// The name of a target, `ARCH-VENDOR-OS-ENVIRONMENT`, read exactly as LLVM reads it.
///
/// Any text is a triple: a part that is missing, misplaced or not recognised is `Unknown`.
/// [`normalize`](Self::normalize) moves misplaced parts to where they belong.
/// Two triples are equal if their texts are.
///
/// ```
/// use wyvir_target::{Arch, ObjectFormat, Os, Triple};
///
/// let mac = Triple::new("aarch64-apple-darwin");
/// assert_eq!((mac.arch(), mac.os()), (Arch::AArch64, Os::Darwin));
/// assert_eq!(mac.object_format(), ObjectFormat::MachO);
///
/// let mingw = Triple::new("x86_64-w64-mingw32");
/// assert!(!mingw.is_windows());
/// assert_eq!(mingw.normalize().as_str(), "x86_64-w64-windows-gnu");
/// assert!(mingw.normalize().is_windows());
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Triple {
    text: String,
    arch: Arch,
    sub_arch: Option<SubArch>,
    vendor: Vendor,
    os: Os,
    environment: Environment,
    object_format: ObjectFormat,
}

impl Triple {
    /// Reads a triple as it stands.
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        let [arch_name, vendor, os, environment] = split(&text);
        let (arch, os) = (Arch::parse(arch_name), Os::parse(os));
        Self {
            arch,
            sub_arch: SubArch::parse(arch_name),
            vendor: Vendor::parse(vendor),
            os,
            environment: match arch_name == text {
                true => lone_mips_environment(arch_name),
                false => Environment::parse(environment),
            },
            object_format: ObjectFormat::parse(environment).unwrap_or(default_format(arch, os)),
            text,
        }
    }

    /// The same target with its parts in their places and in LLVM's preferred spelling.
    ///
    /// ```
    /// # use wyvir_target::Triple;
    /// assert_eq!(Triple::new("arm-none-eabi").normalize().as_str(), "arm-unknown-none-eabi");
    /// ```
    #[must_use]
    pub fn normalize(&self) -> Self {
        Self::new(normalize::normalize(&self.text))
    }

    /// The text that this triple was read from.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The architecture.
    pub fn arch(&self) -> Arch {
        self.arch
    }

    /// The version or variant of the architecture, if its name tells one.
    pub fn sub_arch(&self) -> Option<SubArch> {
        self.sub_arch
    }

    /// The vendor.
    pub fn vendor(&self) -> Vendor {
        self.vendor
    }

    /// The operating system.
    pub fn os(&self) -> Os {
        self.os
    }

    /// The environment.
    pub fn environment(&self) -> Environment {
        self.environment
    }

    /// The format of object files.
    pub fn object_format(&self) -> ObjectFormat {
        self.object_format
    }

    /// The first part as it is written, such as `armv7a`.
    pub fn arch_text(&self) -> &str {
        split(&self.text)[0]
    }

    /// The second part as it is written; empty if there is none.
    pub fn vendor_text(&self) -> &str {
        split(&self.text)[1]
    }

    /// The third part as it is written, such as `macosx14.2`; empty if there is none.
    pub fn os_text(&self) -> &str {
        split(&self.text)[2]
    }

    /// All that follows the third part as it is written; empty if nothing does.
    pub fn environment_text(&self) -> &str {
        split(&self.text)[3]
    }

    /// The major, minor and patch numbers that follow the operating system's name, if any do.
    ///
    /// ```
    /// # use wyvir_target::Triple;
    /// assert_eq!(Triple::new("arm64-apple-macos14.2").os_version(), Some([14, 2, 0]));
    /// ```
    pub fn os_version(&self) -> Option<[u32; 3]> {
        let text = self.os_text();
        version_in(self.os.spellings().iter().find_map(|name| text.strip_prefix(name))?)
    }

    /// The architecture's [pointer width](Arch::pointer_width) in bits, unless it is unknown.
    pub fn pointer_width(&self) -> Option<u32> {
        self.arch.pointer_width()
    }

    /// The architecture's byte order, unless it is unknown.
    pub fn byte_order(&self) -> Option<ByteOrder> {
        self.arch.byte_order()
    }

    /// The code generator that serves this triple, if LLVM has one.
    pub fn backend(&self) -> Option<Backend> {
        self.arch.backend()
    }

    /// Whether the system is one of Apple's: macOS, iOS, tvOS, watchOS, visionOS and their kin.
    pub fn is_darwin(&self) -> bool {
        self.os.is_darwin()
    }

    /// Whether this is Windows with Microsoft's ABI, which is the default there.
    pub fn is_windows_msvc(&self) -> bool {
        self.is_windows() && matches!(self.environment, Environment::Msvc | Environment::Unknown)
    }

    /// Whether this is Windows with MinGW.
    pub fn is_windows_gnu(&self) -> bool {
        self.is_windows() && self.environment == Environment::Gnu
    }

    /// Whether the C library is musl, as it also is on OpenHarmony and LiteOS.
    pub fn is_musl(&self) -> bool {
        self.environment.name().starts_with("musl")
            || self.environment == Environment::OpenHarmony
            || self.os == Os::LiteOs
    }
}

macro_rules! predicates {
    ($($name:ident: $part:ident is $pattern:pat => $doc:literal,)*) => {
        impl Triple {
            $(#[doc = concat!("Whether ", $doc, ".")]
            pub fn $name(&self) -> bool {
                matches!(self.$part(), $pattern)
            })*
        }
    };
}

predicates! {
    is_x86: backend is Some(Backend::X86) => "this is 32- or 64-bit x86",
    is_aarch64: backend is Some(Backend::AArch64) => "this is 64-bit ARM",
    is_arm: arch is Arch::Arm | Arch::ArmEb => "this is 32-bit ARM in ARM mode, not Thumb",
    is_thumb: arch is Arch::Thumb | Arch::ThumbEb => "this is 32-bit ARM in Thumb mode",
    is_riscv: backend is Some(Backend::RiscV) => "this is RISC-V",
    is_wasm: backend is Some(Backend::WebAssembly) => "this is WebAssembly",
    is_mips: backend is Some(Backend::Mips) => "this is MIPS",
    is_powerpc: backend is Some(Backend::PowerPc) => "this is PowerPC",
    is_loongarch: backend is Some(Backend::LoongArch) => "this is LoongArch",
    is_sparc: backend is Some(Backend::Sparc) => "this is SPARC",
    is_systemz: backend is Some(Backend::SystemZ) => "this is IBM Z",
    is_bpf: backend is Some(Backend::Bpf) => "this is BPF",
    is_nvptx: backend is Some(Backend::Nvptx) => "this is NVIDIA's PTX",
    is_amdgpu: backend is Some(Backend::AmdGpu) => "this is an AMD GPU",
    is_spirv: backend is Some(Backend::SpirV) => "this is SPIR-V",
    is_gpu: backend is Some(Backend::Nvptx | Backend::AmdGpu | Backend::SpirV)
        => "this is PTX, an AMD GPU or SPIR-V",
    is_linux: os is Os::Linux => "the system is Linux, Android included",
    is_windows: os is Os::Windows => "the system is Windows",
    is_macos: os is Os::MacOs | Os::Darwin => "the system is macOS",
    is_ios: os is Os::Ios | Os::TvOs => "the system is iOS or tvOS",
    is_wasi: os is Os::Wasi | Os::WasiP1 | Os::WasiP2 | Os::WasiP3 => "the system is WASI",
    is_android: environment is Environment::Android => "this is Android",
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl fmt::Debug for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Triple").field(&self.text).finish()
    }
}

impl From<&str> for Triple {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Triple {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&Triple> for Triple {
    fn from(triple: &Triple) -> Self {
        triple.clone()
    }
}

/// The four parts. The last keeps its dashes, since an object format may follow the environment.
fn split(text: &str) -> [&str; 4] {
    let mut parts = text.splitn(4, '-');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// Reads up to four dotted numbers and returns the first three.
fn version_in(text: &str) -> Option<[u32; 3]> {
    let mut numbers = [0; 4];
    for (index, digits) in text.split('.').enumerate() {
        *numbers.get_mut(index)? = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
    }
    numbers.first_chunk().copied()
}

/// A triple that is only a MIPS architecture implies that architecture's usual ABI.
fn lone_mips_environment(arch: &str) -> Environment {
    match arch.strip_prefix("mips") {
        Some("" | "el" | "r6" | "r6el") => Environment::Gnu,
        Some(rest) if rest.starts_with("isa32") => Environment::Gnu,
        Some(rest) if rest.starts_with("n32") => Environment::GnuAbiN32,
        Some(rest) if rest.starts_with("64") || rest.starts_with("isa64") => Environment::GnuAbi64,
        _ => Environment::Unknown,
    }
}

fn default_format(arch: Arch, os: Os) -> ObjectFormat {
    use Arch::*;
    let desktop = matches!(arch, Unknown | X86 | X86_64 | AArch64 | AArch64_32 | Arm | Thumb);
    let power = matches!(arch, PowerPc | PowerPc64);
    match (arch, os) {
        (Wasm32 | Wasm64, _) => ObjectFormat::Wasm,
        (SpirV | SpirV32 | SpirV64, _) => ObjectFormat::SpirV,
        (Dxil, _) => ObjectFormat::DxContainer,
        (SystemZ, Os::ZOs) => ObjectFormat::Goff,
        (MipsEl, Os::Windows) => ObjectFormat::Coff,
        (_, Os::Windows | Os::Uefi) if desktop => ObjectFormat::Coff,
        (_, Os::Aix) if power => ObjectFormat::XCoff,
        _ if os.is_darwin() && (desktop || power) => ObjectFormat::MachO,
        _ => ObjectFormat::Elf,
    }
}
