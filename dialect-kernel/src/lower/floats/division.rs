//! Exact division, on the bits of floats. `FDiv` may be off by 2.5 units in the last place, and Vulkan's `FRem` by the
//! whole divisor.

use opsmith_spirv::prelude::*;

use super::format::{Format, Parts, excess, lesser};
use super::rounding::{self, Unrounded};
use crate::arith::enums::Rounding;

/// The correctly rounded quotient of two `f32`.
pub(super) fn quotient(b: &mut Builder<'_>, dividend: Value, divisor: Value) -> Result<Value, Error> {
    /// Keeps the exponent of the least quotient from going below zero.
    const OFFSET: u64 = 256;
    let format = Format::of(b, Type::F32);
    let (x, y) = (format.split(b, dividend)?, format.split(b, divisor)?);
    let [zero, one, leading, infinity, nan, bias] =
        [0, 1, 1 << format.fraction, format.infinity(), format.nan(), OFFSET + format.bias() - 1]
            .map(|bits| b.splat(Type::I32, bits));

    let ((above, x_exponent), (below, y_exponent)) = (raised(b, &x)?, raised(b, &y)?);
    // A divisor of zero is dealt with at the end, but must not be divided by until then.
    let below = BitwiseOr::build(b, below, leading)?;
    let is_below_one = ULessThan::build(b, above, below)?;
    let doubling = Select::build(b, is_below_one, one, zero)?;
    let above = ShiftLeftLogical::build(b, above, doubling)?;
    let exponent = IAdd::build(b, x_exponent, bias)?;
    let exponent = ISub::build(b, exponent, y_exponent)?;
    let exponent = ISub::build(b, exponent, doubling)?;

    // After the leading one come three bytes, and then a bit that says whether anything is left.
    let (mut digits, mut rest) = (one, ISub::build(b, above, below)?);
    for _ in 0..3 {
        let (earlier, part) = (ShiftLeftLogical::build(b, digits, 8u32)?, ShiftLeftLogical::build(b, rest, 8u32)?);
        let digit = UDiv::build(b, part, below)?;
        let whole = IMul::build(b, digit, below)?;
        (digits, rest) = (BitwiseOr::build(b, earlier, digit)?, ISub::build(b, part, whole)?);
    }
    let (digits, is_inexact) = (ShiftLeftLogical::build(b, digits, one)?, lesser(b, rest, one)?);
    let (sign, significand) = (BitwiseXor::build(b, x.sign, y.sign)?, BitwiseOr::build(b, digits, is_inexact)?);
    let exact = Unrounded { sign, significand, fraction: 25, exponent, offset: OFFSET };
    let mut magnitude = rounding::fit(b, &exact, format, Rounding::ToNearestEven)?;

    // A zero or an infinity gives itself as the dividend, the other as the divisor, and a NaN as both.
    let are_equal = IEqual::build(b, x.magnitude, y.magnitude)?;
    for (result, inverse) in [(zero, infinity), (infinity, zero)] {
        let (by_dividend, by_divisor) =
            (IEqual::build(b, x.magnitude, result)?, IEqual::build(b, y.magnitude, inverse)?);
        let is_special = LogicalOr::build(b, by_dividend, by_divisor)?;
        let result = Select::build(b, are_equal, nan, result)?;
        magnitude = Select::build(b, is_special, result, magnitude)?;
    }
    for operand in [&x, &y] {
        let is_nan = UGreaterThan::build(b, operand.magnitude, infinity)?;
        magnitude = Select::build(b, is_nan, nan, magnitude)?;
    }
    let bits = BitwiseOr::build(b, sign, magnitude)?;
    Bitcast::build_as(b, Type::F32, bits)
}

/// The significand of an `f32` with its leading one in place, and the exponent that goes with it, which may be negative.
fn raised(b: &mut Builder<'_>, float: &Parts) -> Result<(Value, Value), Error> {
    let shift = shortfall(b, Type::F32, float.significand)?;
    Ok((ShiftLeftLogical::build(b, float.significand, shift)?, ISub::build(b, float.exponent, shift)?))
}

