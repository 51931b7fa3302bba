//! Stand-ins for functions whose addresses are found on the first call.
//!
//! A stub jumps through a slot. The slot first leads back into the stub, which enters a trampoline
//! that saves every register, asks for the address, and goes on to it as if called directly.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::glibc::__errno_location;
use super::memory::{Extent, Memory};
use crate::jit::{Result, arch};

/// The words before the slots: the trampoline's address and the table's.
const HEADER_WORDS: usize = 2;

type Binder = dyn Fn(usize) -> usize + Send + Sync;

/// A table of stubs. They hold its address, so it comes boxed.
pub(crate) struct Stubs {
    memory: Memory,
    binder: OnceLock<Box<Binder>>,
}

impl Stubs {
    pub(crate) fn new(count: usize) -> Result<Box<Self>> {
        let text = Extent::of(count * arch::BINDING_STUB_SIZE);
        let memory = Memory::allocate(text, Extent::of((HEADER_WORDS + count) * 8))?;
        let mut stubs = Box::new(Self { memory, binder: OnceLock::new() });

        let header = stubs.memory.data_address();
        let mut words = vec![arch::trampoline(), &raw const *stubs as usize];
        let mut code = Vec::with_capacity(text.size);
        for index in 0..count {
            let at = stubs.address(index);
            code.extend(arch::binding_stub(at, stubs.slot(index), header, index as u32));
            words.push(at + arch::UNBOUND_ENTRY);
        }
        for (place, word) in stubs.memory.data_mut().chunks_exact_mut(8).zip(words) {
            place.copy_from_slice(&word.to_ne_bytes());
        }
        stubs.memory.write_text(&code)?;
        Ok(stubs)
    }

    /// Sets what gives the address for a stub's index. Threads that race may each call it.
    pub(crate) fn bind_with(&self, binder: impl Fn(usize) -> usize + Send + Sync + 'static) {
        self.binder.get_or_init(|| Box::new(binder));
    }

    pub(crate) fn address(&self, index: usize) -> usize {
        self.memory.text_address() + index * arch::BINDING_STUB_SIZE
    }

    fn slot(&self, index: usize) -> usize {
        self.memory.data_address() + (HEADER_WORDS + index) * 8
    }

    /// What the trampoline calls.
    pub(crate) extern "C" fn bind(&self, index: usize) -> usize {
        let binder = self.binder.get().expect("stubs are called only once they have a binder");
        // SAFETY: `errno` is this thread's own, and the slot is an aligned word of this table's.
        unsafe {
            // The function being called may be about to read `errno`.
            let errno = *__errno_location();
            let target = binder(index);
            AtomicUsize::from_ptr(self.slot(index) as _).store(target, Ordering::Release);
            *__errno_location() = errno;
            target
        }
    }
}
