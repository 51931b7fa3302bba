//! A module on LLVM's side of the hand-over.

mod bridge;
pub(crate) mod diagnostics;

use std::cell::Cell;
use std::ffi::CStr;
use std::rc::Rc;
use std::{fmt, ptr};

pub(crate) use bridge::verified;
pub use bridge::{ToLlvm, read_through_llvm};
use diagnostics::Diagnostics;

use crate::ffi::*;
use crate::inspect::Ids;
use crate::process::Busy;
use crate::protect::protect;
use crate::{Error, Llvm, Result};

/// `LLVMReturnStatusAction`: the verifier neither prints nor aborts.
const RETURN_STATUS: c_int = 2;

/// A module that lives inside libLLVM, where passes and linking work on it in place.
///
/// It owns its LLVM context, so it can move between threads and shares nothing with other modules.
/// Whatever needs a valid module verifies it first. If LLVM gives up while changing it
/// ([`Error::Fatal`]), the module is lost: every later use is [`Error::Abandoned`].
///
/// ```
/// use wyvir_llvm::{LlvmModule, OptLevel, Passes};
///
/// let text = "define i32 @f() {\n  %r = mul i32 6, 7\n  ret i32 %r\n}";
/// let mut module = LlvmModule::parse(text, "f.ll")?;
/// module.optimize(&Passes::level(OptLevel::O2), None)?;
/// assert!(module.to_text()?.contains("ret i32 42"));
/// # Ok::<(), wyvir_llvm::Error>(())
/// ```
pub struct LlvmModule {
    context: LLVMContextRef,
    module: LLVMModuleRef,
    /// The context points at this, so it is no `Box`, which would claim to be the only pointer.
    diagnostics: Rc<Diagnostics>,
    pub(crate) ids: Ids,
    validity: Cell<Validity>,
    /// Whether its functions' CPUs and features have been checked since it last changed.
    pub(crate) subtargets_checked: Cell<bool>,
    abandoned: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Validity {
    Unknown,
    /// Linked from valid modules: sound enough to link again, which saves verifying it each time.
    Linked,
    Verified,
}

// SAFETY: the context and the diagnostics are reachable only through this value, which is not
// `Sync`, and LLVM ties a context to no thread.
unsafe impl Send for LlvmModule {}

/// Whether the names of arguments, blocks and instructions are kept. Passes run faster without.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LocalNames {
    Keep,
    Drop,
}

impl LlvmModule {
    /// Reads text or bitcode with LLVM's own readers. `name` stands for it in messages.
    ///
    /// As in LLVM's tools, debug info that is invalid or of an unknown version is dropped, with a
    /// [warning](LlvmModule::take_warnings).
    pub fn parse(source: impl AsRef<[u8]>, name: &str) -> Result<LlvmModule> {
        let name = c_string(name)?;
        LlvmModule::read(|context| {
            let buffer = Buffer::copying(source.as_ref(), &name);
            let (mut module, mut error) = (ptr::null_mut(), ptr::null_mut());
            // SAFETY: the buffer ends in a NUL and stays ours; the message is ours to free.
            unsafe {
                match LLVMParseIRInContext2(context, buffer.as_raw(), &mut module, &mut error) {
                    0 => Ok(module),
                    _ => {
                        Err(Error::Parse(take_message(error).trim_end().replacen("error: ", "", 1)))
                    }
                }
            }
        })
    }

    /// Reads bitcode, and nothing else, with LLVM's own reader.
    pub fn parse_bitcode(bitcode: &[u8], name: &str) -> Result<LlvmModule> {
        LlvmModule::from_bitcode(bitcode, name, LocalNames::Keep)
    }

    pub(crate) fn from_bitcode(
        bitcode: &[u8],
        name: &str,
        names: LocalNames,
    ) -> Result<LlvmModule> {
        let name = c_string(name)?;
        // SAFETY: the context is live.
        LlvmModule::read(|context| unsafe {
            LLVMContextSetDiscardValueNames(context, (names == LocalNames::Drop).into());
            read_bitcode(context, bitcode, &name)
        })
    }

