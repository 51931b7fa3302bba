//! Integer arithmetic at any width.

use num_bigint::BigInt;

use crate::constant::Int;
use crate::instruction::{BinaryOp, IntPredicate};

/// The result before it is cut to `bits` bits, or `None` where it is undefined.
pub(super) fn binary(op: BinaryOp, bits: u32, left: &Int, right: &Int) -> Option<Int> {
    use BinaryOp::*;
    let (a, b) = match op {
        UDiv | URem | LShr => (left.to_unsigned(bits), right.to_unsigned(bits)),
        _ => (left.to_big(), right.to_big()),
    };
    let shift = || right.to_u64(bits).filter(|&count| count < bits.into());
    let result = match op {
        UDiv | URem | SDiv | SRem if right.is_zero() => return None,
        SDiv | SRem if right.to_i64() == Some(-1) && a == BigInt::from(-1) << (bits - 1) => {
            return None;
        }
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        UDiv | SDiv => a / b,
        URem | SRem => a % b,
        Shl => a << shift()?,
        LShr | AShr => a >> shift()?,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        FAdd | FSub | FMul | FDiv | FRem => return None,
    };
    Some(result.into())
}

pub(super) fn compare(predicate: IntPredicate, bits: u32, left: &Int, right: &Int) -> bool {
    use IntPredicate::*;
    let order = match predicate {
        Ugt | Uge | Ult | Ule => left.to_unsigned(bits).cmp(&right.to_unsigned(bits)),
        _ => left.to_big().cmp(&right.to_big()),
    };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}
