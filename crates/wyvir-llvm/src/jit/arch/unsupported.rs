//! A platform on which the crate builds, but refuses to make an engine. Nothing here is reached.

use std::ops::Range;

use super::{Fault, Referent, Terms};

pub(crate) type Quad = u128;

pub(crate) const ELF_MACHINE: u16 = object::elf::EM_NONE;
pub(crate) const SLOT_HOLDS_ADDEND: bool = false;
pub(crate) const JUMP_STUB_SIZE: usize = 1;
pub(crate) const CONTEXT_STUB_SIZE: usize = 1;
pub(crate) const BINDING_STUB_SIZE: usize = 1;
pub(crate) const UNBOUND_ENTRY: usize = 0;

macro_rules! absent {
    ($($($modifier:ident)+ ($($param:ty),*) -> $result:ty;)*) => {$(
        pub(in crate::jit) $($modifier)+ ($(_: $param),*) -> $result {
            unreachable!("there is no engine on this platform")
        }
    )*};
}

absent! {
    fn referent(u32) -> Result<Option<Referent>, Fault>;
    fn relocate(u32, &mut [u8], &Terms) -> Result<(), Fault>;
    fn jump_stub(usize) -> [u8; JUMP_STUB_SIZE];
    fn context_stub(usize, usize) -> [u8; CONTEXT_STUB_SIZE];
    fn binding_stub(usize, usize, usize, u32) -> [u8; BINDING_STUB_SIZE];
    fn thread_local_words(usize, usize) -> [usize; 1];
    fn trampoline() -> usize;
    fn flush_instruction_cache(&Range<usize>) -> ();
    unsafe fn call_outermost(usize, usize, usize, usize) -> i32;
    unsafe fn call_ifunc_resolver(usize) -> usize;
}
