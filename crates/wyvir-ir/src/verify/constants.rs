//! Constants. Each is checked once, used or not, and its fault is reported where it is used.

use super::checker::Checker;
use super::types::Facts;
use super::{Check, Message, operands};
use crate::constant::{ConstExpr, ConstKind};
use crate::instruction::{BinaryOp, CastOp, Op};
use crate::{Constant, Instruction, Type, Value, ValueKind};

/// What is wrong with each constant, or with a part of it.
#[derive(Default)]
pub(super) struct ConstantFaults {
    /// By [`Const::index`](crate::Const::index): one more than a position in `messages`, or 0.
    faults: Vec<u32>,
    messages: Vec<Message>,
}

impl<'a> Checker<'a> {
    pub fn all_constants(&mut self) -> ConstantFaults {
        let constants = &self.module.constants;
        let mut all =
            ConstantFaults { faults: vec![0; constants.capacity()], messages: Vec::new() };
        for (handle, constant) in constants.iter() {
            // The operands of a constant come before it.
            let parts = constant.operands().iter().filter_map(|operand| operand.as_const());
            let mut faults = parts.filter_map(|part| all.faults.get(part.index()).copied());
            all.faults[handle.index()] = faults.find(|&fault| fault != 0).unwrap_or_else(|| {
                self.constant(constant).err().map_or(0, |message| {
                    all.messages.push(message);
                    all.messages.len() as u32
                })
            });
        }
        all
    }

