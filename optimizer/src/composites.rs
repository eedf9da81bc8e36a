//! Sees through the ops that only move the parts of structs, arrays and matrices about.

use opsmith_ir::semantics::{self, constant_leaves, part_count, part_type};
use opsmith_ir::{AttrData, Draft, Ir, Op, Rewrite, Trait, Type, Value, View};
use opsmith_spirv::attrs::NullAttr;
use opsmith_spirv::ops::{CompositeConstruct, CompositeExtract, CompositeInsert, CopyLogical, Select};
use opsmith_transforms::Role;
use smallvec::SmallVec;

use crate::facts::{self, HINT};
use crate::imperative::{draft, is_undefined, undefined, with_indices};
use crate::vectors;

/// How far back a part is traced, so that a long chain of inserts costs linear time.
pub(crate) const MAX_STEPS: usize = 64;

pub(crate) type Path = SmallVec<[u32; 4]>;

/// The numbers in the first attribute of `op`.
pub(crate) fn indices(ir: &Ir, op: Op) -> Path {
    semantics::indices(ir, op, 0)
}

/// The op that gives `value`, unless it has a decoration that a user would lose by going around it.
pub(crate) fn source(ir: &Ir, value: Value) -> Option<Op> {
    ir.defining_op(value).filter(|&op| facts::has_only(ir, ir.attrs(op), &[HINT]))
}

pub(crate) fn result_type(ir: &Ir, op: Op) -> Type {
    ir.value_type(ir.results(op)[0])
}

/// Turns `op` into `draft`. It keeps its name, its decorations and its location.
pub(crate) fn update(ir: &mut Ir, op: Op, mut draft: Draft) -> Option<Rewrite> {
    (draft.attrs, draft.location) = (ir.attrs(op), ir.location(op));
    ir.update_op(op, &draft);
    Some(Rewrite::Changed)
}

pub(crate) fn constant_part(ir: &mut Ir, whole: Value, index: u32) -> Option<Value> {
    let (attr, whole) = (ir.constant_of(whole)?, ir.value_type(whole));
    let ty = part_type(ir, whole, index.into()).filter(|_| part_count(ir, whole).is_some())?;
    match ir.attr_data(attr) {
        AttrData::Array(items) => {
            let item = *items.get(index as usize)?;
            Some(item.as_value().unwrap_or_else(|| ir.intern_constant(ty, item)))
        }
        AttrData::Dense { bits, .. } if ir.shape(whole).is_some() => {
            let bits = *bits.get(index as usize).or(bits.first())?;
            Some(ir.splat(ty, bits))
        }
        _ => ir.cast_attr::<NullAttr>(attr).map(|_| ir.zero(ty).unwrap_or_else(|_| ir.intern_constant(ty, attr))),
    }
}

pub(crate) fn extract(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let (start, ty) = (ir.operands(op)[0], result_type(ir, op));
    let (mut whole, mut path) = (start, indices(ir, op));
    for _ in 0..MAX_STEPS {
        if is_undefined(ir, whole) {
            return Some(undefined(ir, ty).into());
        }
        if path.is_empty() {
            return (ir.value_type(whole) == ty).then(|| whole.into());
        }
        let Some(next) = step_back(ir, whole, &mut path, ty) else { break };
        whole = next;
    }
    if whole == start || path.is_empty() {
        return None;
    }
    let draft = with_indices(ir, draft(CompositeExtract::DESCRIPTOR, &[whole], ty), &path);
    update(ir, op, draft)
}

/// An earlier value that holds the part of `whole` at `path`, which becomes the path in that value.
fn step_back(ir: &mut Ir, whole: Value, path: &mut Path, part: Type) -> Option<Value> {
    if let Some(constant) = constant_part(ir, whole, path[0]) {
        path.remove(0);
        return Some(constant);
    }
    let (op, ty) = (source(ir, whole)?, ir.value_type(whole));
    let operands = ir.operands(op);
    if ir.is::<CompositeExtract>(op)
        && ir.uses(whole).nth(1).is_none()
        && indices(ir, op).len() + path.len() < MAX_STEPS
    {
        path.insert_many(0, indices(ir, op));
        Some(operands[0])
    } else if ir.shape(ty).is_some() {
        let (value, component) = vectors::step_back(ir, op, path[0])?;
        *path = component.into_iter().collect();
        Some(value)
    } else if ir.is::<CompositeInsert>(op) {
        let written = indices(ir, op);
        if path.starts_with(&written) {
            path.drain(..written.len());
            return Some(operands[0]);
        }
        (!written.starts_with(path)).then_some(operands[1])
    } else if ir.is::<CompositeConstruct>(op) && part_count(ir, ty) == Some(operands.len() as u64) {
        Some(operands[path.remove(0) as usize])
    } else {
        // Only aggregates differ between the two sides of a logical copy.
        let is_same_part = ir.type_descriptor(part).is_none();
        operands.first().copied().filter(|_| ir.is::<CopyLogical>(op) && is_same_part)
    }
}

