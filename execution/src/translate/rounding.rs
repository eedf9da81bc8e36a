//! Conversions that round in a chosen way, or saturate.

use opsmith_ir::semantics::{Primitive, Program, Scalar, Source};
use opsmith_spirv::Decorations;
use opsmith_spirv::enums::{DecorationKind, FPRoundingMode};
use opsmith_spirv::ops::{SConvert, UConvert};

use super::{Outcome, Translation};
use crate::writer::Writer;
use crate::{Register, unsupported};

impl Translation<'_, '_> {
    /// The results of the op that `program` is for, if it has a decoration that changes them.
    pub(super) fn rounded(&mut self, program: &Program) -> Option<Outcome> {
        let mode = self.ir.decoration_number(self.op, DecorationKind::FPRoundingMode).map(FPRoundingMode::from_value);
        let saturates = self.ir.has(self.op, DecorationKind::SaturatedConversion);
        (mode.is_some() || saturates).then(|| {
            let (values, last) = (self.operand(0)?, program.steps[program.results[0] as usize]);
            let is_resize = self.ir.is::<SConvert>(self.op) || self.ir.is::<UConvert>(self.op);
            Ok(match last.source {
                Source::Apply(cast @ (Primitive::FToS | Primitive::FToU), _) => {
                    let whole = match mode {
                        Some(FPRoundingMode::RTE) => Primitive::RoundEven,
                        Some(FPRoundingMode::RTP) => Primitive::Ceil,
                        Some(FPRoundingMode::RTN) => Primitive::Floor,
                        _ => Primitive::Trunc,
                    };
                    let values: Vec<Register> = values.into_iter().map(|it| self.out.unary(whole, it)).collect();
                    match saturates {
                        true => values.into_iter().map(|it| self.out.cast(cast, it, last.scalar)).collect(),
                        false => self.out.program(program, &mut |_, _, _, leaf| values[leaf]),
                    }
                }
                Source::Apply(cast @ (Primitive::FConvert | Primitive::SToF | Primitive::UToF), _) => {
                    let mode = mode.unwrap_or(FPRoundingMode::RTE);
                    values.into_iter().map(|it| self.out.round_to_float(cast, it, last.scalar, mode)).collect()
                }
                Source::Apply(cast, _) if is_resize && saturates => {
                    values.into_iter().map(|it| self.out.saturate(cast, it, last.scalar)).collect()
                }
                _ if !last.scalar.is_float() || mode == Some(FPRoundingMode::RTE) => {
                    self.out.program(program, &mut Writer::input)
                }
                _ => {
                    return Err(unsupported(format_args!(
                        "FPRoundingMode on '{}'",
                        self.ir.descriptor(self.op).name()
                    )));
                }
            })
        })
    }
}

impl Writer {
    /// An integer at another width, or the nearest that this holds.
    fn saturate(&mut self, cast: Primitive, value: Register, to: Scalar) -> Register {
        let (from, plain) = (self.scalar(value), self.cast(cast, value, to));
        if from.width() <= to.width() {
            return plain;
        }
        let back = self.cast(cast, plain, from);
        let (fits, mut end) = (self.binary(Primitive::Eq, back, value), self.constant(to, u64::MAX));
        if cast == Primitive::SExt {
            let (least, most) = (self.constant(to, !(to.mask() >> 1)), self.constant(to, to.mask() >> 1));
            let is_negative = self.with(Primitive::SLess, value, 0);
            end = self.select(is_negative, least, most);
        }
        self.select(fits, plain, end)
    }

    /// Converts to the nearest float, and then takes its neighbour if that is on the wrong side.
    pub(super) fn round_to_float(
        &mut self,
        cast: Primitive,
        value: Register,
        to: Scalar,
        mode: FPRoundingMode,
    ) -> Register {
        let (from, nearest) = (self.scalar(value), self.cast(cast, value, to));
        if mode == FPRoundingMode::RTE || from == to {
            return nearest;
        }
        let (is_above, is_below) = self.sides(cast, value, nearest);
        let bits = self.cast(Primitive::Bitcast, nearest, Scalar::Int(to.width() as u8));
        let is_negative = self.with(Primitive::SLess, bits, 0);
        let (inward, outward) = (self.with(Primitive::Sub, bits, 1), self.with(Primitive::Add, bits, 1));
        let (is_wrong, neighbour) = match mode {
            FPRoundingMode::RTP => (is_below, self.select(is_negative, inward, outward)),
            FPRoundingMode::RTN => (is_above, self.select(is_negative, outward, inward)),
            _ => (self.select(is_negative, is_below, is_above), inward),
        };
        let bits = self.select(is_wrong, neighbour, bits);
        self.cast(Primitive::Bitcast, bits, to)
    }

    /// Whether the float `nearest` is above `value`, and whether it is below.
    fn sides(&mut self, cast: Primitive, value: Register, nearest: Register) -> (Register, Register) {
        let (from, wide) = (self.scalar(value), self.cast(Primitive::FConvert, nearest, Scalar::F64));
        if cast == Primitive::FConvert {
            let exact = self.cast(cast, value, Scalar::F64);
            return (self.binary(Primitive::Less, exact, wide), self.binary(Primitive::Less, wide, exact));
        }
        let is_signed = cast == Primitive::SToF;
        let (inverse, less) =
            if is_signed { (Primitive::FToS, Primitive::SLess) } else { (Primitive::FToU, Primitive::ULess) };
        let back = self.cast(inverse, nearest, from);
        let (is_above, is_below) = (self.binary(less, value, back), self.binary(less, back, value));
        // The way back saturates, which hides a float that is past every integer.
        let end = 2f64.powi(from.width() as i32 - i32::from(is_signed));
        let is_short_of_end = self.with(Primitive::Less, wide, end.to_bits());
        let (is_past_end, is_before_start) =
            (self.not(is_short_of_end), self.with(Primitive::Less, wide, (-end).to_bits()));
        (self.binary(Primitive::Or, is_above, is_past_end), self.binary(Primitive::Or, is_below, is_before_start))
    }
}
