//! The tables of operators, predicates and orderings.

use crate::keyword::keywords;

keywords! {
    /// An operator with two operands of one type. Floats share the codes of integers.
    pub enum BinaryOp {
        Add = "add" 0,
        Sub = "sub" 1,
        Mul = "mul" 2,
        UDiv = "udiv" 3,
        SDiv = "sdiv" 4,
        URem = "urem" 5,
        SRem = "srem" 6,
        Shl = "shl" 7,
        LShr = "lshr" 8,
        AShr = "ashr" 9,
        And = "and" 10,
        Or = "or" 11,
        Xor = "xor" 12,
        FAdd = "fadd" 0,
        FSub = "fsub" 1,
        FMul = "fmul" 2,
        FDiv = "fdiv" 4,
        FRem = "frem" 6,
    }
}

impl BinaryOp {
    /// Whether the operands are floating-point numbers.
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

keywords! {
    /// A conversion.
    pub enum CastOp {
        Trunc = "trunc" 0,
        ZExt = "zext" 1,
        SExt = "sext" 2,
        FpToUi = "fptoui" 3,
        FpToSi = "fptosi" 4,
        UiToFp = "uitofp" 5,
        SiToFp = "sitofp" 6,
        FpTrunc = "fptrunc" 7,
        FpExt = "fpext" 8,
        PtrToInt = "ptrtoint" 9,
        IntToPtr = "inttoptr" 10,
        BitCast = "bitcast" 11,
        AddrSpaceCast = "addrspacecast" 12,
        PtrToAddr = "ptrtoaddr" 13,
    }
}

keywords! {
    /// How `icmp` compares integers or pointers.
    pub enum IntPredicate {
        Eq = "eq" 32,
        Ne = "ne" 33,
        Ugt = "ugt" 34,
        Uge = "uge" 35,
        Ult = "ult" 36,
        Ule = "ule" 37,
        Sgt = "sgt" 38,
        Sge = "sge" 39,
        Slt = "slt" 40,
        Sle = "sle" 41,
    }
}

keywords! {
    /// How `fcmp` compares. With a NaN, the `o` forms are false and the `u` forms true.
    pub enum FloatPredicate {
        False = "false" 0,
        Oeq = "oeq" 1,
        Ogt = "ogt" 2,
        Oge = "oge" 3,
        Olt = "olt" 4,
        Ole = "ole" 5,
        One = "one" 6,
        Ord = "ord" 7,
        Uno = "uno" 8,
        Ueq = "ueq" 9,
        Ugt = "ugt" 10,
        Uge = "uge" 11,
        Ult = "ult" 12,
        Ule = "ule" 13,
        Une = "une" 14,
        True = "true" 15,
    }
}

keywords! {
    /// What `atomicrmw` does to memory.
    pub enum RmwOp {
        Xchg = "xchg" 0,
        Add = "add" 1,
        Sub = "sub" 2,
        And = "and" 3,
        Nand = "nand" 4,
        Or = "or" 5,
        Xor = "xor" 6,
        Max = "max" 7,
        Min = "min" 8,
        UMax = "umax" 9,
        UMin = "umin" 10,
        FAdd = "fadd" 11,
        FSub = "fsub" 12,
        FMax = "fmax" 13,
        FMin = "fmin" 14,
        UIncWrap = "uinc_wrap" 15,
        UDecWrap = "udec_wrap" 16,
        USubCond = "usub_cond" 17,
        USubSat = "usub_sat" 18,
        FMaximum = "fmaximum" 19,
        FMinimum = "fminimum" 20,
    }
}

impl RmwOp {
    /// Whether the operand must be a floating-point number.
    pub fn is_float(self) -> bool {
        self.name().starts_with('f')
    }
}

keywords! {
    /// How an atomic operation is ordered among others.
    #[derive(Default)]
    pub enum Ordering {
        /// This one is never written.
        #[default]
        NotAtomic = "notatomic" 0,
        Unordered = "unordered" 1,
        Monotonic = "monotonic" 2,
        Acquire = "acquire" 3,
        Release = "release" 4,
        AcqRel = "acq_rel" 5,
        SeqCst = "seq_cst" 6,
    }
}

keywords! {
    /// A promise or demand about turning a call into a jump.
    pub enum TailKind {
        Tail = "tail" 1,
        MustTail = "musttail" 2,
        NoTail = "notail" 3,
    }
}

keywords! {
    /// The kind of a debug record, which is written `#dbg_` and its name.
    pub enum DebugKind {
        Value = "value" 61,
        Declare = "declare" 62,
        Assign = "assign" 63,
        Label = "label" 65,
        DeclareValue = "declare_value" 66,
    }
}
