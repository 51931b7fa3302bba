//! Reading a bitstream. No count is believed until the bits that it promises are known to be there.

use super::{
    BLOCK_INFO, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION,
    PLAIN_RECORD, SET_BLOCK, TOP_LEVEL_WIDTH,
};

/// Literals take no bits, so without a limit a few bits could stand for a record of any length.
const MAX_ABBREVIATION_LEN: u64 = 64;

/// Abbreviations for blocks from this id on are not kept, since no reader enters those.
const KNOWN_BLOCKS: usize = 64;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// What is wrong with a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("the data ends too soon")]
    Truncated,
    #[error("a number is too large")]
    Overflow,
    #[error("a block is not as its header says")]
    Block,
    #[error("an abbreviation is malformed or undefined")]
    Abbreviation,
}

type Result<T> = std::result::Result<T, Malformed>;

/// What comes next in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Its end. The reader is back in the block around it.
    End,
    /// A block with this id. The reader is now inside it.
    Block(u32),
    /// A record with this code.
    Record(u32),
}

/// The contents of a record. One is filled again and again, to spare allocations.
#[derive(Debug, Default)]
pub struct Record<'a> {
    pub operands: Vec<u64>,
    pub blob: &'a [u8],
}

/// Records that follow one another in a block.
#[derive(Debug, Default)]
pub struct Run<'a> {
    /// The operands of them all, end to end.
    joined: Record<'a>,
    /// The code of each, where its operands end, and the byte of the stream at which it ends.
    heads: Vec<(u32, usize, usize)>,
}

impl Run<'_> {
    /// The code, the operands and the offset of each record.
    pub fn records(&self) -> impl Iterator<Item = (u32, &[u64], usize)> {
        let mut start = 0;
        self.heads.iter().map(move |&(code, end, offset)| {
            (code, &self.joined.operands[std::mem::replace(&mut start, end)..end], offset)
        })
    }
}

/// A position among bits.
#[derive(Clone, Copy)]
struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
    /// Where the current block ends. Reads past it give something, and are caught after the record.
    end: u64,
}

impl<'a> Bits<'a> {
    /// At least 56 bits from the position on.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = (self.position / 8) as usize;
        let word = match self.bytes.get(start..start + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().unwrap_or_default()),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    #[inline(always)]
    fn vbr(&mut self, width: u32) -> Result<u64> {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (0, 0);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk < more {
                return Ok(value);
            }
            shift += width - 1;
            if shift >= 64 {
                return Err(Malformed::Overflow);
            }
        }
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> Result<u64> {
        match encoding {
            Encoding::Literal(value) => Ok(value),
            Encoding::Fixed(width) => Ok(self.fixed(width)),
            Encoding::Vbr(width) => self.vbr(width),
            Encoding::Char6 => Ok(CHAR6[self.fixed(6) as usize].into()),
            Encoding::Array | Encoding::Blob => Err(Malformed::Abbreviation),
        }
    }

    /// A count of items of at least `width` bits, which must fit in the block.
    #[inline(always)]
    fn count(&mut self, width: u32) -> Result<usize> {
        let count = self.vbr(6)?;
        let fits = count.saturating_mul(width.into()) <= self.end.saturating_sub(self.position);
        if fits { Ok(count as usize) } else { Err(Malformed::Truncated) }
    }

    #[inline(always)]
    fn array(&mut self, element: Encoding, operands: &mut Vec<u64>) -> Result<()> {
        let width = match element {
            Encoding::Fixed(width) | Encoding::Vbr(width) => width,
            Encoding::Char6 => 6,
            _ => return Err(Malformed::Abbreviation),
        };
        let count = self.count(width)?;
        operands.reserve(count);
        for _ in 0..count {
            operands.push(self.scalar(element)?);
        }
        Ok(())
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    fn blob(&mut self) -> Result<&'a [u8]> {
        let len = self.count(8)?;
        self.align();
        let start = (self.position / 8) as usize;
        self.position += len as u64 * 8;
        self.align();
        self.bytes.get(start..start + len).ok_or(Malformed::Truncated)
    }

