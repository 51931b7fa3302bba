//! One of LLVM's disassembler contexts.

use std::cell::Cell;
use std::ffi::CStr;
use std::ptr;

use wyvir_target::Triple;

use super::{DisasmError, DisassemblerBuilder, Instruction, isa};
use crate::ffi::*;
use crate::protect::protect;

// From llvm-c/Disassembler.h and DisassemblerTypes.h.
const OPTION_HEX_IMMEDIATES: u64 = 2;
const OPTION_ALTERNATE_SYNTAX: u64 = 4;
const OPTION_COMMENTS: u64 = 8;
const REFERENCE_NONE: u64 = 0;
const REFERENCE_BRANCH: u64 = 1;

thread_local! {
    /// Where the instruction that is being decoded branches to.
    static BRANCH_TARGET: Cell<Option<u64>> = const { Cell::new(None) };
}

pub(super) struct Decoder {
    context: LLVMDisasmContextRef,
    triple: Triple,
    thumb: bool,
    text: Vec<u8>,
}

// SAFETY: a context owns all that it changes, and is tied to no thread.
unsafe impl Send for Decoder {}
// SAFETY: the context is only reached through `&mut self`.
unsafe impl Sync for Decoder {}

impl Decoder {
    /// The target must be initialised, and the CPU and features checked.
    pub fn new(settings: &DisassemblerBuilder) -> Result<Self, DisasmError> {
        let triple = &settings.triple;
        let name = c_string(triple.as_str())?;
        let (cpu, features) = (c_string(&settings.cpu)?, c_string(&settings.features)?);
        let lookup = if isa::reports_branches(triple) { note_branch as _ } else { ptr::null() };
        // Choosing the syntax replaces the printer and forgets its other options, so it goes first.
        let options = [
            (settings.alternate_syntax, OPTION_ALTERNATE_SYNTAX),
            (settings.hex_immediates, OPTION_HEX_IMMEDIATES),
            (settings.comments, OPTION_COMMENTS),
        ];
        // SAFETY: the strings are live and get copied, the callback has the header's signature and
        // needs no state, and options are set only on a live context.
        let context = protect(|| unsafe {
            let (name, cpu, features) = (name.as_ptr(), cpu.as_ptr(), features.as_ptr());
            let state = ptr::null_mut();
            let context = LLVMCreateDisasmCPUFeatures(name, cpu, features, state, 0, state, lookup);
            for (wanted, option) in options {
                if wanted && !context.is_null() {
                    LLVMSetDisasmOptions(context, option);
                }
            }
            Ok(context)
        })?;
        if context.is_null() {
            return Err(DisasmError::NoDisassembler(triple.arch()));
        }
        let mode = settings.features.rsplit(',').find_map(|flag| flag.strip_suffix("thumb-mode"));
        let thumb = mode.map_or(triple.is_thumb(), |sign| sign == "+");
        Ok(Self { context, triple: triple.clone(), thumb, text: vec![0; 1024] })
    }

    /// Decodes the start of `code`, which is not empty.
    pub fn decode(&mut self, code: &[u8], address: u64) -> Instruction {
        BRANCH_TARGET.set(None);
        match self.decode_raw(code, address) {
            Some((size, text)) => {
                Instruction { address, size, text: Some(text), branch_target: BRANCH_TARGET.get() }
            }
            None => {
                let size = isa::resume_distance(&self.triple, self.thumb, code);
                Instruction { address, size, text: None, branch_target: None }
            }
        }
    }

    fn decode_raw(&mut self, code: &[u8], address: u64) -> Option<(usize, String)> {
        if isa::crashes_llvm(&self.triple, code) {
            return None;
        }
        loop {
            let (bytes, length) = (code.as_ptr().cast_mut(), code.len() as u64);
            let (text, capacity) = (self.text.as_mut_ptr().cast(), self.text.len());
            // SAFETY: the context is live, and LLVM only reads `code` and writes within `capacity`.
            let size = protect(|| unsafe {
                Ok(LLVMDisasmInstruction(self.context, bytes, length, address, text, capacity))
            });
            // A few back ends report bytes that they cannot decode as a fatal error.
            let size = size.ok().filter(|size| (1..=code.len()).contains(size))?;
            let text = CStr::from_bytes_until_nul(&self.text).ok()?;
            if text.count_bytes() + 1 < capacity {
                return Some((size, self.tidy(&text.to_string_lossy())));
            }
            // The text was cut short: a WebAssembly `br_table` can be of any length.
            self.text.resize(capacity * 4, 0);
        }
    }

    /// Makes one line, with single spaces, of text that is laid out for an assembly file.
    fn tidy(&self, mut text: &str) -> String {
        if self.triple.is_wasm() {
            // The printer numbers labels as if it had seen a whole function, and gets them wrong.
            text = text.split('#').next().unwrap_or_default();
        }
        let mut tidy = String::with_capacity(text.len());
        for line in text.lines() {
            for (index, word) in line.split_whitespace().enumerate() {
                if !tidy.is_empty() {
                    tidy.push_str(if index == 0 { "; " } else { " " });
                }
                tidy.push_str(word);
            }
        }
        // A symbol lookup makes LLVM print `adrp x8, 0x12 // 0x412000`: the page is the comment.
        if self.triple.is_aarch64()
            && let ["adrp", register, _, _, page] = tidy.split(' ').collect::<Vec<_>>()[..]
        {
            return format!("adrp {register} {page}");
        }
        tidy
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        // SAFETY: we own the context.
        unsafe { LLVMDisasmDispose(self.context) }
    }
}

/// A symbol lookup that finds no symbol. LLVM then prints a branch's target, not its distance.
unsafe extern "C" fn note_branch(
    _state: *mut c_void,
    value: u64,
    kind: *mut u64,
    _address: u64,
    name: *mut *const c_char,
) -> *const c_char {
    // SAFETY: LLVM passes pointers to two of its locals, of which `kind` is initialised.
    unsafe {
        if kind.replace(REFERENCE_NONE) == REFERENCE_BRANCH {
            BRANCH_TARGET.set(Some(value));
        }
        name.write(ptr::null());
    }
    ptr::null()
}
