//! AArch64, as its ELF and procedure call standards describe it.

use std::arch::aarch64::uint8x16_t;
use std::arch::naked_asm;
use std::ops::Range;

use object::elf::*;

use super::{Fault, Referent, Terms, assemble, field, write_i32, write_u64};
use crate::jit::runtime::stubs::Stubs;
use crate::jit::runtime::tls;

pub(crate) const ELF_MACHINE: u16 = EM_AARCH64;

/// A type that is passed as an `fp128` is.
pub(crate) type Quad = uint8x16_t;

/// Whether a relocation's addend is part of what its slot holds, not of where the slot is.
pub(crate) const SLOT_HOLDS_ADDEND: bool = true;

/// `R_AARCH64_PLT32`: a 32-bit distance to a function.
const PLT32: u32 = 314;

/// What a type of relocation refers to, or `None` if it changes nothing.
pub(in crate::jit) fn referent(kind: u32) -> Result<Option<Referent>, Fault> {
    Ok(Some(match kind {
        R_AARCH64_NONE | R_AARCH64_TLSDESC_CALL => return Ok(None),
        R_AARCH64_ABS64
        | R_AARCH64_PREL64
        | R_AARCH64_PREL32
        | R_AARCH64_MOVW_UABS_G0_NC
        | R_AARCH64_MOVW_UABS_G1_NC
        | R_AARCH64_MOVW_UABS_G2_NC
        | R_AARCH64_MOVW_UABS_G3
        | R_AARCH64_LD_PREL_LO19
        | R_AARCH64_ADR_PREL_LO21
        | R_AARCH64_ADR_PREL_PG_HI21
        | R_AARCH64_ADD_ABS_LO12_NC
        | R_AARCH64_LDST8_ABS_LO12_NC
        | R_AARCH64_LDST16_ABS_LO12_NC
        | R_AARCH64_LDST32_ABS_LO12_NC
        | R_AARCH64_LDST64_ABS_LO12_NC
        | R_AARCH64_LDST128_ABS_LO12_NC => Referent::Address,
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 | R_AARCH64_CONDBR19 | R_AARCH64_TSTBR14 | PLT32 => {
            Referent::Branch
        }
        R_AARCH64_ADR_GOT_PAGE | R_AARCH64_LD64_GOT_LO12_NC | R_AARCH64_GOT_LD_PREL19 => {
            Referent::Slot
        }
        R_AARCH64_TLSDESC_ADR_PAGE21 | R_AARCH64_TLSDESC_LD64_LO12 | R_AARCH64_TLSDESC_ADD_LO12 => {
            Referent::ThreadLocal
        }
        R_AARCH64_TLSIE_MOVW_GOTTPREL_G1..=R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC => {
            return Err(Fault::StaticThreadLocal);
        }
        _ => return Err(Fault::Unsupported),
    }))
}

