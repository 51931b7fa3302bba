//! LLVM's back ends, each set up when first used.

use std::ffi::CStr;
use std::sync::Once;
use std::{fmt, iter, ptr};

use crate::ffi::*;
use crate::protect::protect;
use crate::{Error, Llvm, Result};

/// One of LLVM's back ends, which serves one or more targets.
pub(crate) struct Backend {
    /// As spelt in its `LLVMInitialize..` functions.
    pub(crate) name: &'static str,
    /// How the names of its targets start.
    targets: &'static [&'static str],
    /// The `x86` of `llvm.x86.rdtsc`.
    pub(crate) intrinsic_prefixes: &'static [&'static str],
}

macro_rules! backends {
    ($($name:literal: $targets:expr, $prefixes:expr;)*) => {
        pub(crate) const BACKENDS: &[Backend] =
            &[$(Backend { name: $name, targets: &$targets, intrinsic_prefixes: &$prefixes }),*];
    };
}

// The first match counts, so `arm64` stands above `arm`.
backends! {
    "AArch64": ["aarch64", "arm64"], ["aarch64"];
    "AMDGPU": ["amdgcn", "amdgpu", "r600"], ["amdgcn", "r600"];
    "ARC": ["arc"], [];
    "ARM": ["arm", "thumb"], ["arm"];
    "AVR": ["avr"], [];
    "BPF": ["bpf"], ["bpf"];
    "CSKY": ["csky"], [];
    "DirectX": ["dxil"], ["dx"];
    "Hexagon": ["hexagon"], ["hexagon"];
    "Lanai": ["lanai"], [];
    "LoongArch": ["loongarch"], ["loongarch"];
    "M68k": ["m68k"], [];
    "Mips": ["mips"], ["mips"];
    "MSP430": ["msp430"], [];
    "NVPTX": ["nvptx"], ["nvvm"];
    "PowerPC": ["ppc"], ["ppc"];
    "RISCV": ["riscv"], ["riscv"];
    "Sparc": ["sparc"], [];
    "SPIRV": ["spirv"], ["spv"];
    "SystemZ": ["systemz"], ["s390"];
    "VE": ["ve"], ["ve"];
    "WebAssembly": ["wasm"], ["wasm"];
    "X86": ["x86"], ["x86"];
    "XCore": ["xcore"], ["xcore"];
    "Xtensa": ["xtensa"], [];
}

static INITIALIZED: [Once; BACKENDS.len()] = [const { Once::new() }; BACKENDS.len()];

/// An architecture that the loaded LLVM can compile for, such as `x86-64` or `riscv32`.
///
/// ```
/// use wyvir_llvm::Target;
///
/// let target = Target::for_triple("aarch64-apple-darwin")?;
/// assert_eq!(target.name(), "aarch64");
/// assert!(target.has_asm_backend());
/// assert!(Target::all()?.contains(&target));
/// # Ok::<(), wyvir_llvm::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    raw: LLVMTargetRef,
    backend: usize,
}

// SAFETY: a target is a static object of libLLVM, and does not change once initialised.
unsafe impl Send for Target {}
// SAFETY: as above.
unsafe impl Sync for Target {}

impl Target {
    /// Every target, in order of name.
    pub fn all() -> Result<Vec<Target>> {
        let llvm = Llvm::load()?;
        let mut targets: Vec<_> =
            protect(|| Ok(registered().map(|target| target.initialized(llvm)).collect()))?;
        targets.sort_by_key(|target| target.name());
        Ok(targets)
    }

    /// The target of this [name](Target::name).
    pub fn by_name(name: &str) -> Result<Target> {
        let llvm = Llvm::load()?;
        protect(|| match registered().find(|target| target.name() == name) {
            Some(target) => Ok(target.initialized(llvm)),
            None => Err(unknown(name, name, registered().map(Target::name))),
        })
    }

    /// The target that compiles for `triple`.
    pub fn for_triple(triple: &str) -> Result<Target> {
        let llvm = Llvm::load()?;
        let text = c_string(triple)?;
        protect(|| {
            let mut raw = ptr::null_mut();
            // SAFETY: the pointers are live, and no message is asked for.
            unsafe { LLVMGetTargetFromTriple(text.as_ptr(), &mut raw, ptr::null_mut()) };
            let target = Target::from_raw(raw).ok_or_else(|| {
                let architecture = triple.split('-').next().unwrap_or_default();
                let names = registered().map(|target| target.name().replace('-', "_"));
                unknown(triple, architecture, names)
            })?;
            Ok(target.initialized(llvm))
        })
    }

    /// LLVM's short name for it.
    pub fn name(self) -> &'static str {
        // SAFETY: the target is live and its name is a literal.
        unsafe { static_text(LLVMGetTargetName(self.raw)) }
    }

    /// A line that describes it.
    pub fn description(self) -> &'static str {
        // SAFETY: the target is live and its description is a literal.
        unsafe { static_text(LLVMGetTargetDescription(self.raw)) }
    }

    /// Whether LLVM can compile for it just in time, when running on it.
    pub fn has_jit(self) -> bool {
        // SAFETY: the target is live.
        unsafe { LLVMTargetHasJIT(self.raw) != 0 }
    }

    /// Whether LLVM can generate code for it.
    pub fn has_target_machine(self) -> bool {
        // SAFETY: the target is live.
        unsafe { LLVMTargetHasTargetMachine(self.raw) != 0 }
    }

    /// Whether LLVM can write object files for it, and not just assembly.
    pub fn has_asm_backend(self) -> bool {
        // SAFETY: the target is live.
        unsafe { LLVMTargetHasAsmBackend(self.raw) != 0 }
    }

    pub(crate) fn as_raw(self) -> LLVMTargetRef {
        self.raw
    }

    pub(crate) fn backend(self) -> &'static Backend {
        &BACKENDS[self.backend]
    }

    fn from_raw(raw: LLVMTargetRef) -> Option<Target> {
        let name = (!raw.is_null()).then(|| Target { raw, backend: 0 }.name())?;
        let serves =
            |backend: &Backend| backend.targets.iter().any(|start| name.starts_with(start));
        Some(Target { raw, backend: BACKENDS.iter().position(serves)? })
    }

    fn initialized(self, llvm: Llvm) -> Target {
        INITIALIZED[self.backend].call_once(|| {
            for part in ["Target", "TargetMC", "AsmPrinter", "AsmParser", "Disassembler"] {
                llvm.initialize(&format!("LLVMInitialize{}{part}", self.backend().name));
            }
        });
        self
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Target").field(&self.name()).finish()
    }
}

/// Every target, not yet initialised.
fn registered() -> impl Iterator<Item = Target> {
    let live = |raw: LLVMTargetRef| (!raw.is_null()).then_some(raw);
    // SAFETY: the list is complete once LLVM is loaded, and only live targets are stepped from.
    unsafe {
        iter::successors(live(LLVMGetFirstTarget()), move |&raw| live(LLVMGetNextTarget(raw)))
    }
    .filter_map(Target::from_raw)
}

fn unknown(name: &str, word: &str, known: impl Iterator<Item = impl AsRef<str>>) -> Error {
    let nearest = known
        .map(|known| (strsim::osa_distance(word, known.as_ref()), known.as_ref().to_owned()))
        .min()
        .filter(|&(distance, _)| distance > 0 && distance <= word.len() / 3)
        .map(|(_, known)| known);
    Error::UnknownTarget { name: name.to_owned(), nearest }
}

/// # Safety
/// `text` is a C string that lives as long as the process.
unsafe fn static_text(text: *const c_char) -> &'static str {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap_or_default()
}
