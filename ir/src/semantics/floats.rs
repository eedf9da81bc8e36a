//! Floats of each format, as binary64. That holds each exactly, and has so many more bits than the others that to round
//! a sum, a product, a quotient or a root twice gives what rounding once does.

use opsmith_tables::Scalar;

/// The float that `bits` stand for.
#[inline]
pub fn to_f64(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        #[cfg(feature = "narrow-floats")]
        Scalar::F16 => half::f16::from_bits(bits as u16).to_f64(),
        #[cfg(feature = "narrow-floats")]
        Scalar::BF16 => half::bf16::from_bits(bits as u16).to_f64(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the float nearest to `value`.
#[inline]
pub fn from_f64(scalar: Scalar, value: f64) -> u64 {
    match scalar {
        Scalar::F32 => (value as f32).to_bits().into(),
        #[cfg(feature = "narrow-floats")]
        Scalar::F16 => half::f16::from_f32(rounded_to_odd(value)).to_bits().into(),
        #[cfg(feature = "narrow-floats")]
        Scalar::BF16 => half::bf16::from_f32(rounded_to_odd(value)).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// `half` drops low bits of a binary64 before it rounds. An odd last bit records that there were some.
#[cfg(feature = "narrow-floats")]
fn rounded_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

/// The bits of the float nearest to an integer.
#[inline]
pub(super) fn from_integer(scalar: Scalar, is_negative: bool, magnitude: u64) -> u64 {
    // As above: what does not fit in 53 bits leaves a mark in the lowest bit that does.
    let is_too_long = scalar != Scalar::F64 && magnitude >> 53 != 0;
    let kept = if is_too_long { (magnitude | ((magnitude & 0x7ff) + 0x7ff)) & !0x7ff } else { magnitude };
    from_f64(scalar, if is_negative { -(kept as f64) } else { kept as f64 })
}

/// `value` times two to the `exponent`, rounded once.
pub(super) fn ldexp(mut value: f64, mut exponent: i32) -> f64 {
    let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    for _ in 0..2 {
        // A step down stops 53 bits short, so that only the last product can be subnormal and still count.
        let step = if exponent > 1023 {
            1023
        } else if exponent < -1022 {
            -969
        } else {
            0
        };
        (value, exponent) = (value * power(step), exponent - step);
    }
    value * power(exponent.clamp(-1022, 1023))
}

/// Whether every device that has the type agrees on this number: it is zero or normal.
#[cfg(feature = "folding")]
pub(super) fn is_ordinary(scalar: Scalar, bits: u64) -> bool {
    let least = match scalar {
        Scalar::F16 => 1.0 / 16384.0,
        Scalar::F32 | Scalar::BF16 => f32::MIN_POSITIVE.into(),
        Scalar::F64 => f64::MIN_POSITIVE,
        Scalar::Int(_) | Scalar::Opaque => return true,
    };
    let size = to_f64(scalar, bits).abs();
    size == 0.0 || (least..f64::INFINITY).contains(&size)
}