/// Applies a relocation that [`referent`] accepts to the bytes at its place.
pub(in crate::jit) fn relocate(kind: u32, place: &mut [u8], terms: &Terms) -> Result<(), Fault> {
    let value = terms.referent.wrapping_add_signed(terms.addend);
    let distance = value.wrapping_sub(terms.place);
    let words = |bits| signed(distance as i64 >> 2, bits);
    let low = |scale: u32| (value as u32 & 0xfff) >> scale << 10;
    let quarter = |n: u32| (value >> (16 * n)) as u32 % 0x10000 * 32;
    // Assemblers leave an instruction's immediate as zero, so its bits are only to be set.
    let immediate = match kind {
        R_AARCH64_ABS64 => return write_u64(place, value),
        R_AARCH64_PREL64 => return write_u64(place, distance),
        R_AARCH64_PREL32 | PLT32 => return write_i32(place, distance),
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => words(26)?,
        R_AARCH64_CONDBR19 | R_AARCH64_LD_PREL_LO19 | R_AARCH64_GOT_LD_PREL19 => words(19)? << 5,
        R_AARCH64_TSTBR14 => words(14)? << 5,
        R_AARCH64_ADR_PREL_LO21 => adr_immediate(distance as i64)?,
        R_AARCH64_ADR_PREL_PG_HI21 | R_AARCH64_ADR_GOT_PAGE | R_AARCH64_TLSDESC_ADR_PAGE21 => {
            adr_immediate((value >> 12).wrapping_sub(terms.place >> 12) as i64)?
        }
        R_AARCH64_MOVW_UABS_G0_NC => quarter(0),
        R_AARCH64_MOVW_UABS_G1_NC => quarter(1),
        R_AARCH64_MOVW_UABS_G2_NC => quarter(2),
        R_AARCH64_MOVW_UABS_G3 => quarter(3),
        R_AARCH64_LDST16_ABS_LO12_NC => low(1),
        R_AARCH64_LDST32_ABS_LO12_NC => low(2),
        R_AARCH64_LDST64_ABS_LO12_NC | R_AARCH64_LD64_GOT_LO12_NC | R_AARCH64_TLSDESC_LD64_LO12 => {
            low(3)
        }
        R_AARCH64_LDST128_ABS_LO12_NC => low(4),
        _ => low(0),
    };
    let instruction = field(place)?;
    *instruction = (u32::from_le_bytes(*instruction) | immediate).to_le_bytes();
    Ok(())
}

/// `value` as a two's complement number of `bits` bits.
fn signed(value: i64, bits: u32) -> Result<u32, Fault> {
    let fits = matches!(value >> (bits - 1), 0 | -1);
    fits.then_some(value as u32 & ((1 << bits) - 1)).ok_or(Fault::OutOfRange)
}

/// The immediate of `adr` and `adrp`, whose low two bits lie apart from the rest.
fn adr_immediate(value: i64) -> Result<u32, Fault> {
    signed(value, 21).map(|bits| (bits & 3) << 29 | bits >> 2 << 5)
}

/// The two registers that a linker's code may change between a call and its target.
const X16: u32 = 16;
const X17: u32 = 17;

/// `ldr`, from `distance` bytes past the instruction.
fn load_literal(register: u32, distance: u32) -> [u8; 4] {
    (0x5800_0000 | (distance / 4) << 5 | register).to_le_bytes()
}

/// `br`.
fn branch(register: u32) -> [u8; 4] {
    (0xd61f_0000 | register << 5).to_le_bytes()
}

pub(crate) const JUMP_STUB_SIZE: usize = 16;

/// Code that jumps to `target`, however far away.
pub(crate) fn jump_stub(target: usize) -> [u8; JUMP_STUB_SIZE] {
    assemble(&[&load_literal(X16, 8), &branch(X16), &target.to_le_bytes()], 0)
}

pub(crate) const CONTEXT_STUB_SIZE: usize = 32;

/// Code that jumps to `target` with `context` as the fourth argument.
pub(crate) fn context_stub(target: usize, context: usize) -> [u8; CONTEXT_STUB_SIZE] {
    const NOP: [u8; 4] = 0xd503_201f_u32.to_le_bytes();
    assemble(&[&load_literal(3, 24), &NOP, &jump_stub(target), &context.to_le_bytes()], 0)
}

/// The words that a [`Referent::ThreadLocal`] is: a descriptor, whose first word is called.
pub(crate) fn thread_local_words(template: usize, offset: usize) -> [usize; 3] {
    [find_thread_local as *const () as usize, template, offset]
}

pub(crate) const BINDING_STUB_SIZE: usize = 48;

/// Where in a binding stub its slot first leads.
pub(crate) const UNBOUND_ENTRY: usize = 12;

