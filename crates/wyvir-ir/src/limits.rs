//! The largest inputs that Wyvir takes. Each is far above what compilers produce, and keeps
//! recursion off the end of the stack or a small file from standing for a huge module.

/// How deep types, constants and inline metadata may nest. A named struct starts again at zero.
pub const MAX_NESTING: u32 = 256;

/// How many parts a type or a constant may have when it is written out in full.
pub const MAX_PARTS: u32 = 1 << 27;

/// The widest integer type, in bits. This limit is LLVM's.
pub const MAX_INT_BITS: u32 = 1 << 23;

/// The most digits in an integer literal, whose conversion takes quadratic time.
pub const MAX_LITERAL_DIGITS: usize = 100_000;

/// The highest address space. This limit is LLVM's.
pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

/// The size of a file of text or bitcode, in bytes.
pub const MAX_INPUT_BYTES: usize = 2 << 30;

/// How many entities of one kind a module or a function may hold.
pub const MAX_ENTITIES: usize = 1 << 29;
