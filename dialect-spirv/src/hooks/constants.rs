//! Checks that constants and specialization constants fit their types.

use opsmith_ir::{Attr, AttrData, Diagnostic, Infer, Ir, Op, Trait, Type, TypeData, Value};
use opsmith_lean::{Collection, Gather, LeanSet};

use crate::attrs::{DecorationGroupAttr, ImportAttr, NullAttr, ReplicateAttr, UndefAttr};
use crate::ops::{
    ConstantCompositeReplicateEXT, GlobalVariable, SpecConstantComposite, SpecConstantCompositeReplicateEXT,
    SpecConstantOperation, Yield,
};
use crate::type_model::{Parts, check_constituents, check_count, check_part, check_type, parts_of};
use crate::types::{ArrayType, StringType, TensorARMType, VoidType};

const SPEC_CONSTANT_LIKE: Trait = Trait::named("SpecConstantLike");
pub(crate) const INDETERMINATE: Trait = Trait::named("Indeterminate");
const USABLE_IN_SPEC_CONSTANT_OP: Trait = Trait::named("UsableInSpecConstantOp");

/// Whether `value` is a constant or a specialization constant. An undefined value is neither.
pub(crate) fn is_constant(ir: &Ir, value: Value) -> bool {
    match ir.constant_of(value) {
        Some(attr) => ir.cast_attr::<UndefAttr>(attr).is_none(),
        None => ir.defining_op(ir.resolve(value)).is_some_and(|op| ir.has_trait(op, SPEC_CONSTANT_LIKE)),
    }
}

/// Whether `value` may be part of a specialization constant. Kernels may use a global's address there.
fn is_constituent(ir: &Ir, value: Value) -> bool {
    ir.constant_of(value).is_some()
        || is_constant(ir, value)
        || ir.defining_op(ir.resolve(value)).is_some_and(|op| ir.has_trait(op, INDETERMINATE))
        || ir.defined_by::<GlobalVariable>(value).is_some()
}

/// For ops that hold their value in their first attribute.
pub(crate) fn constant(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let (Some(value), Some(result)) = (ir.property(op, 0), ir.result(op)) else { return Ok(()) };
    check_value(ir, value, ir.value_type(result))
}

/// For ops whose first attribute says its own type.
pub(crate) fn type_of_value(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let value = infer.draft().properties()[0];
    let ty = value.and_then(|value| infer.ir().attr_type(value));
    ty.ok_or_else(|| Diagnostic::error("the value does not say its type, so the type must be given"))
}

pub(crate) fn spec_constant(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let id = ir.attr(op, "spec_id").and_then(|id| ir.as_signed(id).filter(|_| ir.attr_type(id) != Some(Type::I32)));
    match id {
        Some(id) if u32::try_from(id).is_err() => {
            Err(Diagnostic::error(format!("the spec_id must be an unsigned 32-bit number, but is {id}")))
        }
        _ => constant(op, ir),
    }
}

pub(crate) fn replicate(op: ConstantCompositeReplicateEXT, ir: &Ir) -> Result<(), Diagnostic> {
    check_replicated(ir, op.value(ir), ir.value_type(op.result(ir)))
}

