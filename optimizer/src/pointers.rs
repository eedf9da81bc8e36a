//! Joins access chains, and spells out the copies that keep variables in memory.

use opsmith_ir::{Draft, Ir, Location, Op, Rewrite, Trait, Value, View};
use opsmith_spirv::ops::{AccessChain, Load, Store};

use crate::composites::{MAX_STEPS, result_type, source, update};
use crate::facts::{pointee, storage_class};
use crate::imperative::{compute, draft, insert};

pub(crate) const POINTS_AT_PART: Trait = Trait::named("PointsAtPart");
const OWNED_BY_INVOCATION: Trait = Trait::named("OwnedByInvocation");

pub(crate) fn join_chains(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let ((&base, indices), ty) = (ir.operands(op).split_first()?, result_type(ir, op));
    if indices.is_empty() {
        return (ir.value_type(base) == ty).then(|| base.into());
    }
    let inner = source(ir, base).filter(|&inner| ir.has_trait(inner, POINTS_AT_PART))?;
    let operands = [ir.operands(inner), indices].concat();
    // The whole is known to be in bounds only if both halves are.
    let kind = if ir.descriptor(inner) == ir.descriptor(op) { ir.descriptor(op) } else { AccessChain::DESCRIPTOR };
    (operands.len() <= MAX_STEPS).then(|| update(ir, op, draft(kind, &operands, ty))).flatten()
}

/// A plain copy to or from an invocation's own memory becomes a load and a store.
pub(crate) fn expand_copy(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let &[target, source] = ir.operands(op) else { return None };
    let is_own = |pointer: Value| {
        storage_class(ir, ir.value_type(pointer)).is_some_and(|class| ir.registry().marks(class, OWNED_BY_INVOCATION))
    };
    let ty = pointee(ir, ir.value_type(source)).filter(|&ty| pointee(ir, ir.value_type(target)) == Some(ty))?;
    if ir.properties(op).any(|property| property.is_some()) || !is_own(target) && !is_own(source) {
        return None;
    }
    let value = compute(ir, draft(Load::DESCRIPTOR, &[source], ty), op);
    let mut store = Draft::new(Store::DESCRIPTOR, Location::UNKNOWN);
    store.add_operand(0, target);
    store.add_operand(1, value);
    insert(ir, store, op);
    Some(Rewrite::Replace(Vec::new()))
}