    fn read(reader: impl FnOnce(LLVMContextRef) -> Result<LLVMModuleRef>) -> Result<LlvmModule> {
        Llvm::load()?;
        let mut this = LlvmModule {
            // SAFETY: takes nothing.
            context: protect(|| Ok(unsafe { LLVMContextCreate() }))?,
            module: ptr::null_mut(),
            diagnostics: Default::default(),
            ids: Ids::default(),
            validity: Cell::new(Validity::Unknown),
            subtargets_checked: Cell::new(false),
            abandoned: Cell::new(false),
        };
        let read = this.with_raw(|_| {
            // SAFETY: the diagnostics are on the heap, and are dropped after the context.
            unsafe { this.diagnostics.attach(this.context) };
            reader(this.context)
        });
        this.module = read.map_err(|error| match error {
            Error::Reported(message) => Error::Parse(message),
            other => other,
        })?;
        this.settle_debug_info()?;
        Ok(this)
    }

    /// Does what LLVM's readers do about debug info, which the loader has told them to leave to us.
    fn settle_debug_info(&mut self) -> Result<()> {
        // SAFETY: the module is live.
        let strip = || self.with_raw(|module| Ok(unsafe { LLVMStripModuleDebugInfo(module) } != 0));
        if !self.has_debug_info()? {
            if strip()? {
                self.warn("ignoring debug info that lacks a current \"Debug Info Version\" flag");
            }
        } else if let Err(Error::Invalid(fault)) = self.verify() {
            strip()?;
            self.verify()?;
            self.warn(format!("ignoring invalid debug info: {fault}"));
        }
        Ok(())
    }

    pub(crate) fn has_debug_info(&self) -> Result<bool> {
        // SAFETY: the module is live.
        self.with_raw(|module| unsafe {
            Ok(LLVMGetModuleDebugMetadataVersion(module) == LLVMDebugMetadataVersion())
        })
    }

    /// Runs LLVM's verifier, unless it has passed this module and nothing has changed since.
    pub fn verify(&self) -> Result<()> {
        self.with_raw(|module| {
            if self.validity.get() == Validity::Verified {
                return Ok(());
            }
            let mut message = ptr::null_mut();
            // SAFETY: the module is live, and the message is ours to free either way.
            let (broken, message) = unsafe {
                (LLVMVerifyModule(module, RETURN_STATUS, &mut message) != 0, take_message(message))
            };
            self.validity.set(if broken { Validity::Unknown } else { Validity::Verified });
            if broken { Err(Error::Invalid(message.trim_end().to_owned())) } else { Ok(()) }
        })
    }

    /// The module as LLVM prints it.
    pub fn to_text(&self) -> Result<String> {
        // SAFETY: the module is live, and the text is ours to free.
        self.with_raw(|module| Ok(unsafe { take_message(LLVMPrintModuleToString(module)) }))
    }

    /// The module as LLVM writes it in bitcode. It must be valid.
    pub fn to_bitcode(&self) -> Result<Vec<u8>> {
        self.verify()?;
        self.with_raw(|module| {
            // SAFETY: the module is live and valid, and the buffer is ours.
            let buffer = unsafe { Buffer::from_raw(LLVMWriteBitcodeToMemoryBuffer(module)) };
            Ok(buffer.bytes().to_vec())
        })
    }

    /// An independent copy. The module must be valid.
    pub fn try_clone(&self) -> Result<LlvmModule> {
        let copy = LlvmModule::from_bitcode(&self.to_bitcode()?, &self.name()?, LocalNames::Keep)?;
        copy.validity.set(Validity::Verified);
        Ok(copy)
    }

    /// Merges `other` into this module, as `llvm-link` does.
    ///
    /// A symbol that both define is an error, and leaves this module's definitions as they were.
    pub fn link(&mut self, other: &LlvmModule) -> Result<()> {
        // Modules link only within a context, and bitcode is the way from one to another.
        let (bitcode, name) = (other.to_bitcode()?, c_string(&other.name()?)?);
        if self.validity.get() == Validity::Unknown {
            self.verify()?;
        }
        self.changed();
        self.ids.forget_addresses();
        // SAFETY: both modules are of this context, and the linker frees the second.
        self.with_raw(|module| unsafe {
            match LLVMLinkModules2(module, read_bitcode(self.context, &bitcode, &name)?) {
                0 => Ok(()),
                _ => Err(Error::Reported("the modules cannot be linked".to_owned())),
            }
        })?;
        self.validity.set(Validity::Linked);
        Ok(())
    }

    /// The name that it was read under.
    pub fn name(&self) -> Result<String> {
        let mut length = 0;
        // SAFETY: the module is live, and the bytes are copied at once.
        self.with_raw(|module| unsafe {
            Ok(walk::bytes(LLVMGetModuleIdentifier(module, &mut length), length).to_string())
        })
    }

