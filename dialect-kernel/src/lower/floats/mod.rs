//! Patterns for arithmetic on floats. Each op rounds once and keeps NaNs, infinities and the signs of zeros, unless its
//! fast-math flags say otherwise.

mod controls;
mod division;
mod format;
mod rounding;
mod routines;

pub(super) use controls::controls;
use opsmith_spirv::ir::{AttrData, Matched};
use opsmith_spirv::prelude::*;

use self::format::Format;
use self::routines::Routine;
use super::{Kind, Target, build, lanes, refusal};
use crate::arith::enums::{FastMath, FloatPredicate};
use crate::arith::ops as arith;

/// The flags that together allow all that a driver does to an op that is not marked `NoContraction`.
const RELAXED: FastMath = flags(&[
    FastMath::Contract,
    FastMath::Reassociate,
    FastMath::NoNans,
    FastMath::NoInfinities,
    FastMath::NoSignedZeros,
]);

/// Ops that one instruction does, which a driver may fuse with others.
const ARITHMETIC: &[(Kind, Kind)] = &[
    (arith::AddF::DESCRIPTOR, FAdd::DESCRIPTOR),
    (arith::SubF::DESCRIPTOR, FSub::DESCRIPTOR),
    (arith::MulF::DESCRIPTOR, FMul::DESCRIPTOR),
    (arith::NegF::DESCRIPTOR, FNegate::DESCRIPTOR),
];

/// Ops that one instruction does exactly, in a shader and in an OpenCL kernel.
const EXACT: &[(Kind, Kind, Kind)] = &[
    (arith::MaxNumF::DESCRIPTOR, gl::NMax::DESCRIPTOR, cl::Fmax::DESCRIPTOR),
    (arith::MinNumF::DESCRIPTOR, gl::NMin::DESCRIPTOR, cl::Fmin::DESCRIPTOR),
];

const fn flags(each: &[FastMath]) -> FastMath {
    match each {
        [] => FastMath::None,
        [first, rest @ ..] => FastMath::from_value(first.value() | flags(rest).value()),
    }
}

pub(super) fn add<'a>(mut conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    for &(source, kind) in ARITHMETIC {
        conversion = conversion.map_descriptor(source, move |b, op| Ok(vec![unfused(b, target, kind, &op)?]));
    }
    for &(source, in_shader, in_opencl) in EXACT {
        let kind = if target.is_opencl() { in_opencl } else { in_shader };
        conversion = conversion.map_descriptor(source, move |b, op| Ok(vec![build(b, kind, op.result_type, &op)?]));
    }
    let quotient = Routine::new("quotient", division::quotient);
    let remainder = Routine::new("remainder", division::remainder);
    conversion
        .map_descriptor(arith::DivF::DESCRIPTOR, move |b, op| Ok(vec![divide(b, target, &op, &quotient)?]))
        .map_descriptor(arith::RemF::DESCRIPTOR, move |b, op| Ok(vec![take_remainder(b, target, &op, &remainder)?]))
        .map_op::<arith::MaximumF>(|b, op| extreme(b, op.lhs, op.rhs, true))
        .map_op::<arith::MinimumF>(|b, op| extreme(b, op.lhs, op.rhs, false))
        .map_op::<arith::TruncF>(|b, op| rounding::narrow(b, target, &op))
        // `Ordered` and `Unordered` need `Kernel`. Where the target lacks it, the first pattern is refused for those two.
        .map_op::<arith::CmpF>(compare)
        .benefit(2)
        .map_op::<arith::CmpF>(order_by_nan_tests)
}

/// Whether `op` has all of the fast-math flags `wanted`.
fn permits(ir: &Ir, op: Op, wanted: FastMath) -> bool {
    ir.properties(op).flatten().find_map(|attr| ir.as_enum(attr)).unwrap_or(FastMath::None).contains(wanted)
}

/// One instruction that rounds by itself, unless `op` is relaxed. An OpenCL kernel says that with an execution mode.
fn unfused(b: &mut Builder<'_>, target: &Target, kind: Kind, op: &Matched<Op>) -> Result<Value, Error> {
    if target.is_opencl() || permits(b, op.view, RELAXED) {
        return build(b, kind, op.result_type, op);
    }
    let operands = match op[..] {
        [x, y] if x == y && kind == FSub::DESCRIPTOR || has_zero(b, y) => vec![x, disguised(b, y, x)?],
        [x, y] if has_zero(b, x) => vec![disguised(b, x, y)?, y],
        _ => op.to_vec(),
    };
    let result = build(b, kind, op.result_type, &operands)?;
    b.decorate(result, [Decoration::NoContraction]);
    Ok(result)
}

/// Whether `float` is a constant with a zero of either sign in some lane.
fn has_zero(ir: &Ir, float: Value) -> bool {
    let is_zero = |bits: &u64| bits & !Format::of(ir, ir.value_type(float)).sign() == 0;
    match ir.constant_of(float).map(|constant| ir.attr_data(constant)) {
        Some(AttrData::Float { bits, .. }) => is_zero(&bits),
        Some(AttrData::Dense { bits, .. }) => bits.iter().any(is_zero),
        _ => false,
    }
}

