//! Evaluating an instruction: taking constants apart into numbers, and putting them together again.

use num_bigint::BigInt;
use wyvir_target::ByteOrder;

use super::{float, int};
use crate::constant::{ConstKind, Int};
use crate::instruction::{CastOp, Op};
use crate::limits::MAX_PARTS;
use crate::{Constant, Instruction, Module, Type, Value};

/// The constant that a well-typed instruction gives, if that is known without running or linking.
/// Flags are ignored, since all they do is allow poison in place of the result.
pub(crate) fn evaluate(module: &mut Module, inst: &Instruction) -> Option<Value> {
    if !inst.operands.iter().all(|operand| operand.is_constant()) {
        return None;
    }
    let (ty, mut folder) = (&inst.ty, Folder { module });
    match (&inst.op, &inst.operands[..]) {
        (Op::Cast(CastOp::BitCast), &[value]) => folder.bitcast(value, ty),
        (Op::Select, &[condition, ..]) if folder.ty(condition) == Type::I1 => {
            folder.scalar(&inst.op, ty, &inst.operands)
        }
        (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select, _) => {
            folder.each_lane(&inst.op, ty, &inst.operands)
        }
        (Op::ExtractValue(path), &[whole]) => {
            path.iter().try_fold(whole, |whole, &index| folder.member(whole, index.into()))
        }
        (Op::InsertValue(path), &[whole, part]) => folder.replace(whole, path, part),
        (Op::ExtractElement, &[vector, lane]) => match folder.lane_index(vector, lane)? {
            Some(lane) => folder.member(vector, lane.into()),
            None => Some(folder.poison(ty)),
        },
        (Op::InsertElement, &[vector, part, lane]) => match folder.lane_index(vector, lane)? {
            Some(lane) => folder.replace(vector, &[lane], part),
            None => Some(folder.poison(ty)),
        },
        (Op::ShuffleVector, &[left, right, mask]) => folder.shuffle(left, right, mask, ty),
        _ => None,
    }
}

struct Folder<'a> {
    module: &'a mut Module,
}

