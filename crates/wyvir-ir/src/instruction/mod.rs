//! Instructions: an [`Op`] that says what is done, and one flat list of operands.

mod call;
mod convention;
mod flags;
mod keywords;
pub mod typing;

use std::sync::Arc;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::{Align, Block, Type, Value};
pub use call::{Bundle, Call, CallSite};
pub use convention::CallConv;
pub use flags::Flags;
pub use keywords::{
    BinaryOp, CastOp, DebugKind, FloatPredicate, IntPredicate, Ordering, RmwOp, TailKind,
};

/// The operands of an instruction. Up to two take no allocation.
pub type Operands = SmallVec<[Value; 2]>;

/// What an instruction does. Its place, name and metadata are in its [`Body`](crate::Body).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// The operation. Each variant of [`Op`] says what its operands are.
    pub op: Op,
    /// The type of the result, or `void`.
    pub ty: Type,
    /// The operands, blocks included.
    pub operands: Operands,
    /// Flags such as `nsw`, `fast` and `volatile`.
    pub flags: Flags,
}

/// An operation. The operands of each are listed in brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[dest]` or `[condition, then, else]`
    Br,
    /// `[value, default, case, dest, case, dest...]`
    Switch,
    /// `[address, dest...]`
    IndirectBr,
    /// `[callee, argument..., bundled..., normal, unwind]`
    Invoke(Arc<CallSite>),
    /// `[callee, argument..., bundled..., default, indirect...]`
    CallBr(Arc<CallSite>),
    /// `[exception]`
    Resume,
    /// `[parent pad, handler...]`, and last the unwind destination if it has one.
    CatchSwitch {
        /// Whether the last operand is an unwind destination.
        has_unwind: bool,
    },
    /// `[catchpad, dest]`
    CatchRet,
    /// `[cleanuppad]` or `[cleanuppad, unwind]`
    CleanupRet,
    /// `[]`
    Unreachable,

    /// `[value]`
    FNeg,
    /// `[left, right]`
    Binary(BinaryOp),
    /// `[value]`
    Cast(CastOp),
    /// `[left, right]`
    ICmp(IntPredicate),
    /// `[left, right]`
    FCmp(FloatPredicate),
    /// `[condition, then, else]`
    Select,
    /// `[value]`
    Freeze,
    /// `[value, block, value, block...]`
    Phi,

    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, mask]`, where the mask is a constant.
    ShuffleVector,
    /// `[aggregate]`, with the path of indices.
    ExtractValue(ThinVec<u32>),
    /// `[aggregate, member]`, with the path of indices.
    InsertValue(ThinVec<u32>),

    /// `[count]`, which is `i32 1` where the text gives none.
    Alloca(Box<Alloca>),
    /// `[address]`
    Load(Access),
    /// `[value, address]`
    Store(Access),
    /// `[]`
    Fence(Ordering, SyncScope),
    /// `[address, expected, new]`
    CmpXchg {
        /// The alignment, scope and the ordering on success.
        access: Access,
        /// The ordering on failure.
        failure: Ordering,
    },
    /// `[address, value]`
    AtomicRmw(RmwOp, Access),
    /// `getelementptr` over this source type: `[base, index...]`
    Gep(Type),

    /// `[callee, argument..., bundled...]`. An argument for a `metadata` parameter is either
    /// metadata or a plain value, which is taken as wrapped.
    Call(Arc<CallSite>),
    /// `[list]`
    VaArg,
    /// `[clause...]`. A clause of array type is a `filter`, and any other a `catch`.
    LandingPad,
    /// `[catchswitch, argument...]`
    CatchPad,
    /// `[parent pad, argument...]`
    CleanupPad,

    /// A debug record, which stands before the instruction that it describes and is not executed.
    /// Its location is the instruction's `!dbg`.
    ///
    /// A label has `[label]`, an assignment `[variable, expression, id, address, address expression,
    /// value...]`, and the others `[variable, expression, value...]`. An address or value is a plain
    /// value, or metadata (`!{}`) when there is none.
    Debug {
        /// Which record it is.
        kind: DebugKind,
        /// Whether the values are a `!DIArgList`. If not, there is exactly one.
        list: bool,
    },
}

/// What an `alloca` reserves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Alloca {
    /// The type of each element.
    pub ty: Type,
    /// The alignment of the slot.
    pub align: Align,
}