/// Code for the address `at` that jumps through `slot`; and then pushes `header` and `index`, and
/// jumps through the first word at `header`.
pub(crate) fn binding_stub(
    at: usize,
    slot: usize,
    header: usize,
    index: u32,
) -> [u8; BINDING_STUB_SIZE] {
    // `ldr x16, [x16, #offset]` and `stp x16, x17, [sp, #-16]!`.
    let load = |offset: usize| (0xf940_0210 | (offset as u32 / 8) << 10).to_le_bytes();
    const PUSH_BOTH: [u8; 4] = 0xa9bf_47f0_u32.to_le_bytes();
    let pages = adr_immediate((slot >> 12) as i64 - (at >> 12) as i64).ok();
    let page_of_slot = 0x9000_0000 | pages.expect("an arena's regions are near each other") | X16;
    let pieces: [&[u8]; 10] = [
        &page_of_slot.to_le_bytes(),
        &load(slot & 0xfff),
        &branch(X16),
        &load_literal(X16, 20),
        &load_literal(X17, 24),
        &PUSH_BOTH,
        &load(0),
        &branch(X16),
        &header.to_le_bytes(),
        &u64::from(index).to_le_bytes(),
    ];
    assemble(&pieces, 0)
}

/// The address of the code that binding stubs enter.
pub(crate) fn trampoline() -> usize {
    enter as *const () as usize
}

/// Assembly that makes a frame, and keeps every register but `x16` and `x17` that a C function may
/// change while `$body` runs. `x0` is at `[sp]`.
macro_rules! keeping_registers {
    ($($body:literal),*) => {
        concat!(
            "stp x29, x30, [sp, #-16]!\n mov x29, sp\n sub sp, sp, #672\n",
            keeping_registers!(@each "str"),
            $($body, "\n",)*
            keeping_registers!(@each "ldr"),
            "mov sp, x29\n ldp x29, x30, [sp], #16",
        )
    };
    (@each $access:literal) => {
        concat!(
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,18\n",
            $access, " x\\n, [sp, #8 * \\n]\n.endr\n",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n",
            $access, " q\\n, [sp, #160 + 16 * \\n]\n.endr\n",
        )
    };
}

/// Entered with the table's header and the index on the stack. Scalable vectors are not kept, so
/// a function that takes one is never left to a stub.
#[unsafe(naked)]
unsafe extern "C" fn enter() {
    naked_asm!(
        keeping_registers!("ldp x0, x1, [x29, #16]", "ldr x0, [x0, #8]", "bl {bind}", "mov x16, x0"),
        "add sp, sp, #16",
        "br x16",
        bind = sym Stubs::bind,
    )
}

/// Takes a descriptor in `x0`, and leaves there its variable's distance from the thread pointer.
#[unsafe(naked)]
unsafe extern "C" fn find_thread_local() {
    naked_asm!(
        "stp x16, x17, [sp, #-16]!",
        keeping_registers!(
            "add x0, x0, #8",
            "bl {address}",
            "mrs x1, tpidr_el0",
            "sub x0, x0, x1",
            "str x0, [sp]"
        ),
        "ldp x16, x17, [sp], #16",
        "ret",
        address = sym tls::address,
    )
}

/// Calls `function` with three arguments, from a frame at which unwinders take the stack to end.
///
/// # Safety
/// `function` takes at most those, and may be run.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn call_outermost(
    _: usize,
    _: usize,
    _: usize,
    function: usize,
) -> i32 {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined x30",
        "stp x29, x30, [sp, #-16]!",
        "blr x3",
        "ldp x29, x30, [sp], #16",
        "ret",
        ".cfi_endproc"
    )
}

/// Makes newly written code visible to instruction fetch.
pub(crate) fn flush_instruction_cache(code: &Range<usize>) {
    unsafe extern "C" {
        fn __clear_cache(start: usize, end: usize);
    }
    // SAFETY: the range is mapped.
    unsafe { __clear_cache(code.start, code.end) };
}

/// Asks an indirect function's resolver for the function's address.
///
/// # Safety
/// `resolver` is one, and may be run.
pub(crate) unsafe fn call_ifunc_resolver(resolver: usize) -> usize {
    // SAFETY: the caller's promise. A resolver takes the hardware's capabilities.
    unsafe {
        let capabilities = libc::getauxval(libc::AT_HWCAP);
        std::mem::transmute::<usize, extern "C" fn(u64) -> usize>(resolver)(capabilities)
    }
}
