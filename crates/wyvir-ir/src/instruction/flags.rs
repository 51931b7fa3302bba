//! The optional flags of instructions, and which instruction takes which.

use super::{BinaryOp, CastOp, Op};

bitflags::bitflags! {
    /// The flags of an instruction or a constant expression.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// `reassoc`
        const REASSOC = 1 << 0;
        /// `nnan`
        const NNAN = 1 << 1;
        /// `ninf`
        const NINF = 1 << 2;
        /// `nsz`
        const NSZ = 1 << 3;
        /// `arcp`
        const ARCP = 1 << 4;
        /// `contract`
        const CONTRACT = 1 << 5;
        /// `afn`
        const AFN = 1 << 6;
        /// `fast`: all seven fast-math flags.
        const FAST = (1 << 7) - 1;
        /// `nusw`
        const NUSW = 1 << 7;
        /// `inbounds`, which includes `nusw`.
        const INBOUNDS = 1 << 8 | Self::NUSW.bits();
        /// `nuw`
        const NUW = 1 << 9;
        /// `nsw`
        const NSW = 1 << 10;
        /// `exact`
        const EXACT = 1 << 11;
        /// `disjoint`
        const DISJOINT = 1 << 12;
        /// `nneg`
        const NNEG = 1 << 13;
        /// `samesign`
        const SAMESIGN = 1 << 14;
        /// `weak`
        const WEAK = 1 << 15;
        /// `volatile`
        const VOLATILE = 1 << 16;
        /// `inalloca`
        const INALLOCA = 1 << 17;
        /// `swifterror`
        const SWIFTERROR = 1 << 18;
        /// `cleanup`, on a landing pad.
        const CLEANUP = 1 << 19;
    }
}

impl Flags {
    /// Each flag with its keyword, in the order in which LLVM prints them.
    pub const KEYWORDS: &[(Self, &str)] = &[
        (Self::FAST, "fast"),
        (Self::REASSOC, "reassoc"),
        (Self::NNAN, "nnan"),
        (Self::NINF, "ninf"),
        (Self::NSZ, "nsz"),
        (Self::ARCP, "arcp"),
        (Self::CONTRACT, "contract"),
        (Self::AFN, "afn"),
        (Self::INBOUNDS, "inbounds"),
        (Self::NUSW, "nusw"),
        (Self::NUW, "nuw"),
        (Self::NSW, "nsw"),
        (Self::EXACT, "exact"),
        (Self::DISJOINT, "disjoint"),
        (Self::NNEG, "nneg"),
        (Self::SAMESIGN, "samesign"),
        (Self::WEAK, "weak"),
        (Self::VOLATILE, "volatile"),
        (Self::INALLOCA, "inalloca"),
        (Self::SWIFTERROR, "swifterror"),
        (Self::CLEANUP, "cleanup"),
    ];

    /// The flag that has this keyword.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Self::KEYWORDS.iter().find(|row| row.1 == keyword).map(|row| row.0)
    }

    /// The fewest keywords that spell these flags, in LLVM's order.
    pub fn keywords(mut self) -> impl Iterator<Item = &'static str> {
        let rows = if self.is_empty() { &[] } else { Self::KEYWORDS };
        let mut take = move |flag| {
            let is_left = self.contains(flag);
            if is_left {
                self.remove(flag);
            }
            is_left
        };
        rows.iter().filter(move |row| take(row.0)).map(|row| row.1)
    }
}

impl Op {
    /// The flags that this operation may have. On `select`, `phi` and `call` the fast-math flags
    /// also need a floating-point result.
    pub fn allowed_flags(&self) -> Flags {
        use BinaryOp::*;
        match self {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem)
            | Op::Cast(CastOp::FpTrunc | CastOp::FpExt)
            | Op::FNeg
            | Op::FCmp(_)
            | Op::Select
            | Op::Phi
            | Op::Call(_) => Flags::FAST,
            Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep(_) => Flags::INBOUNDS | Flags::NUW,
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => Flags::VOLATILE,
            Op::CmpXchg { .. } => Flags::WEAK | Flags::VOLATILE,
            Op::Alloca(_) => Flags::INALLOCA | Flags::SWIFTERROR,
            Op::LandingPad => Flags::CLEANUP,
            _ => Flags::empty(),
        }
    }
}
