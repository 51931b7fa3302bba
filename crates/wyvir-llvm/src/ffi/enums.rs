//! The values of the C API's enumerations that we use. LLVM never renumbers them.

/// `LLVMLinkage`.
pub(crate) mod linkage {
    pub(crate) const AVAILABLE_EXTERNALLY: i32 = 1;
    pub(crate) const INTERNAL: i32 = 8;
    pub(crate) const PRIVATE: i32 = 9;
    pub(crate) const COMMON: i32 = 14;
}

/// `LLVMOpcode`.
pub(crate) mod opcode {
    pub(crate) const BR: i32 = 2;
    pub(crate) const INVOKE: i32 = 5;
    pub(crate) const UNREACHABLE: i32 = 7;
    pub(crate) const ALLOCA: i32 = 26;
    pub(crate) const LOAD: i32 = 27;
    pub(crate) const STORE: i32 = 28;
    pub(crate) const GET_ELEMENT_PTR: i32 = 29;
    pub(crate) const CALL: i32 = 45;
    pub(crate) const VA_ARG: i32 = 49;
    pub(crate) const LANDING_PAD: i32 = 59;
    pub(crate) const CLEANUP_PAD: i32 = 64;
    pub(crate) const CATCH_SWITCH: i32 = 65;
    pub(crate) const CALL_BR: i32 = 67;
}

/// `LLVMTypeKind`.
pub(crate) mod type_kind {
    pub(crate) const VOID: i32 = 0;
    pub(crate) const HALF: i32 = 1;
    pub(crate) const FLOAT: i32 = 2;
    pub(crate) const DOUBLE: i32 = 3;
    pub(crate) const X86_FP80: i32 = 4;
    pub(crate) const FP128: i32 = 5;
    pub(crate) const PPC_FP128: i32 = 6;
    pub(crate) const LABEL: i32 = 7;
    pub(crate) const INTEGER: i32 = 8;
    pub(crate) const FUNCTION: i32 = 9;
    pub(crate) const STRUCT: i32 = 10;
    pub(crate) const ARRAY: i32 = 11;
    pub(crate) const POINTER: i32 = 12;
    pub(crate) const VECTOR: i32 = 13;
    pub(crate) const METADATA: i32 = 14;
    pub(crate) const TOKEN: i32 = 16;
    pub(crate) const SCALABLE_VECTOR: i32 = 17;
    pub(crate) const BFLOAT: i32 = 18;
    pub(crate) const X86_AMX: i32 = 19;
    pub(crate) const TARGET: i32 = 20;
}

/// `LLVMValueKind`.
pub(crate) mod value_kind {
    pub(crate) const FUNCTION: i32 = 5;
    pub(crate) const GLOBAL_ALIAS: i32 = 6;
    pub(crate) const GLOBAL_VARIABLE: i32 = 8;
    pub(crate) const CONSTANT_EXPR: i32 = 10;
    pub(crate) const CONSTANT_VECTOR: i32 = 13;
    /// A block address, `undef`, `zeroinitializer`, a vector of numbers, an integer, a float,
    /// `null` and `poison`.
    pub(crate) const LITERALS: [i32; 8] = [9, 14, 15, 17, 18, 19, 20, 25];
}
