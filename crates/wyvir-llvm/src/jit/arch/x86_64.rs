//! x86-64, as its System V ABI describes it.

use std::arch::naked_asm;
use std::arch::x86_64::{__cpuid_count, __m128i};
use std::ops::Range;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use object::elf::*;

use super::{Fault, Referent, Terms, assemble, write_i32, write_u64};
use crate::jit::runtime::stubs::Stubs;

pub(crate) const ELF_MACHINE: u16 = EM_X86_64;

/// A type that is passed as an `fp128` is.
pub(crate) type Quad = __m128i;

/// Whether a relocation's addend is part of what its slot holds, not of where the slot is.
pub(crate) const SLOT_HOLDS_ADDEND: bool = false;

/// `R_X86_64_CODE_4_GOTPCRELX`: a slot loaded by an instruction with APX's longer prefix.
const CODE_4_GOTPCRELX: u32 = 43;

/// What a type of relocation refers to, or `None` if it changes nothing.
pub(in crate::jit) fn referent(kind: u32) -> Result<Option<Referent>, Fault> {
    Ok(Some(match kind {
        R_X86_64_NONE => return Ok(None),
        R_X86_64_64 | R_X86_64_32 | R_X86_64_32S | R_X86_64_PC32 | R_X86_64_PC64
        | R_X86_64_GOTOFF64 | R_X86_64_GOTPC32 | R_X86_64_GOTPC64 => Referent::Address,
        R_X86_64_PLT32 | R_X86_64_PLTOFF64 => Referent::Branch,
        R_X86_64_GOTPCREL
        | R_X86_64_GOTPCRELX
        | R_X86_64_REX_GOTPCRELX
        | CODE_4_GOTPCRELX
        | R_X86_64_GOTPCREL64
        | R_X86_64_GOT64 => Referent::Slot,
        R_X86_64_TLSGD => Referent::ThreadLocal,
        R_X86_64_TLSLD => Referent::OwnBlock,
        R_X86_64_DTPOFF32 | R_X86_64_DTPOFF64 => Referent::OffsetInOwnBlock,
        R_X86_64_GOTTPOFF | R_X86_64_TPOFF32 | R_X86_64_TPOFF64 => {
            return Err(Fault::StaticThreadLocal);
        }
        _ => return Err(Fault::Unsupported),
    }))
}

/// Applies a relocation that [`referent`] accepts to the bytes at its place.
pub(in crate::jit) fn relocate(kind: u32, place: &mut [u8], terms: &Terms) -> Result<(), Fault> {
    let value = terms.referent.wrapping_add_signed(terms.addend);
    let table = terms.table.wrapping_add_signed(terms.addend);
    match kind {
        R_X86_64_64 | R_X86_64_DTPOFF64 => write_u64(place, value),
        R_X86_64_32S | R_X86_64_DTPOFF32 => write_i32(place, value),
        R_X86_64_32 => {
            let low = u32::try_from(value).map_err(|_| Fault::OutOfRange)?;
            write_i32(place, low as i32 as u64)
        }
        R_X86_64_PC64 | R_X86_64_GOTPCREL64 => write_u64(place, value.wrapping_sub(terms.place)),
        R_X86_64_GOTOFF64 | R_X86_64_GOT64 | R_X86_64_PLTOFF64 => {
            write_u64(place, value.wrapping_sub(terms.table))
        }
        R_X86_64_GOTPC32 => write_i32(place, table.wrapping_sub(terms.place)),
        R_X86_64_GOTPC64 => write_u64(place, table.wrapping_sub(terms.place)),
        _ => write_i32(place, value.wrapping_sub(terms.place)),
    }
}

const INT3: u8 = 0xcc;
/// Each is followed by a displacement from the end of the instruction.
const JUMP_THROUGH: [u8; 2] = [0xff, 0x25];
const PUSH_FROM: [u8; 2] = [0xff, 0x35];

pub(crate) const JUMP_STUB_SIZE: usize = 16;

/// Code that jumps to `target`, however far away.
pub(crate) fn jump_stub(target: usize) -> [u8; JUMP_STUB_SIZE] {
    assemble(&[&JUMP_THROUGH, &[2, 0, 0, 0, INT3, INT3], &target.to_le_bytes()], INT3)
}

pub(crate) const CONTEXT_STUB_SIZE: usize = 32;

/// Code that jumps to `target` with `context` as the fourth argument.
pub(crate) fn context_stub(target: usize, context: usize) -> [u8; CONTEXT_STUB_SIZE] {
    const MOVE_TO_RCX: [u8; 2] = [0x48, 0xb9];
    assemble(&[&MOVE_TO_RCX, &context.to_le_bytes(), &jump_stub(target)], INT3)
}

