//! Conversions between floating-point formats, on the bits that constants hold.

use rustc_apfloat::{Float, FloatConvert, Round, ieee};

use crate::types::FloatKind;

/// The bits of the value of this format that is nearest to `value`, and whether it is exact.
///
/// A NaN keeps its sign and as much of its payload as fits, and a signalling one stays so.
pub fn from_f64(kind: FloatKind, value: f64) -> (u128, bool) {
    fn convert<F: Float>(value: f64) -> (u128, bool)
    where
        ieee::Double: FloatConvert<F>,
    {
        let source = ieee::Double::from_bits(value.to_bits().into());
        let mut inexact = false;
        let result: F = source.convert_r(Round::NearestTiesToEven, &mut inexact).value;
        let mut bits = result.to_bits();
        if source.is_signaling() {
            let quiet = 1u128 << (F::PRECISION - 2);
            bits &= !quiet;
            if bits & (quiet - 1) == 0 {
                bits |= quiet >> 1;
            }
        }
        (bits, !inexact)
    }
    match kind {
        FloatKind::Half => convert::<ieee::Half>(value),
        FloatKind::BFloat => convert::<ieee::BFloat>(value),
        FloatKind::Single => convert::<ieee::Single>(value),
        // The low word of a double-double is its more significant half.
        FloatKind::Double | FloatKind::PpcFp128 => (value.to_bits().into(), true),
        FloatKind::X86Fp80 => convert::<ieee::X87DoubleExtended>(value),
        FloatKind::Fp128 => convert::<ieee::Quad>(value),
    }
}

/// The `f64` nearest to a value of this format. A signalling NaN of the `float` format stays so.
pub fn to_f64(kind: FloatKind, bits: u128) -> f64 {
    fn convert<F: Float + FloatConvert<ieee::Double>>(bits: u128) -> f64 {
        f64::from_bits(F::from_bits(bits).convert(&mut false).value.to_bits() as u64)
    }
    match kind {
        FloatKind::Half => convert::<ieee::Half>(bits),
        FloatKind::BFloat => convert::<ieee::BFloat>(bits),
        FloatKind::Single if f32::from_bits(bits as u32).is_nan() => {
            let bits = bits as u64;
            f64::from_bits(bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
        }
        FloatKind::Single => f32::from_bits(bits as u32).into(),
        FloatKind::Double | FloatKind::PpcFp128 => f64::from_bits(bits as u64),
        FloatKind::X86Fp80 => convert::<ieee::X87DoubleExtended>(bits),
        FloatKind::Fp128 => convert::<ieee::Quad>(bits),
    }
}
