//! The parts of LLVM's vectors, arrays and structs.

use opsmith_ir::{Attr, Ir, Type, TypeData};

use crate::types::{ArrayType, StructType};

/// How many direct parts `ty` has, if it is a composite.
pub(crate) fn part_count(ir: &Ir, ty: Type) -> Option<u64> {
    match (ir.type_data(ty), ir.cast_type::<ArrayType>(ty)) {
        (TypeData::Vector { shape: &[count], .. }, _) => count.try_into().ok(),
        (_, Some(array)) => Some(array.length(ir)),
        _ => members(ir, ty).map(|members| members.len() as u64),
    }
}

/// The type of the part of `ty` at `position`.
pub(crate) fn part_type(ir: &Ir, ty: Type, position: u64) -> Option<Type> {
    part_count(ir, ty).filter(|&count| position < count)?;
    match (ir.cast_type::<ArrayType>(ty), members(ir, ty)) {
        (Some(array), _) => Some(array.item(ir)),
        (_, Some(members)) => members[position as usize].as_type(),
        _ => Some(ir.element_type(ty)),
    }
}

/// The type of each direct part of `ty`.
pub(crate) fn part_types(ir: &Ir, ty: Type) -> Vec<Type> {
    (0..).map_while(|position| part_type(ir, ty, position)).collect()
}

fn members(ir: &Ir, ty: Type) -> Option<&[Attr]> {
    ir.cast_type::<StructType>(ty)?;
    Some(ir.type_parameters(ty)[0].and_then(|members| ir.as_array(members)).unwrap_or_default())
}
