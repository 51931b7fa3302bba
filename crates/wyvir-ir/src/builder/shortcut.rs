//! Short cuts for the commonest case: an instruction on scalars, at the end of a block.
//!
//! Each recognises only what is plainly valid and gives `None` for anything else, which then takes the
//! general way. So the rules and their messages stay the verifier's, and debug builds check that it
//! agrees.

use super::{Builder, Position};
use crate::constant::Constants;
use crate::instruction::{
    Access, BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, Operands, typing,
};
use crate::metadata::MdKind;
use crate::types::FloatKind;
use crate::verify::check_instruction;
use crate::{Block, Body, Inst, Instruction, Module, Type, Value};

/// A type that needs no cloning or dropping.
#[derive(Clone, Copy, PartialEq)]
enum Plain {
    Void,
    Int(u32),
    Float(FloatKind),
    Ptr,
}

impl Plain {
    #[inline(always)]
    fn of(ty: &Type) -> Option<Self> {
        match *ty {
            Type::Int(bits) => Some(Self::Int(bits)),
            Type::Float(kind) => Some(Self::Float(kind)),
            Type::Ptr { space: 0, .. } if ty.pointee().is_none() => Some(Self::Ptr),
            _ => None,
        }
    }

    /// The type that two numbers both have.
    #[inline(always)]
    fn shared(left: &Type, right: &Type) -> Option<Self> {
        match (left, right) {
            (Type::Int(a), Type::Int(b)) if a == b => Some(Self::Int(*a)),
            (Type::Float(a), Type::Float(b)) if a == b => Some(Self::Float(*a)),
            _ => None,
        }
    }

    #[inline(always)]
    fn ty(self) -> Type {
        match self {
            Self::Void => Type::Void,
            Self::Int(bits) => Type::Int(bits),
            Self::Float(kind) => Type::Float(kind),
            Self::Ptr => Type::PTR,
        }
    }
}

/// The type of a local value or a constant.
#[inline(always)]
fn type_of<'a>(body: &'a Body, constants: &'a Constants, value: Value) -> Option<&'a Type> {
    if let Some(inst) = value.as_inst() {
        Some(&body.get(inst).ok()?.ty)
    } else if let Some(constant) = value.as_const() {
        Some(&constants.get(constant).ok()?.ty)
    } else if let Some(block) = value.as_block() {
        body.is_placed(block).then_some(&Type::Label)
    } else {
        body.local_type(value)?.ok()
    }
}

