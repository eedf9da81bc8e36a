//! The shapes of tensors, and the constants that fill them.

use opsmith_ir::{Attr, Diagnostic, Ir, Type, Value};
use opsmith_lean::Gather;

use crate::attrs::NullAttr;
use crate::type_model::check_type;
use crate::types::TensorARMType;

/// The size of each dimension, if the type lists them. One that can be specialized is not known.
pub(crate) fn sizes(ir: &Ir, tensor: TensorARMType) -> Option<Vec<Option<u64>>> {
    let size = |&item: &Attr| {
        let held = item.as_value().map_or(Some(item), |value| ir.constant_of(value))?;
        ir.as_unsigned(held).or_else(|| ir.cast_attr::<NullAttr>(held).map(|_| 0))
    };
    Some(ir.as_array(ir.constant_of(tensor.shape(ir)?)?)?.iter().map(size).gather())
}

/// If `ty` is a tensor, checks that `constituents` are its slices along the first dimension.
pub(crate) fn check_constituents(ir: &Ir, ty: Type, constituents: &[Value]) -> Result<(), Diagnostic> {
    let Some(tensor) = ir.cast_type::<TensorARMType>(ty) else { return Ok(()) };
    let (needed, found) = (sizes(ir, tensor).and_then(|sizes| *sizes.first()?), constituents.len() as u64);
    if let Some(needed) = needed.filter(|&needed| needed != found) {
        let ty = ir.show_type(ty);
        return Err(Diagnostic::error(format!("a {ty} needs {needed} constituents, but {found} are given")));
    }
    let mut types: Vec<Type> = ir.types_of(constituents).gather();
    types.dedup();
    types.into_iter().try_for_each(|slice| check_slice(ir, ty, slice))
}

/// If `ty` is a tensor, checks that `slice` is what is left of it without its first dimension.
pub(crate) fn check_slice(ir: &Ir, ty: Type, slice: Type) -> Result<(), Diagnostic> {
    let Some(tensor) = ir.cast_type::<TensorARMType>(ty) else { return Ok(()) };
    if tensor.shape(ir).is_none() {
        return Err(Diagnostic::error(format!("{} has no shape, so it is no composite", ir.show_type(ty))));
    }
    let rank_of = |tensor: TensorARMType| ir.constant_bits(tensor.rank(ir)?);
    let Some(rank) = rank_of(tensor) else { return Ok(()) };
    if rank <= 1 {
        return check_type(ir, "a constituent", tensor.element_type(ir), slice);
    }
    let fits = |inner: TensorARMType| {
        let (outer_sizes, inner_sizes) = (sizes(ir, tensor).unwrap_or_default(), sizes(ir, inner).unwrap_or_default());
        let mut known = outer_sizes.into_iter().skip(1).zip(inner_sizes).filter_map(|(outer, inner)| outer.zip(inner));
        inner.element_type(ir) == tensor.element_type(ir)
            && inner.shape(ir).is_some()
            && rank_of(inner).is_none_or(|inner| inner == rank - 1)
            && known.all(|(outer, inner)| outer == inner)
    };
    if ir.cast_type(slice).is_some_and(fits) {
        return Ok(());
    }
    let (ty, slice) = (ir.show_type(ty), ir.show_type(slice));
    Err(Diagnostic::error(format!("a constituent of a {ty} must be that without its first dimension, not a {slice}")))
}
