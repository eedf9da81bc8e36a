//! The execution modes that ask a device for IEEE 754 arithmetic.

use std::collections::BTreeSet;

use opsmith_spirv::ir::{FloatKind, TypeData};
use opsmith_spirv::prelude::*;

use super::{RELAXED, permits};
use crate::lower::Target;

const COMPUTES_FLOATS: Trait = Trait::named("ComputesFloats");

/// Each mode takes a width.
type Control = (Capability, fn(u32) -> ExecutionMode);

const CONTROLS: [Control; 3] = [
    (Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve),
    (Capability::DenormPreserve, ExecutionMode::DenormPreserve),
    (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
];

/// The modes that the target offers, for each width of float that `module` computes with and does not relax.
pub(crate) fn controls(ir: &Ir, target: &Target, module: ModuleOp) -> Vec<ExecutionMode> {
    let strict = ir.walk(module).filter(|&op| ir.has_trait(op, COMPUTES_FLOATS) && !permits(ir, op, RELAXED));
    let width = |&value: &Value| match ir.type_data(ir.element_type(ir.value_type(value))) {
        TypeData::Float(kind @ (FloatKind::F16 | FloatKind::F32 | FloatKind::F64)) => Some(kind.width()),
        _ => None,
    };
    let widths: BTreeSet<u32> =
        strict.flat_map(|op| ir.operands(op).iter().chain(ir.results(op))).filter_map(width).collect();
    if target.is_opencl() {
        // OpenCL keeps to IEEE 754 but for contraction, which is set for a whole kernel.
        return widths.first().map(|_| ExecutionMode::ContractionOff).into_iter().collect();
    }
    let offered = CONTROLS.into_iter().filter(|&(capability, _)| target.has(capability));
    offered.flat_map(|(_, mode)| widths.iter().copied().map(mode)).collect()
}