/// The words that a [`Referent::ThreadLocal`] is: the argument of `__tls_get_addr`.
pub(crate) fn thread_local_words(template: usize, offset: usize) -> [usize; 2] {
    [template, offset]
}

pub(crate) const BINDING_STUB_SIZE: usize = 32;

/// Where in a binding stub its slot first leads.
pub(crate) const UNBOUND_ENTRY: usize = 6;

/// Code for the address `at` that jumps through `slot`; and then, disturbing no register, pushes
/// `index` and the second word at `header`, and jumps through the first.
pub(crate) fn binding_stub(
    at: usize,
    slot: usize,
    header: usize,
    index: u32,
) -> [u8; BINDING_STUB_SIZE] {
    const PUSH: [u8; 1] = [0x68];
    let from = |end: usize, target: usize| (target.wrapping_sub(at + end) as u32).to_le_bytes();
    let pieces: [&[u8]; 8] = [
        &JUMP_THROUGH,
        &from(6, slot),
        &PUSH,
        &index.to_le_bytes(),
        &PUSH_FROM,
        &from(17, header + 8),
        &JUMP_THROUGH,
        &from(23, header),
    ];
    assemble(&pieces, INT3)
}

/// The `xsave` components that can hold arguments: x87, SSE, AVX and the three of AVX-512.
const SAVED_COMPONENTS: u32 = 0b1110_0111;

/// The bytes that `xsave` needs for them, or zero on a processor that has only `fxsave`.
static SAVE_AREA: AtomicUsize = AtomicUsize::new(0);

/// The address of the code that binding stubs enter.
pub(crate) fn trampoline() -> usize {
    static MEASURE: Once = Once::new();
    MEASURE.call_once(|| {
        if is_x86_feature_detected!("xsave") {
            let extended = (2..8).filter(|component| SAVED_COMPONENTS >> component & 1 == 1);
            let ends = extended.map(|component| __cpuid_count(0xd, component));
            let size = ends.map(|area| area.ebx + area.eax).fold(576, u32::max);
            SAVE_AREA.store(size as usize, Ordering::Relaxed);
        }
    });
    enter as *const () as usize
}

/// Entered with the table, the index and the caller's return address on the stack. It keeps every
/// register that a C function may change, so it suits every calling convention.
#[unsafe(naked)]
unsafe extern "C" fn enter() {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_def_cfa_offset 24",
        "push rbp",
        ".cfi_def_cfa_offset 32",
        ".cfi_offset rbp, -32",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        ".irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
        "push \\register",
        ".endr",
        "mov rdi, [rbp + 8]",
        "mov rsi, [rbp + 16]",
        "mov rax, [rip + {area}]",
        "test rax, rax",
        "jz 2f",
        "sub rsp, rax",
        "and rsp, -64",
        // `xrstor` faults on a header that is not otherwise zero.
        "xor edx, edx",
        ".irp offset, 512, 520, 528, 536, 544, 552, 560, 568",
        "mov [rsp + \\offset], rdx",
        ".endr",
        "mov eax, {components}",
        "xsave [rsp]",
        "call {bind}",
        "mov [rbp + 16], rax",
        "mov eax, {components}",
        "xor edx, edx",
        "xrstor [rsp]",
        "jmp 3f",
        "2:",
        "sub rsp, 512",
        "and rsp, -16",
        "fxsave [rsp]",
        "call {bind}",
        "mov [rbp + 16], rax",
        "fxrstor [rsp]",
        "3:",
        "lea rsp, [rbp - 72]",
        ".irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp",
        "pop \\register",
        ".endr",
        ".cfi_def_cfa rsp, 24",
        // The target is left in the red zone, where a signal does not touch it.
        "add rsp, 16",
        ".cfi_def_cfa_offset 8",
        "jmp [rsp - 8]",
        ".cfi_endproc",
        area = sym SAVE_AREA,
        components = const SAVED_COMPONENTS,
        bind = sym Stubs::bind,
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
        ".cfi_undefined rip",
        "push rax",
        "call rcx",
        "pop rcx",
        "ret",
        ".cfi_endproc"
    )
}

/// Makes newly written code visible to instruction fetch, which x86 does by itself.
pub(crate) fn flush_instruction_cache(_code: &Range<usize>) {}

/// Asks an indirect function's resolver for the function's address.
///
/// # Safety
/// `resolver` is one, and may be run.
pub(crate) unsafe fn call_ifunc_resolver(resolver: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute::<usize, extern "C" fn() -> usize>(resolver)() }
}