/// How many places the leading one of `significand` stands lower than in a normal `float`.
fn shortfall(b: &mut Builder<'_>, float: Type, significand: Value) -> Result<Value, Error> {
    let (format, ty) = (Format::of(b, float), b.value_type(significand));
    let [one, fraction, in_place] = [1, format.fraction, format.bias() + format.fraction].map(|it| b.splat(ty, it));
    // The conversion is exact, and its exponent says where the leading one is. Zero counts as one.
    let positive = BitwiseOr::build(b, significand, one)?;
    let converted = ConvertUToF::build_as(b, float, positive)?;
    let converted = Bitcast::build_as(b, ty, converted)?;
    let place = ShiftRightLogical::build(b, converted, fraction)?;
    ISub::build(b, in_place, place)
}

/// The exact remainder, with the sign of the dividend.
pub(super) fn remainder(b: &mut Builder<'_>, dividend: Value, divisor: Value) -> Result<Value, Error> {
    let float = b.value_type(dividend);
    let format = Format::of(b, float);
    let (x, y) = (format.split(b, dividend)?, format.split(b, divisor)?);
    let ty = b.value_type(x.magnitude);
    let [zero, one, spare_bits, infinity, nan] =
        [0, 1, format.width - format.fraction - 1, format.infinity(), format.nan()].map(|bits| b.splat(ty, bits));

    let is_zero = IEqual::build(b, y.magnitude, zero)?;
    let modulus = Select::build(b, is_zero, one, y.significand)?;
    let start = [UMod::build(b, x.significand, modulus)?, excess(b, x.exponent, y.exponent)?];
    let [rest, _] = b.while_loop(
        start,
        |b, [_, bits_left]| INotEqual::build(b, bits_left, zero),
        |b, [rest, bits_left]| {
            let step = lesser(b, bits_left, spare_bits)?;
            let raised = ShiftLeftLogical::build(b, rest, step)?;
            Ok([UMod::build(b, raised, modulus)?, ISub::build(b, bits_left, step)?])
        },
    )?;
    let magnitude = normalized(b, float, rest, y.exponent)?;

    let is_below = ULessThan::build(b, x.magnitude, y.magnitude)?;
    let magnitude = Select::build(b, is_below, x.magnitude, magnitude)?;
    let is_not_finite = UGreaterThanEqual::build(b, x.magnitude, infinity)?;
    let is_nan = UGreaterThan::build(b, y.magnitude, infinity)?;
    let is_bad_divisor = LogicalOr::build(b, is_zero, is_nan)?;
    let is_undefined = LogicalOr::build(b, is_not_finite, is_bad_divisor)?;
    let magnitude = Select::build(b, is_undefined, nan, magnitude)?;
    let bits = BitwiseOr::build(b, x.sign, magnitude)?;
    Bitcast::build_as(b, float, bits)
}

/// The bits of the `float` that is `significand << exponent`, where the leading one may stand too low.
fn normalized(b: &mut Builder<'_>, float: Type, significand: Value, exponent: Value) -> Result<Value, Error> {
    let (format, ty) = (Format::of(b, float), b.value_type(significand));
    let [zero, fraction] = [0, format.fraction].map(|bits| b.splat(ty, bits));
    let lacking = shortfall(b, float, significand)?;
    let shift = lesser(b, lacking, exponent)?;
    let exponent = ISub::build(b, exponent, shift)?;
    let (high, low) =
        (ShiftLeftLogical::build(b, exponent, fraction)?, ShiftLeftLogical::build(b, significand, shift)?);
    let (is_zero, bits) = (IEqual::build(b, significand, zero)?, IAdd::build(b, high, low)?);
    Select::build(b, is_zero, zero, bits)
}
