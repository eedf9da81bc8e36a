//! Index walks, constituents and shuffles: the rules of composites that depend on every part.

use opsmith_ir::{Attr, Diagnostic, Infer, Ir, Op, Type, Value};
use opsmith_lean::{Collection, LeanSet};

use crate::ops::{
    CompositeConstruct, CompositeConstructReplicateEXT, CompositeExtract, CompositeInsert, CopyLogical, VectorShuffle,
};
use crate::type_model::Parts;

/// SPIR-V's universal limit on the indices of one instruction.
const MAX_INDICES: usize = 255;

/// The shuffle index that leaves a component undefined.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

pub(crate) fn infer_extract(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let composite = infer.operand_type(0)?;
    part_at(infer.ir(), composite, items(infer.ir(), infer.attribute(0)))
}

pub(crate) fn verify_extract(op: CompositeExtract, ir: &Ir) -> Result<(), Diagnostic> {
    let part = part_at(ir, ir.value_type(op.composite(ir)), indices(ir, op))?;
    expect_type(ir, op.result(ir), part, || "the result must have the type of the part that the indices select".into())
}

pub(crate) fn verify_insert(op: CompositeInsert, ir: &Ir) -> Result<(), Diagnostic> {
    let part = part_at(ir, ir.value_type(op.composite(ir)), indices(ir, op))?;
    expect_type(ir, op.object(ir), part, || "`object` must have the type of the part that the indices select".into())
}

/// The type that `indices` lead to from `composite`.
fn part_at(ir: &Ir, composite: Type, indices: &[Attr]) -> Result<Type, Diagnostic> {
    if !(1..=MAX_INDICES).contains(&indices.len()) {
        let found = indices.len();
        return Err(Diagnostic::error(format!("there must be from 1 to {MAX_INDICES} indices, but there are {found}")));
    }
    indices.iter().try_fold(composite, |ty, &index| {
        let index = ir.as_unsigned(index).ok_or_else(|| Diagnostic::error("each index must be an integer"))?;
        let parts = Parts::of(ir, ty).ok_or_else(|| {
            Diagnostic::error(format!("index {index} selects from `{}`, which is no composite", ir.show_type(ty)))
        })?;
        parts.get(index).ok_or_else(|| {
            let (ty, count) = (ir.show_type(ty), parts.count().unwrap_or_default());
            Diagnostic::error(format!("index {index} is out of range for `{ty}`, which has {count} parts"))
        })
    })
}

pub(crate) fn verify_construct(op: CompositeConstruct, ir: &Ir) -> Result<(), Diagnostic> {
    let (constituents, result) = (op.constituents(ir), ir.value_type(op.result(ir)));
    let Some(parts) = Parts::of(ir, result) else { return Ok(()) };
    let needed = match parts {
        Parts::Components(component, count) => return verify_components(ir, constituents, component, count),
        Parts::Share(_) => Some(1),
        _ => parts.count(),
    };
    if let Some(needed) = needed.filter(|&needed| needed != constituents.len() as u64) {
        let (result, found) = (ir.show_type(result), constituents.len());
        return Err(Diagnostic::error(format!(
            "the number of constituents of `{result}` must be {needed}, but is {found}"
        )));
    }
    constituents.iter().zip(0..).try_for_each(|(&constituent, index)| {
        let Some(part) = parts.get(index) else { return Ok(()) };
        expect_type(ir, constituent, part, || {
            format!("constituent {index} must have the type of that part of the result")
        })
    })
}