/// How memory is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The alignment that the address is promised to have.
    pub align: Align,
    /// The atomic ordering, if any.
    pub ordering: Ordering,
    /// Whom an atomic access synchronises with.
    pub scope: SyncScope,
}

impl Access {
    /// An access that is not atomic.
    pub const fn plain(align: Align) -> Self {
        Self { align, ordering: Ordering::NotAtomic, scope: SyncScope::SYSTEM }
    }
}

/// A synchronisation scope. [`Module::sync_scope`](crate::Module::sync_scope) gives a target's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncScope(pub(crate) u16);

impl SyncScope {
    /// `syncscope("singlethread")`: only this thread's signal handlers.
    pub const SINGLE_THREAD: Self = Self(0);
    /// Every thread, which is the default.
    pub const SYSTEM: Self = Self(1);
}

impl DebugKind {
    /// How many operands of a record come before its values.
    pub const fn fixed_operands(self) -> usize {
        match self {
            Self::Label => 1,
            Self::Assign => 5,
            Self::Value | Self::Declare | Self::DeclareValue => 2,
        }
    }
}

impl Op {
    /// The opcode as LLVM's assembly spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Ret => "ret",
            Self::Br => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::Resume => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet => "catchret",
            Self::CleanupRet => "cleanupret",
            Self::Unreachable => "unreachable",
            Self::FNeg => "fneg",
            Self::Binary(op) => op.name(),
            Self::Cast(op) => op.name(),
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Phi => "phi",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::Alloca(_) => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Fence(..) => "fence",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::Gep(_) => "getelementptr",
            Self::Call(_) => "call",
            Self::VaArg => "va_arg",
            Self::LandingPad => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
            Self::Debug { kind: DebugKind::Value, .. } => "#dbg_value",
            Self::Debug { kind: DebugKind::Declare, .. } => "#dbg_declare",
            Self::Debug { kind: DebugKind::Assign, .. } => "#dbg_assign",
            Self::Debug { kind: DebugKind::Label, .. } => "#dbg_label",
            Self::Debug { kind: DebugKind::DeclareValue, .. } => "#dbg_declare_value",
        }
    }

    /// Whether this operation ends a block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        use Op::*;
        matches!(self, Ret | Br | Switch | IndirectBr | Invoke(_) | CallBr(_) | Unreachable)
            || matches!(self, Resume | CatchSwitch { .. } | CatchRet | CleanupRet)
    }

    /// Whether this operation is where an exception arrives.
    #[inline]
    pub fn is_exception_pad(&self) -> bool {
        matches!(self, Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. })
    }

    /// Whether this is a debug record.
    #[inline]
    pub fn is_debug(&self) -> bool {
        matches!(self, Op::Debug { .. })
    }
}

impl Instruction {
    /// An instruction with no flags. Nothing is checked; the verifier does that.
    #[inline]
    pub fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        Self { op, ty, operands: Operands::from_slice(operands), flags: Flags::empty() }
    }

    /// A stand-in for an instruction of which only the type is known so far.
    pub(crate) fn placeholder(ty: Type) -> Self {
        Self::new(Op::Unreachable, ty, &[])
    }

    /// The blocks that a terminator can go to, once for each edge.
    #[inline]
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        let operands = if self.op.is_terminator() { &self.operands[..] } else { &[] };
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// A phi's values, each with the block that it comes from.
    pub fn incoming(&self) -> impl Iterator<Item = (Value, Block)> + Clone {
        self.pairs(if matches!(self.op, Op::Phi) { 0 } else { usize::MAX })
    }

    /// A switch's cases, each with its destination.
    pub fn cases(&self) -> impl Iterator<Item = (Value, Block)> + Clone {
        self.pairs(if matches!(self.op, Op::Switch) { 2 } else { usize::MAX })
    }

    fn pairs(&self, start: usize) -> impl Iterator<Item = (Value, Block)> + Clone {
        let pairs = self.operands.get(start..).unwrap_or_default().chunks_exact(2);
        pairs.filter_map(|pair| Some((pair[0], pair[1].as_block()?)))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_instruction_fills_one_cache_line() {
        assert_eq!(size_of::<super::Instruction>(), 64);
    }
}
