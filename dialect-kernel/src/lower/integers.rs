//! Patterns for constants, selects, and arithmetic on integers and booleans.

use opsmith_spirv::ir::{AttrData, Matched};
use opsmith_spirv::prelude::*;

use super::lanes::{self, Fill, filled, low_bits, splat_like, width};
use super::{Kind, Target, build, refusal, tensors};
use crate::arith::enums::IntPredicate;
use crate::arith::ops as arith;

/// Ops that one instruction does, in a shader and in an OpenCL kernel.
const DIRECT: &[(Kind, Kind, Kind)] = &[
    everywhere::<arith::AddI, IAdd>(),
    everywhere::<arith::SubI, ISub>(),
    everywhere::<arith::MulI, IMul>(),
    everywhere::<arith::DivSI, SDiv>(),
    everywhere::<arith::DivUI, UDiv>(),
    everywhere::<arith::RemUI, UMod>(),
    everywhere::<arith::AndI, BitwiseAnd>(),
    everywhere::<arith::OrI, BitwiseOr>(),
    everywhere::<arith::XOrI, BitwiseXor>(),
    everywhere::<arith::ShRSI, ShiftRightArithmetic>(),
    everywhere::<arith::ShRUI, ShiftRightLogical>(),
    (arith::MaxSI::DESCRIPTOR, gl::SMax::DESCRIPTOR, cl::SMax::DESCRIPTOR),
    (arith::MaxUI::DESCRIPTOR, gl::UMax::DESCRIPTOR, cl::UMax::DESCRIPTOR),
    (arith::MinSI::DESCRIPTOR, gl::SMin::DESCRIPTOR, cl::SMin::DESCRIPTOR),
    (arith::MinUI::DESCRIPTOR, gl::UMin::DESCRIPTOR, cl::UMin::DESCRIPTOR),
];

/// Ops that have a better instruction for booleans.
const LOGICAL: &[(Kind, Kind)] = &[
    (arith::AndI::DESCRIPTOR, LogicalAnd::DESCRIPTOR),
    (arith::OrI::DESCRIPTOR, LogicalOr::DESCRIPTOR),
    (arith::XOrI::DESCRIPTOR, LogicalNotEqual::DESCRIPTOR),
];

pub(super) const fn everywhere<Source: View, Lowered: View>() -> (Kind, Kind, Kind) {
    (Source::DESCRIPTOR, Lowered::DESCRIPTOR, Lowered::DESCRIPTOR)
}

pub(super) fn add<'a>(mut conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    for &(source, in_shader, in_opencl) in DIRECT {
        let kind = if target.is_opencl() { in_opencl } else { in_shader };
        conversion = binary(conversion, target, source, [Fill::needed_by(kind); 2], move |b, x, y| {
            let ty = b.value_type(x);
            build(b, kind, ty, &[x, y])
        });
    }
    for &(source, kind) in LOGICAL {
        let logical = move |b: &mut Builder<'_>, op: Matched<Op>| match width(b, op.result_type) {
            1 => Ok(vec![build(b, kind, op.result_type, &op)?]),
            _ => Err(refusal("it is not on booleans").into()),
        };
        conversion = conversion.map_descriptor(source, logical).benefit(2);
    }
    let (signed, unsigned) = ([Fill::Sign; 2], [Fill::Zeros; 2]);
    conversion = binary(conversion, target, arith::ShLI::DESCRIPTOR, [Fill::Any, Fill::Zeros], |b, x, y| {
        ShiftLeftLogical::build(b, x, y)
    });
    conversion = binary(conversion, target, arith::RemSI::DESCRIPTOR, signed, signed_remainder);
    conversion = binary(conversion, target, arith::CeilDivUI::DESCRIPTOR, unsigned, unsigned_quotient_up);
    conversion =
        binary(conversion, target, arith::CeilDivSI::DESCRIPTOR, signed, |b, x, y| signed_quotient(b, x, y, true));
    conversion =
        binary(conversion, target, arith::FloorDivSI::DESCRIPTOR, signed, |b, x, y| signed_quotient(b, x, y, false));
    conversion
        .map_op::<arith::Constant>(|b, op| constant(b, target, &op))
        .map_op::<arith::Select>(|b, op| lanes::select(b, op.condition, op.true_value, op.false_value))
        .map_op::<arith::CmpI>(|b, op| {
            let (predicate, own) = (op.view.predicate(b), target.width(b, op.original.operands[0]));
            compare(b, predicate, own, op.lhs, op.rhs)
        })
        .map_op::<arith::AddUIExtended>(|b, op| {
            let own = target.width(b, op.original.operands[0]);
            let (x, y) = (filled(b, op.lhs, own, Fill::Any)?, filled(b, op.rhs, own, Fill::Any)?);
            let sum = IAdd::build(b, x, y)?;
            let sum = low_bits(b, sum, op.result_type)?;
            Ok(vec![sum, compare(b, IntPredicate::Ult, own, sum, op.lhs)?])
        })
        .map_descriptor(arith::MulSIExtended::DESCRIPTOR, |b, op| wide_product(b, target, &op, Fill::Sign))
        .map_descriptor(arith::MulUIExtended::DESCRIPTOR, |b, op| wide_product(b, target, &op, Fill::Zeros))
}