/// A vector, unlike other composites, can also be joined from shorter vectors.
fn verify_components(ir: &Ir, constituents: &[Value], component: Type, needed: Option<u64>) -> Result<(), Diagnostic> {
    let mut total = Some(0u64);
    for (index, &constituent) in constituents.iter().enumerate() {
        let ty = ir.value_type(constituent);
        let (element, count) = match Parts::of(ir, ty) {
            Some(Parts::Components(element, count)) => (element, count),
            _ => (ty, Some(1)),
        };
        if element != component {
            let (component, found) = (ir.show_type(component), ir.show_type(ty));
            let message = format!("constituent {index} must be `{component}` or a vector of it, but is `{found}`");
            return Err(Diagnostic::error(message));
        }
        total = total.zip(count).map(|(total, count)| total.saturating_add(count));
    }
    match total.zip(needed) {
        Some((total, needed)) if total != needed => {
            Err(Diagnostic::error(format!("the constituents must add up to {needed} components, but give {total}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn verify_replicate(op: CompositeConstructReplicateEXT, ir: &Ir) -> Result<(), Diagnostic> {
    let Some(parts) = Parts::of(ir, ir.value_type(op.result(ir))) else { return Ok(()) };
    let distinct = if let Parts::Members(members) = parts { members.len() as u64 } else { 1 };
    for index in 0..distinct {
        let Some(part) = parts.get(index) else { continue };
        expect_type(ir, op.value(ir), part, || "`value` must have the type of every part of the result".into())?;
    }
    Ok(())
}

pub(crate) fn infer_shuffle(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let (lhs, count) = (infer.operand_type(0)?, items(infer.ir(), infer.attribute(0)).len());
    match Parts::of(infer.ir(), lhs) {
        Some(Parts::Components(..)) if count < 2 => {
            Err(Diagnostic::error("a shuffle must pick at least two components"))
        }
        Some(Parts::Components(component, _)) => Ok(infer.ir_mut().vector(component, count as u32)),
        _ => Err(Diagnostic::error(format!("`lhs` must be a vector, but is `{}`", infer.ir().show_type(lhs)))),
    }
}

pub(crate) fn verify_shuffle(op: VectorShuffle, ir: &Ir) -> Result<(), Diagnostic> {
    let count = |vector| Parts::of(ir, ir.value_type(vector))?.count();
    let Some((left, right)) = count(op.lhs(ir)).zip(count(op.rhs(ir))) else { return Ok(()) };
    let total = left.saturating_add(right);
    let mut components = indices(ir, op).iter().filter_map(|&component| ir.as_unsigned(component));
    match components.find(|&component| component >= total && component != UNDEFINED_COMPONENT.into()) {
        Some(component) => Err(Diagnostic::error(format!(
            "component {component} is out of range: the two vectors have {total} components, and -1 leaves one undefined"
        ))),
        None => Ok(()),
    }
}

pub(crate) fn verify_logical_copy(op: CopyLogical, ir: &Ir) -> Result<(), Diagnostic> {
    match logical_mismatch(ir, ir.value_type(op.operand(ir)), ir.value_type(op.result(ir))) {
        Some((from, to)) => Err(Diagnostic::error(format!(
            "the operand and the result may differ only in decorations, but `{}` does not match `{}`",
            ir.show_type(from),
            ir.show_type(to),
        ))),
        None => Ok(()),
    }
}

/// A pair of corresponding parts of two types that differ in more than names and decorations, if there is one.
pub(crate) fn logical_mismatch(ir: &Ir, left: Type, right: Type) -> Option<(Type, Type)> {
    // Types share parts, so without `seen` the work could double at each level.
    let (mut pending, mut seen) = (vec![(left, right)], LeanSet::new());
    while let Some(types @ (left, right)) = pending.pop() {
        if left == right || !seen.insert(types) {
            continue;
        }
        let is_array = |ty| ir.cast_type::<crate::types::ArrayType>(ty).is_some();
        match Parts::of(ir, left).zip(Parts::of(ir, right)) {
            Some((Parts::Members(left), Parts::Members(right))) if left.len() == right.len() => {
                pending.add_all(left.iter().zip(right).filter_map(|(left, right)| left.as_type().zip(right.as_type())));
            }
            Some((Parts::Elements(from, from_count), Parts::Elements(to, to_count)))
                if is_array(left) && is_array(right) && from_count == to_count =>
            {
                pending.push((from, to));
            }
            _ => return Some(types),
        }
    }
    None
}

/// The list of numbers that is the one attribute of `op`, borrowed where the view's accessor would copy it.
fn indices(ir: &Ir, op: impl Into<Op>) -> &[Attr] {
    items(ir, ir.property(op.into(), 0))
}

fn items(ir: &Ir, list: Option<Attr>) -> &[Attr] {
    list.and_then(|list| ir.as_array(list)).unwrap_or(&[])
}

fn expect_type(ir: &Ir, value: Value, expected: Type, rule: impl Fn() -> String) -> Result<(), Diagnostic> {
    let found = ir.value_type(value);
    if found == expected {
        return Ok(());
    }
    Err(Diagnostic::error(format!("{}, `{}`, but is `{}`", rule(), ir.show_type(expected), ir.show_type(found))))
}