/// `operand`, but a NaN where `other` is one, which changes no result. Drivers take `x * 0.0`, `x + 0.0` and `x - x`
/// for algebra even with `NoContraction`, and so lose NaNs and signs; they do not see through this.
fn disguised(b: &mut Builder<'_>, operand: Value, other: Value) -> Result<Value, Error> {
    let nan = Format::of(b, b.value_type(operand)).nan();
    let (is_nan, nan) = (IsNan::build(b, other)?, lanes::splat_like(b, operand, nan));
    Select::build(b, is_nan, nan, operand)
}

fn divide(b: &mut Builder<'_>, target: &Target, op: &Matched<Op>, exact: &Routine) -> Result<Value, Error> {
    let may_be_inexact = [FastMath::Reciprocal, FastMath::Approximate].iter().any(|&flag| permits(b, op.view, flag));
    if may_be_inexact || lanes::width(b, op.result_type) == 64 {
        return unfused(b, target, FDiv::DESCRIPTOR, op);
    }
    exact.apply(b, op)
}

fn take_remainder(b: &mut Builder<'_>, target: &Target, op: &Matched<Op>, exact: &Routine) -> Result<Value, Error> {
    if target.is_opencl() {
        return cl::Fmod::build(b, op[0], op[1]);
    }
    if permits(b, op.view, FastMath::Approximate) {
        return FRem::build(b, op[0], op[1]);
    }
    if lanes::width(b, op.result_type) == 64 {
        target.check_capability(b, Capability::Int64, "an exact remainder of f64, without `fastmath<afn>`,")?;
    }
    exact.apply(b, op)
}

fn as_f32(b: &mut Builder<'_>, float: Value) -> Result<Value, Error> {
    let ty = b.value_type(float);
    let singles = lanes::like(b, ty, Type::F32);
    if ty == singles { Ok(float) } else { FConvert::build_as(b, singles, float) }
}

/// The greater or the lesser, where -0 is below 0 and a NaN wins. No instruction is sure to do either.
fn extreme(b: &mut Builder<'_>, x: Value, y: Value, is_maximum: bool) -> Result<Value, Error> {
    // The sign decides only between zeros, which every width holds.
    let (ty, single) = (b.value_type(x), as_f32(b, x)?);
    let words = lanes::like(b, ty, Type::I32);
    let (bits, zero) = (Bitcast::build_as(b, words, single)?, b.splat(words, 0));
    let (is_beyond, wins_tie) = match is_maximum {
        true => (FOrdGreaterThan::build(b, x, y)?, SGreaterThanEqual::build(b, bits, zero)?),
        false => (FOrdLessThan::build(b, x, y)?, SLessThan::build(b, bits, zero)?),
    };
    let (is_tie, is_nan) = (FOrdEqual::build(b, x, y)?, IsNan::build(b, x)?);
    let wins = Select::build(b, is_tie, wins_tie, is_beyond)?;
    let wins = LogicalOr::build(b, wins, is_nan)?;
    Select::build(b, wins, x, y)
}

fn compare(b: &mut Builder<'_>, op: Matched<arith::CmpF>) -> Result<Value, Error> {
    let kind = match op.view.predicate(b) {
        FloatPredicate::False => return b.zero(op.result_type),
        FloatPredicate::True => return b.one(op.result_type),
        FloatPredicate::Oeq => FOrdEqual::DESCRIPTOR,
        FloatPredicate::One => FOrdNotEqual::DESCRIPTOR,
        FloatPredicate::Ogt => FOrdGreaterThan::DESCRIPTOR,
        FloatPredicate::Oge => FOrdGreaterThanEqual::DESCRIPTOR,
        FloatPredicate::Olt => FOrdLessThan::DESCRIPTOR,
        FloatPredicate::Ole => FOrdLessThanEqual::DESCRIPTOR,
        FloatPredicate::Ueq => FUnordEqual::DESCRIPTOR,
        FloatPredicate::Une => FUnordNotEqual::DESCRIPTOR,
        FloatPredicate::Ugt => FUnordGreaterThan::DESCRIPTOR,
        FloatPredicate::Uge => FUnordGreaterThanEqual::DESCRIPTOR,
        FloatPredicate::Ult => FUnordLessThan::DESCRIPTOR,
        FloatPredicate::Ule => FUnordLessThanEqual::DESCRIPTOR,
        FloatPredicate::Ord => Ordered::DESCRIPTOR,
        FloatPredicate::Uno => Unordered::DESCRIPTOR,
        other => return Err(refusal(format!("the predicate {other:?} is unknown")).into()),
    };
    build(b, kind, op.result_type, &[op.lhs, op.rhs])
}

fn order_by_nan_tests(b: &mut Builder<'_>, op: Matched<arith::CmpF>) -> Result<Value, Error> {
    let predicate = op.view.predicate(b);
    if ![FloatPredicate::Ord, FloatPredicate::Uno].contains(&predicate) {
        return Err(refusal("it is not a test for NaN").into());
    }
    let (left, right) = (IsNan::build(b, op.lhs)?, IsNan::build(b, op.rhs)?);
    let either = LogicalOr::build(b, left, right)?;
    if predicate == FloatPredicate::Uno { Ok(either) } else { LogicalNot::build(b, either) }
}
