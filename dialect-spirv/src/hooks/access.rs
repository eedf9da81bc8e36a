//! Access chains: the walk from a pointee down to the part that the indices select.

use opsmith_ir::{Diagnostic, Infer, Ir, Op, Trait, Type, Value};

use super::types::constant_index;
use crate::type_model::Parts;
use crate::types::PointerType;

const INDEXABLE: Trait = Trait::named("Indexable");

pub(crate) fn chain(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let (Some(base), Some(result)) = (pointee(ir, ir.operands(op)[0]), ir.result(op).and_then(|at| pointee(ir, at)))
    else {
        return Ok(());
    };
    let reached = walk(ir, base, indices(ir, op))?;
    if reached == result {
        return Ok(());
    }
    let (reached, result) = (ir.show_type(reached), ir.show_type(result));
    Err(Diagnostic::error(format!("the indices select a {reached}, but the result points to a {result}")))
}

pub(crate) fn untyped_chain(op: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let base_type = ir.property(op, 0).and_then(|attr| attr.as_type());
    base_type.map_or(Ok(()), |base_type| walk(ir, base_type, indices(ir, op)).map(drop))
}

pub(crate) fn chain_result(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let draft = infer.draft();
    let (base, indices) = (draft.operands()[0], draft.operand_field(draft.descriptor().operands().len() - 1).to_vec());
    let ir = infer.ir_mut();
    let base = ir.value_type(base);
    let Some(pointer) = ir.cast_type::<PointerType>(base) else {
        return Err(Diagnostic::error(format!("the base must be a pointer, but is a {}", ir.show_type(base))));
    };
    if indices.is_empty() {
        return Ok(base);
    }
    let (storage_class, reached) = (pointer.storage_class(ir), walk(ir, pointer.pointee(ir), &indices)?);
    Ok(PointerType::get(ir, storage_class, reached))
}

/// Every kind of chain has its indices as its last operand field.
fn indices(ir: &Ir, op: Op) -> &[Value] {
    ir.operand_field(op, ir.descriptor(op).operands().len() - 1)
}

fn pointee(ir: &Ir, pointer: Value) -> Option<Type> {
    Some(ir.cast_type::<PointerType>(ir.value_type(pointer))?.pointee(ir))
}

fn walk(ir: &Ir, mut ty: Type, indices: &[Value]) -> Result<Type, Diagnostic> {
    for (position, &index) in indices.iter().enumerate() {
        let fault = |what: &str| Diagnostic::error(format!("index {position} {what} {}", ir.show_type(ty)));
        if ir.type_descriptor(ty).is_some_and(|descriptor| descriptor.has(INDEXABLE))
            && let Some(part) = ir.type_parameters(ty).first().and_then(|first| first.as_ref()?.as_type())
        {
            ty = part;
            continue;
        }
        ty = match Parts::of(ir, ty).ok_or_else(|| fault("has nothing to select in a"))? {
            Parts::Components(part, _) | Parts::Elements(part, _) | Parts::Share(part) => part,
            members @ Parts::Members(_) => {
                let number =
                    constant_index(ir, index).ok_or_else(|| fault("must be a constant, to select a member of"))?;
                let member = u64::try_from(number).ok().and_then(|number| members.get(number));
                member.ok_or_else(|| fault(&format!("is {number}, which is no member of")))?
            }
        };
    }
    Ok(ty)
}