    fn abbreviation(&mut self) -> Result<Box<[Encoding]>> {
        let len = self.vbr(5)?;
        if !(1..=MAX_ABBREVIATION_LEN).contains(&len) {
            return Err(Malformed::Abbreviation);
        }
        let encoding = |after: u64| {
            if self.fixed(1) == 1 {
                return self.vbr(8).map(Encoding::Literal);
            }
            let kind = self.fixed(3);
            Ok(match (kind, if kind <= 2 { self.vbr(5)? } else { 0 }) {
                (1 | 2, 0) => Encoding::Literal(0),
                (1, width @ ..=32) => Encoding::Fixed(width as u32),
                (2, width @ 2..=32) => Encoding::Vbr(width as u32),
                (3, _) if after == 1 => Encoding::Array,
                (4, _) => Encoding::Char6,
                (5, _) if after == 0 => Encoding::Blob,
                _ => return Err(Malformed::Abbreviation),
            })
        };
        (0..len).rev().map(encoding).collect()
    }
}

/// The fewer than eight bytes from `start` on, as a number.
#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.iter().skip(start).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// What a reader knows of the block that it is in.
#[derive(Clone, Copy)]
struct Scope {
    block: u32,
    id_width: u32,
    /// How many abbreviations the block has from the block-info block.
    inherited: usize,
    /// Where the block's own abbreviations start.
    first_own: usize,
}

/// A bitstream that is being read.
#[derive(Clone)]
pub struct Reader<'a> {
    bits: Bits<'a>,
    scope: Scope,
    /// The blocks around the current one, each with its end.
    outer: Vec<(Scope, u64)>,
    /// The abbreviations that the open blocks have defined.
    own: Vec<Box<[Encoding]>>,
    /// The abbreviations of the block-info block, by the block that they are for.
    shared: Vec<Vec<Box<[Encoding]>>>,
}

