//! Looking through what leaves an address as it is.

use crate::constant::{ConstKind, Constant};
use crate::instruction::{CastOp, Flags, Op};
use crate::limits::MAX_NESTING;
use crate::{Body, Instruction, Module, Value};

impl Module {
    /// The instruction or constant expression that computes `value`.
    pub(crate) fn operation<'a>(
        &'a self,
        body: impl Into<Option<&'a Body>>,
        value: Value,
    ) -> Option<&'a Instruction> {
        match self.constants.of(value) {
            Some(Constant { kind: ConstKind::Expr(expr), .. }) => Some(&expr.inst),
            _ => body.into()?.get(value.as_inst()?).ok(),
        }
    }

    /// `value` without pointer casts and offsets of zero.
    pub(crate) fn strip_address<'a>(
        &'a self,
        body: impl Into<Option<&'a Body>>,
        value: Value,
    ) -> Value {
        let is_zero = |&index: &Value| self.constants.of(index).is_some_and(Constant::is_zero);
        self.strip(body.into(), value, |gep| gep.operands[1..].iter().all(is_zero))
    }

    /// `value` without pointer casts and `inbounds` offsets.
    pub(super) fn strip_offsets(&self, body: &Body, value: Value) -> Value {
        self.strip(Some(body), value, |gep| gep.flags.contains(Flags::INBOUNDS))
    }

    fn strip(
        &self,
        body: Option<&Body>,
        value: Value,
        passes: impl Fn(&Instruction) -> bool,
    ) -> Value {
        let inner = |&value: &Value| {
            let inst = self.operation(body, value)?;
            let base = *inst.operands.first()?;
            let is_cast = matches!(inst.op, Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast));
            let is_offset = matches!(inst.op, Op::Gep(_)) && passes(inst);
            (inst.ty.is_ptr() && (is_cast || is_offset)).then_some(base)
        };
        // Unreachable code can go round in a circle.
        std::iter::successors(Some(value), inner).take(MAX_NESTING as usize).last().unwrap_or(value)
    }
}
