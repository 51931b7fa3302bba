//! Records how LLVM reads and normalises triples.

use anyhow::{Result, bail};

use super::{Oracle, pick, random, write};

const SHUFFLED_TRIPLES: usize = 500;

/// Spellings that LLVM does not list, and near misses.
const ODD_ARCHITECTURES: &str = "i486 i686 i986 i286 x86 amd64 x86_64h X86_64 ppc ppc32 ppcle \
    ppc32le ppc64 ppc64le ppu powerpcspe xscale xscaleeb iwmmxt arm64 arm64e arm64ec arm64_32 \
    aarch64_lfi aarch64eb aarch64_bev8 aarch64v8a arm64v8 arm64eb arm64ee arm4 arma armel armhf \
    armv2 thumbv2 armv3 armv4 armv4t armv5 armv5e armv5te armv5tej armv5tel armv6 armv6j armv6k \
    armv6kz armv6z armv6hl armv6l armv6t2 armv6m armv6sm armebv6m armv6meb thumbv6m armv7 armv7a \
    armv7l armv7hl armv7r armv7m armv7em armv7s armv7k armv7ve armebv7 armv7eb armebv7eb thumbebv7m \
    thumbv7em armv8 armv8a armv8l armv8r armv8.1a armv8.2a armv8.3a armv8.4a armv8.5a armv8.6a \
    armv8.7a armv8.8a armv8.9a armv9 armv9a armv9.1a armv9.2a armv9.3a armv9.4a armv9.5a armv9.6a \
    armv9.7a armv9.8a armv10 thumbv8m.base thumbv8m.main thumbv8.1m.main mipseb mipsallegrex \
    mipsallegrexel mipsisa32r6 mipsisa32r6el mipsr6 mipsr6el mips64eb mips64r6 mips64r6el \
    mipsisa64r6 mipsisa64r6el mipsn32 mipsn32el mipsn32r6 mipsn32r6el systemz s390 sparc64 bpf \
    bpf_be bpf_le bpfx kalimba3 kalimba4 kalimba5 kalimba9 spirv1.0 spirv1.5 spirv1.6 spirv32v1.0 \
    spirv32v1.1 spirv32v1.2 spirv64v1.3 spirv64v1.4 spirv64v1.7 dxilv1.0 dxilv1.1 dxilv1.2 dxilv1.3 \
    dxilv1.4 dxilv1.5 dxilv1.6 dxilv1.7 dxilv1.8 dxilv1.9 dxilv2.0 riscv64gc riscv wasm eb é";
const ODD_VENDORS: &str = "unknown none w64 sie redhat apples";
const ODD_SYSTEMS: &str = "unknown none win32 mingw32 cygwin msys macos macos14.2 macosx10.15.7 \
    darwin23.1.0 ios17.0.1.5 ios1.2.3.4.5 freebsd14. visionos2 linuxelf wasip4 nacl shadermodel6.3 \
    shadermodel6.x shadermodel5.1 windows windows";
const ODD_ENVIRONMENTS: &str = "unknown elf coff xcoff goff macho wasm spirv dxcontainer android34 \
    androideabi androideabi21 gnuelf gnullvm msvc19.40 uclibc newlib gnueabi";

const COMMON_TRIPLES: &str = "x86_64-unknown-linux-gnu x86_64-linux-gnu x86_64-w64-mingw32 \
    i686-pc-cygwin x86_64-pc-msys x86_64-pc-win32 x86_64-pc-windows-elf i686-pc-windows-msvc-elf \
    i686-pc-mingw32-macho aarch64-apple-darwin arm64-apple-ios17.0-simulator arm-none-eabi \
    thumbv7em-none-eabihf armv7-linux-androideabi21 armv7-suse-linux-gnueabi riscv32-none-elf \
    riscv64-elf wasm32-wasi wasm32-wasip2 wasm32-unknown-emscripten nvptx64-nvidia-cuda \
    amdgcn-amd-amdhsa powerpc64-ibm-aix7.2 s390x-ibm-zos x86_64-unknown-uefi mipsel-pc-windows \
    dxil-pc-shadermodel6.3-library dxil-shadermodel6.x-pixel dxil-pc-shadermodel5.0-hull-elf \
    spirv-unknown-vulkan1.3-compute - -- ---- linux gnu-linux-pc-i386";

pub fn generate(oracle: &Oracle) -> Result<()> {
    let known = oracle.ask_one("words")?;
    let odd = [ODD_ARCHITECTURES, ODD_VENDORS, ODD_SYSTEMS, ODD_ENVIRONMENTS];
    let words: Vec<Vec<&str>> = (known.split('\t').zip(odd))
        .map(|(known, odd)| known.split(' ').chain(odd.split(' ')).collect())
        .collect();
    let [architectures, vendors, systems, environments] = &words[..] else {
        bail!("expected four lists of words: {known}");
    };

    let mut rng = random();
    let mut cases: Vec<String> = COMMON_TRIPLES.split(' ').chain([""]).map(String::from).collect();
    cases.extend(architectures.iter().map(|arch| arch.to_string()));
    // Every word appears in its own place at least once.
    cases.extend(architectures.iter().enumerate().map(|(index, arch)| {
        let [vendor, os, environment] =
            [vendors, systems, environments].map(|w| w[index % w.len()]);
        format!("{arch}-{vendor}-{os}-{environment}")
    }));
    // The default object format depends on the architecture and the system together.
    for arch in architectures.iter().take_while(|&&arch| arch != "i486") {
        cases.extend(["windows", "darwin"].map(|os| format!("{arch}-unknown-{os}")));
    }
    let odd: Vec<Vec<&str>> = odd.iter().map(|words| words.split(' ').collect()).collect();
    for _ in 0..SHUFFLED_TRIPLES {
        let mut parts = Vec::new();
        for place in [0, 1, 2, 3, 3] {
            match rng.u8(..8) {
                0 | 1 => {}
                2 => parts.push(""),
                3 | 4 => parts.push(pick(&mut rng, &odd[place])),
                _ => parts.push(pick(&mut rng, &words[place])),
            }
        }
        if rng.bool() {
            rng.shuffle(&mut parts);
        }
        cases.push(parts.join("-"));
    }
    write("crates/wyvir-target/tests/llvm/triples.txt", &oracle.record(&[], "triple", &cases)?)
}
