//! Patterns for arithmetic on floats.

use opsmith_spirv::ir::Matched;
use opsmith_spirv::prelude::*;

use super::integers::everywhere;
use super::{Kind, Target, build, refusal};
use crate::arith::enums::FloatPredicate;
use crate::arith::ops as arith;

/// Ops that one instruction does, in a shader and in an OpenCL kernel.
const DIRECT: &[(Kind, Kind, Kind)] = &[
    everywhere::<arith::AddF, FAdd>(),
    everywhere::<arith::SubF, FSub>(),
    everywhere::<arith::MulF, FMul>(),
    everywhere::<arith::DivF, FDiv>(),
    everywhere::<arith::RemF, FRem>(),
    everywhere::<arith::NegF, FNegate>(),
    (arith::MaxNumF::DESCRIPTOR, gl::NMax::DESCRIPTOR, cl::Fmax::DESCRIPTOR),
    (arith::MinNumF::DESCRIPTOR, gl::NMin::DESCRIPTOR, cl::Fmin::DESCRIPTOR),
];

/// Ops that give a NaN operand back, which no instruction is sure to do.
const KEEPING_NAN: &[(Kind, Kind, Kind)] = &[
    (arith::MaximumF::DESCRIPTOR, gl::FMax::DESCRIPTOR, cl::Fmax::DESCRIPTOR),
    (arith::MinimumF::DESCRIPTOR, gl::FMin::DESCRIPTOR, cl::Fmin::DESCRIPTOR),
];

pub(super) fn add<'a>(mut conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    for (table, keeps_nan) in [(DIRECT, false), (KEEPING_NAN, true)] {
        for &(source, in_shader, in_opencl) in table {
            let kind = if target.is_opencl() { in_opencl } else { in_shader };
            conversion = conversion.map_descriptor(source, move |b, op| {
                let mut result = build(b, kind, op.result_type, &op)?;
                for &operand in op.iter().filter(|_| keeps_nan) {
                    let is_nan = IsNan::build(b, operand)?;
                    result = Select::build(b, is_nan, operand, result)?;
                }
                Ok(vec![result])
            });
        }
    }
    // `Ordered` and `Unordered` need `Kernel`. Where the target lacks it, the first pattern is refused for those two.
    conversion.map_op::<arith::CmpF>(compare).benefit(2).map_op::<arith::CmpF>(order_by_nan_tests)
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