pub(crate) fn insert(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let (&[object, whole], ty, path) = (ir.operands(op), result_type(ir, op), indices(ir, op)) else { return None };
    let is_at_path = |op: &Op| indices(ir, *op) == path;
    let taken_from = source(ir, object).filter(|&it| ir.is::<CompositeExtract>(it)).filter(is_at_path);
    if is_undefined(ir, object) || taken_from.is_some_and(|it| ir.operands(it) == [whole]) {
        return Some(whole.into());
    }
    let rebuilt = if ir.shape(ty).is_some() { vectors::regroup(ir, op) } else { construct_instead(ir, op) };
    rebuilt.or_else(|| {
        let earlier =
            source(ir, whole).filter(|&it| ir.is::<CompositeInsert>(it) && indices(ir, it).starts_with(&path))?;
        ir.set_operand(op, 1, ir.operands(earlier)[1]);
        Some(Rewrite::Changed)
    })
}

/// Makes one construct of a chain of inserts that gives every part.
fn construct_instead(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let ty = result_type(ir, op);
    let count = part_count(ir, ty).filter(|&count| count <= MAX_STEPS as u64)?;
    let (mut parts, mut step) = (vec![None; count as usize], Some(op));
    for _ in 0..MAX_STEPS {
        match step {
            Some(insert) if ir.is::<CompositeInsert>(insert) => {
                let [index] = indices(ir, insert)[..] else { break };
                parts.get_mut(index as usize)?.get_or_insert(ir.operands(insert)[0]);
                step = source(ir, ir.operands(insert)[1]);
            }
            // A long vector may be made of shorter ones.
            Some(first) if ir.is::<CompositeConstruct>(first) && ir.operands(first).len() == parts.len() => {
                parts.iter_mut().zip(ir.operands(first)).for_each(|(part, &value)| _ = part.get_or_insert(value));
                break;
            }
            _ => break,
        }
    }
    let parts: Vec<Value> = parts.into_iter().collect::<Option<_>>()?;
    update(ir, op, draft(CompositeConstruct::DESCRIPTOR, &parts, ty))
}

pub(crate) fn construct(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let ty = result_type(ir, op);
    put_back(ir, op, ty).or_else(|| ir.shape(ty).is_some().then(|| vectors::regroup(ir, op)).flatten())
}

/// A construct of all the parts of one value, in order, is that value.
fn put_back(ir: &mut Ir, op: Op, ty: Type) -> Option<Rewrite> {
    let taken = |&part: &Value| {
        let extract = source(ir, part).filter(|&it| ir.is::<CompositeExtract>(it))?;
        let mut path = indices(ir, extract);
        let last = path.pop()?;
        Some((ir.operands(extract)[0], path, last))
    };
    let (whole, path, _) = taken(ir.operands(op).first()?)?;
    let found = path.iter().try_fold(ir.value_type(whole), |ty, &index| part_type(ir, ty, index.into()))?;
    let is_in_place = |(index, part)| taken(part).is_some_and(|it| (it.0, &it.1, it.2) == (whole, &path, index));
    if found != ty
        || part_count(ir, ty)? != ir.operands(op).len() as u64
        || !(0..).zip(ir.operands(op)).all(is_in_place)
    {
        return None;
    }
    if path.is_empty() {
        return Some(whole.into());
    }
    let draft = with_indices(ir, draft(CompositeExtract::DESCRIPTOR, &[whole], ty), &path);
    update(ir, op, draft)
}

/// What may be used only in its own block cannot be passed on or chosen, though a copy of it can.
pub(crate) fn copy(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let original = ir.operands(op)[0];
    let is_bound = ir.defining_op(original).is_some_and(|it| Role::of(ir.descriptor(it)) == Role::BlockLocal);
    let passes_on =
        |user| !ir.successors(user).is_empty() || ir.is::<Select>(user) || ir.has_trait(user, Trait::CallLike);
    (!is_bound || !ir.uses(ir.results(op)[0]).any(|used| passes_on(used.op))).then(|| original.into())
}

pub(crate) fn select(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let &[condition, yes, no] = ir.operands(op) else { return None };
    let is_all = |value: Value, bits: u64| {
        let leaves = ir.constant_of(value).and_then(|_| constant_leaves(ir, value));
        leaves.is_some_and(|leaves| leaves.iter().all(|&leaf| leaf == bits))
    };
    if yes == no || is_all(condition, 1) || is_undefined(ir, no) {
        Some(yes.into())
    } else if is_all(condition, 0) || is_undefined(ir, yes) {
        Some(no.into())
    } else {
        (ir.value_type(condition) == ir.value_type(yes) && is_all(yes, 1) && is_all(no, 0)).then(|| condition.into())
    }
}
