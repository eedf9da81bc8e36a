//! Integers and booleans, scalar or lane by lane, whose meaningful width may be less than that of their type.

use opsmith_spirv::ir::Signedness;
use opsmith_spirv::prelude::*;

use super::Kind;

/// What fills the bits above an integer's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fill {
    Sign,
    Zeros,
    /// Anything: the next op reads only the low bits.
    Any,
}

impl Fill {
    /// What an op of this kind needs its operands filled with.
    pub(super) fn needed_by(kind: Kind) -> Fill {
        match (kind.has(Trait::named("SignedOp")), kind.has(Trait::named("UnsignedOp"))) {
            (true, _) => Fill::Sign,
            (_, true) => Fill::Zeros,
            _ => Fill::Any,
        }
    }
}

/// The width of an integer or float, or of a vector's lanes. An index has 32 bits.
pub(super) fn width(ir: &Ir, ty: Type) -> u32 {
    ir.bit_width(ty).unwrap_or(32)
}

/// The number of lanes; 1 for a scalar.
pub(super) fn count(ir: &Ir, ty: Type) -> u32 {
    ir.shape(ty).and_then(|shape| shape.first()).map_or(1, |&count| count as u32)
}

/// As many lanes as `ty` has, of `element`.
pub(super) fn like(ir: &mut Ir, ty: Type, element: Type) -> Type {
    match count(ir, ty) {
        1 => element,
        count => ir.vector(element, count),
    }
}

pub(super) fn int(ir: &mut Ir, width: u32) -> Type {
    ir.int_type(width, Signedness::Signless)
}

/// A constant of the type of `value`, with `bits` in each lane.
pub(super) fn splat_like(ir: &mut Ir, value: Value, bits: u64) -> Value {
    ir.splat(ir.value_type(value), bits)
}

/// `value`, of which the low `own` bits count, with the rest of its type filled. A boolean becomes an `i32`.
pub(super) fn filled(b: &mut Builder<'_>, value: Value, own: u32, fill: Fill) -> Result<Value, Error> {
    let ty = b.value_type(value);
    if own == 1 {
        let words = like(b, ty, Type::I32);
        return resize(b, value, own, fill, words);
    }
    match (fill, width(b, ty) - own) {
        (Fill::Any, _) | (_, 0) => Ok(value),
        (Fill::Zeros, _) => {
            let mask = b.splat(ty, (1 << own) - 1);
            BitwiseAnd::build(b, value, mask)
        }
        (Fill::Sign, spare) => {
            let spare = b.splat(ty, spare.into());
            let raised = ShiftLeftLogical::build(b, value, spare)?;
            ShiftRightArithmetic::build(b, raised, spare)
        }
    }
}

/// `value`, of which the low `own` bits count, as the integer or boolean type `to`.
pub(super) fn resize(b: &mut Builder<'_>, value: Value, own: u32, fill: Fill, to: Type) -> Result<Value, Error> {
    let from = b.value_type(value);
    match (width(b, from), width(b, to)) {
        (1, 1) => Ok(value),
        (1, _) => {
            let (set, clear) = (b.splat(to, if fill == Fill::Sign { u64::MAX } else { 1 }), b.splat(to, 0));
            Select::build(b, value, set, clear)
        }
        (_, 1) => {
            let one = b.splat(from, 1);
            let low = BitwiseAnd::build(b, value, one)?;
            IEqual::build(b, low, one)
        }
        _ => match (filled(b, value, own, fill)?, fill) {
            (value, _) if from == to => Ok(value),
            (value, Fill::Sign) => SConvert::build_as(b, to, value),
            (value, _) => UConvert::build_as(b, to, value),
        },
    }
}

/// The low bits of `value` as the integer or boolean type `to`.
pub(super) fn low_bits(b: &mut Builder<'_>, value: Value, to: Type) -> Result<Value, Error> {
    let own = width(b, b.value_type(value));
    resize(b, value, own, Fill::Any, to)
}

/// An `f16` from the low bits of an `i32`. Going through a pair needs no 16-bit integer.
pub(super) fn half_from_word(b: &mut Builder<'_>, word: Value, half: Type) -> Result<Value, Error> {
    let pair = b.vector(half, 2);
    let pair = Bitcast::build_as(b, pair, word)?;
    CompositeExtract::build(b, pair, &[0])
}

/// An `i32` whose low bits are those of an `f16`.
pub(super) fn word_from_half(b: &mut Builder<'_>, half: Value) -> Result<Value, Error> {
    let ty = b.value_type(half);
    let pair = b.vector(ty, 2);
    let pair = CompositeConstruct::build_as(b, pair, &[half, half])?;
    Bitcast::build_as(b, Type::I32, pair)
}

/// Each lane of `value`; a scalar is its own.
pub(super) fn split(b: &mut Builder<'_>, value: Value) -> Result<Vec<Value>, Error> {
    match count(b, b.value_type(value)) {
        1 => Ok(vec![value]),
        count => (0..count).map(|lane| CompositeExtract::build(b, value, &[lane])).collect(),
    }
}

/// The value of type `ty` that has these lanes.
pub(super) fn join(b: &mut Builder<'_>, ty: Type, lanes: &[Value]) -> Result<Value, Error> {
    match *lanes {
        [only] => Ok(only),
        _ => CompositeConstruct::build_as(b, ty, lanes),
    }
}
