//! Integers and booleans, scalar or lane by lane, whose meaningful width may be less than that of their type.

use opsmith_spirv::ir::Signedness;
use opsmith_spirv::prelude::*;

use super::{Kind, refusal};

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

/// The width of a lowered integer or float, or of a vector's lanes.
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

/// The bits of `value` as `to`. A 16-bit float may stand opposite an `i32`, whose low bits it then is.
pub(super) fn reinterpret(b: &mut Builder<'_>, value: Value, to: Type) -> Result<Value, Error> {
    let from = b.value_type(value);
    if width(b, from) == width(b, to) {
        return if from == to { Ok(value) } else { Bitcast::build_as(b, to, value) };
    }
    // Going through a pair needs no 16-bit integer.
    let (element, mut lanes) = (b.element_type(to), split(b, value)?);
    let half = if element == Type::I32 { b.element_type(from) } else { element };
    let pair = b.vector(half, 2);
    for lane in &mut lanes {
        *lane = if element == Type::I32 {
            let twice = CompositeConstruct::build_as(b, pair, &[*lane; 2])?;
            Bitcast::build_as(b, Type::I32, twice)?
        } else {
            let halves = Bitcast::build_as(b, pair, *lane)?;
            CompositeExtract::build(b, halves, &[0])?
        };
    }
    join(b, to, &lanes)
}

/// `yes` or `no`, as a whole or lane by lane.
pub(super) fn select(b: &mut Builder<'_>, condition: Value, yes: Value, no: Value) -> Result<Value, Error> {
    // Before SPIR-V 1.4 a vector is selected only lane by lane.
    let ty = b.value_type(yes);
    let booleans = like(b, ty, Type::BOOL);
    let copies = if b.value_type(condition) == booleans { 1 } else { count(b, booleans) };
    let condition = join(b, booleans, &vec![condition; copies as usize])?;
    Select::build(b, condition, yes, no)
}

/// The one of `choices` at `index`, or else the first.
pub(super) fn pick(b: &mut Builder<'_>, index: Value, choices: &[Value]) -> Result<Value, Error> {
    let (&first, rest) = choices.split_first().ok_or_else(|| refusal("the index is out of range"))?;
    rest.iter().zip(1..).try_fold(first, |other, (&choice, position)| {
        let position = splat_like(b, index, position);
        let is_it = IEqual::build(b, index, position)?;
        select(b, is_it, choice, other)
    })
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
