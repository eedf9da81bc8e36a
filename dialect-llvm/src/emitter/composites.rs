//! Takes vectors, arrays and structs apart, and puts them together.

use opsmith_ir::{Attr, Type, TypeData, Value, View};

use super::Emitter;
use crate::composite::{part_count, part_type, part_types};
use crate::ops::{ExtractElement, ExtractValue, InsertElement, InsertValue};

impl Emitter<'_> {
    fn is_vector(&self, ty: Type) -> bool {
        matches!(self.ir.type_data(ty), TypeData::Vector { .. })
    }

    pub(crate) fn is_zero(&self, value: Value) -> bool {
        self.known(value) == Some(0) || self.ir.constant_of(value) == Some(Attr::UNIT)
    }

    /// The direct part of `whole` at `position`.
    pub(crate) fn part(&mut self, whole: Value, position: u64) -> Value {
        if let Some(parts) = self.unit.parts.get(&whole) {
            return parts[position as usize];
        }
        let ty = part_type(self.ir, self.type_of(whole), position).expect("the composite has this part");
        if self.is_zero(whole) {
            self.zero(ty)
        } else if self.is_vector(self.type_of(whole)) {
            let position = self.ir.splat(Type::I32, position);
            self.value(ExtractElement::DESCRIPTOR, &[whole, position], &[], ty)
        } else {
            let position = self.ir.int_attr(Type::I64, position);
            self.value(ExtractValue::DESCRIPTOR, &[whole], &[("position", position)], ty)
        }
    }

    /// The composite of type `ty` that has these direct parts.
    pub(crate) fn compose(&mut self, ty: Type, parts: Vec<Value>) -> Value {
        let mut whole = self.zero(ty);
        for (position, &part) in (0..).zip(&parts) {
            if self.is_zero(part) {
                continue;
            }
            whole = if self.is_vector(ty) {
                let position = self.ir.splat(Type::I32, position);
                self.value(InsertElement::DESCRIPTOR, &[whole, part, position], &[], ty)
            } else {
                let position = self.ir.int_attr(Type::I64, position);
                self.value(InsertValue::DESCRIPTOR, &[whole, part], &[("position", position)], ty)
            };
        }
        self.unit.parts.insert(whole, parts);
        whole
    }

    /// A struct that starts with an address is one of SPIR-V's pointers, which counts as one leaf.
    fn is_leaf(&self, ty: Type) -> bool {
        part_count(self.ir, ty).is_none() || part_type(self.ir, ty, 0) == Some(self.unit.address)
    }

    /// The scalars of `whole`, depth first.
    pub(crate) fn leaves(&mut self, whole: Value) -> Vec<Value> {
        let (mut leaves, mut pending) = (Vec::new(), vec![whole]);
        while let Some(value) = pending.pop() {
            match part_count(self.ir, self.type_of(value)).filter(|_| !self.is_leaf(self.type_of(value))) {
                Some(count) => {
                    let parts: Vec<Value> = (0..count).map(|position| self.part(value, position)).collect();
                    pending.extend(parts.into_iter().rev());
                }
                None => leaves.push(value),
            }
        }
        leaves
    }

    /// A value of type `ty`, whose scalars `leaf` gives in order, from their types.
    pub(crate) fn assemble(&mut self, ty: Type, leaf: &mut dyn FnMut(&mut Self, Type) -> Value) -> Value {
        if self.is_leaf(ty) {
            return leaf(self, ty);
        }
        let parts = part_types(self.ir, ty).into_iter().map(|part| self.assemble(part, leaf)).collect();
        self.compose(ty, parts)
    }

    /// A value of each of `types`, from all their scalars.
    pub(crate) fn regroup(&mut self, types: &[Type], leaves: Vec<Value>) -> Vec<Value> {
        let mut leaves = leaves.into_iter();
        types
            .iter()
            .map(|&ty| self.assemble(ty, &mut |out, ty| leaves.next().unwrap_or_else(|| out.zero(ty))))
            .collect()
    }
}
