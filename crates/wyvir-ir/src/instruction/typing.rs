//! The rules that give an instruction's type from its operands', for the readers, the builder and
//! the verifier alike.

use super::CastOp;
use crate::constant::{ConstKind, Constants};
use crate::types::StructTable;
use crate::{Type, Value};

/// The result of comparing values of type `operand`: `i1`, or a vector of it.
#[inline]
pub fn comparison(operand: &Type) -> Type {
    operand.with_scalar(Type::I1)
}

/// The result of a `cmpxchg` on a value of type `operand`.
pub fn cmpxchg(operand: &Type) -> Type {
    Type::structure([operand.clone(), Type::I1])
}

/// The result of a `shufflevector`, if both types are vectors.
pub fn shuffle(input: &Type, mask: &Type) -> Option<Type> {
    let (len, scalable) = mask.lanes()?;
    Some(Type::vector_of(input.as_vector()?.element.clone(), len, scalable))
}

/// The result of a `getelementptr`: a pointer in the base's address space, or a vector of them if
/// any operand is a vector.
#[inline]
pub fn gep<'a>(base: &Type, indices: impl IntoIterator<Item = &'a Type>) -> Type {
    let pointer = Type::ptr_in(base.scalar().address_space().unwrap_or(0));
    match base.lanes().or_else(|| indices.into_iter().find_map(Type::lanes)) {
        Some((len, scalable)) => Type::vector_of(pointer, len, scalable),
        None => pointer,
    }
}

/// The type at the address that a `getelementptr` over `source` computes. The error is the position
/// of the first index that leads nowhere.
pub fn gep_target<'a>(
    structs: &'a StructTable,
    constants: &Constants,
    source: &'a Type,
    indices: &[Value],
) -> Result<&'a Type, usize> {
    let field = |index: Value| {
        let constant = constants.of(index).filter(|it| *it.ty.scalar() == Type::I32)?;
        match constant.kind {
            _ if matches!(constant.ty.lanes(), Some((_, true))) => None,
            ConstKind::Zero => Some(0),
            ConstKind::Splat(lane) => constants.as_u64(lane),
            _ => constants.as_u64(index),
        }
    };
    indices.iter().enumerate().skip(1).try_fold(source, |ty, (position, &index)| match ty {
        Type::Array(array) => Ok(&array.element),
        Type::Vector(vector) => Ok(&vector.element),
        _ => field(index).and_then(|field| structs.member(ty, field)).ok_or(position),
    })
}

/// Whether `op` converts values of type `from` to type `to`.
pub fn cast_is_valid(op: CastOp, from: &Type, to: &Type) -> bool {
    use Type::{Float, Int, Ptr};
    let same_lanes = from.lanes() == to.lanes();
    match (op, from.scalar(), to.scalar()) {
        (CastOp::BitCast, Ptr { space: a, .. }, Ptr { space: b, .. }) => {
            let lanes = |ty: &Type| ty.lanes().unwrap_or((1, false));
            a == b && lanes(from) == lanes(to)
        }
        (CastOp::BitCast, ..) => {
            let scalable = |ty: &Type| matches!(ty.lanes(), Some((_, true)));
            match (from.primitive_bits(), to.primitive_bits()) {
                (Some(a), Some(b)) => a == b && scalable(from) == scalable(to),
                _ => matches!((from, to), (Type::Target(_), Type::Target(_))),
            }
        }
        _ if !same_lanes => false,
        (CastOp::Trunc, Int(a), Int(b)) => a > b,
        (CastOp::ZExt | CastOp::SExt, Int(a), Int(b)) => a < b,
        (CastOp::FpTrunc, Float(a), Float(b)) => a.bits() > b.bits(),
        (CastOp::FpExt, Float(a), Float(b)) => a.bits() < b.bits(),
        (CastOp::AddrSpaceCast, Ptr { space: a, .. }, Ptr { space: b, .. }) => a != b,
        (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_))
        | (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
        | (CastOp::PtrToInt | CastOp::PtrToAddr, Ptr { .. }, Int(_))
        | (CastOp::IntToPtr, Int(_), Ptr { .. }) => true,
        _ => false,
    }
}
