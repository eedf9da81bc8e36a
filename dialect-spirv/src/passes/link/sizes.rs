//! Keeps each input's `WorkgroupSize` constant from resizing the entry points of the others.

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Op};

use super::Substitutions;
use crate::Decorations;
use crate::enums::DecorationKind;
use crate::passes::workgroup_size::{Size, grouped_function, is_size_constant, sized_function};

/// Leaves one constant if it suits every entry point, and otherwise turns each into modes of its own input's entry
/// points. `inputs` has the ops of each, with those that `substitutions` is about to erase.
///
/// Returns a warning for each size that became a `LocalSizeId`.
pub(super) fn keep_apart(
    ir: &mut Ir,
    inputs: &[Vec<Op>],
    substitutions: &Substitutions,
) -> Result<Vec<Diagnostic>, Error> {
    let constant_of = |ops: &Vec<Op>| ops.iter().copied().find(|&op| is_size_constant(ir, op));
    let constants: Vec<Option<Op>> = inputs.iter().map(constant_of).collect();
    let Some(&first) = constants.iter().flatten().next() else { return Ok(Vec::new()) };
    let size_of = |ir: &Ir, op| {
        Size::of(ir, op).map(|size| match size {
            Size::Specialized(parts) => Size::Specialized(parts.map(|part| substitutions.value(part))),
            fixed => fixed,
        })
    };
    let suits = |(ops, constant): (&Vec<Op>, &Option<Op>)| match *constant {
        Some(own) => own == first || size_of(ir, own).is_ok_and(|own| size_of(ir, first).is_ok_and(|it| it == own)),
        None => !ops.iter().any(|&op| sized_function(ir, op).is_some()),
    };
    if inputs.iter().zip(&constants).all(suits) {
        constants.iter().flatten().skip(1).for_each(|&op| ir.undecorate(op, DecorationKind::BuiltIn));
        return Ok(Vec::new());
    }
    let mut warnings = Vec::new();
    for (ops, constant) in inputs.iter().zip(constants) {
        let Some(constant) = constant else { continue };
        if ops.iter().any(|&op| grouped_function(ir, op).is_some()) {
            let size = size_of(ir, constant)?;
            size.give_to(ir, ops)?;
            if matches!(size, Size::Specialized(_)) {
                let message = "this `WorkgroupSize` became the mode `LocalSizeId`, so that it sizes only its own \
                               entry points; Vulkan needs the feature `maintenance4` for that";
                warnings.push(Diagnostic::new(ErrorKind::Transform, message).at(ir, constant).into_warning());
            }
        }
        ir.undecorate(constant, DecorationKind::BuiltIn);
    }
    Ok(warnings)
}