/// Adds a pattern that fills both operands, computes at their full width, and narrows back to a boolean if need be.
fn binary<'a>(
    conversion: Conversion<'a>,
    target: &'a Target,
    source: Kind,
    fills: [Fill; 2],
    compute: impl Fn(&mut Builder<'_>, Value, Value) -> Result<Value, Error> + 'a,
) -> Conversion<'a> {
    conversion.map_descriptor(source, move |b, op| {
        let own = target.width(b, op.original.operands[0]);
        let (x, y) = (filled(b, op[0], own, fills[0])?, filled(b, op[1], own, fills[1])?);
        let result = compute(b, x, y)?;
        Ok(vec![low_bits(b, result, op.result_type)?])
    })
}

/// Compares integers of which the low `own` bits count.
pub(super) fn compare(
    b: &mut Builder<'_>,
    predicate: IntPredicate,
    own: u32,
    x: Value,
    y: Value,
) -> Result<Value, Error> {
    let kind = match predicate {
        IntPredicate::Eq if own == 1 => return LogicalEqual::build(b, x, y),
        IntPredicate::Ne if own == 1 => return LogicalNotEqual::build(b, x, y),
        IntPredicate::Eq => IEqual::DESCRIPTOR,
        IntPredicate::Ne => INotEqual::DESCRIPTOR,
        IntPredicate::Slt => SLessThan::DESCRIPTOR,
        IntPredicate::Sle => SLessThanEqual::DESCRIPTOR,
        IntPredicate::Sgt => SGreaterThan::DESCRIPTOR,
        IntPredicate::Sge => SGreaterThanEqual::DESCRIPTOR,
        IntPredicate::Ult => ULessThan::DESCRIPTOR,
        IntPredicate::Ule => ULessThanEqual::DESCRIPTOR,
        IntPredicate::Ugt => UGreaterThan::DESCRIPTOR,
        IntPredicate::Uge => UGreaterThanEqual::DESCRIPTOR,
        _ => return Err(refusal(format!("the predicate {predicate:?} is unknown")).into()),
    };
    // Equality has no sign, but it does read every bit.
    let fill = if Fill::needed_by(kind) == Fill::Sign { Fill::Sign } else { Fill::Zeros };
    let (x, y) = (filled(b, x, own, fill)?, filled(b, y, own, fill)?);
    let ty = b.value_type(x);
    let booleans = lanes::like(b, ty, Type::BOOL);
    build(b, kind, booleans, &[x, y])
}

/// Vulkan leaves `SRem` undefined for negative operands, but not `SDiv`.
fn signed_remainder(b: &mut Builder<'_>, x: Value, y: Value) -> Result<Value, Error> {
    // Dividing the least integer by -1 overflows. Dividing by 1 leaves the same remainder.
    let [minus_one, one] = [u64::MAX, 1].map(|bits| splat_like(b, y, bits));
    let may_overflow = IEqual::build(b, y, minus_one)?;
    let y = Select::build(b, may_overflow, one, y)?;
    let quotient = SDiv::build(b, x, y)?;
    let whole = IMul::build(b, quotient, y)?;
    ISub::build(b, x, whole)
}

