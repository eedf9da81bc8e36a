//! Checks on types.

use opsmith_ir::{Diagnostic, Ir, Trait, Type, TypeData, Value};
use opsmith_lean::LeanSet;

use crate::attrs::NullAttr;
use crate::type_model::Parts;
use crate::types::ArrayType;

const UNSIZED: Trait = Trait::named("Unsized");

pub(crate) fn array(ty: ArrayType, ir: &Ir) -> Result<(), Diagnostic> {
    let length = ty.length(ir);
    if !super::constants::is_constant(ir, length) {
        return Err(Diagnostic::error("an array's length must be a constant or a specialization constant"));
    }
    match constant_index(ir, length) {
        Some(length @ ..=0) => Err(Diagnostic::error(format!("an array's length must be at least 1, but is {length}"))),
        _ => Ok(()),
    }
}

/// Only text can make a struct that holds itself other than through a pointer.
pub(crate) fn structure(ty: Type, ir: &Ir) -> Result<(), Diagnostic> {
    let (mut pending, mut seen) = (Vec::from_iter(ir.is_declared_type(ty).then_some(ty)), LeanSet::new());
    while let Some(whole) = pending.pop() {
        // Only the oldest struct of a cycle has to find it, which keeps a long chain linear.
        match Parts::of(ir, whole).filter(|_| whole >= ty) {
            Some(Parts::Members(members)) => {
                for member in members {
                    if let Some(part) = member.as_type()
                        && seen.insert(part)
                    {
                        pending.push(part);
                    }
                }
            }
            Some(Parts::Elements(part, _)) if seen.insert(part) => pending.push(part),
            _ => {}
        }
        if seen.contains(&ty) {
            return Err(Diagnostic::error("a struct can hold itself only through a pointer"));
        }
    }
    Ok(())
}

/// The number that an integer constant holds. It is negative only if its type says that it is signed.
pub(crate) fn constant_index(ir: &Ir, value: Value) -> Option<i128> {
    let attr = ir.constant_of(value)?;
    match ir.type_data(ir.value_type(value)) {
        TypeData::Int { .. } if ir.cast_attr::<NullAttr>(attr).is_some() => Some(0),
        TypeData::Int { signedness: opsmith_ir::Signedness::Signed, .. } => ir.as_signed(attr).map(i128::from),
        _ => ir.as_unsigned(attr).map(i128::from),
    }
}

/// Whether `ty` is or ends in a runtime array, so that it has no size.
pub(crate) fn is_unsized(ir: &Ir, mut ty: Type) -> bool {
    // Text can make a struct hold itself, so the walk is bounded.
    for _ in 0..256 {
        let Some(Parts::Members(&[.., last])) = Parts::of(ir, ty) else { break };
        ty = last.as_type().unwrap_or(ty);
    }
    ir.type_descriptor(ty).is_some_and(|descriptor| descriptor.has(UNSIZED))
}
