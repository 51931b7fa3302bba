//! Bitcode that is cut short, corrupted or made to mislead.

use wyvir_ir::bitcode;

use super::{ENCODINGS, parse};

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let bytes = bitcode::write(&parse(ENCODINGS)).unwrap();
    for len in 0..bytes.len() {
        let error = bitcode::read(&bytes[..len]).unwrap_err();
        assert!(!error.is_from_other_llvm() && error.offset() <= len, "{len}: {error}");
    }
}

#[test]
fn flipped_bits_give_an_error_or_a_module_that_is_safe_to_use() {
    let mut rng = fastrand::Rng::with_seed(1);
    let ours = bitcode::write(&parse(ENCODINGS)).unwrap();
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..1500 {
        let mut bytes =
            if rng.bool() { ours.clone() } else { include_bytes!("older/20.bc").into() };
        let at = rng.usize(..bytes.len());
        bytes[at] ^= 1 << rng.u8(..8);
        let Ok(module) = bitcode::read(&bytes) else {
            refused += 1;
            continue;
        };
        accepted += 1;
        assert!(!module.to_string().is_empty());
        let written = bitcode::write(&module);
        assert!(module.verify().is_err() || written.is_ok(), "byte {at}: {written:?}");
    }
    assert!(accepted > 100 && refused > 100, "{accepted} accepted, {refused} refused");
}

/// A bitstream, spelled out apart from the library's writer. Every entry's id has two bits.
#[derive(Clone, Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(mut self, value: u64, width: u32) -> Self {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
        self
    }

    fn vbr(self, value: u64, width: u32) -> Self {
        match value >> (width - 1) {
            0 => self.fixed(value, width),
            rest => self.fixed(value, width - 1).fixed(1, 1).vbr(rest, width),
        }
    }

    fn aligned(mut self) -> Self {
        self.0.resize(self.0.len().next_multiple_of(32), false);
        self
    }

    fn record(self, code: u64, operands: &[u64]) -> Self {
        let head = self.fixed(3, 2).vbr(code, 6).vbr(operands.len() as u64, 6);
        operands.iter().fold(head, |bits, &operand| bits.vbr(operand, 6))
    }

    fn block(self, id: u64, contents: Self) -> Self {
        let contents = contents.fixed(0, 2).aligned();
        let head = self.fixed(1, 2).vbr(id, 8).vbr(2, 4).aligned();
        let mut bits = head.fixed(contents.0.len() as u64 / 32, 32);
        bits.0.extend(contents.0);
        bits
    }
}

fn record(code: u64, operands: &[u64]) -> Bits {
    Bits::default().record(code, operands)
}

/// The start of a module whose types are `i32`, `void` and `void ()`.
fn with_types() -> Bits {
    Bits::default().block(17, record(7, &[32]).record(2, &[]).record(21, &[0, 1]))
}

/// The error for a file from `producer` whose module holds `contents`.
fn error_from(producer: &str, contents: Bits) -> bitcode::ReadError {
    let producer: Vec<u64> = producer.bytes().map(u64::from).collect();
    let file = Bits::default().fixed(0xdec0_4342, 32).block(13, record(1, &producer));
    let file = file.block(8, contents).block(23, record(1, &[]));
    let byte = |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    bitcode::read(&file.0.chunks(8).map(byte).collect::<Vec<_>>()).unwrap_err()
}

#[track_caller]
fn assert_refused(contents: Bits, reason: &str) {
    let error = error_from("LLVM22.1.0", contents).to_string();
    assert!(error.starts_with("invalid bitcode at byte ") && error.ends_with(reason), "{error}");
}

#[test]
fn huge_counts_are_not_believed() {
    const HUGE: u64 = 1 << 40;
    assert_refused(Bits::default().fixed(3, 2).vbr(2, 6).vbr(HUGE, 6), "the data ends too soon");
    let function = with_types().record(8, &[0, 0, 2, 0, 0, 0, 0]);
    assert_refused(function.block(12, record(1, &[1 << 28])), "cannot have 268435456 blocks");
    assert_refused(with_types().block(15, record(35, &[HUGE, 0])), "the data ends too soon");
    assert_refused(with_types().block(15, record(3, &[HUGE])), "metadata 1099511627775 is unknown");
    let far_parameter = with_types().block(10, record(3, &[1, 1 << 31, 0, 68]));
    assert_refused(far_parameter.block(9, record(2, &[1])), "hundreds of times its size");
}

#[test]
fn one_long_name_cannot_be_copied_without_end() {
    let section = with_types().record(5, &[1; 20_000]);
    let variables = (0..3000).fold(section, |bits, _| bits.record(7, &[0, 0, 0, 2, 0, 0, 0, 1]));
    assert_refused(variables, "hundreds of times its size");
}

#[test]
fn a_name_that_text_cannot_spell_is_refused() {
    let bytes = bitcode::write(&parse("$cd = comdat any\n@g = global i8 0, comdat($cd)")).unwrap();
    let at = bytes.windows(3).rposition(|strings| strings == b"cdg").unwrap();
    let error = bitcode::read(&[&bytes[..at], &[0], &bytes[at + 1..]].concat()).unwrap_err();
    assert!(error.to_string().ends_with("a name holds a zero byte"), "{error}");
    let opaque_struct = record(19, &[97, 0]).record(6, &[0]);
    assert_refused(Bits::default().block(17, opaque_struct), "a name holds a zero byte");
}

#[test]
fn nesting_has_a_limit() {
    const SUM: u64 = 10;
    let arrays = (0..300).fold(record(7, &[8]), |bits, inner| bits.record(11, &[1, inner]));
    assert_refused(Bits::default().block(17, arrays), "over 256 deep or has over 134217728 parts");
    let sums = (1..50_000).fold(Bits::default(), |bits, next| bits.record(SUM, &[0, next, next]));
    assert_refused(with_types().block(11, sums.record(2, &[])), "over 256 deep or too large");
    assert_refused(with_types().block(11, record(SUM, &[0, 0, 0])), "over 256 deep or too large");
}

#[test]
fn what_a_newer_llvm_adds_is_not_dropped_in_silence() {
    let longer_file_node = with_types().block(15, record(16, &[0, 0, 0, 0, 0, 0, 1]));
    let error = error_from("LLVM23.1.0", longer_file_node);
    assert!(error.is_from_other_llvm());
    assert!(error.to_string().contains("by LLVM23.1.0"), "{error}");
}
