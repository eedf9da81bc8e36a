//! `arith.truncf`. A shader cannot choose how one conversion rounds, and devices often cut 16-bit floats short.

use opsmith_spirv::enums::FPRoundingMode;
use opsmith_spirv::ir::Matched;
use opsmith_spirv::prelude::*;

use super::format::{Format, Parts, excess, lesser};
use super::permits;
use crate::arith::enums::{FastMath, Rounding};
use crate::arith::ops::TruncF;
use crate::lower::{Target, lanes, refusal};

const MODES: &[(Rounding, FPRoundingMode)] = &[
    (Rounding::ToNearestEven, FPRoundingMode::RTE),
    (Rounding::Downward, FPRoundingMode::RTN),
    (Rounding::Upward, FPRoundingMode::RTP),
    (Rounding::TowardZero, FPRoundingMode::RTZ),
];

/// A finite number with more bits than its float has room for.
pub(super) struct Unrounded {
    /// Zero if it is positive.
    pub(super) sign: Value,
    pub(super) significand: Value,
    /// How many bits of the significand follow the place of the leading one.
    pub(super) fraction: u64,
    pub(super) exponent: Value,
    /// The exponent of the float's least normal numbers.
    pub(super) offset: u64,
}

pub(super) fn narrow(b: &mut Builder<'_>, target: &Target, op: &Matched<TruncF>) -> Result<Value, Error> {
    let asked = op.view.rounding(b);
    let mode = MODES.iter().find(|&&(rounding, _)| asked == Some(rounding)).map(|&(_, mode)| mode);
    let needs_no_care = target.is_opencl()
        || lanes::width(b, op.result_type) == 32
        || permits(b, op.view.into(), FastMath::Approximate);
    if (asked.is_none() && needs_no_care) || (mode.is_some() && target.is_opencl()) {
        let narrowed = FConvert::build_as(b, op.result_type, op.input)?;
        b.decorate(narrowed, mode.map(Decoration::FPRoundingMode));
        return Ok(narrowed);
    }
    if lanes::width(b, b.value_type(op.input)) == 64 && !target.has(Capability::Int64) {
        return Err(refusal("rounding an f64 in this way needs the capability Int64").into());
    }
    round(b, op.input, op.result_type, asked.unwrap_or(Rounding::ToNearestEven))
}

/// `float` as the narrower `ty`, by integer arithmetic alone.
pub(super) fn round(b: &mut Builder<'_>, float: Value, ty: Type, rounding: Rounding) -> Result<Value, Error> {
    let (from, to) = (Format::of(b, b.value_type(float)), Format::of(b, ty));
    let Parts { sign, magnitude, exponent, significand } = from.split(b, float)?;
    let exact = Unrounded { sign, significand, fraction: from.fraction, exponent, offset: from.bias() - to.bias() };
    let finite = fit(b, &exact, to, rounding)?;
    let [infinity, nan, wide_infinity, narrowing] =
        [to.infinity(), to.nan(), from.infinity(), from.width - to.width].map(|bits| lanes::splat_like(b, sign, bits));
    let is_finite = ULessThan::build(b, magnitude, wide_infinity)?;
    let is_infinite = IEqual::build(b, magnitude, wide_infinity)?;
    let special = Select::build(b, is_infinite, infinity, nan)?;
    let (sign, magnitude) =
        (ShiftRightLogical::build(b, sign, narrowing)?, Select::build(b, is_finite, finite, special)?);
    let (bits, words) = (BitwiseOr::build(b, sign, magnitude)?, lanes::like(b, ty, Type::I32));
    let words = lanes::low_bits(b, bits, words)?;
    lanes::reinterpret(b, words, ty)
}

/// The bits of `x` in the format `to`, but for its sign.
pub(super) fn fit(b: &mut Builder<'_>, x: &Unrounded, to: Format, rounding: Rounding) -> Result<Value, Error> {
    let ty = b.value_type(x.significand);
    let [zero, one, fraction, offset] = [0, 1, to.fraction, x.offset].map(|bits| b.splat(ty, bits));
    let [fewest, most] = [x.fraction - to.fraction, x.fraction + 2].map(|bits| b.splat(ty, bits));

    // A result that is subnormal loses more bits.
    let (exponent, underflow) = (excess(b, x.exponent, offset)?, excess(b, offset, x.exponent)?);
    let lost = IAdd::build(b, fewest, underflow)?;
    let lost = lesser(b, lost, most)?;
    let unit = ShiftLeftLogical::build(b, one, lost)?;
    let (increment, truncates) = match rounding {
        Rounding::ToNearestAway => (ShiftRightLogical::build(b, unit, one)?, None),
        Rounding::ToNearestEven => {
            let half = ShiftRightLogical::build(b, unit, one)?;
            let last_kept = BitwiseAnd::build(b, x.significand, unit)?;
            let (is_even, below_half) = (IEqual::build(b, last_kept, zero)?, ISub::build(b, half, one)?);
            (Select::build(b, is_even, below_half, half)?, None)
        }
        _ => {
            let truncates = match rounding {
                Rounding::Upward => INotEqual::build(b, x.sign, zero)?,
                Rounding::Downward => IEqual::build(b, x.sign, zero)?,
                _ => {
                    let booleans = lanes::like(b, ty, Type::BOOL);
                    b.one(booleans)?
                }
            };
            let below_unit = ISub::build(b, unit, one)?;
            (Select::build(b, truncates, zero, below_unit)?, Some(truncates))
        }
    };
    let raised = IAdd::build(b, x.significand, increment)?;
    let (high, low) = (ShiftLeftLogical::build(b, exponent, fraction)?, ShiftRightLogical::build(b, raised, lost)?);
    let magnitude = IAdd::build(b, high, low)?;

    let [largest, infinity] = [to.infinity() - 1, to.infinity()].map(|bits| b.splat(ty, bits));
    let limit = truncates.map_or(Ok(infinity), |truncates| Select::build(b, truncates, largest, infinity))?;
    lesser(b, magnitude, limit)
}