impl Folder<'_> {
    fn ty(&self, value: Value) -> Type {
        super::type_of(self.module, value)
    }

    fn add(&mut self, ty: &Type, kind: ConstKind) -> Value {
        self.module.constants.add(Constant { ty: ty.clone(), kind })
    }

    fn poison(&mut self, ty: &Type) -> Value {
        self.add(ty, ConstKind::Poison)
    }

    /// What a scalar is. `undef` may be taken for any value, and is taken for zero.
    fn kind(&self, value: Value) -> Option<ConstKind> {
        let constant = self.module.constants.of(value)?;
        match &constant.kind {
            ConstKind::Undef => Some(Constant::zero(&constant.ty).kind),
            kind => Some(kind.clone()),
        }
    }

    fn scalar(&mut self, op: &Op, ty: &Type, operands: &[Value]) -> Option<Value> {
        use ConstKind::{Float, Int, Poison, Zero};
        let from = self.ty(operands[0]);
        let (bits, format) = (from.int_bits(), from.float_kind());
        let truth = |holds: bool| Int(u8::from(holds).into());
        let second = || self.kind(*operands.get(1)?);
        let kind = match (op, self.kind(operands[0])?, second()) {
            (Op::Select, Int(condition), _) => {
                return Some(operands[1 + usize::from(condition.is_zero())]);
            }
            (Op::Select, Poison, _) => Poison,
            (Op::Select, ..) => return None,
            (_, Poison, _) | (_, _, Some(Poison)) => Poison,
            (Op::Binary(op), Int(a), Some(Int(b))) => {
                int::binary(*op, bits?, &a, &b).map_or(Poison, Int)
            }
            (Op::Binary(op), Float(a), Some(Float(b))) => Float(float::binary(*op, format?, a, b)),
            (Op::FNeg, Float(a), _) => Float(float::negate(format?, a)),
            (Op::ICmp(how), Int(a), Some(Int(b))) => truth(int::compare(*how, bits?, &a, &b)),
            (Op::ICmp(how), Zero, Some(Zero)) => truth(int::compare(*how, 1, &0.into(), &0.into())),
            (Op::FCmp(how), Float(a), Some(Float(b))) => truth(float::compare(*how, format?, a, b)),
            (Op::Cast(op), value, _) => cast(*op, value, &from, ty)?,
            _ => return None,
        };
        Some(self.add(ty, kind))
    }

    fn each_lane(&mut self, op: &Op, ty: &Type, operands: &[Value]) -> Option<Value> {
        let Some((len, _)) = ty.lanes() else { return self.scalar(op, ty, operands) };
        let is_listed = |&operand: &Value| {
            let constant = self.module.constants.of(operand);
            constant.is_some_and(|it| matches!(it.kind, ConstKind::Aggregate(_)))
        };
        let is_uniform = !operands.iter().any(is_listed);
        let mut lane = |index: u32| {
            let lanes = operands.iter().map(|&operand| self.member(operand, index.into()));
            let lanes = lanes.collect::<Option<Vec<_>>>()?;
            self.scalar(op, ty.scalar(), &lanes)
        };
        let kind = match is_uniform {
            true => ConstKind::Splat(lane(0)?),
            false => ConstKind::Aggregate((0..len).map(lane).collect::<Option<_>>()?),
        };
        Some(self.add(ty, kind))
    }

    /// A member of an aggregate, or a lane of a vector.
    fn member(&mut self, whole: Value, index: u64) -> Option<Value> {
        let Constant { ty, kind } = self.module.constants.of(whole)?;
        let kind = match kind {
            ConstKind::Aggregate(members) => return members.get(index as usize).copied(),
            ConstKind::Splat(lane) => return Some(*lane),
            ConstKind::Bytes(bytes) => ConstKind::Int((*bytes.get(index as usize)?).into()),
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => kind.clone(),
            _ => return None,
        };
        let ty = self.module.structs.member(ty, index).unwrap_or(ty.scalar()).clone();
        Some(self.add(&ty, kind))
    }

    /// All the members or lanes, unless they are too many or their number is not fixed.
    fn members(&mut self, whole: Value) -> Option<Vec<Value>> {
        let len = match &self.ty(whole) {
            Type::Array(array) => array.len,
            Type::Vector(vector) => (!vector.scalable).then_some(vector.len.into())?,
            ty => self.module.structs.body(ty)?.fields.len() as u64,
        };
        let len = Some(len).filter(|&len| len <= MAX_PARTS.into())?;
        (0..len).map(|index| self.member(whole, index)).collect()
    }

    fn replace(&mut self, whole: Value, path: &[u32], mut part: Value) -> Option<Value> {
        let mut outer = vec![whole];
        for &index in path {
            outer.push(self.member(*outer.last()?, index.into())?);
        }
        for (&index, &whole) in path.iter().zip(&outer).rev() {
            let mut members = self.members(whole)?;
            *members.get_mut(index as usize)? = part;
            part = self.add(&self.ty(whole), ConstKind::Aggregate(members.into()));
        }
        Some(part)
    }

    /// The lane that `index` picks, which is `None` if there is no such lane.
    fn lane_index(&self, vector: Value, index: Value) -> Option<Option<u32>> {
        let (len, scalable) = self.ty(vector).lanes()?;
        match self.kind(index)? {
            ConstKind::Int(number) => {
                let lane = number.to_u64(self.ty(index).int_bits()?).filter(|&it| it < len.into());
                (lane.is_some() || !scalable).then_some(lane.map(|lane| lane as u32))
            }
            ConstKind::Poison => Some(None),
            _ => None,
        }
    }

    fn shuffle(&mut self, left: Value, right: Value, mask: Value, ty: &Type) -> Option<Value> {
        let len = u64::from(self.ty(left).lanes()?.0);
        let mut lanes = self.members(mask)?;
        for lane in &mut lanes {
            *lane = match self.module.constants.as_u64(*lane) {
                Some(index) => self.member(if index < len { left } else { right }, index % len)?,
                None => self.poison(ty.scalar()),
            };
        }
        Some(self.add(ty, ConstKind::Aggregate(lanes.into())))
    }

    fn bitcast(&mut self, value: Value, to: &Type) -> Option<Value> {
        let from = self.ty(value);
        if from == *to {
            return Some(value);
        }
        if from.lanes() == to.lanes() {
            return self.each_lane(&Op::Cast(CastOp::BitCast), to, &[value]);
        }
        // Which lane has which bits depends on the machine, as do the halves of a double-double.
        let is_big_endian = self.module.known_layout()?.byte_order() == ByteOrder::Big;
        let width = |ty: &Type| match ty.scalar() {
            Type::Float(crate::types::FloatKind::PpcFp128) => None,
            lane => u32::try_from(lane.primitive_bits()?).ok(),
        };
        let (from_bits, to_bits) = (width(&from)?, width(to)?);
        let mut lanes = if from.lanes().is_some() { self.members(value)? } else { vec![value] };
        if is_big_endian {
            lanes.reverse();
        }
        let mut bits = Vec::new();
        for lane in lanes {
            let lane = match self.kind(lane)? {
                ConstKind::Int(number) => number.to_unsigned(from_bits),
                ConstKind::Float(pattern) => pattern.into(),
                _ => return None,
            };
            bits.extend((0..from_bits).map(|bit| u8::from(lane.bit(bit.into()))));
        }
        let mut lanes = Vec::new();
        for lane in bits.chunks(to_bits.max(1) as usize) {
            let number = Int::from(BigInt::from_radix_le(num_bigint::Sign::Plus, lane, 2)?);
            let kind =
                cast(CastOp::BitCast, ConstKind::Int(number), &Type::Int(to_bits), to.scalar())?;
            lanes.push(self.add(to.scalar(), kind));
        }
        if is_big_endian {
            lanes.reverse();
        }
        match to {
            Type::Vector(_) => Some(self.add(to, ConstKind::Aggregate(lanes.into()))),
            _ => lanes.pop(),
        }
    }
}

