//! LLVM's back ends, each set up when first used.

use std::ffi::CStr;
use std::sync::Once;
use std::{fmt, iter, ptr};

use wyvir_target::{Backend, Triple};

use crate::ffi::*;
use crate::process::Busy;
use crate::protect::protect;
use crate::{Error, Llvm, Result};

static INITIALIZED: [Once; Backend::ALL.len()] = [const { Once::new() }; Backend::ALL.len()];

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
pub struct Target(LLVMTargetRef);

// SAFETY: a target is a static object of libLLVM, and does not change once initialised.
unsafe impl Send for Target {}
// SAFETY: as above.
unsafe impl Sync for Target {}

impl Target {
    /// Every target, in order of name.
    pub fn all() -> Result<Vec<Target>> {
        initialize(Llvm::load()?, None);
        let mut targets: Vec<_> = protect(|| Ok(registered().collect()))?;
        targets.sort_by_key(|target| target.name());
        Ok(targets)
    }

    /// The target of this [name](Target::name).
    pub fn by_name(name: &str) -> Result<Target> {
        let found = Target::all()?.into_iter().find(|target| target.name() == name);
        found.ok_or_else(|| unknown(name, name, registered().map(Target::name)))
    }

    /// The target that compiles for `triple`.
    pub fn for_triple(triple: &str) -> Result<Target> {
        let llvm = Llvm::load()?;
        let (text, parsed) = (c_string(triple)?, Triple::new(triple));
        protect(|| {
            let mut raw = ptr::null_mut();
            // SAFETY: the pointers are live, and no message is asked for.
            unsafe { LLVMGetTargetFromTriple(text.as_ptr(), &mut raw, ptr::null_mut()) };
            if raw.is_null() {
                let names = registered().map(|target| target.name().replace('-', "_"));
                return Err(unknown(triple, parsed.arch_text(), names));
            }
            initialize(llvm, parsed.backend());
            Ok(Target(raw))
        })
    }

    /// LLVM's short name for it.
    pub fn name(self) -> &'static str {
        // SAFETY: the target is live and its name is a literal.
        unsafe { static_text(LLVMGetTargetName(self.0)) }
    }

    /// A line that describes it.
    pub fn description(self) -> &'static str {
        // SAFETY: the target is live and its description is a literal.
        unsafe { static_text(LLVMGetTargetDescription(self.0)) }
    }

    /// Whether LLVM can compile for it just in time, when running on it.
    pub fn has_jit(self) -> bool {
        // SAFETY: the target is live.
        unsafe { LLVMTargetHasJIT(self.0) != 0 }
    }

    /// Whether LLVM can generate code for it.
    pub fn has_target_machine(self) -> bool {
        // SAFETY: the target is live.
        unsafe { LLVMTargetHasTargetMachine(self.0) != 0 }
    }

    /// Whether LLVM can write object files for it, and not just assembly.
    pub fn has_asm_backend(self) -> bool {
        // SAFETY: the target is live.
        unsafe { LLVMTargetHasAsmBackend(self.0) != 0 }
    }

    pub(crate) fn as_raw(self) -> LLVMTargetRef {
        self.0
    }
}

/// Sets up one back end, or all of them, unless that is done.
fn initialize(llvm: Llvm, only: Option<Backend>) {
    let _busy = Busy::enter();
    for (&backend, once) in iter::zip(Backend::ALL, &INITIALIZED) {
        if only.is_none_or(|only| only == backend) {
            once.call_once(|| {
                for part in ["Target", "TargetMC", "AsmPrinter", "AsmParser", "Disassembler"] {
                    llvm.initialize(&format!("LLVMInitialize{}{part}", backend.name()));
                }
            });
        }
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Target").field(&self.name()).finish()
    }
}

/// Every target, not yet initialised.
fn registered() -> impl Iterator<Item = Target> {
    // SAFETY: the list is complete once LLVM is loaded.
    unsafe { walk::list(LLVMGetFirstTarget(), LLVMGetNextTarget) }.map(Target)
}

fn unknown(name: &str, word: &str, known: impl Iterator<Item = impl AsRef<str>>) -> Error {
    let known: Vec<_> = known.collect();
    let nearest = wyvir_target::nearest_name(word, known.iter().map(AsRef::as_ref));
    let nearest = nearest.filter(|&nearest| nearest != word).map(str::to_owned);
    Error::UnknownTarget { name: name.to_owned(), nearest }
}

/// # Safety
/// `text` is a C string that lives as long as the process.
unsafe fn static_text(text: *const c_char) -> &'static str {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap_or_default()
}
