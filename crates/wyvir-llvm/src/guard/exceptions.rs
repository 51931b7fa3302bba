//! LLVM has two styles of exception handling, and a function's personality chooses between them.

use wyvir_target::Triple;

use super::{Verdict, refuse_if};
use crate::ffi::enums::opcode;
use crate::ffi::*;

/// The personalities that use `catchswitch` and `cleanuppad`, as opposed to `landingpad`.
const WINDOWS: [&str; 5] = [
    "__CxxFrameHandler3",
    "__C_specific_handler",
    "_except_handler3",
    "_except_handler4",
    "ProcessCLRException",
];
const WEBASSEMBLY: &str = "__gxx_wasm_personality_v0";

/// # Safety
/// `function` is valid and has an instruction of opcode `pad`, so it has a personality.
pub(super) unsafe fn check_pad(function: LLVMValueRef, pad: c_int, triple: &Triple) -> Verdict {
    // SAFETY: the caller's promise.
    let personality = unsafe { walk::name(LLVMGetPersonalityFn(function)) };
    let (windows, wasm) =
        (WINDOWS.iter().any(|name| name == personality), personality == WEBASSEMBLY);
    refuse_if((pad == opcode::LANDING_PAD) == (windows || wasm), || {
        let pad = match pad {
            opcode::LANDING_PAD => "landingpad",
            opcode::CLEANUP_PAD => "cleanuppad",
            _ => "catchswitch",
        };
        format!("`{pad}` does not go with the personality `{personality}`")
    })?;
    refuse_if(windows && !triple.is_windows() || wasm && !triple.is_wasm(), || {
        format!("the personality `{personality}` is not one of `{triple}`")
    })
}
