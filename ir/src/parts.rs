//! Takes a type or an attribute apart, and puts it together from other parts.

use crate::attrs::StoredAttr;
use crate::types::StoredType;
use crate::{Attr, AttrData, Ir, NamedAttr, Type, TypeData, ValueDef};

impl Ir {
    /// The types and attributes directly inside `attr`. Those of a dictionary are its names and values in turns.
    #[doc(hidden)]
    pub fn parts_of(&self, attr: Attr) -> Vec<Attr> {
        let mut parts = Vec::new();
        match self.attr_data(attr) {
            AttrData::Int { ty, .. } | AttrData::Float { ty, .. } | AttrData::Dense { ty, .. } => parts.push(ty.into()),
            AttrData::DenseArray { element: ty, .. } | AttrData::Opaque { ty: Some(ty), .. } => parts.push(ty.into()),
            AttrData::Array(items) | AttrData::SymbolRef(items) => parts.extend_from_slice(items),
            AttrData::Dictionary(entries) => {
                for entry in entries {
                    parts.extend_from_slice(&[entry.name, entry.value]);
                }
            }
            AttrData::Dialect { parameters, .. } => parts.extend(parameters.iter().flatten()),
            AttrData::Value(value) => {
                if let ValueDef::Constant(held) = self.value_def(value) {
                    parts.extend_from_slice(&[self.value_type(value).into(), held]);
                }
            }
            AttrData::Type(ty) => match self.type_data(ty) {
                TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } => parts.push(element.into()),
                TypeData::MemRef { element, space, .. } => {
                    parts.push(element.into());
                    parts.extend(space);
                }
                TypeData::Function { inputs, results } => {
                    for &ty in inputs.iter().chain(results) {
                        parts.push(ty.into());
                    }
                }
                TypeData::Dialect { parameters, attrs, .. } => {
                    parts.extend(parameters.iter().flatten());
                    parts.push(attrs);
                }
                _ => {}
            },
            _ => {}
        }
        parts
    }

    /// What `attr` would be with `parts` in place of [its own](Ir::parts_of). It belongs to `source`, if that is given.
    /// A declared type comes out as a plain one.
    #[doc(hidden)]
    pub fn with_parts(&mut self, source: Option<&Ir>, attr: Attr, parts: &[Attr]) -> Attr {
        let (source, first) = (source.unwrap_or(self), parts.first().and_then(|part| part.as_type()));
        let ty = first.unwrap_or(Type::NONE);
        let old = match source.attr_data(attr) {
            AttrData::Type(old) => return self.type_with_parts(&StoredType::new(source.type_data(old)), parts).into(),
            AttrData::Value(_) if first.is_some() => return self.intern_constant(ty, parts[1]).into(),
            AttrData::Value(_) | AttrData::Block(_) => return attr,
            old => StoredAttr::new(old),
        };
        let mut entries = Vec::new();
        let filled;
        self.intern_attr(match old.data() {
            AttrData::Int { bits, .. } => AttrData::Int { ty, bits },
            AttrData::Float { bits, .. } => AttrData::Float { ty, bits },
            AttrData::Dense { bits, .. } => AttrData::Dense { ty, bits },
            AttrData::DenseArray { bits, .. } => AttrData::DenseArray { element: ty, bits },
            AttrData::Opaque { text, .. } => AttrData::Opaque { text, ty: first },
            AttrData::Array(_) => AttrData::Array(parts),
            AttrData::SymbolRef(_) => AttrData::SymbolRef(parts),
            AttrData::Dictionary(_) => {
                for at in 0..parts.len() / 2 {
                    entries.push(NamedAttr { name: parts[2 * at], value: parts[2 * at + 1] });
                }
                AttrData::Dictionary(&entries)
            }
            AttrData::Dialect { descriptor, parameters } => {
                filled = refill(parameters, parts);
                AttrData::Dialect { descriptor, parameters: &filled }
            }
            leaf => leaf,
        })
    }

    fn type_with_parts(&mut self, old: &StoredType, parts: &[Attr]) -> Type {
        let mut types = Vec::new();
        let filled;
        for part in parts {
            types.extend(part.as_type());
        }
        self.intern_type(match old.data() {
            TypeData::Vector { shape, .. } => TypeData::Vector { shape, element: types[0] },
            TypeData::Tensor { shape, .. } => TypeData::Tensor { shape, element: types[0] },
            TypeData::MemRef { shape, .. } => {
                TypeData::MemRef { shape, element: types[0], space: parts.get(1).copied() }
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
