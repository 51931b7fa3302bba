//! Floating-point arithmetic in every format, on the bits that constants hold. It rounds to nearest.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use rustc_apfloat::ieee::{self, Double, Quad};
use rustc_apfloat::{Float, FloatConvert, ppc};

use crate::instruction::{BinaryOp, FloatPredicate};
use crate::types::FloatKind;

/// Calls a generic function with the type of a format. A last argument replaces the call for
/// double-double, which cannot do all that the IEEE formats can.
macro_rules! in_format {
    ($kind:expr, $function:ident($($arg:expr),*)) => {
        in_format!($kind, $function($($arg),*), $function::<ppc::DoubleDouble>($($arg),*))
    };
    ($kind:expr, $function:ident($($arg:expr),*), $double_double:expr) => {
        match $kind {
            FloatKind::Half => $function::<ieee::Half>($($arg),*),
            FloatKind::BFloat => $function::<ieee::BFloat>($($arg),*),
            FloatKind::Single => $function::<ieee::Single>($($arg),*),
            FloatKind::Double => $function::<Double>($($arg),*),
            FloatKind::X86Fp80 => $function::<ieee::X87DoubleExtended>($($arg),*),
            FloatKind::Fp128 => $function::<Quad>($($arg),*),
            FloatKind::PpcFp128 => $double_double,
        }
    };
}

pub(super) fn binary(op: BinaryOp, kind: FloatKind, left: u128, right: u128) -> u128 {
    fn compute<F: Float>(op: BinaryOp, left: u128, right: u128) -> u128 {
        let (a, b) = (F::from_bits(left), F::from_bits(right));
        let result = match op {
            BinaryOp::FAdd => a + b,
            BinaryOp::FSub => a - b,
            BinaryOp::FMul => a * b,
            BinaryOp::FDiv => a / b,
            _ => a.c_fmod(b),
        };
        result.value.to_bits()
    }
    in_format!(kind, compute(op, left, right))
}

pub(super) fn negate(kind: FloatKind, bits: u128) -> u128 {
    match kind {
        FloatKind::PpcFp128 => bits ^ (1 << 63 | 1 << 127),
        _ => bits ^ 1 << (kind.bits() - 1),
    }
}

pub(super) fn compare(predicate: FloatPredicate, kind: FloatKind, left: u128, right: u128) -> bool {
    fn order<F: Float>(left: u128, right: u128) -> Option<Ordering> {
        F::from_bits(left).partial_cmp(&F::from_bits(right))
    }
    // A predicate's code has a bit for each outcome that makes it true.
    let outcome = match in_format!(kind, order(left, right)) {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    };
    predicate.code() & outcome != 0
}

pub(super) fn convert(from: FloatKind, bits: u128, to: FloatKind) -> u128 {
    fn widen<F: Float + FloatConvert<Quad>>(bits: u128) -> Quad {
        F::from_bits(bits).convert(&mut false).value
    }
    fn narrow<F: Float>(quad: Quad) -> u128
    where
        Quad: FloatConvert<F>,
    {
        let narrowed: F = quad.convert(&mut false).value;
        narrowed.to_bits()
    }
    fn split(quad: Quad) -> u128 {
        let high = narrow::<Double>(quad);
        let rest = (quad - widen::<Double>(high)).value;
        high | if rest.is_finite() { narrow::<Double>(rest) << 64 } else { 0 }
    }
    // A quad holds any IEEE value exactly, but not any double-double.
    if from == FloatKind::PpcFp128
        && let Some((mantissa, exponent)) = exact(from, bits).filter(|it| it.0 != BigInt::ZERO)
    {
        return nearest(&mantissa, exponent, to);
    }
    let quad = in_format!(from, widen(bits), widen::<Double>(halves(bits)[0]));
    in_format!(to, narrow(quad), split(quad))
}

/// The number of a format that is nearest to an integer.
pub(crate) fn from_int(number: &BigInt, kind: FloatKind) -> u128 {
    nearest(number, 0, kind)
}

/// A finite number, rounded towards zero.
pub(super) fn to_int(kind: FloatKind, bits: u128) -> Option<BigInt> {
    let (mantissa, exponent) = exact(kind, bits)?;
    let count = exponent.unsigned_abs();
    Some(if exponent < 0 { mantissa / (BigInt::from(1) << count) } else { mantissa << count })
}

/// The more and the less significant double of a double-double.
fn halves(bits: u128) -> [u128; 2] {
    [bits & u128::from(u64::MAX), bits >> 64]
}

/// A finite number as an integer and the power of two that it is multiplied by.
fn exact(kind: FloatKind, bits: u128) -> Option<(BigInt, i32)> {
    fn parts<F: Float>(bits: u128) -> Option<(BigInt, i32)> {
        let number = Some(F::from_bits(bits)).filter(|number| number.is_finite())?;
        let exponent = if number.is_zero() { 0 } else { number.ilogb() + 1 - F::PRECISION as i32 };
        Some((number.scalbn(-exponent).to_i128(128).value.into(), exponent))
    }
    in_format!(kind, parts(bits), {
        let [high, low] = halves(bits).map(parts::<Double>);
        Some(sum(high?, low?))
    })
}

fn sum(a: (BigInt, i32), b: (BigInt, i32)) -> (BigInt, i32) {
    let exponent = a.1.min(b.1);
    ((a.0 << (a.1 - exponent)) + (b.0 << (b.1 - exponent)), exponent)
}

/// The number of a format that is nearest to `mantissa` times two to the `exponent`.
fn nearest(mantissa: &BigInt, exponent: i32, kind: FloatKind) -> u128 {
    fn round<F: Float>(negative: bool, mantissa: u128, exponent: i32) -> u128 {
        let text = format!("{}0x{mantissa:x}p{exponent}", if negative { "-" } else { "" });
        text.parse::<F>().expect("it is a hexadecimal float").to_bits()
    }
    if kind == FloatKind::PpcFp128 {
        let high = nearest(mantissa, exponent, FloatKind::Double);
        let Some((taken, scale)) = exact(FloatKind::Double, high) else { return high };
        let (rest, exponent) = sum((mantissa.clone(), exponent), (-taken, scale));
        return high | nearest(&rest, exponent, FloatKind::Double) << 64;
    }
    // Bits far below any format's precision matter only in whether there are any.
    let dropped = mantissa.bits().saturating_sub(128);
    let is_inexact = mantissa.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let top = u128::try_from(mantissa.magnitude() >> dropped).expect("the rest was dropped");
    let exponent = (i64::from(exponent) + dropped as i64).min(20_000) as i32;
    in_format!(kind, round(mantissa.sign() == Sign::Minus, top | u128::from(is_inexact), exponent))
}
