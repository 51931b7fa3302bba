//! How a C program's `main` and constructors are called.

use std::ffi::{CString, OsStr, c_char};

use super::{JitError, Result, Signature, Value, ValueType, arch};
use crate::Error;

unsafe extern "C" {
    static environ: *const *const c_char;
}

/// The arguments of a `main` whose signature has been checked.
pub(super) struct CommandLine {
    count: usize,
    /// Leaked, with the strings.
    vector: *const *mut c_char,
    /// The width of the result, which is 0 if there is none.
    status_bits: u32,
}

impl CommandLine {
    pub(super) fn new(arguments: &[impl AsRef<OsStr>], main: Option<&Signature>) -> Result<Self> {
        let status_bits = main.map_or(Ok(i32::BITS), check)?;
        let strings = arguments.iter().map(AsRef::as_ref).map(|argument| {
            let has_nul = |_| Error::Nul(argument.display().to_string());
            CString::new(argument.as_encoded_bytes()).map_err(has_nul)
        });
        let strings = strings.collect::<Result<Vec<_>, _>>()?.into_iter().map(CString::into_raw);
        let vector = strings.chain([std::ptr::null_mut()]).collect::<Vec<_>>().leak().as_mut_ptr();
        Ok(Self { count: arguments.len(), vector, status_bits })
    }

    /// `argc`, `argv` and `envp`.
    pub(super) fn values(&self) -> [Value; 3] {
        // SAFETY: the C library defines it, and only the pointer is read.
        [self.count.into(), self.vector.into(), unsafe { environ }.into()]
    }

    /// The exit status for what `main` returned.
    pub(super) fn status(&self, result: i32) -> i32 {
        let defined = u32::MAX.unbounded_shr(u32::BITS.saturating_sub(self.status_bits));
        result & defined as i32
    }

    /// # Safety
    /// `main` is a compiled function of the signature that was checked, and may be run.
    pub(super) unsafe fn call(&self, main: usize) -> i32 {
        // SAFETY: the caller's promise.
        self.status(unsafe { enter(main, self.count, self.vector) })
    }
}

/// Runs a static constructor, as for a program that has no arguments.
///
/// # Safety
/// It is one, and may be run.
pub(super) unsafe fn construct(constructor: usize) {
    const NO_ARGUMENTS: &[*mut c_char] = &[std::ptr::null_mut()];
    // SAFETY: the caller's promise.
    unsafe { enter(constructor, 0, NO_ARGUMENTS.as_ptr()) };
}

/// Calls a function as the C library calls `main` and constructors. An exception that it does not
/// catch meets no Rust frame, so C++'s runtime reports it.
///
/// # Safety
/// The function takes at most `argc`, `argv` and `envp`, and may be run.
unsafe fn enter(function: usize, count: usize, vector: *const *mut c_char) -> i32 {
    // SAFETY: the caller's promise. Arguments that it does not take are only unused registers.
    unsafe { arch::call_outermost(count, vector as usize, environ as usize, function) }
}

fn check(main: &Signature) -> Result<u32> {
    use ValueType::*;
    let params: Vec<_> = main.params.iter().map(|param| param.ty).collect();
    let takes_command_line = matches!(
        params[..],
        [] | [Int(32 | 64)] | [Int(32 | 64), Pointer] | [Int(32 | 64), Pointer, Pointer]
    );
    // These pass integers as C does.
    let plain_convention = matches!(main.convention, 0 | 8 | 9);
    let reason = match main.result.ty {
        _ if !plain_convention => "its calling convention is not C's".into(),
        Void if takes_command_line => return Ok(0),
        Int(bits @ ..=64) if takes_command_line => return Ok(bits),
        _ => format!("it is `{main}`, and a program's is `i32 ()` or `i32 (i32, ptr)`"),
    };
    Err(JitError::Call { name: "main".into(), reason })
}