impl Builder<'_> {
    pub(super) fn quick_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Inst> {
        self.quick(
            || Op::Binary(op),
            [left, right],
            |[left, right]| Plain::shared(left, right).filter(|_| left.is_float() == op.is_float()),
        )
    }

    pub(super) fn quick_icmp(
        &mut self,
        how: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<Inst> {
        self.quick(
            || Op::ICmp(how),
            [left, right],
            |[left, right]| {
                matches!(Plain::shared(left, right)?, Plain::Int(_)).then_some(Plain::Int(1))
            },
        )
    }

    pub(super) fn quick_fcmp(
        &mut self,
        how: FloatPredicate,
        left: Value,
        right: Value,
    ) -> Option<Inst> {
        self.quick(
            || Op::FCmp(how),
            [left, right],
            |[left, right]| {
                matches!(Plain::shared(left, right)?, Plain::Float(_)).then_some(Plain::Int(1))
            },
        )
    }

    pub(super) fn quick_cast(&mut self, op: CastOp, value: Value, to: &Type) -> Option<Inst> {
        self.quick(
            || Op::Cast(op),
            [value],
            |[from]| Plain::of(to).filter(|_| typing::cast_is_valid(op, from, to)),
        )
    }

    pub(super) fn quick_select(&mut self, operands: [Value; 3]) -> Option<Inst> {
        let is_plain = self.state.modifiers.flags.is_empty();
        self.quick(
            || Op::Select,
            operands,
            |[condition, then, otherwise]| {
                Plain::shared(then, otherwise)
                    .filter(|_| is_plain && matches!(condition, Type::Int(1)))
            },
        )
    }

    pub(super) fn quick_load(&mut self, access: Access, ty: &Type, address: Value) -> Option<Inst> {
        self.quick(
            || Op::Load(access),
            [address],
            |[address]| Plain::of(ty).filter(|_| address.is_ptr()),
        )
    }

    pub(super) fn quick_store(
        &mut self,
        access: Access,
        value: Value,
        address: Value,
    ) -> Option<Inst> {
        self.quick(
            || Op::Store(access),
            [value, address],
            |[value, address]| {
                (Plain::of(value).is_some() && address.is_ptr()).then_some(Plain::Void)
            },
        )
    }

    pub(super) fn quick_gep(&mut self, source: &Type, operands: &[Value]) -> Option<Inst> {
        let source = Plain::of(source)?;
        let flags = self.state.modifiers.flags;
        let is_whole = flags.is_empty() || flags.contains(crate::instruction::Flags::NUSW);
        self.quick(
            || Op::Gep(source.ty()),
            operands.try_into().ok()?,
            |[base, index]| {
                (is_whole && base.address_space() == Some(0) && index.is_int())
                    .then_some(Plain::Ptr)
            },
        )
    }

    pub(super) fn quick_br(&mut self, dest: Block) -> Option<Inst> {
        self.quick(|| Op::Br, [dest.into()], |_| Some(Plain::Void))
    }

    pub(super) fn quick_cond_br(&mut self, operands: [Value; 3]) -> Option<Inst> {
        self.quick(
            || Op::Br,
            operands,
            |types| {
                matches!(types, [Type::Int(1), Type::Label, Type::Label]).then_some(Plain::Void)
            },
        )
    }

    pub(super) fn quick_incoming(&mut self, phi: Value, value: Value, from: Block) -> Option<()> {
        let Module { globals, constants, .. } = &mut *self.module;
        let body = &mut globals.function_mut(self.state.func).ok()?.body;
        let data = body.get(phi.as_inst()?).ok().filter(|data| matches!(data.op, Op::Phi))?;
        Plain::shared(&data.ty, type_of(body, constants, value)?)
            .filter(|_| body.is_placed(from))?;
        body.push_operands(phi.as_inst()?, &[value, from.into()]);
        Some(())
    }

    /// Adds the instruction if `result` finds its type from those of its operands.
    #[inline(always)]
    fn quick<const N: usize>(
        &mut self,
        op: impl Fn() -> Op,
        operands: [Value; N],
        result: impl FnOnce([&Type; N]) -> Option<Plain>,
    ) -> Option<Inst> {
        let (state, Module { globals, constants, .. }) = (&mut self.state, &mut *self.module);
        let Position::End(block) = state.position else { return None };
        let (flags, name) = (state.modifiers.flags, &state.modifiers.name);
        let is_unusual = state.modifiers.has_options || state.folds || !state.fast_math.is_empty();
        if is_unusual || !(flags.is_empty() || op().allowed_flags().contains(flags)) {
            return None;
        }
        let body = &mut globals.function_mut(state.func).ok()?.body;
        let mut types = [&Type::Void; N];
        for index in 0..N {
            types[index] = type_of(body, constants, operands[index])?;
        }
        let ty = result(types)?;
        if !name.is_empty() && (ty == Plain::Void || name.contains(&0)) {
            return None;
        }
        let operands = || match operands[..] {
            [only] => Operands::from_buf_and_len([only; 2], 1),
            [first, second] => Operands::from_buf([first, second]),
            _ => operands.to_vec().into(),
        };
        let inst = body.push_if_open(block, || Instruction {
            operands: operands(),
            op: op(),
            ty: ty.ty(),
            flags,
        })?;
        state.modifiers.flags = Default::default();
        if state.location.is_some() || !state.modifiers.name.is_empty() {
            self.name_and_locate(inst);
        }
        debug_assert_eq!(
            check_instruction(self.module, Some(&self.module[self.func()]), &self.body()[inst]),
            Ok(())
        );
        Some(inst)
    }

    #[inline(never)]
    fn name_and_locate(&mut self, inst: Inst) {
        let state = &mut self.state;
        let body = &mut self.module[state.func].body;
        if state.location.is_some() {
            body.attach(inst, MdKind::DBG, state.location);
        }
        body.set_name(inst, &state.modifiers.name);
        state.modifiers.name.clear();
    }
}