/// A cast between scalars. An integer in the result is cut to its width when it is added.
fn cast(op: CastOp, value: ConstKind, from: &Type, to: &Type) -> Option<ConstKind> {
    use crate::types::FloatKind::PpcFp128;
    use CastOp::*;
    use ConstKind::{Float, Int, Poison, Zero};
    let unsigned = |number: &crate::constant::Int| Some(number.to_unsigned(from.int_bits()?));
    Some(match (op, value) {
        (BitCast, _) if [from, to].contains(&&Type::Float(PpcFp128)) => return None,
        (BitCast, Int(number)) if to.is_float() => Float(unsigned(&number)?.try_into().ok()?),
        (BitCast, Float(bits)) if to.is_int() => Int(bits.into()),
        (BitCast | Trunc | SExt, value @ (Int(_) | Float(_))) => value,
        (ZExt, Int(number)) => Int(unsigned(&number)?.into()),
        (SiToFp, Int(number)) => Float(float::from_int(&number.to_big(), to.float_kind()?)),
        (UiToFp, Int(number)) => Float(float::from_int(&unsigned(&number)?, to.float_kind()?)),
        (FpTrunc | FpExt, Float(bits)) => {
            Float(float::convert(from.float_kind()?, bits, to.float_kind()?))
        }
        (FpToSi | FpToUi, Float(bits)) => {
            let whole = float::to_int(from.float_kind()?, bits).map(crate::constant::Int::from);
            let width = to.int_bits()?;
            let in_range = |number: &crate::constant::Int| match op {
                FpToSi => number.clone().wrap(width) == *number,
                _ => !number.is_negative() && number.fits(width),
            };
            whole.filter(in_range).map_or(Poison, Int)
        }
        (PtrToInt | PtrToAddr, Zero) => Zero,
        (IntToPtr, Int(number)) if number.is_zero() => Zero,
        _ => return None,
    })
}
