//! How numbers and flags are packed into records, with both directions side by side.

use num_bigint::{BigInt, Sign};

use crate::Align;
use crate::constant::Int;
use crate::instruction::{BinaryOp, CastOp, Flags, Op};
use crate::types::FloatKind;

/// Moves the sign to the lowest bit, so that small negative numbers are short.
#[inline]
pub fn pack_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

#[inline]
pub fn unpack_signed(word: u64) -> i64 {
    match word {
        1 => i64::MIN,
        _ if word & 1 == 1 => -((word >> 1) as i64),
        _ => (word >> 1) as i64,
    }
}

/// The packed words of an integer of `bits` bits, lowest first and without the zeros on top.
pub fn pack_words(value: &Int, bits: u32) -> Vec<u64> {
    match value.to_unsigned(bits).to_u64_digits() {
        (Sign::NoSign, _) => vec![0],
        (_, words) => words.into_iter().map(|word| pack_signed(word as i64)).collect(),
    }
}

pub fn unpack_words(words: &[u64], bits: u32) -> Int {
    match *words {
        [word] if bits <= 64 => Int::from(unpack_signed(word)),
        _ => {
            let bytes = words.iter().flat_map(|&word| unpack_signed(word).to_le_bytes());
            BigInt::from_bytes_le(Sign::Plus, &bytes.collect::<Vec<_>>()).into()
        }
    }
    .wrap(bits)
}

/// One more than the logarithm of an alignment, or 0 for none.
#[inline]
pub fn pack_align(align: impl Into<Option<Align>>) -> u64 {
    align.into().map_or(0, |align| u64::from(align.log2()) + 1)
}

/// The alignment in a word that is not 0, unless it is too large.
#[inline]
pub fn unpack_align(word: u64) -> Option<Align> {
    Align::from_log2(word.wrapping_sub(1))
}

/// The alignment of an `alloca`, around the bits of its flags.
pub fn pack_alloca_align(align: Align) -> u64 {
    const EXPLICIT_TYPE: u64 = 1 << 6;
    let packed = pack_align(align);
    packed & 31 | packed >> 5 << 8 | EXPLICIT_TYPE
}

pub fn unpack_alloca_align(word: u64) -> Option<Align> {
    unpack_align(word & 31 | (word >> 8 & 7) << 5)
}

/// The words of a floating-point number, of which the narrower formats use only the first.
pub fn pack_float(kind: FloatKind, bits: u128) -> [u64; 2] {
    match kind {
        FloatKind::X86Fp80 => [(bits >> 16) as u64, bits as u64 & 0xffff],
        _ => [bits as u64, (bits >> 64) as u64],
    }
}

pub fn unpack_float(kind: FloatKind, words: [u64; 2]) -> u128 {
    let [first, second] = words.map(u128::from);
    match kind {
        FloatKind::X86Fp80 => first << 16 | second & 0xffff,
        _ => (second << 64 | first) & u128::MAX >> (128 - kind.bits()),
    }
}

/// The flag that each bit of an operation's flags stands for, lowest first.
#[inline]
fn flag_bits(op: &Op) -> &'static [Flags] {
    use BinaryOp::*;
    const NONE: Flags = Flags::empty();
    match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => &[Flags::NUW, Flags::NSW],
        Op::Binary(UDiv | SDiv | LShr | AShr) => &[Flags::EXACT],
        Op::Binary(Or) => &[Flags::DISJOINT],
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => &[Flags::NNEG],
        Op::ICmp(_) => &[Flags::SAMESIGN],
        Op::Gep(_) => &[Flags::INBOUNDS, Flags::NUSW, Flags::NUW],
        Op::Alloca(_) => &[NONE, NONE, NONE, NONE, NONE, Flags::INALLOCA, NONE, Flags::SWIFTERROR],
        _ if op.allowed_flags() == Flags::FAST => &[
            NONE,
            Flags::NNAN,
            Flags::NINF,
            Flags::NSZ,
            Flags::ARCP,
            Flags::CONTRACT,
            Flags::AFN,
            Flags::REASSOC,
        ],
        _ => &[],
    }
}

/// The bits that stand for an operation's flags, but for those with a place of their own.
#[inline]
pub fn pack_flags(op: &Op, flags: Flags) -> u64 {
    if flags.is_empty() {
        return 0;
    }
    let is_set = |flag: Flags| !flag.is_empty() && flags.contains(flag);
    flag_bits(op).iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(is_set(flag)))
}

#[inline]
pub fn unpack_flags(op: &Op, word: u64) -> Flags {
    if word == 0 {
        return Flags::empty();
    }
    let set = (0..).zip(flag_bits(op)).filter(|(bit, _)| word >> bit & 1 == 1);
    set.fold(Flags::empty(), |flags, (_, &flag)| flags | flag)
}
