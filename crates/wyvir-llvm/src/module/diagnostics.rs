//! Collects what LLVM says about a module, which it would otherwise print, exiting on an error.

use std::cell::RefCell;

use crate::ffi::*;

/// `LLVMDiagnosticSeverity`, less remarks and notes.
const ERROR: c_int = 0;
const WARNING: c_int = 1;

/// The messages of one context.
#[derive(Default)]
pub(super) struct Diagnostics {
    pub(super) errors: RefCell<Vec<String>>,
    pub(super) warnings: RefCell<Vec<String>>,
}

impl Diagnostics {
    /// # Safety
    /// `context` is live, and `self` stays where it is for as long as the context is used.
    pub(super) unsafe fn attach(&self, context: LLVMContextRef) {
        let data = std::ptr::from_ref(self).cast_mut().cast();
        // SAFETY: the caller's promise.
        unsafe { LLVMContextSetDiagnosticHandler(context, Some(record), data) }
    }

    /// The errors since the last call, a line or more each, if there were any.
    pub(super) fn take_errors(&self) -> Option<String> {
        let mut errors = self.errors.take();
        errors.dedup();
        (!errors.is_empty()).then(|| errors.join("\n"))
    }
}

unsafe extern "C" fn record(info: LLVMDiagnosticInfoRef, data: *mut c_void) {
    // SAFETY: `data` is what `attach` passed, and `info` lives through the call.
    unsafe {
        let diagnostics = &*data.cast::<Diagnostics>();
        let list = match LLVMGetDiagInfoSeverity(info) {
            ERROR => &diagnostics.errors,
            WARNING => &diagnostics.warnings,
            _ => return,
        };
        let message = take_message(LLVMGetDiagInfoDescription(info));
        list.borrow_mut().push(tidy(&message).to_owned());
    }
}

/// A message without the place that LLVM makes up when it knows none.
pub(crate) fn tidy(message: &str) -> &str {
    message.trim_start_matches("<unknown>:0:0: ").trim_start_matches("<unknown>:0: ").trim_end()
}
