//! The type that each of SPIR-V's becomes.

use opsmith_ir::semantics::{Scalar, ScalarOf, part_count, part_type};
use opsmith_ir::{Ir, Type, TypeData};
use opsmith_spirv::types::{StructType as SpirvStruct, VoidType};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pointers::pointer_type;
use crate::emitter::number_type;
use crate::types::{ArrayType, StructType};

/// The types of values. What lies in memory has no type in LLVM, only offsets.
pub(super) struct Types {
    converted: FxHashMap<Type, Type>,
    /// The empty struct.
    nothing: Type,
}

/// `types` must have leaves, which bounds their depth.
pub(super) fn convert_all(ir: &mut Ir, types: &FxHashSet<Type>) -> Types {
    let mut all = Types { converted: FxHashMap::default(), nothing: StructType::get(ir, &[]) };
    types.iter().for_each(|&ty| _ = all.convert(ir, ty));
    all
}

impl Types {
    /// A type that no number has, such as a string's, becomes one without leaves.
    pub(super) fn of(&self, ty: Type) -> Type {
        self.converted.get(&ty).copied().unwrap_or(self.nothing)
    }

    /// The conversion's rule. It leaves signatures to be converted part by part.
    pub(super) fn rule(&self, ir: &Ir, ty: Type) -> Option<Type> {
        match ir.type_data(ty) {
            TypeData::Function { .. } => None,
            TypeData::Dialect { descriptor, .. } if descriptor.dialect() != "llvm" => Some(self.of(ty)),
            _ => Some(self.converted.get(&ty).copied().unwrap_or(ty)),
        }
    }

    fn convert(&mut self, ir: &mut Ir, ty: Type) -> Type {
        if let Some(&known) = self.converted.get(&ty) {
            return known;
        }
        let mut part = |ir: &mut Ir, position| part_type(ir, ty, position).map(|part| self.convert(ir, part));
        let new = match (Scalar::of(ir, ty), part_count(ir, ty)) {
            (Some(scalar), _) => number_type(ir, scalar),
            (_, Some(count)) if ir.cast_type::<SpirvStruct>(ty).is_some() => {
                let members: Vec<Type> = (0..count).filter_map(|position| part(ir, position)).collect();
                StructType::get(ir, &members)
            }
            (_, Some(count)) => match part(ir, 0) {
                Some(item) if ir.shape(ty).is_some() && ir.bit_width(item).is_some() => ir.vector(item, count as u32),
                item => ArrayType::get(ir, count, item.unwrap_or(self.nothing)),
            },
            _ if ir.cast_type::<VoidType>(ty).is_some() => self.nothing,
            _ => pointer_type(ir),
        };
        self.converted.insert(ty, new);
        new
    }
}
