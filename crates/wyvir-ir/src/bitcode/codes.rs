//! The numbers that LLVM gives its blocks and records. Those of keywords are in the model's tables,
//! and those of metadata nodes in [`nodes`](super::nodes).

macro_rules! codes {
    ($($(#[$meta:meta])* $group:ident { $($name:ident $code:literal)* })*) => {$(
        $(#[$meta])*
        pub mod $group {
            $(pub const $name: u32 = $code;)*
        }
    )*};
}

/// What bitcode starts with.
pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";

/// What the header that Apple's targets put before bitcode starts with.
pub const WRAPPER_MAGIC: [u8; 4] = 0x0b17_c0de_u32.to_le_bytes();

/// The version of the module block in which value numbers are relative and names are in a table.
pub const MODULE_VERSION: u64 = 2;

codes! {
    /// Blocks.
    block {
        MODULE 8 ATTRIBUTE_LISTS 9 ATTRIBUTE_GROUPS 10 CONSTANTS 11 FUNCTION 12 IDENTIFICATION 13
        NAMES 14 METADATA 15 ATTACHMENTS 16 TYPES 17 BUNDLE_TAGS 21 METADATA_KINDS 22 STRINGS 23
        SYNC_SCOPES 26
    }
    /// The records of the blocks that have one or two kinds.
    small {
        PRODUCER 1 EPOCH 2
        ATTRIBUTE_LIST 2 ATTRIBUTE_GROUP 3
        VALUE_NAME 1 BLOCK_NAME 2
        BUNDLE_TAG 1 SYNC_SCOPE 1 STRINGS 1 METADATA_KIND 6 ATTACHMENT 11
    }
    /// The records of the module block.
    module {
        VERSION 1 TRIPLE 2 LAYOUT 3 ASM 4 SECTION 5 VARIABLE 7 FUNCTION 8 GC 11 COMDAT 12 ALIAS 14
        NAMES_OFFSET 13 SOURCE_FILENAME 16 HASH 17 IFUNC 18
    }
    /// The forms of an attribute within a group.
    attribute {
        FLAG 0 INT 1 KEY 3 KEY_AND_VALUE 4 TYPE 6 RANGE 7 RANGES 8
    }
    /// The records of the type block.
    ty {
        COUNT 1 VOID 2 LABEL 5 OPAQUE 6 INT 7 ARRAY 11 VECTOR 12 METADATA 16 X86_MMX 17 STRUCT 18
        NAME 19 NAMED_STRUCT 20 FUNCTION 21 TOKEN 22 X86_AMX 24 POINTER 25 TARGET 26
    }
    /// The records of a constants block.
    constant {
        SET_TYPE 1 NULL 2 UNDEF 3 INT 4 WIDE_INT 5 FLOAT 6 AGGREGATE 7 STRING 8 C_STRING 9 BINARY 10
        CAST 11 EXTRACT_ELEMENT 14 INSERT_ELEMENT 15 SHUFFLE 16 RESIZING_SHUFFLE 19 BLOCK_ADDRESS 21
        DATA 22 POISON 26 DSO_LOCAL_EQUIVALENT 27 NO_CFI 29 INLINE_ASM 30 GEP_IN_RANGE 31 GEP 32
        SHORT_PTR_AUTH 33 PTR_AUTH 34 PLAIN_GEP 12 INBOUNDS_GEP 20
    }
    /// The records of a metadata block, specialised nodes aside.
    metadata {
        VALUE 2 TUPLE 3 NAME 4 DISTINCT_TUPLE 5 NAMED 10 STRINGS 35 GLOBAL_ATTACHMENT 36
        INDEX_OFFSET 38 INDEX 39 ARG_LIST 46
    }
    /// The records of a function block.
    function {
        BLOCK_COUNT 1 BINARY 2 CAST 3 EXTRACT_ELEMENT 6 INSERT_ELEMENT 7 SHUFFLE 8 RET 10 BR 11
        SWITCH 12 INVOKE 13 UNREACHABLE 15 PHI 16 ALLOCA 19 LOAD 20 VA_ARG 23 EXTRACT_VALUE 26
        INSERT_VALUE 27 COMPARE 28 SELECT 29 INDIRECT_BR 31 SAME_LOCATION 33 CALL 34 LOCATION 35
        FENCE 36 RESUME 39 ATOMIC_LOAD 41 GEP 43 STORE 44 ATOMIC_STORE 45 CMPXCHG 46 LANDING_PAD 47
        CLEANUP_RET 48 CATCH_RET 49 CATCH_PAD 50 CLEANUP_PAD 51 CATCH_SWITCH 52 BUNDLE 55 FNEG 56
        CALL_BR 57 FREEZE 58 ATOMIC_RMW 59 BLOCK_ADDRESS_USERS 60 FIRST_DEBUG_RECORD 61
        SIMPLE_DEBUG_VALUE 64
    }
}

/// The bits around the calling convention in the record of a call.
pub mod call {
    pub const TAIL: u64 = 1;
    pub const MUST_TAIL: u64 = 1 << 14;
    pub const EXPLICIT_TYPE: u64 = 1 << 15;
    pub const NO_TAIL: u64 = 1 << 16;
    pub const HAS_FLAGS: u64 = 1 << 17;
    /// An `invoke` has this bit instead of all the others.
    pub const INVOKE_EXPLICIT_TYPE: u64 = 1 << 13;
    /// In an operand bundle, that the next operand is metadata.
    pub const BUNDLED_METADATA: u64 = 1 << 31;
}

/// The position that an attribute group has when it is for a function as a whole. The result's is 0,
/// and the parameters' follow.
pub const FUNCTION_POSITION: u64 = u32::MAX as u64;

/// The version in the top byte of a `memory` attribute since `errnomem` became a location.
pub const MEMORY_VERSION: u64 = 1 << 56;
