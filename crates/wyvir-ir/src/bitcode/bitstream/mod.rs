//! LLVM's bitstream container: nested blocks of records of numbers. It knows nothing of IR.

mod reader;
mod writer;

pub use reader::{Entry, Malformed, Reader, Record, Run};
pub use writer::Writer;

/// The width of an entry's id outside any block.
const TOP_LEVEL_WIDTH: u32 = 2;

/// The block that holds abbreviations for other blocks.
pub const BLOCK_INFO: u32 = 0;
/// In [`BLOCK_INFO`], the record that says which block the next abbreviations are for.
const SET_BLOCK: u32 = 1;

// The ids of entries. Those from `FIRST_ABBREVIATION` on are records in an abbreviated form.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// How an abbreviation encodes one number of a record. The first number is the record's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// This number, which takes no bits.
    Literal(u64),
    /// This many bits.
    Fixed(u32),
    /// Chunks of this many bits, of which the highest says that more follow.
    Vbr(u32),
    /// A letter, a digit, `.` or `_`, in six bits.
    Char6,
    /// A count, and that many numbers in the next encoding, which is the last.
    Array,
    /// A count, and that many bytes between 32-bit boundaries.
    Blob,
}

/// The form of a record, and its place among those of its block.
#[derive(Clone, Copy, Debug)]
pub struct Abbreviation {
    /// How many abbreviations of the block are defined before this one.
    pub index: u64,
    /// The code of the record.
    pub code: u32,
    /// How the numbers after the code are encoded.
    pub operands: &'static [Encoding],
}
