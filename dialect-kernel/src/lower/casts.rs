//! Patterns for casts.

use opsmith_spirv::prelude::*;

use super::lanes::{self, Fill, width};
use super::{Kind, Target, build};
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
            let own = target.width(b, op.original.operands[0]);
            Ok(vec![lanes::resize(b, op[0], own, fill, op.result_type)?])
        });
    }
    for &(source, kind) in TO_FLOAT {
        conversion = conversion.map_descriptor(source, move |b, op| {
            let own = target.width(b, op.original.operands[0]);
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
        .map_op::<arith::Bitcast>(|b, op| lanes::reinterpret(b, op.input, op.result_type))
}
