//! Floats as integers, for results that must not depend on how a device rounds or whether it keeps subnormals.

use opsmith_spirv::ir::{FloatKind, TypeData};
use opsmith_spirv::prelude::*;

use crate::lower::lanes;

/// How a float type divides its bits.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) width: u64,
    pub(super) fraction: u64,
}

/// The fields of a float, as integers of its width. A finite one is `significand << exponent`, in a fixed tiny unit.
pub(super) struct Parts {
    /// The sign bit, in its place.
    pub(super) sign: Value,
    /// All the other bits.
    pub(super) magnitude: Value,
    /// 0 for subnormals and for the least normal numbers.
    pub(super) exponent: Value,
    /// The fraction, with the leading one of a normal number.
    pub(super) significand: Value,
}

impl Format {
    /// The format of a float, or of a vector's lanes.
    pub(super) fn of(ir: &Ir, ty: Type) -> Format {
        let fraction = match ir.type_data(ir.element_type(ty)) {
            TypeData::Float(FloatKind::BF16) => 7,
            TypeData::Float(FloatKind::F16) => 10,
            TypeData::Float(FloatKind::F32) => 23,
            _ => 52,
        };
        Format { width: lanes::width(ir, ty).into(), fraction }
    }

    pub(super) fn sign(self) -> u64 {
        1 << (self.width - 1)
    }

    pub(super) fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction)
    }

    pub(super) fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction - 1)
    }

    pub(super) fn bias(self) -> u64 {
        self.infinity() >> (self.fraction + 1)
    }

    pub(super) fn split(self, b: &mut Builder<'_>, float: Value) -> Result<Parts, Error> {
        let (floats, lane) = (b.value_type(float), lanes::int(b, self.width as u32));
        let ty = lanes::like(b, floats, lane);
        let [one, fraction, sign] = [1, self.fraction, self.sign()].map(|bits| b.splat(ty, bits));
        let bits = Bitcast::build_as(b, ty, float)?;
        let sign = BitwiseAnd::build(b, bits, sign)?;
        let magnitude = BitwiseXor::build(b, bits, sign)?;
        let field = ShiftRightLogical::build(b, magnitude, fraction)?;
        let leading = lesser(b, field, one)?;
        let exponent = ISub::build(b, field, leading)?;
        let above = ShiftLeftLogical::build(b, exponent, fraction)?;
        Ok(Parts { sign, magnitude, exponent, significand: ISub::build(b, magnitude, above)? })
    }
}

/// The lesser of two unsigned integers.
pub(super) fn lesser(b: &mut Builder<'_>, x: Value, y: Value) -> Result<Value, Error> {
    let is_less = ULessThan::build(b, x, y)?;
    Select::build(b, is_less, x, y)
}

/// By how much the unsigned `x` exceeds `y`, or 0.
pub(super) fn excess(b: &mut Builder<'_>, x: Value, y: Value) -> Result<Value, Error> {
    let common = lesser(b, x, y)?;
    ISub::build(b, x, common)
}
