//! Terminators, phis and exception pads.

use super::{Builder, Operand, OperandList};
use crate::constant::ConstKind;
use crate::instruction::{Flags, Op, Operands};
use crate::verify::check_instruction;
use crate::{Block, Constant, Inst, Instruction, Type, Value};

/// Terminators and phis.
impl Builder<'_> {
    /// Returns a value.
    #[track_caller]
    pub fn ret(&mut self, value: impl Into<Operand>) -> Inst {
        let value =
            self.value_as(value.into(), |b| Some(b.module[b.func()].signature().ret.clone()));
        self.emit_op(Op::Ret, Type::Void, &[value])
    }

    /// Returns from a `void` function.
    #[track_caller]
    pub fn ret_void(&mut self) -> Inst {
        self.emit_op(Op::Ret, Type::Void, &[])
    }

    /// Goes to a block.
    #[track_caller]
    pub fn br(&mut self, dest: Block) -> Inst {
        match self.quick_br(dest) {
            Some(inst) => inst,
            None => self.emit_op(Op::Br, Type::Void, &[dest.into()]),
        }
    }

    /// Goes to `then` if the `i1` condition holds, and to `otherwise` if not.
    #[track_caller]
    pub fn cond_br(
        &mut self,
        condition: impl Into<Operand>,
        then: Block,
        otherwise: Block,
    ) -> Inst {
        let condition = self.value_as(condition.into(), |_| Some(Type::I1));
        let operands = [condition, then.into(), otherwise.into()];
        match self.quick_cond_br(operands) {
            Some(inst) => inst,
            None => self.emit_op(Op::Br, Type::Void, &operands),
        }
    }

    /// Goes to the block of the case that equals `value`, or else to `default`.
    #[track_caller]
    pub fn switch<C: Into<Operand>>(
        &mut self,
        value: impl Into<Operand>,
        default: Block,
        cases: impl IntoIterator<Item = (C, Block)>,
    ) -> Inst {
        let value = self.value(value);
        let mut operands = Operands::from_buf([value, default.into()]);
        for (case, dest) in cases {
            operands.extend([self.value_like(case.into(), value), dest.into()]);
        }
        self.emit_list(Op::Switch, Type::Void, operands)
    }

    /// Adds a case to a `switch`.
    #[track_caller]
    pub fn add_case(&mut self, switch: Inst, case: impl Into<Operand>, dest: Block) {
        let found = self.body().get(switch).ok().filter(|data| data.op == Op::Switch);
        let Some(&[value, default]) = found.and_then(|data| data.operands.first_chunk()) else {
            self.misuse("`add_case` needs a `switch` of this function");
            return;
        };
        let case = self.value_like(case.into(), value);
        self.extend(switch, &[value, default], &[case, dest.into()]);
    }

    /// Goes to the block whose [`block_address`](Self::block_address) this is, one of `dests`.
    #[track_caller]
    pub fn indirect_br(&mut self, address: impl Into<Operand>, dests: &[Block]) -> Inst {
        let operands = with_blocks(self.value(address), dests);
        self.emit_list(Op::IndirectBr, Type::Void, operands)
    }

    /// The address of a block of this function, as a constant.
    #[track_caller]
    pub fn block_address(&mut self, block: Block) -> Value {
        if let Err(bad) = self.body().check(block) {
            return self.misuse(bad).into();
        }
        let function = self.func().global();
        let ty = self.module[function].ty().clone();
        self.value(Constant { ty, kind: ConstKind::BlockAddress { function, block } })
    }

    /// Promises that this place is never reached.
    #[track_caller]
    pub fn unreachable(&mut self) -> Inst {
        self.emit_op(Op::Unreachable, Type::Void, &[])
    }

    /// A value that depends on the block that came before, to be completed by
    /// [`add_incoming`](Self::add_incoming). A [`variable`](Self::variable) makes its own phis.
    #[track_caller]
    pub fn phi(&mut self, ty: impl Into<Type>) -> Value {
        self.emit_list(Op::Phi, ty.into(), Vec::with_capacity(4).into()).into()
    }

    /// Says that `phi` is `value` when `from` came before its block.
    #[track_caller]
    pub fn add_incoming(&mut self, phi: impl Into<Value>, value: impl Into<Operand>, from: Block) {
        let phi = phi.into();
        let value = self.value_like(value.into(), phi);
        if self.quick_incoming(phi, value, from).is_none() {
            match self.instruction(phi).filter(|&it| self.body()[it].op == Op::Phi) {
                Some(phi) => self.extend(phi, &[], &[value, from.into()]),
                None => _ = self.misuse("`add_incoming` needs a `phi` of this function"),
            }
        }
    }

    /// Appends operands to an instruction. They are checked as if only `fixed` came before them, so
    /// that the cost does not grow with the instruction.
    #[track_caller]
    fn extend(&mut self, inst: Inst, fixed: &[Value], more: &[Value]) {
        let function = &self.module[self.func()];
        let Instruction { op, ty, .. } = &function.body[inst];
        let mut sample = Instruction::new(op.clone(), ty.clone(), fixed);
        sample.operands.extend_from_slice(more);
        match check_instruction(self.module, Some(function), &sample) {
            Ok(()) => self.body_mut().push_operands(inst, more),
            Err(problem) => _ = self.misuse(problem),
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn emit_list(&mut self, op: Op, ty: Type, operands: Operands) -> Inst {
        self.emit(Instruction { op, ty, operands, flags: Flags::empty() })
    }
}

fn with_blocks<'a>(first: Value, blocks: impl IntoIterator<Item = &'a Block>) -> Operands {
    std::iter::once(first).chain(blocks.into_iter().map(|&block| block.into())).collect()
}

