//! Writing a bitstream.

use super::{
    Abbreviation, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION,
    PLAIN_RECORD, SET_BLOCK, TOP_LEVEL_WIDTH,
};

/// A bitstream that is being written.
pub struct Writer {
    bytes: Vec<u8>,
    /// The bits that do not fill a word yet.
    pending: u64,
    pending_len: u32,
    id_width: u32,
    /// For each open block, where its contents start and the width of ids around it.
    open: Vec<(usize, u32)>,
}

impl Writer {
    /// An empty stream.
    pub fn new() -> Self {
        Self::inside(TOP_LEVEL_WIDTH)
    }

    /// A piece of a block whose ids have this width, to be [appended](Self::append) to it later.
    pub fn inside(id_width: u32) -> Self {
        Self { bytes: Vec::new(), pending: 0, pending_len: 0, id_width, open: Vec::new() }
    }

    /// Moves what `piece` holds to the end of this stream, which must be on a word boundary.
    pub fn append(&mut self, piece: &mut Self) {
        debug_assert!(self.pending_len == 0 && self.id_width == piece.id_width);
        self.bytes.append(&mut piece.bytes);
        self.pending = std::mem::take(&mut piece.pending);
        self.pending_len = std::mem::take(&mut piece.pending_len);
    }

    /// The stream, padded to a whole word.
    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    /// Writes a number that fits in `width` bits, which are at most 32.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(width <= 32 && value >> width == 0);
        self.pending |= value << self.pending_len;
        self.pending_len += width;
        if self.pending_len >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_len -= 32;
        }
    }

    /// Writes any number in chunks of `width` bits.
    #[inline(always)]
    pub fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.pending_len) % 32);
    }

    /// Opens a block whose entries have ids of `id_width` bits.
    pub fn enter(&mut self, block: u32, id_width: u32) {
        self.fixed(ENTER_BLOCK, self.id_width);
        self.vbr(block.into(), 8);
        self.vbr(id_width.into(), 4);
        self.align();
        self.fixed(0, 32);
        self.open.push((self.bytes.len(), std::mem::replace(&mut self.id_width, id_width)));
    }

    /// Closes the innermost block, and fills in its length.
    pub fn exit(&mut self) {
        self.fixed(END_BLOCK, self.id_width);
        self.align();
        let start;
        (start, self.id_width) = self.open.pop().expect("a block is open");
        let words = ((self.bytes.len() - start) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    /// Defines an abbreviation. Those of a block must be defined in the order of their indices.
    pub fn define(&mut self, abbreviation: &Abbreviation) {
        self.fixed(DEFINE_ABBREVIATION, self.id_width);
        self.vbr(abbreviation.operands.len() as u64 + 1, 5);
        for &encoding in
            [Encoding::Literal(abbreviation.code.into())].iter().chain(abbreviation.operands)
        {
            let (kind, width) = match encoding {
                Encoding::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Encoding::Fixed(width) => (1, Some(width)),
                Encoding::Vbr(width) => (2, Some(width)),
                Encoding::Array => (3, None),
                Encoding::Char6 => (4, None),
                Encoding::Blob => (5, None),
            };
            self.fixed(kind << 1, 4);
            if let Some(width) = width {
                self.vbr(width.into(), 5);
            }
        }
    }

    /// Inside the block-info block, defines abbreviations for every block of one kind.
    pub fn define_for(&mut self, block: u32, abbreviations: &[Abbreviation]) {
        self.record(SET_BLOCK, &[block.into()]);
        abbreviations.iter().for_each(|abbreviation| self.define(abbreviation));
    }

    /// Writes a record in the plain form, which suits any.
    pub fn record(&mut self, code: u32, operands: &[u64]) {
        self.record_from(code, operands.iter().copied());
    }

    /// Writes a plain record with a number for each byte.
    pub fn text(&mut self, code: u32, text: &[u8]) {
        self.record_from(code, text.iter().map(|&byte| byte.into()));
    }

    /// Writes a plain record of the numbers that an iterator gives.
    #[inline]
    pub fn record_from(&mut self, code: u32, operands: impl ExactSizeIterator<Item = u64>) {
        self.fixed(PLAIN_RECORD, self.id_width);
        self.vbr(code.into(), 6);
        self.vbr(operands.len() as u64, 6);
        operands.for_each(|operand| self.vbr(operand, 6));
    }

    /// Writes a record in an abbreviated form, up to its array or blob if it has one.
    #[inline(always)]
    pub fn abbreviated(&mut self, abbreviation: &Abbreviation, operands: &[u64]) {
        self.fixed(FIRST_ABBREVIATION + abbreviation.index, self.id_width);
        for (&encoding, &operand) in abbreviation.operands.iter().zip(operands) {
            match encoding {
                Encoding::Fixed(width) => self.fixed(operand, width),
                Encoding::Vbr(width) => self.vbr(operand, width),
                other => debug_assert_eq!(other, Encoding::Literal(operand)),
            }
        }
    }

    /// Writes a record whose abbreviation ends in a blob or in an array of bytes.
    #[inline]
    pub fn with_bytes(&mut self, abbreviation: &Abbreviation, operands: &[u64], bytes: &[u8]) {
        self.abbreviated(abbreviation, operands);
        self.vbr(bytes.len() as u64, 6);
        let is_blob = abbreviation.operands.last() == Some(&Encoding::Blob);
        if is_blob {
            self.align();
        }
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| self.fixed(u32::from_le_bytes(word).into(), 32));
        rest.iter().for_each(|&byte| self.fixed(byte.into(), 8));
        if is_blob {
            self.align();
        }
    }
}
