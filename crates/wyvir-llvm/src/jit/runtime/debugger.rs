//! Shows loaded objects to a debugger, through GDB's JIT compilation interface.
//!
//! The debugger finds two symbols by name: it keeps a breakpoint on the function, and there reads
//! from the descriptor which object has come or gone.

use std::ptr::null_mut;

use super::lock::Lock;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    object: *const u8,
    size: u64,
}

// Weak, so that a program can hold another JIT that defines them too.
#[cfg(jit)]
std::arch::global_asm!(
    ".pushsection .data.__jit_debug_descriptor, \"aw\"",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, %object",
    ".p2align 3",
    "__jit_debug_descriptor: .long 1, 0; .quad 0, 0",
    ".size __jit_debug_descriptor, 24",
    ".popsection",
    ".pushsection .text.__jit_debug_register_code, \"ax\"",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, %function",
    ".p2align 2",
    "__jit_debug_register_code: ret",
    ".popsection",
);

#[cfg(jit)]
unsafe extern "C" {
    #[link_name = "__jit_debug_descriptor"]
    static mut DESCRIPTOR: Descriptor;
    fn __jit_debug_register_code();
}

#[cfg(not(jit))]
static mut DESCRIPTOR: Descriptor =
    Descriptor { version: 1, action: 0, relevant: null_mut(), first: null_mut() };

/// Guards the descriptor and its list of entries.
static LIST: Lock<()> = Lock::new(());

/// An object that the debugger knows of, until this is dropped.
pub(crate) struct DebugObject {
    entry: *mut Entry,
    _object: Vec<u8>,
}

// SAFETY: the entry is only touched under `LIST`.
unsafe impl Send for DebugObject {}
// SAFETY: a shared reference gives access to nothing.
unsafe impl Sync for DebugObject {}

impl DebugObject {
    /// Registers an ELF object whose section headers hold the addresses it was loaded at.
    pub(crate) fn register(object: Vec<u8>) -> Self {
        let (next, previous, size) = (null_mut(), null_mut(), object.len() as u64);
        let entry =
            Box::into_raw(Box::new(Entry { next, previous, object: object.as_ptr(), size }));
        // SAFETY: the lock is held, and every entry on the list is alive.
        LIST.with(|()| unsafe {
            (*entry).next = DESCRIPTOR.first;
            if let Some(next) = (*entry).next.as_mut() {
                next.previous = entry;
            }
            DESCRIPTOR.first = entry;
            notify(REGISTER, entry);
        });
        Self { entry, _object: object }
    }
}

impl Drop for DebugObject {
    fn drop(&mut self) {
        // SAFETY: the lock is held, and the entry, which came from a `Box`, is on the list.
        LIST.with(|()| unsafe {
            let Entry { next, previous, .. } = *self.entry;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => DESCRIPTOR.first = next,
            }
            notify(UNREGISTER, self.entry);
            drop(Box::from_raw(self.entry));
        });
    }
}

/// # Safety
/// `LIST` is held.
unsafe fn notify(action: u32, entry: *mut Entry) {
    // SAFETY: the lock makes this the only access, and the function does nothing.
    unsafe {
        DESCRIPTOR.action = action;
        DESCRIPTOR.relevant = entry;
        #[cfg(jit)]
        __jit_debug_register_code();
    }
}
