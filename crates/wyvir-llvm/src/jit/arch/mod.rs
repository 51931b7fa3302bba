//! What depends on the host's instruction set: relocations, stubs and the trampoline.

#[cfg_attr(not(jit), path = "unsupported.rs")]
#[cfg_attr(all(jit, target_arch = "x86_64"), path = "x86_64.rs")]
#[cfg_attr(all(jit, target_arch = "aarch64"), path = "aarch64.rs")]
mod host;

pub(super) use host::*;

/// What a relocation refers to, given its symbol. The linker provides it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(target_arch = "aarch64", expect(dead_code, reason = "it has no local-dynamic model"))]
pub(super) enum Referent {
    /// The symbol itself.
    Address,
    /// Code that leads to the symbol, within a branch's reach.
    Branch,
    /// A word that holds the symbol's address.
    Slot,
    /// The words that a thread-local's address is computed from.
    ThreadLocal,
    /// The same, for the start of the block of thread-locals that the code is loaded with.
    OwnBlock,
    /// A thread-local's offset in that block.
    OffsetInOwnBlock,
}

/// The terms of a relocation.
pub(super) struct Terms {
    /// The address, or offset, of its [`Referent`].
    pub(super) referent: u64,
    pub(super) addend: i64,
    /// The address of the bytes to change.
    pub(super) place: u64,
    /// The base that large-model code measures slots and data from.
    #[cfg_attr(target_arch = "aarch64", expect(dead_code))]
    pub(super) table: u64,
}

/// Why a relocation cannot be applied.
pub(super) enum Fault {
    Unsupported,
    /// It needs a thread-local at a fixed distance from the thread pointer.
    StaticThreadLocal,
    /// One of the reference and the definition is thread-local, and the other is not.
    ThreadLocalMismatch,
    OutOfRange,
    OutsideSection,
}

/// The first `N` bytes of a relocation's place.
fn field<const N: usize>(place: &mut [u8]) -> Result<&mut [u8; N], Fault> {
    place.first_chunk_mut().ok_or(Fault::OutsideSection)
}

fn write_i32(place: &mut [u8], value: u64) -> Result<(), Fault> {
    *field(place)? = i32::try_from(value as i64).map_err(|_| Fault::OutOfRange)?.to_le_bytes();
    Ok(())
}

fn write_u64(place: &mut [u8], value: u64) -> Result<(), Fault> {
    *field(place)? = value.to_le_bytes();
    Ok(())
}

/// Joins pieces of machine code, and fills the rest with `padding`.
fn assemble<const N: usize>(pieces: &[&[u8]], padding: u8) -> [u8; N] {
    let mut bytes = pieces.iter().copied().flatten();
    std::array::from_fn(|_| bytes.next().copied().unwrap_or(padding))
}