/// Exceptions. See also [`invoke`](Self::invoke).
impl Builder<'_> {
    /// Sets the routine that decides which of this function's pads an exception goes to, such as
    /// `__gxx_personality_v0`.
    #[track_caller]
    pub fn set_personality(&mut self, routine: impl Into<Value>) {
        let (routine, func) = (routine.into(), self.func());
        if routine.is_constant() && self.ty(routine).is_ptr() {
            self.module[func].personality = Some(routine);
        } else {
            self.misuse("a personality must be a function of this module");
        }
    }

    /// Starts the block that an `invoke` unwinds to. `ty` is mostly `{ ptr, i32 }`. A clause is the
    /// type info to catch, null to catch all, or an array to filter by. With `cleanup`, the block is
    /// entered even if no clause matches.
    #[track_caller]
    pub fn landing_pad(
        &mut self,
        ty: impl Into<Type>,
        cleanup: bool,
        clauses: impl OperandList,
    ) -> Value {
        let mut operands = Operands::new();
        self.push_values(&mut operands, clauses, &[]);
        let flags = if cleanup { Flags::CLEANUP } else { Flags::empty() };
        self.emit(Instruction { op: Op::LandingPad, ty: ty.into(), operands, flags }).into()
    }

    /// Carries on unwinding with the exception that a landing pad gave.
    #[track_caller]
    pub fn resume(&mut self, exception: impl Into<Operand>) -> Inst {
        let exception = self.value(exception);
        self.emit_op(Op::Resume, Type::Void, &[exception])
    }

    /// `catchswitch`: tries each handler, then unwinds to a block or with `None` to the caller.
    #[track_caller]
    pub fn catch_switch(
        &mut self,
        parent: Option<Value>,
        handlers: &[Block],
        unwind: Option<Block>,
    ) -> Value {
        let operands = with_blocks(self.pad_or_none(parent), handlers.iter().chain(&unwind));
        self.emit_list(Op::CatchSwitch { has_unwind: unwind.is_some() }, Type::Token, operands)
            .into()
    }

    /// `catchpad`: starts a handler of a [`catch_switch`](Self::catch_switch).
    #[track_caller]
    pub fn catch_pad(&mut self, switch: Value, args: impl OperandList) -> Value {
        self.pad(Op::CatchPad, switch, args)
    }

    /// `cleanuppad`: starts a cleanup, within another pad or none.
    #[track_caller]
    pub fn cleanup_pad(&mut self, parent: Option<Value>, args: impl OperandList) -> Value {
        let parent = self.pad_or_none(parent);
        self.pad(Op::CleanupPad, parent, args)
    }

    /// `catchret`: ends a handler and goes to a block.
    #[track_caller]
    pub fn catch_ret(&mut self, pad: Value, dest: Block) -> Inst {
        self.emit_op(Op::CatchRet, Type::Void, &[pad, dest.into()])
    }

    /// `cleanupret`: ends a cleanup and unwinds to a block or with `None` to the caller.
    #[track_caller]
    pub fn cleanup_ret(&mut self, pad: Value, unwind: Option<Block>) -> Inst {
        self.emit_list(Op::CleanupRet, Type::Void, with_blocks(pad, &unwind))
    }

    #[track_caller]
    fn pad(&mut self, op: Op, parent: Value, args: impl OperandList) -> Value {
        let mut operands = Operands::from_slice(&[parent]);
        self.push_values(&mut operands, args, &[]);
        self.emit_list(op, Type::Token, operands).into()
    }

    fn pad_or_none(&mut self, pad: Option<Value>) -> Value {
        pad.unwrap_or_else(|| self.module.constants.add(Constant::zero(Type::Token)))
    }
}