fn unsigned_quotient_up(b: &mut Builder<'_>, x: Value, y: Value) -> Result<Value, Error> {
    let quotient = UDiv::build(b, x, y)?;
    let is_inexact = falls_short(b, x, y, quotient)?;
    step_if(b, is_inexact, quotient, 1)
}

/// Truncation has already rounded a negative quotient up and a positive one down; the other kind needs a step.
fn signed_quotient(b: &mut Builder<'_>, x: Value, y: Value, rounds_up: bool) -> Result<Value, Error> {
    let quotient = SDiv::build(b, x, y)?;
    let is_inexact = falls_short(b, x, y, quotient)?;
    let (signs, zero) = (BitwiseXor::build(b, x, y)?, splat_like(b, x, 0));
    let wrong_way =
        if rounds_up { SGreaterThanEqual::build(b, signs, zero)? } else { SLessThan::build(b, signs, zero)? };
    let needs_step = LogicalAnd::build(b, is_inexact, wrong_way)?;
    step_if(b, needs_step, quotient, if rounds_up { 1 } else { u64::MAX })
}

fn falls_short(b: &mut Builder<'_>, x: Value, y: Value, quotient: Value) -> Result<Value, Error> {
    let whole = IMul::build(b, quotient, y)?;
    INotEqual::build(b, whole, x)
}

fn step_if(b: &mut Builder<'_>, condition: Value, value: Value, step: u64) -> Result<Value, Error> {
    let step = splat_like(b, value, step);
    let stepped = IAdd::build(b, value, step)?;
    Select::build(b, condition, stepped, value)
}

fn wide_product(b: &mut Builder<'_>, target: &Target, op: &Matched<Op>, fill: Fill) -> Result<Vec<Value>, Error> {
    let own = target.width(b, op.original.operands[0]);
    let (x, y) = (filled(b, op[0], own, fill)?, filled(b, op[1], own, fill)?);
    let both = if fill == Fill::Sign { SMulExtended::build(b, x, y)? } else { UMulExtended::build(b, x, y)? };
    let (low, mut high) = (CompositeExtract::build(b, both, &[0])?, CompositeExtract::build(b, both, &[1])?);
    let spare = width(b, b.value_type(x)) - own;
    if spare > 0 {
        // The upper half of a narrow product starts inside the low word.
        let (down, up) = (splat_like(b, x, own.into()), splat_like(b, x, spare.into()));
        let (start, rest) = (ShiftRightLogical::build(b, low, down)?, ShiftLeftLogical::build(b, high, up)?);
        high = BitwiseOr::build(b, start, rest)?;
    }
    Ok(vec![low_bits(b, low, op.result_type)?, low_bits(b, high, op.result_type)?])
}

fn constant(b: &mut Builder<'_>, target: &Target, op: &Matched<arith::Constant>) -> Result<Value, Error> {
    let bits = match b.attr_data(op.view.value(b)) {
        AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => vec![bits],
        AttrData::Dense { bits, .. } => bits.to_vec(),
        _ => return Err(refusal("its value is not made of numbers").into()),
    };
    let is_cut = b.element_type(op.original.results[0]) == Type::INDEX && target.index() == Type::I32;
    // Loops and comparisons read an index as signed, so the upper half of 32 bits is no room for it.
    if let Some(&bits) = bits.iter().find(|&&bits| is_cut && i32::try_from(bits as i64).is_err()) {
        let reason = format!("the index {} does not fit in 32 bits with a sign; see `use-64bit-index`", bits as i64);
        return Err(refusal(reason).into());
    }
    let bits: Vec<u64> = bits.into_iter().map(|bits| if is_cut { bits as u32 as u64 } else { bits }).collect();
    Ok(match (b.cast_type(op.result_type), &bits[..]) {
        (Some(array), _) => tensors::array_constant(b, array, &bits),
        (None, &[all]) => b.splat(op.result_type, all),
        (None, bits) => {
            let dense = b.intern_attr(AttrData::Dense { ty: op.result_type, bits });
            b.intern_constant(op.result_type, dense)
        }
    })
}