impl<'a> Reader<'a> {
    /// A reader at the start of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bits: Bits { bytes, position: 0, end: bytes.len() as u64 * 8 },
            scope: Scope { block: u32::MAX, id_width: TOP_LEVEL_WIDTH, inherited: 0, first_own: 0 },
            outer: Vec::new(),
            own: Vec::new(),
            shared: Vec::new(),
        }
    }

    /// The byte that the reader has reached.
    pub fn offset(&self) -> usize {
        (self.bits.position.min(self.bits.end) / 8) as usize
    }

    /// How many bits of the current block, or outside any of the stream, are yet to be read.
    pub fn remaining_bits(&self) -> u64 {
        self.bits.end.saturating_sub(self.bits.position)
    }

    /// Reads a number outside any record, in chunks of `width` bits.
    pub fn vbr(&mut self, width: u32) -> Result<u64> {
        let value = self.bits.vbr(width)?;
        if self.bits.position <= self.bits.end { Ok(value) } else { Err(Malformed::Truncated) }
    }

    /// Reads the next entry, into `record` if it is one. Abbreviations are dealt with on the way.
    #[inline]
    pub fn next(&mut self, record: &mut Record<'a>) -> Result<Entry> {
        record.operands.clear();
        self.next_onto(record)
    }

    /// Reads the records up to the next block, whose id it returns, or to the end of the current one.
    pub fn next_run(&mut self, run: &mut Run<'a>) -> Result<Option<u32>> {
        run.joined.operands.clear();
        run.heads.clear();
        loop {
            match self.next_onto(&mut run.joined)? {
                Entry::Record(code) => {
                    run.heads.push((code, run.joined.operands.len(), self.offset()))
                }
                Entry::Block(block) => return Ok(Some(block)),
                Entry::End => return Ok(None),
            }
        }
    }

    /// Like `next`, but leaves the operands that `record` has in front of the new ones.
    #[inline]
    fn next_onto(&mut self, record: &mut Record<'a>) -> Result<Entry> {
        loop {
            match self.entry_id()? {
                END_BLOCK => return self.end_block().map(|()| Entry::End),
                ENTER_BLOCK => match self.enter_block()? {
                    BLOCK_INFO => self.read_block_info()?,
                    block => return Ok(Entry::Block(block)),
                },
                DEFINE_ABBREVIATION => self.own.push(self.bits.abbreviation()?),
                id => return self.record(id, record).map(Entry::Record),
            }
        }
    }

    /// Reads the next record of the block and returns its code, passing over inner blocks.
    #[inline]
    pub fn next_record(&mut self, record: &mut Record<'a>) -> Result<Option<u32>> {
        loop {
            match self.next(record)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => self.skip_block()?,
                Entry::End => return Ok(None),
            }
        }
    }

    /// Leaves the current block without reading the rest of it.
    pub fn skip_block(&mut self) -> Result<()> {
        self.bits.position = self.bits.end;
        self.end_block()
    }

    #[inline(always)]
    fn entry_id(&mut self) -> Result<u64> {
        let id = self.bits.fixed(self.scope.id_width);
        if self.bits.position <= self.bits.end { Ok(id) } else { Err(Malformed::Truncated) }
    }

    fn enter_block(&mut self) -> Result<u32> {
        let block = self.bits.vbr(8)?.try_into().map_err(|_| Malformed::Block)?;
        let id_width @ 2..=32 = self.bits.vbr(4)? else { return Err(Malformed::Block) };
        self.bits.align();
        let words = self.bits.fixed(32);
        let end = self.bits.position + words * 32;
        if end > self.bits.end {
            return Err(Malformed::Truncated);
        }
        self.outer.push((self.scope, std::mem::replace(&mut self.bits.end, end)));
        let inherited = self.shared.get(block as usize).map_or(0, Vec::len);
        self.scope =
            Scope { block, id_width: id_width as u32, inherited, first_own: self.own.len() };
        Ok(block)
    }

    fn end_block(&mut self) -> Result<()> {
        self.bits.align();
        let outer = self.outer.pop().filter(|_| self.bits.position == self.bits.end);
        self.own.truncate(self.scope.first_own);
        (self.scope, self.bits.end) = outer.ok_or(Malformed::Block)?;
        Ok(())
    }

    fn read_block_info(&mut self) -> Result<()> {
        self.shared.resize(KNOWN_BLOCKS, Vec::new());
        let mut block = None;
        loop {
            match self.entry_id()? {
                END_BLOCK => return self.end_block(),
                ENTER_BLOCK => return Err(Malformed::Block),
                DEFINE_ABBREVIATION => {
                    let abbreviation = self.bits.abbreviation()?;
                    let block = block.ok_or(Malformed::Abbreviation)?;
                    if block < KNOWN_BLOCKS as u64 {
                        self.shared[block as usize].push(abbreviation);
                    }
                }
                id => {
                    let mut record = Record::default();
                    if self.record(id, &mut record)? == SET_BLOCK {
                        block = record.operands.first().copied();
                    }
                }
            }
        }
    }

    fn record(&mut self, id: u64, record: &mut Record<'a>) -> Result<u32> {
        // A copy can live in registers.
        let mut bits = self.bits;
        let operands = &mut record.operands;
        record.blob = &[];
        let code;
        if id == PLAIN_RECORD {
            code = bits.vbr(6)?;
            bits.array(Encoding::Vbr(6), operands)?;
        } else {
            let Scope { block, inherited, first_own, .. } = self.scope;
            let index = (id - FIRST_ABBREVIATION) as usize;
            let abbreviation = match index.checked_sub(inherited) {
                Some(index) => self.own[first_own..].get(index).ok_or(Malformed::Abbreviation)?,
                None => &self.shared[block as usize][index],
            };
            code = bits.scalar(abbreviation[0])?;
            for &encoding in &abbreviation[1..] {
                match encoding {
                    Encoding::Array => {
                        bits.array(abbreviation[abbreviation.len() - 1], operands)?;
                        break;
                    }
                    Encoding::Blob => record.blob = bits.blob()?,
                    _ => operands.push(bits.scalar(encoding)?),
                }
            }
        }
        if bits.position > bits.end {
            return Err(Malformed::Truncated);
        }
        self.bits.position = bits.position;
        code.try_into().map_err(|_| Malformed::Overflow)
    }
}