pub(crate) fn spec_replicate(op: SpecConstantCompositeReplicateEXT, ir: &Ir) -> Result<(), Diagnostic> {
    let (ty, found) = (op.r#type(ir), ir.value_type(op.constituent(ir)));
    if ir.cast_type::<TensorARMType>(ty).is_some() {
        return super::tensor::check_slice(ir, ty, found);
    }
    let parts = parts_of(ir, ty)?;
    let count = if let Parts::Members(_) = parts { parts.count().unwrap_or(0) as usize } else { 1 };
    (0..count).try_for_each(|position| check_part(ir, parts, position, found))
}

pub(crate) fn spec_composite(op: SpecConstantComposite, ir: &Ir) -> Result<(), Diagnostic> {
    let (ty, constituents) = (op.r#type(ir), op.constituents(ir));
    if let Some(position) = constituents.iter().position(|&value| !is_constituent(ir, value)) {
        return Err(Diagnostic::error(format!(
            "constituent {position} must be a constant or a specialization constant"
        )));
    }
    check_constituents(ir, ty, constituents)?;
    super::tensor::check_constituents(ir, ty, constituents)
}

pub(crate) fn spec_operation(op: SpecConstantOperation, ir: &Ir) -> Result<(), Diagnostic> {
    let body: Vec<Op> = ir.body_ops(op).take(3).gather();
    let (inner, yielded) = match body[..] {
        [inner, last] if ir.is::<Yield>(last) && ir.operands(last) == ir.results(inner) => {
            (inner, ir.operands(last)[0])
        }
        _ => return Err(Diagnostic::error("must hold one op and a 'spirv.mlir.yield' of its result")),
    };
    let name = ir.descriptor(inner).name();
    if !ir.has_trait(inner, USABLE_IN_SPEC_CONSTANT_OP) {
        return Err(Diagnostic::error(format!("cannot wrap '{name}', which specialization does not evaluate")));
    }
    if let Some(position) = ir.operands(inner).iter().position(|&value| !is_constituent(ir, value)) {
        let message = format!("operand {position} of '{name}' must be a constant or a specialization constant");
        return Err(Diagnostic::error(message));
    }
    check_type(ir, "the wrapped op's result", ir.value_type(op.result(ir)), ir.value_type(yielded))
}

fn check_value(ir: &Ir, value: Attr, ty: Type) -> Result<(), Diagnostic> {
    if ir.attr_type(value) == Some(ty) && !matches!(ir.type_data(ty), TypeData::Tensor { .. }) {
        return Ok(());
    }
    // Constants share their parts, so each is looked at once.
    let (mut pending, mut seen) = (vec![(value, ty)], LeanSet::new());
    while let Some((value, ty)) = pending.pop() {
        match ir.attr_data(value) {
            _ if !seen.insert((value, ty)) => {}
            AttrData::Array(_) if ir.cast_type::<TensorARMType>(ty).is_some() => {}
            AttrData::Array(items) => {
                let parts = parts_of(ir, ty)?;
                check_count(ir, ty, parts, items.len())?;
                for (at, &item) in items.iter().enumerate() {
                    if let Some(part) = parts.get(at as u64) {
                        pending.push((item, part));
                    }
                }
            }
            AttrData::Dense { ty: given, .. } if matches!(ir.type_data(given), TypeData::Tensor { .. }) => {
                check_flattened(ir, given, ty)?
            }
            AttrData::String(_) | AttrData::Bytes(_) if ir.cast_type::<StringType>(ty).is_some() => {}
            // A type that a debug instruction takes as an operand.
            AttrData::Type(_) | AttrData::Block(_) if ir.cast_type::<VoidType>(ty).is_some() => {}
            _ if ir.cast_type::<VoidType>(ty).is_some()
                && (ir.cast_attr::<DecorationGroupAttr>(value).is_some()
                    || ir.cast_attr::<ImportAttr>(value).is_some()) => {}
            _ if ir.cast_attr::<NullAttr>(value).is_some() || ir.cast_attr::<UndefAttr>(value).is_some() => {}
            _ => match (ir.cast_attr::<ReplicateAttr>(value), ir.attr_type(value)) {
                (Some(_), _) if ir.cast_type::<TensorARMType>(ty).is_some() => {}
                (Some(replicate), _) => {
                    pending.add_all(parts_of(ir, ty)?.get(0).map(|part| (replicate.value(ir), part)))
                }
                (None, Some(given)) => check_type(ir, "the value", ty, given)?,
                (None, None) => return Err(Diagnostic::error(format!("the value is no {}", ir.show_type(ty)))),
            },
        }
    }
    Ok(())
}

/// A tensor gives the scalars of nested arrays in order, whatever its own shape.
fn check_flattened(ir: &Ir, tensor: Type, ty: Type) -> Result<(), Diagnostic> {
    let (mut element, mut count) = (ty, Some(1u64));
    while let Some(array) = ir.cast_type::<ArrayType>(element) {
        count = count.zip(ir.constant_bits(array.length(ir))).and_then(|(count, length)| count.checked_mul(length));
        element = array.element_type(ir);
    }
    let given =
        ir.shape(tensor).and_then(|shape| shape.iter().try_fold(1u64, |all, &size| all.checked_mul(size as u64)));
    if element != ty && element == ir.element_type(tensor) && count.is_some() && count == given {
        return Ok(());
    }
    let (tensor, ty) = (ir.show_type(tensor), ir.show_type(ty));
    Err(Diagnostic::error(format!("the elements of a {tensor} do not make a {ty}")))
}

/// The value may be that of a part, or of a part of a part.
fn check_replicated(ir: &Ir, value: Attr, ty: Type) -> Result<(), Diagnostic> {
    let first_part = |ty| match ir.cast_type::<TensorARMType>(ty) {
        Some(tensor) => Some(tensor.element_type(ir)),
        None => Parts::of(ir, ty)?.get(0),
    };
    let mut levels = std::iter::successors(first_part(ty), |&part| first_part(part)).take(256);
    if levels.any(|part| check_value(ir, value, part).is_ok()) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("the value is not that of any part of a {}", ir.show_type(ty))))
}
