//! [`View`]: an instruction with its operands told apart.

use crate::instruction::{
    Access, BinaryOp, Call, CastOp, DebugKind, FloatPredicate, IntPredicate, Op, Ordering, RmwOp,
    SyncScope,
};
use crate::{Align, Block, Instruction, Md, Type, Value};

/// An instruction with its operands named, for `match`.
///
/// Its result type and flags stay in the [`Instruction`], as do a phi's
/// [`incoming`](Instruction::incoming) values and a switch's [`cases`](Instruction::cases).
///
/// ```
/// use wyvir_ir::edit::View;
/// use wyvir_ir::instruction::{BinaryOp, Op};
/// use wyvir_ir::{Body, Instruction, Type};
///
/// let x = Body::new(&[Type::I32]).arg(0).unwrap().into();
/// let twice = Instruction::new(Op::Binary(BinaryOp::Add), Type::I32, &[x, x]);
/// assert!(matches!(twice.view(), View::Binary { op: BinaryOp::Add, left, right } if left == right));
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's syntax names its fields")]
pub enum View<'a> {
    /// `ret value`, or `ret void`
    Ret { value: Option<Value> },
    /// `br dest`
    Br { dest: Block },
    /// `br condition, then, otherwise`
    CondBr { condition: Value, then: Block, otherwise: Block },
    /// `switch value, default [...]`
    Switch { value: Value, default: Block },
    /// `indirectbr address, [dests]`
    IndirectBr { address: Value, dests: &'a [Value] },
    /// `invoke call to normal unwind unwind`
    Invoke { call: Call<'a>, normal: Block, unwind: Block },
    /// `callbr call to default [indirect]`
    CallBr { call: Call<'a>, default: Block, indirect: &'a [Value] },
    /// `resume exception`
    Resume { exception: Value },
    /// `catchswitch within parent [handlers] unwind unwind`
    CatchSwitch { parent: Value, handlers: &'a [Value], unwind: Option<Block> },
    /// `catchret from pad to dest`
    CatchRet { pad: Value, dest: Block },
    /// `cleanupret from pad unwind unwind`
    CleanupRet { pad: Value, unwind: Option<Block> },
    /// `unreachable`
    Unreachable,
    /// `fneg value`
    FNeg { value: Value },
    /// `op left, right`
    Binary { op: BinaryOp, left: Value, right: Value },
    /// `op value to to`
    Cast { op: CastOp, value: Value, to: &'a Type },
    /// `icmp predicate left, right`
    ICmp { predicate: IntPredicate, left: Value, right: Value },
    /// `fcmp predicate left, right`
    FCmp { predicate: FloatPredicate, left: Value, right: Value },
    /// `select condition, then, otherwise`
    Select { condition: Value, then: Value, otherwise: Value },
    /// `freeze value`
    Freeze { value: Value },
    /// `phi [...]`
    Phi,
    /// `extractelement vector, index`
    ExtractElement { vector: Value, index: Value },
    /// `insertelement vector, element, index`
    InsertElement { vector: Value, element: Value, index: Value },
    /// `shufflevector left, right, mask`
    ShuffleVector { left: Value, right: Value, mask: Value },
    /// `extractvalue aggregate, path`
    ExtractValue { aggregate: Value, path: &'a [u32] },
    /// `insertvalue aggregate, member, path`
    InsertValue { aggregate: Value, member: Value, path: &'a [u32] },
    /// `alloca ty, count, align`
    Alloca { ty: &'a Type, count: Value, align: Align },
    /// `load ty, address access`
    Load { ty: &'a Type, address: Value, access: Access },
    /// `store value, address access`
    Store { value: Value, address: Value, access: Access },
    /// `fence scope ordering`
    Fence { ordering: Ordering, scope: SyncScope },
    /// `cmpxchg address, expected, new access failure`
    CmpXchg { address: Value, expected: Value, new: Value, access: Access, failure: Ordering },
    /// `atomicrmw op address, value access`
    AtomicRmw { op: RmwOp, address: Value, value: Value, access: Access },
    /// `getelementptr source, base, indices`
    Gep { source: &'a Type, base: Value, indices: &'a [Value] },
    /// `call`
    Call(Call<'a>),
    /// `va_arg list, ty`
    VaArg { list: Value, ty: &'a Type },
    /// `landingpad clauses`
    LandingPad { clauses: &'a [Value] },
    /// `catchpad within switch [args]`
    CatchPad { switch: Value, args: &'a [Value] },
    /// `cleanuppad within parent [args]`
    CleanupPad { parent: Value, args: &'a [Value] },
    /// `#dbg_label(label)`
    DebugLabel { label: Md },
    /// `#dbg_kind(values, variable, expression)`, for every other kind of debug record.
    DebugVariable { kind: DebugKind, variable: Md, expression: Md, values: &'a [Value] },
    /// An instruction whose operands do not fit its operation, which the verifier rejects.
    Malformed,
}

impl Instruction {
    /// The instruction with its operands named.
    pub fn view(&self) -> View<'_> {
        self.well_formed_view().unwrap_or(View::Malformed)
    }

    fn well_formed_view(&self) -> Option<View<'_>> {
        let (ty, block) = (&self.ty, Value::as_block);
        Some(match (&self.op, &self.operands[..]) {
            (Op::Ret, value @ ([] | [_])) => View::Ret { value: value.first().copied() },
            (Op::Br, &[dest]) => View::Br { dest: block(dest)? },
            (Op::Br, &[condition, then, otherwise]) => {
                View::CondBr { condition, then: block(then)?, otherwise: block(otherwise)? }
            }
            (Op::Switch, &[value, default, ref cases @ ..]) if cases.len() % 2 == 0 => {
                View::Switch { value, default: block(default)? }
            }
            (Op::IndirectBr, &[address, ref dests @ ..]) => View::IndirectBr { address, dests },
            (Op::Invoke(_), &[.., normal, unwind]) => {
                let call = self.as_call()?;
                View::Invoke { call, normal: block(normal)?, unwind: block(unwind)? }
            }
            (Op::CallBr(_), _) => {
                let call = self.as_call()?;
                View::CallBr { call, default: block(call.dests[0])?, indirect: &call.dests[1..] }
            }
            (Op::Resume, &[exception]) => View::Resume { exception },
            (Op::CatchSwitch { has_unwind: true }, &[parent, ref handlers @ .., unwind]) => {
                View::CatchSwitch { parent, handlers, unwind: Some(block(unwind)?) }
            }
            (Op::CatchSwitch { has_unwind: false }, &[parent, ref handlers @ ..]) => {
                View::CatchSwitch { parent, handlers, unwind: None }
            }
            (Op::CatchRet, &[pad, dest]) => View::CatchRet { pad, dest: block(dest)? },
            (Op::CleanupRet, &[pad]) => View::CleanupRet { pad, unwind: None },
            (Op::CleanupRet, &[pad, to]) => View::CleanupRet { pad, unwind: Some(block(to)?) },
            (Op::Unreachable, []) => View::Unreachable,
            (Op::FNeg, &[value]) => View::FNeg { value },
            (&Op::Binary(op), &[left, right]) => View::Binary { op, left, right },
            (&Op::Cast(op), &[value]) => View::Cast { op, value, to: ty },
            (&Op::ICmp(predicate), &[left, right]) => View::ICmp { predicate, left, right },
            (&Op::FCmp(predicate), &[left, right]) => View::FCmp { predicate, left, right },
            (Op::Select, &[condition, then, otherwise]) => {
                View::Select { condition, then, otherwise }
            }
            (Op::Freeze, &[value]) => View::Freeze { value },
            (Op::Phi, pairs) if pairs.len() % 2 == 0 => View::Phi,
            (Op::ExtractElement, &[vector, index]) => View::ExtractElement { vector, index },
            (Op::InsertElement, &[vector, element, index]) => {
                View::InsertElement { vector, element, index }
            }
            (Op::ShuffleVector, &[left, right, mask]) => View::ShuffleVector { left, right, mask },
            (Op::ExtractValue(path), &[aggregate]) => View::ExtractValue { aggregate, path },
            (Op::InsertValue(path), &[aggregate, member]) => {
                View::InsertValue { aggregate, member, path }
            }
            (Op::Alloca(slot), &[count]) => View::Alloca { ty: &slot.ty, count, align: slot.align },
            (&Op::Load(access), &[address]) => View::Load { ty, address, access },
            (&Op::Store(access), &[value, address]) => View::Store { value, address, access },
            (&Op::Fence(ordering, scope), []) => View::Fence { ordering, scope },
            (&Op::CmpXchg { access, failure }, &[address, expected, new]) => {
                View::CmpXchg { address, expected, new, access, failure }
            }
            (&Op::AtomicRmw(op, access), &[address, value]) => {
                View::AtomicRmw { op, address, value, access }
            }
            (Op::Gep(source), &[base, ref indices @ ..]) => View::Gep { source, base, indices },
            (Op::Call(_), _) => View::Call(self.as_call()?),
            (Op::VaArg, &[list]) => View::VaArg { list, ty },
            (Op::LandingPad, clauses) => View::LandingPad { clauses },
            (Op::CatchPad, &[switch, ref args @ ..]) => View::CatchPad { switch, args },
            (Op::CleanupPad, &[parent, ref args @ ..]) => View::CleanupPad { parent, args },
            (Op::Debug { kind: DebugKind::Label, .. }, &[label]) => {
                View::DebugLabel { label: label.as_metadata()? }
            }
            (&Op::Debug { kind, .. }, all @ [variable, expression, ..])
                if kind != DebugKind::Label =>
            {
                View::DebugVariable {
                    kind,
                    variable: variable.as_metadata()?,
                    expression: expression.as_metadata()?,
                    values: all.get(kind.fixed_operands()..)?,
                }
            }
            _ => return None,
        })
    }
}