    /// Its target triple, or "" if it has none.
    pub fn triple(&self) -> Result<String> {
        // SAFETY: the module is live.
        self.with_raw(|module| Ok(unsafe { copy_string(LLVMGetTarget(module)) }))
    }

    /// Sets its target triple.
    pub fn set_triple(&mut self, triple: &str) -> Result<()> {
        self.set_text(LLVMSetTarget, triple)
    }

    /// Its data layout, or "" if it has none.
    pub fn data_layout(&self) -> Result<String> {
        // SAFETY: the module is live.
        self.with_raw(|module| Ok(unsafe { copy_string(LLVMGetDataLayoutStr(module)) }))
    }

    /// Sets its data layout.
    pub fn set_data_layout(&mut self, layout: &str) -> Result<()> {
        if layout == self.data_layout()? {
            return Ok(());
        }
        // A malformed layout is fatal to LLVM, so another module takes that risk.
        LlvmModule::parse("", "")?.set_text(LLVMSetDataLayout, layout).map_err(
            |error| match error {
                Error::Fatal(why) => Error::Parse(format!("bad data layout `{layout}`: {why}")),
                other => other,
            },
        )?;
        self.set_text(LLVMSetDataLayout, layout)
    }

    pub(crate) fn set_text(
        &mut self,
        setter: unsafe fn(LLVMModuleRef, *const c_char),
        text: &str,
    ) -> Result<()> {
        let text = c_string(text)?;
        self.changed();
        self.with_raw(|module| {
            // SAFETY: the module is live, and the setters copy the text.
            unsafe { setter(module, text.as_ptr()) };
            Ok(())
        })
    }

    /// Takes the place of `former`, whose globals' ids go on standing for those of the same names.
    pub(crate) fn inherit_ids(&mut self, mut former: LlvmModule) {
        self.ids = std::mem::take(&mut former.ids);
        self.ids.forget_addresses();
    }

    /// Forgets what has been checked.
    pub(crate) fn changed(&self) {
        self.validity.set(Validity::Unknown);
        self.subtargets_checked.set(false);
    }

    /// LLVM's warnings about this module since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.diagnostics.warnings.take()
    }

    pub(crate) fn warn(&self, message: impl Into<String>) {
        self.diagnostics.warnings.borrow_mut().push(message.into());
    }

    /// Runs `work` on LLVM's module, [protected](protect). Errors that LLVM reports meanwhile win
    /// over the result, since LLVM goes on after them and often claims success.
    pub(crate) fn with_raw<T>(&self, work: impl FnOnce(LLVMModuleRef) -> Result<T>) -> Result<T> {
        if self.abandoned.get() {
            return Err(Error::Abandoned);
        }
        let _busy = Busy::enter();
        let result = protect(|| work(self.module));
        self.abandoned.set(matches!(result, Err(Error::Fatal(_))));
        self.diagnostics.take_errors().map_or(result, |errors| Err(Error::Reported(errors)))
    }

    /// Runs `work` with LLVM printing its messages to standard error, and exiting on an error.
    pub(crate) fn printing_diagnostics<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        // SAFETY: the context is live.
        unsafe { LLVMContextSetDiagnosticHandler(self.context, None, ptr::null_mut()) };
        let result = work(self);
        // SAFETY: as when the module was made.
        unsafe { self.diagnostics.attach(self.context) };
        result
    }
}

impl Drop for LlvmModule {
    fn drop(&mut self) {
        // An abandoned context may be half-way through a change, so it is leaked.
        let _ = self.with_raw(|_| {
            // SAFETY: the context is ours, and takes its modules with it.
            unsafe { LLVMContextDispose(self.context) };
            Ok(())
        });
    }
}

impl fmt::Debug for LlvmModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LlvmModule").field(&self.name().as_deref().unwrap_or("abandoned")).finish()
    }
}

/// # Safety
/// `context` is live and has a diagnostic handler, which is told what is wrong.
unsafe fn read_bitcode(
    context: LLVMContextRef,
    bytes: &[u8],
    name: &CStr,
) -> Result<LLVMModuleRef> {
    let (buffer, mut module) = (Buffer::borrowing(bytes, name), ptr::null_mut());
    // SAFETY: the whole module is read, so it keeps nothing of the buffer.
    match unsafe { LLVMParseBitcodeInContext2(context, buffer.as_raw(), &mut module) } {
        0 => Ok(module),
        _ => Err(Error::Parse("unreadable bitcode".to_owned())),
    }
}
