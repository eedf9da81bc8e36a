//! Takes a type or an attribute apart, and puts it together from other parts.
//!
//! Only this file knows what each kind is made of. The [`Walk`] and the [`Rebuilder`] follow from it.

mod rebuild;
mod walk;

use opsmith_lean::Collection;

pub use rebuild::{Head, Rebuilder, Rules, TWIN, with_attrs, with_new_twin};
pub use walk::{Step, Walk};

use crate::attrs::StoredAttr;
use crate::types::StoredType;
use crate::{Attr, AttrData, Ir, NamedAttr, Type, TypeData, ValueDef};

impl Ir {
    /// Visits the types and attributes directly inside `attr`. Those of a dictionary are its values.
    pub(crate) fn for_each_part(&self, attr: Attr, visit: &mut dyn FnMut(Attr)) {
        match self.attr_data(attr) {
            AttrData::Int { ty, .. } | AttrData::Float { ty, .. } | AttrData::Dense { ty, .. } => visit(ty.into()),
            AttrData::WideInt { ty, .. } | AttrData::WideFloat { ty, .. } | AttrData::DenseResource { ty, .. } => {
                visit(ty.into())
            }
            AttrData::TypedString { text, ty } => [text, ty.into()].into_iter().for_each(visit),
            AttrData::Elements { ty, items } | AttrData::Sparse { ty, values: items, .. } => {
                items.iter().copied().chain([ty.into()]).for_each(visit)
            }
            AttrData::Distinct { attr, .. } => visit(attr),
            AttrData::Location { parts, .. } => parts.iter().copied().for_each(visit),
            AttrData::DenseArray { element: ty, .. } | AttrData::Opaque { ty: Some(ty), .. } => visit(ty.into()),
            AttrData::Array(items) | AttrData::SymbolRef(items) => items.iter().copied().for_each(visit),
            AttrData::Dictionary(entries) => entries.iter().for_each(|entry| visit(entry.value)),
            AttrData::Dialect { parameters, .. } => parameters.iter().flatten().copied().for_each(visit),
            AttrData::Value(value) => {
                if let ValueDef::Constant(held) = self.value_def(value) {
                    visit(held);
                    visit(self.value_type(value).into());
                }
            }
            AttrData::Type(ty) => match self.type_data(ty) {
                TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } => visit(element.into()),
                TypeData::Complex(element) | TypeData::ScalableVector { element, .. } => visit(element.into()),
                TypeData::Tuple(members) => members.iter().for_each(|&ty| visit(ty.into())),
                TypeData::EncodedTensor { element, encoding, .. } => {
                    [element.into(), encoding].into_iter().for_each(visit)
                }
                TypeData::LaidOutMemRef { element, layout, space, .. } => {
                    [element.into(), layout].into_iter().chain(space).for_each(visit)
                }
                TypeData::MemRef { element, space, .. } => {
                    visit(element.into());
                    space.into_iter().for_each(visit);
                }
                TypeData::Function { inputs, results } => inputs.iter().chain(results).for_each(|&ty| visit(ty.into())),
                TypeData::Dialect { parameters, attrs, .. } => {
                    parameters.iter().flatten().copied().chain([attrs]).for_each(visit);
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// The types and attributes directly inside `attr`. Those of a dictionary are its values.
    #[doc(hidden)]
    pub fn parts_of(&self, attr: Attr) -> Vec<Attr> {
        let mut parts = Vec::new();
        self.for_each_part(attr, &mut |part| parts.push(part));
        parts
    }

    /// What `attr` would be with `parts` in place of [its own](Ir::parts_of). It belongs to `source`, if that is given.
    /// A declared type comes out as a plain one.
    #[doc(hidden)]
    pub fn with_parts(&mut self, source: Option<&Ir>, attr: Attr, parts: &[Attr]) -> Attr {
        let (from, last) = (source.unwrap_or(self), parts.last().and_then(|part| part.as_type()));
        let ty = last.unwrap_or(Type::NONE);
        let old = match from.attr_data(attr) {
            AttrData::Type(old) => return self.type_with_parts(&StoredType::new(from.type_data(old)), parts).into(),
            AttrData::Value(_) if last.is_some() => return self.intern_constant(ty, parts[0]).into(),
            AttrData::Value(_) | AttrData::Block(_) => return attr,
            old => StoredAttr::new(old),
        };
        let mut entries = Vec::new();
        let filled;
        let data = match old.data() {
            AttrData::Int { bits, .. } => AttrData::Int { ty, bits },
            AttrData::WideInt { words, .. } => AttrData::WideInt { ty, words },
            AttrData::Float { bits, .. } => AttrData::Float { ty, bits },
            AttrData::Dense { bits, .. } => AttrData::Dense { ty, bits },
            AttrData::DenseArray { bits, .. } => AttrData::DenseArray { element: ty, bits },
            AttrData::Opaque { text, .. } => AttrData::Opaque { text, ty: last },
            AttrData::TypedString { .. } => AttrData::TypedString { text: parts[0], ty },
            AttrData::WideFloat { literal, .. } => AttrData::WideFloat { ty, literal },
            AttrData::Elements { items, .. } => AttrData::Elements { ty, items: &parts[..items.len()] },
            AttrData::Sparse { indices, values, .. } => {
                AttrData::Sparse { ty, indices, values: &parts[..values.len()] }
            }
            AttrData::DenseResource { name, blob, .. } => AttrData::DenseResource { ty, name, blob },
            AttrData::Distinct { id, .. } => AttrData::Distinct { id, attr: parts[0] },
            AttrData::Location { kind, .. } => AttrData::Location { kind, parts },
            AttrData::Array(_) => AttrData::Array(parts),
            AttrData::SymbolRef(_) => AttrData::SymbolRef(parts),
            AttrData::Dictionary(old) => {
                for (entry, &value) in old.iter().zip(parts) {
                    let name = source.map_or(entry.name, |source| self.intern_attr(source.attr_data(entry.name)));
                    entries.push(NamedAttr { name, value });
                }
                AttrData::Dictionary(&entries)
            }
            AttrData::Dialect { descriptor, parameters } => {
                filled = refill(parameters, parts);
                AttrData::Dialect { descriptor, parameters: &filled }
            }
            leaf => leaf,
        };
        self.intern_attr(data)
    }

    fn type_with_parts(&mut self, old: &StoredType, parts: &[Attr]) -> Type {
        let mut types = Vec::new();
        let filled;
        for part in parts {
            types.add_all(part.as_type());
        }
        self.intern_type(match old.data() {
            TypeData::Vector { shape, .. } => TypeData::Vector { shape, element: types[0] },
            TypeData::Tensor { shape, .. } => TypeData::Tensor { shape, element: types[0] },
            TypeData::MemRef { shape, .. } => {
                TypeData::MemRef { shape, element: types[0], space: parts.get(1).copied() }
            }
            TypeData::Complex(_) => TypeData::Complex(types[0]),
            TypeData::Tuple(_) => TypeData::Tuple(&types),
            TypeData::ScalableVector { shape, scalable, .. } => {
                TypeData::ScalableVector { shape, scalable, element: types[0] }
            }
            TypeData::EncodedTensor { shape, .. } => {
                TypeData::EncodedTensor { shape, element: types[0], encoding: parts[1] }
            }
            TypeData::LaidOutMemRef { shape, .. } => {
                TypeData::LaidOutMemRef { shape, element: types[0], layout: parts[1], space: parts.get(2).copied() }
            }
            TypeData::Function { inputs, .. } => {
                TypeData::Function { inputs: &types[..inputs.len()], results: &types[inputs.len()..] }
            }
            TypeData::Dialect { descriptor, parameters, .. } => {
                filled = refill(parameters, parts);
                TypeData::Dialect { descriptor, parameters: &filled, attrs: parts[parts.len() - 1] }
            }
            leaf => leaf,
        })
    }
}

/// `parameters` with the first of `parts` in place of those that are present.
fn refill(parameters: &[Option<Attr>], parts: &[Attr]) -> Vec<Option<Attr>> {
    let (mut filled, mut parts) = (parameters.to_vec(), parts.iter());
    for parameter in &mut filled {
        if parameter.is_some() {
            *parameter = parts.next().copied();
        }
    }
    filled
}
