//! The parts of a triple after the architecture.

use crate::names::{Named, named_enum};

named_enum! {
    /// The second part of a triple.
    pub enum Vendor {
        Unknown "unknown",
        Amd "amd", Apple "apple", Csr "csr", Freescale "fsl", Ibm "ibm", Imagination "img",
        Intel "intel", Mesa "mesa", Meta "meta", Mips "mti", Nvidia "nvidia", OpenEmbedded "oe",
        Pc "pc", Sony "scei" "sie", Suse "suse",
    }
}

named_enum! {
    /// The third part of a triple. Anything may follow the name, such as a version.
    pub enum Os {
        Unknown "unknown",
        Aix "aix", AmdHsa "amdhsa", AmdPal "amdpal", BridgeOs "bridgeos",
        CheriotRtos "cheriotrtos", Cuda "cuda", Darwin "darwin", DragonFly "dragonfly",
        DriverKit "driverkit", ElfIamcu "elfiamcu", Emscripten "emscripten", FreeBsd "freebsd",
        Fuchsia "fuchsia", Haiku "haiku", Hermit "hermit", Hurd "hurd", Ios "ios",
        KFreeBsd "kfreebsd", Linux "linux", LiteOs "liteos", Lv2 "lv2", MacOs "macosx" "macos",
        Managarm "managarm", Mesa3D "mesa3d", NetBsd "netbsd", Nvcl "nvcl", OpenBsd "openbsd",
        Ps4 "ps4", Ps5 "ps5", Rtems "rtems", Serenity "serenity", ShaderModel "shadermodel",
        Solaris "solaris", TvOs "tvos", Uefi "uefi", VisionOs "xros" "visionos", Vulkan "vulkan",
        Wasi "wasi", WasiP1 "wasip1", WasiP2 "wasip2", WasiP3 "wasip3", WatchOs "watchos",
        Windows "windows" "win32", ZOs "zos",
    }
}

named_enum! {
    /// The fourth part of a triple: a C library, an ABI or a shader stage.
    /// Anything may follow the name, such as a version.
    pub enum Environment {
        Unknown "unknown",
        Gnu "gnu", GnuAbi64 "gnuabi64", GnuAbiN32 "gnuabin32", GnuEabi "gnueabi",
        GnuEabiHf "gnueabihf", GnuEabiHfT64 "gnueabihft64", GnuEabiT64 "gnueabit64",
        GnuF32 "gnuf32", GnuF64 "gnuf64", GnuIlp32 "gnu_ilp32", GnuSf "gnusf", GnuT64 "gnut64",
        GnuX32 "gnux32",
        Musl "musl", MuslAbi64 "muslabi64", MuslAbiN32 "muslabin32", MuslEabi "musleabi",
        MuslEabiHf "musleabihf", MuslF32 "muslf32", MuslSf "muslsf", MuslWali "muslwali",
        MuslX32 "muslx32",
        Android "android", Code16 "code16", CoreClr "coreclr", Cygnus "cygnus", Eabi "eabi",
        EabiHf "eabihf", Itanium "itanium", Llvm "llvm", MacAbi "macabi", Mlibc "mlibc",
        Msvc "msvc", Mtia "mtia", OpenCl "opencl", OpenHarmony "ohos", PAuthTest "pauthtest",
        Simulator "simulator",
        Amplification "amplification", AnyHit "anyhit", Callable "callable",
        ClosestHit "closesthit", Compute "compute", Domain "domain", Geometry "geometry",
        Hull "hull", Intersection "intersection", Library "library", Mesh "mesh", Miss "miss",
        Pixel "pixel", RayGeneration "raygeneration", RootSignature "rootsignature",
        Vertex "vertex",
    }
}

named_enum! {
    /// The format of object files. It ends the triple, or else follows from the other parts.
    pub enum ObjectFormat {
        Coff "coff", DxContainer "dxcontainer", Elf "elf", Goff "goff", MachO "macho",
        SpirV "spirv", Wasm "wasm", XCoff "xcoff",
    }
}

impl Vendor {
    pub(super) fn parse(text: &str) -> Self {
        Self::best_match(|name| text == name).unwrap_or(Self::Unknown)
    }
}

impl Os {
    pub(super) fn parse(text: &str) -> Self {
        Self::best_match(|name| text.starts_with(name)).unwrap_or(Self::Unknown)
    }

    pub(super) fn is_darwin(self) -> bool {
        use Os::*;
        matches!(self, Darwin | MacOs | Ios | TvOs | WatchOs | VisionOs | BridgeOs | DriverKit)
    }
}

impl Environment {
    pub(super) fn parse(text: &str) -> Self {
        Self::best_match(|name| text.starts_with(name)).unwrap_or(Self::Unknown)
    }
}

impl ObjectFormat {
    pub(super) fn parse(text: &str) -> Option<Self> {
        // Only the `dxil` architecture selects DXContainer; a triple cannot ask for it.
        Self::best_match(|name| text.ends_with(name)).filter(|&format| format != Self::DxContainer)
    }
}
