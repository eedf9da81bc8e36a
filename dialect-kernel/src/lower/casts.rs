//! Patterns for casts.

use opsmith_spirv::enums::FPRoundingMode;
use opsmith_spirv::ir::Matched;
use opsmith_spirv::prelude::*;

use super::lanes::{self, Fill, width};
use super::{Kind, Target, build, refusal};
use crate::arith::enums::Rounding;
use crate::arith::ops as arith;

const RESIZING: &[(Kind, Fill)] = &[
    (arith::ExtSI::DESCRIPTOR, Fill::Sign),
    (arith::ExtUI::DESCRIPTOR, Fill::Zeros),
    (arith::TruncI::DESCRIPTOR, Fill::Any),
    (arith::IndexCast::DESCRIPTOR, Fill::Sign),
    (arith::IndexCastUI::DESCRIPTOR, Fill::Zeros),
];

const TO_FLOAT: &[(Kind, Kind)] =
    &[(arith::SIToFP::DESCRIPTOR, ConvertSToF::DESCRIPTOR), (arith::UIToFP::DESCRIPTOR, ConvertUToF::DESCRIPTOR)];

const FROM_FLOAT: &[(Kind, Kind)] =
    &[(arith::FPToSI::DESCRIPTOR, ConvertFToS::DESCRIPTOR), (arith::FPToUI::DESCRIPTOR, ConvertFToU::DESCRIPTOR)];

pub(super) fn add<'a>(mut conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    for &(source, fill) in RESIZING {
        conversion = conversion.map_descriptor(source, move |b, op| {
            let own = width(b, op.original.operands[0]);
            Ok(vec![lanes::resize(b, op[0], own, fill, op.result_type)?])
        });
    }
    for &(source, kind) in TO_FLOAT {
        conversion = conversion.map_descriptor(source, move |b, op| {
            let own = width(b, op.original.operands[0]);
            let integer = lanes::filled(b, op[0], own, Fill::needed_by(kind))?;
            Ok(vec![build(b, kind, op.result_type, &[integer])?])
        });
    }
    for &(source, kind) in FROM_FLOAT {
        conversion = conversion.map_descriptor(source, move |b, op| {
            let ty =
                if width(b, op.result_type) == 1 { lanes::like(b, op.result_type, Type::I32) } else { op.result_type };
            let integer = build(b, kind, ty, &op)?;
            Ok(vec![lanes::low_bits(b, integer, op.result_type)?])
        });
    }
    conversion
        .map_op::<arith::ExtF>(|b, op| FConvert::build_as(b, op.result_type, op.input))
        .map_op::<arith::TruncF>(|b, op| round(b, target, &op))
        .map_op::<arith::Bitcast>(bitcast)
}

fn round(b: &mut Builder<'_>, target: &Target, op: &Matched<arith::TruncF>) -> Result<Value, Error> {
    let narrowed = FConvert::build_as(b, op.result_type, op.input)?;
    let mode = match op.view.rounding(b) {
        None => return Ok(narrowed),
        Some(_) if !target.is_opencl() => {
            return Err(refusal("a rounding mode needs the capability Kernel, without Shader").into());
        }
        Some(Rounding::ToNearestEven) => FPRoundingMode::RTE,
        Some(Rounding::Downward) => FPRoundingMode::RTN,
        Some(Rounding::Upward) => FPRoundingMode::RTP,
        Some(Rounding::TowardZero) => FPRoundingMode::RTZ,
        Some(other) => return Err(refusal(format!("SPIR-V has no rounding like {other:?}")).into()),
    };
    b.decorate(narrowed, [Decoration::FPRoundingMode(mode)]);
    Ok(narrowed)
}

fn bitcast(b: &mut Builder<'_>, op: Matched<arith::Bitcast>) -> Result<Value, Error> {
    let (from, to) = (b.value_type(op.input), op.result_type);
    if from == to {
        return Ok(op.input);
    }
    if width(b, from) == width(b, to) {
        return Bitcast::build_as(b, to, op.input);
    }
    // One side is a 16-bit float, and the other an integer that is held in a word.
    let (element, mut lanes) = (b.element_type(to), lanes::split(b, op.input)?);
    for lane in &mut lanes {
        *lane = if element == Type::I32 {
            lanes::word_from_half(b, *lane)?
        } else {
            lanes::half_from_word(b, *lane, element)?
        };
    }
    lanes::join(b, to, &lanes)
}