    /// Checks a value that must be a constant or a global, and returns its type.
    pub fn constant_operand(&self, value: Value) -> Check<&'a Type> {
        ensure!(value.is_constant(), "a constant is needed here, not a value of a function");
        let ty = self.module.type_of(None, value)?;
        self.live_constant(value).map(|()| ty)
    }

    /// Checks the use, other than as a callee, of a value whose handle is known to be good.
    #[inline]
    pub fn live_constant(&self, value: Value) -> Check {
        let ConstantFaults { faults, messages } = &self.survey.constants;
        match value.kind() {
            ValueKind::Const(constant) => match faults.get(constant.index()) {
                Some(0) | None => Ok(()),
                Some(&fault) => Err(messages[fault as usize - 1].clone()),
            },
            ValueKind::Global(global) => {
                let traits = &self.survey.globals[global.index()];
                ensure!(
                    !traits.is_reserved,
                    "the intrinsic {} can only be called",
                    self.spell(global)
                );
                ensure!(
                    !traits.is_linker_list,
                    "{} is for the linker, and cannot be used",
                    self.spell(global)
                );
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn constant(&mut self, constant: &'a Constant) -> Check {
        let (ty, constants) = (&constant.ty, &self.module.constants);
        let facts = self.types.value(ty)?;
        let has_values = ty.is_first_class() && !matches!(ty, Type::Label | Type::Metadata);
        ensure!(has_values, "there are no constants of type `{ty}`");
        constant.operands().iter().try_for_each(|&part| self.constant_operand(part).map(drop))?;
        let module = self.module;
        let type_of = |value: Value| module.type_of(None, value).unwrap_or(&Type::Void);
        match &constant.kind {
            ConstKind::Undef | ConstKind::Poison => {}
            ConstKind::Int(int) => {
                ensure!(ty.is_int(), "the integer {int} cannot have the type `{ty}`")
            }
            ConstKind::Float(bits) => {
                let fits =
                    ty.float_kind().is_some_and(|kind| 128 - bits.leading_zeros() <= kind.bits());
                ensure!(fits, "this floating-point constant cannot have the type `{ty}`");
            }
            ConstKind::Zero => {
                let lacks = matches!(ty, Type::Target(_)) && facts.contains(Facts::NO_ZERO);
                ensure!(!lacks && *ty != Type::X86Amx, "`{ty}` has no `zeroinitializer`");
            }
            ConstKind::Bytes(bytes) => {
                let len = bytes.len() as u64;
                let fits = matches!(ty, Type::Array(it) if it.len == len && it.element == Type::I8);
                ensure!(fits, "a string of {len} bytes cannot have the type `{ty}`");
            }
            ConstKind::Aggregate(members) => {
                let (wanted, element) = match (ty, module.structs.body(ty)) {
                    (_, Some(body)) => (body.fields.len() as u64, None),
                    (Type::Array(array), _) => (array.len, Some(&array.element)),
                    (Type::Vector(it), _) if !it.scalable => (it.len.into(), Some(&it.element)),
                    _ => fail!("a list of members cannot have the type `{ty}`"),
                };
                let given = members.len() as u64;
                ensure!(
                    given == wanted,
                    "a constant of `{ty}` needs {wanted} members, not {given}"
                );
                for (index, &member) in (0..).zip(members) {
                    let found = type_of(member);
                    let wanted =
                        element.or_else(|| module.structs.member(ty, index)).unwrap_or(found);
                    ensure!(
                        found == wanted,
                        "member {index} of `{ty}` must be `{wanted}`, but is `{found}`"
                    );
                }
            }
            ConstKind::Splat(lane) => {
                let lane = type_of(*lane);
                let fits = ty.as_vector().is_some_and(|vector| vector.element == *lane);
                ensure!(fits, "a splat of `{lane}` cannot have the type `{ty}`");
            }
            ConstKind::Expr(expr) => self.expression(expr, ty)?,
            ConstKind::BlockAddress { function, block } => {
                let data = module.globals.get(*function)?;
                let body = data.as_function().map(|function| &function.body);
                let Some(body) = body.filter(|body| body.is_placed(*block)) else {
                    fail!("`blockaddress` names a block that is not in {}", self.spell(*function));
                };
                ensure!(body.entry() != Some(*block), "the entry block has no `blockaddress`");
                ensure!(ty == data.ty(), "this `blockaddress` is a `{}`, not a `{ty}`", data.ty());
            }
            ConstKind::DsoLocalEquivalent(target) | ConstKind::NoCfi(target) => {
                let Some(data) = target.as_global().map(|global| &module[global]) else {
                    fail!("{} is not a global", self.spell(*target));
                };
                let fits = matches!(constant.kind, ConstKind::NoCfi(_))
                    || matches!(data.value_type(), Type::Function(_));
                ensure!(
                    fits,
                    "`dso_local_equivalent` needs a function, not {}",
                    self.spell(*target)
                );
                ensure!(
                    ty == data.ty(),
                    "{} is a `{}`, not a `{ty}`",
                    self.spell(*target),
                    data.ty()
                );
            }
            ConstKind::PtrAuth(parts) => {
                let [pointer, key, number, address, symbol] = **parts;
                let is_int =
                    |value, ty: Type| constants.as_int(value).is_some() && *type_of(value) == ty;
                ensure!(
                    ty.is_ptr() && type_of(pointer) == ty,
                    "`ptrauth` must sign a pointer of its own type"
                );
                ensure!(is_int(key, Type::I32), "the key of `ptrauth` must be an `i32` number");
                ensure!(
                    is_int(number, Type::I64),
                    "the discriminator of `ptrauth` must be an `i64` number"
                );
                ensure!(
                    type_of(address).is_ptr(),
                    "the address discriminator of `ptrauth` must be a pointer"
                );
                let fits = constants.of(symbol).is_none_or(|it| it.ty.is_ptr() && it.is_zero());
                ensure!(fits, "the deactivation symbol of `ptrauth` must be a global or null");
            }
            ConstKind::InlineAsm(_) => fail!("inline assembly can only be called"),
        }
        Ok(())
    }

    fn expression(&mut self, ConstExpr { inst, in_range }: &'a ConstExpr, ty: &Type) -> Check {
        use CastOp::*;
        let name = inst.op.name();
        let is_allowed = matches!(
            inst.op,
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)
                | Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
                | Op::Gep(_)
                | Op::ExtractElement
                | Op::InsertElement
                | Op::ShuffleVector
        );
        ensure!(is_allowed, "`{name}` cannot be a constant expression; use an instruction");
        ensure!(inst.ty == *ty, "this `{name}` gives `{}`, but has the type `{ty}`", inst.ty);
        operands::check(self.module, None, inst)?;
        if let Some((start, end)) = in_range {
            ensure!(matches!(inst.op, Op::Gep(_)), "`{name}` cannot have an `inrange`");
            ensure!(start < end, "`inrange({start}, {end})` is empty");
        }
        match &inst.op {
            Op::Gep(source) if inst.operands.len() == 1 => self.types.check(source).map(drop),
            Op::Gep(source) => {
                let is_fixed = !self.types.sized(name, source)?.contains(Facts::SCALABLE);
                ensure!(is_fixed, "a constant `{name}` cannot step over the scalable `{source}`");
                Ok(())
            }
            Op::Cast(PtrToAddr) => {
                self.address_width(inst, self.constant_operand(inst.operands[0])?)
            }
            _ => Ok(()),
        }
    }

    /// Checks that a `ptrtoaddr` of a `pointer` gives an integer as wide as an address.
    pub fn address_width(&self, inst: &Instruction, pointer: &Type) -> Check {
        let bits = self.module.layout.index_bits(pointer.scalar().address_space().unwrap_or(0));
        let found = inst.ty.scalar();
        ensure!(
            *found == Type::Int(bits),
            "`ptrtoaddr` gives `i{bits}` in this data layout, not `{found}`"
        );
        Ok(())
    }
}
