//! The `half` and `bfloat` conversions that back ends call, which only recent libgccs have.
//!
//! A 16-bit float travels in the low bits of a floating-point register, and stable Rust has no
//! such type, so each is declared as an `f32` of which only those bits count.

use crate::jit::arch::Quad;

/// The widths of a 16-bit format's fraction; its exponent has the other bits but the sign.
const HALF: u32 = 10;
const BFLOAT: u32 = 7;

/// The helper called `name`, if it is one of these.
pub(super) fn find(name: &[u8]) -> Option<usize> {
    let helper: *const () = match name {
        b"__extendhfsf2" => half_to_single as _,
        b"__extendhfdf2" => half_to_double as _,
        b"__extendbfsf2" => bfloat_to_single as _,
        b"__truncsfhf2" => from_single::<HALF> as _,
        b"__truncsfbf2" => from_single::<BFLOAT> as _,
        b"__truncdfhf2" => from_double::<HALF> as _,
        b"__truncdfbf2" => from_double::<BFLOAT> as _,
        b"__truncxfhf2" => from_extended::<HALF> as _,
        b"__truncxfbf2" => from_extended::<BFLOAT> as _,
        b"__trunctfhf2" => from_quad::<HALF> as _,
        b"__trunctfbf2" => from_quad::<BFLOAT> as _,
        _ => return None,
    };
    Some(helper as usize)
}

extern "C" fn half_to_single(half: f32) -> f32 {
    let bits = half.to_bits();
    let (exponent, fraction) = (bits >> HALF & 0x1f, bits & 0x3ff);
    let magnitude = match exponent {
        0 => (fraction as f32 / (1 << 24) as f32).to_bits(),
        0x1f => 0x7f80_0000 | u32::from(fraction != 0) << 22 | fraction << 13,
        _ => (exponent + 127 - 15) << 23 | fraction << 13,
    };
    f32::from_bits((bits & 0x8000) << 16 | magnitude)
}

extern "C" fn half_to_double(half: f32) -> f64 {
    half_to_single(half).into()
}

extern "C" fn bfloat_to_single(bfloat: f32) -> f32 {
    f32::from_bits(bfloat.to_bits() << 16)
}

extern "C" fn from_single<const FRACTION: u32>(value: f32) -> f32 {
    from_double::<FRACTION>(value.into())
}

extern "C" fn from_double<const FRACTION: u32>(value: f64) -> f32 {
    narrow(u128::from(value.to_bits()) << 64, 11, FRACTION)
}

/// An `x86_fp80`, padded so that it too is passed on the stack.
#[repr(C)]
struct Extended {
    significand: u64,
    sign_and_exponent: u16,
    _padding: u64,
}

extern "C" fn from_extended<const FRACTION: u32>(value: Extended) -> f32 {
    // Without its explicit leading bit, it is laid out like the start of an `fp128`.
    let fraction = u128::from(value.significand << 1) << 48;
    narrow(u128::from(value.sign_and_exponent) << 112 | fraction, 15, FRACTION)
}

#[allow(improper_ctypes_definitions, reason = "an fp128 is passed as a vector is")]
extern "C" fn from_quad<const FRACTION: u32>(value: Quad) -> f32 {
    // SAFETY: both are any 16 bytes.
    narrow(unsafe { std::mem::transmute::<Quad, u128>(value) }, 15, FRACTION)
}

/// Rounds an IEEE number, given from the top bit down, to the nearest 16-bit one, ties to even.
/// The source's subnormals must be too small for the result.
fn narrow(source: u128, exponent_bits: u32, fraction_bits: u32) -> f32 {
    let exponent = (source << 1 >> (128 - exponent_bits)) as i32;
    let fraction = source << (1 + exponent_bits);
    let infinity = 0x7fff >> fraction_bits << fraction_bits;
    let magnitude = if exponent == (1 << exponent_bits) - 1 {
        let quiet = u32::from(fraction != 0) << (fraction_bits - 1);
        infinity | quiet | (fraction >> (128 - fraction_bits)) as u32
    } else {
        let rebiased = exponent - (1 << (exponent_bits - 1)) + (1 << (14 - fraction_bits));
        let significand = 1 << 125 | fraction >> 3;
        // Below the normal range each step down costs a bit of precision.
        let dropped = (125 - fraction_bits + (1 - rebiased).max(0) as u32).min(127);
        let to_nearest = (1 << (dropped - 1)) - 1 + (significand >> dropped & 1);
        let rounded = ((significand + to_nearest) >> dropped) as u32;
        // The significand's leading bit, and any carry out of it, add to the exponent.
        ((((rebiased - 1).max(0) as u32) << fraction_bits) + rounded).min(infinity)
    };
    f32::from_bits(((source >> 127) as u32) << 15 | magnitude)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every finite value comes back, and each midpoint divides its neighbours, going to the even.
    fn check_rounding<const FRACTION: u32>(widen: extern "C" fn(f32) -> f32) {
        let value = |bits| f64::from(widen(f32::from_bits(bits)));
        let round = |value| from_double::<FRACTION>(value).to_bits();
        let infinity = 0x7fff >> FRACTION << FRACTION;
        for bits in 0..infinity {
            assert_eq!([round(value(bits)), round(-value(bits))], [bits, bits | 0x8000]);
            let step = if bits + 1 < infinity { bits } else { bits - 1 };
            let midpoint = value(bits) + (value(step + 1) - value(step)) / 2.0;
            let around = [midpoint.next_down(), midpoint, midpoint.next_up()].map(round);
            assert_eq!(around, [bits, bits + (bits & 1), bits + 1]);
        }
        assert_eq!([f64::MAX, f64::INFINITY, 5e-324].map(round), [infinity, infinity, 0]);
        assert_eq!(value(infinity), f64::INFINITY);
        assert!(value(round(f64::from_bits(0x7ff0_0000_0000_0001))).is_nan());
    }

    #[test]
    fn conversions_round_to_nearest_even() {
        check_rounding::<HALF>(half_to_single);
        check_rounding::<BFLOAT>(bfloat_to_single);
    }
}
