//! How structured attributes pack into the number of an [`Attribute::Int`](super::Attribute::Int).
//! The encodings are those of LLVM 22's bitcode.
//!
//! | attribute | number |
//! |---|---|
//! | `memory` | two bits of [`MEMORY_ACCESS`] for each of [`MEMORY_LOCATIONS`], lowest first |
//! | `captures` | the [`CAPTURES`] bits of the result, then four bits higher those of all else |
//! | `allocsize` | the size's argument in the high half, the count's or [`NO_COUNT`] in the low |
//! | `vscale_range` | the least in the high half, the greatest or 0 in the low |
//! | `uwtable` | 1 for `sync`, 2 for `async` |
//! | `allockind`, `nofpclass` | the bits of [`ALLOC_KINDS`] and [`FP_CLASSES`] |

/// The kinds of access, by value.
pub const MEMORY_ACCESS: [&str; 4] = ["none", "read", "write", "readwrite"];

/// The kinds of memory, by position. The one with no keyword is all other memory.
pub const MEMORY_LOCATIONS: [&str; 6] =
    ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];

/// The position of all other memory in [`MEMORY_LOCATIONS`].
pub const OTHER_MEMORY: usize = 3;

/// The `memory` attribute that gives every location the same access.
pub const fn memory_everywhere(access: u64) -> u64 {
    access * 0b01_01_01_01_01_01
}

/// The limit that an old function attribute, such as `readonly`, puts on `memory`.
pub fn old_memory_limit(keyword: &str) -> Option<u64> {
    Some(match keyword {
        "readnone" => 0,
        "readonly" => memory_everywhere(1),
        "writeonly" => memory_everywhere(2),
        "argmemonly" => 0b00_11,
        "inaccessiblememonly" => 0b11_00,
        "inaccessiblemem_or_argmemonly" => 0b11_11,
        _ => return None,
    })
}

/// What of a pointer may be captured, each before the weaker one that it includes.
pub const CAPTURES: &[(u64, &str)] =
    &[(3, "address"), (1, "address_is_null"), (12, "provenance"), (4, "read_provenance")];

/// In `allocsize`, that no argument gives a count.
pub const NO_COUNT: u64 = u32::MAX as u64;

/// The words of `allockind`.
pub const ALLOC_KINDS: &[(u64, &str)] = &[
    (1, "alloc"),
    (2, "realloc"),
    (4, "free"),
    (8, "uninitialized"),
    (16, "zeroed"),
    (32, "aligned"),
];

/// The words of `nofpclass`, each group before its members.
pub const FP_CLASSES: &[(u64, &str)] = &[
    (0x3ff, "all"),
    (0x003, "nan"),
    (0x001, "snan"),
    (0x002, "qnan"),
    (0x204, "inf"),
    (0x004, "ninf"),
    (0x200, "pinf"),
    (0x060, "zero"),
    (0x020, "nzero"),
    (0x040, "pzero"),
    (0x090, "sub"),
    (0x010, "nsub"),
    (0x080, "psub"),
    (0x108, "norm"),
    (0x008, "nnorm"),
    (0x100, "pnorm"),
];
