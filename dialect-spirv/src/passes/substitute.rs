//! Lets some types and values stand for others, throughout a module.

use opsmith_ir::{Attr, Descriptor, Draft, Ir, Op, View};
use opsmith_lean::LeanMap;

use super::remap::Remap;
use crate::ops::{CopyLogical, CopyObject, ModuleOp};

/// Replaces each key of `substitutes` by whatever its value becomes, which must not lead back to the key.
pub(super) fn substitute(ir: &mut Ir, module: ModuleOp, substitutes: LeanMap<Attr, Attr>) {
    if substitutes.is_empty() {
        return;
    }
    let mut remap = Remap::in_place(&[]);
    substitutes.into_iter().for_each(|(old, new)| remap.substitute(old, new));
    remap.apply(ir, module.id());
    mend_logical_copies(ir, module);
}

/// A logical copy must change the type, so one between two types that have become one turns into a plain copy.
pub(crate) fn mend_logical_copies(ir: &mut Ir, module: ModuleOp) {
    let keeps_type = |copy: &CopyLogical| ir.value_type(copy.operand(ir)) == ir.value_type(copy.result(ir));
    for copy in ir.walk(module).filter_map(|op| ir.cast(op)).filter(keeps_type).collect::<Vec<_>>() {
        change_kind(ir, copy.id(), CopyObject::DESCRIPTOR);
    }
}

/// Makes `op` another kind of op, whose operands are its first ones, a field each.
pub(super) fn change_kind(ir: &mut Ir, op: Op, kind: &'static Descriptor) {
    let mut draft = Draft::new(kind, ir.location(op));
    for (field, &operand) in (0..kind.operands().len()).zip(ir.operands(op)) {
        draft.add_operand(field, operand);
    }
    draft.result_types.extend(ir.results(op).iter().map(|&result| ir.value_type(result)));
    draft.attrs = ir.attrs(op);
    ir.update_op(op, &draft);
}
