//! Evaluates the terms that build types.
//!
//! The verifier and the printer cannot intern, and need not: a type that is not interned equals no type of any op.
//! So evaluation only looks types up, and notes the first thing that it missed for callers that can add it.

use opsmith_lean::Gather;

use super::table::{Node, NodeId};
use super::term::{Datum, Frame};
use crate::attrs::StoredAttr;
use crate::descriptor::{AttrKind, Category, Descriptor, Quantifier};
use crate::types::StoredType;
use crate::{Attr, AttrData, FloatKind, Ir, Signedness, Type, TypeData};

/// Something that a term needs and that is not interned yet.
pub(super) enum Wanted {
    Type(StoredType),
    Attr(StoredAttr),
    /// An `i32` constant.
    Constant(Attr),
}

impl Wanted {
    pub(super) fn intern(self, ir: &mut Ir) {
        match self {
            Wanted::Type(ty) => _ = ir.intern_type(ty.data()),
            Wanted::Attr(attr) => _ = ir.intern_attr(attr.data()),
            Wanted::Constant(attr) => _ = ir.intern_constant(Type::I32, attr),
        }
    }
}

/// Why a part of a type could not be had.
enum Lack {
    Unknown,
    NotInterned,
}

impl<'a> Frame<'a> {
    pub(super) fn make(&self, node: Node) -> Option<Datum<'a>> {
        match self.made(node) {
            Ok(ty) => Some(Datum::Type(ty)),
            Err(Lack::NotInterned) => Some(Datum::NewType),
            Err(Lack::Unknown) => None,
        }
    }

    fn made(&self, node: Node) -> Result<Type, Lack> {
        match node {
            Node::MakeInt(width) => self.find_type(TypeData::Int { width, signedness: Signedness::Signless }),
            Node::MakeSInt(width) => self.find_type(TypeData::Int { width, signedness: Signedness::Signed }),
            Node::MakeFloat(16) => self.find_type(TypeData::Float(FloatKind::F16)),
            Node::MakeFloat(32) => Ok(Type::F32),
            Node::MakeFloat(64) => Ok(Type::F64),
            Node::MakeBFloat => self.find_type(TypeData::Float(FloatKind::BF16)),
            Node::MakeIndex => Ok(Type::INDEX),
            Node::MakeNamed(name) => match self.ir.registry().find(Category::Type, name) {
                Some(descriptor) => self.dialect_type(descriptor, &[]),
                None => self.find_type(TypeData::Opaque(name)),
            },
            Node::MakeVector(element, count) => {
                let count = self.number(count).filter(|&count| count > 0).ok_or(Lack::Unknown)?;
                self.find_type(TypeData::Vector { shape: &[count], element: self.part(element)? })
            }
            Node::Like(shape, element) => self.like(self.ty(shape).ok_or(Lack::Unknown)?, self.part(element)?),
            Node::Make(descriptor, arguments) => self.dialect_type(descriptor, arguments),
            _ => Err(Lack::Unknown),
        }
    }

    fn part(&self, id: NodeId) -> Result<Type, Lack> {
        match self.term(id) {
            Datum::Type(ty) => Ok(ty),
            Datum::NewType => Err(Lack::NotInterned),
            _ => Err(Lack::Unknown),
        }
    }

    fn like(&self, model: Type, element: Type) -> Result<Type, Lack> {
        match self.ir.type_data(model) {
            TypeData::Vector { shape, .. } => self.find_type(TypeData::Vector { shape, element }),
            TypeData::Tensor { shape, .. } => self.find_type(TypeData::Tensor { shape, element }),
            TypeData::MemRef { shape, space, .. } => self.find_type(TypeData::MemRef { shape, element, space }),
            TypeData::ScalableVector { shape, scalable, .. } => {
                self.find_type(TypeData::ScalableVector { shape, scalable, element })
            }
            TypeData::EncodedTensor { shape, encoding, .. } => {
                self.find_type(TypeData::EncodedTensor { shape, element, encoding })
            }
            TypeData::LaidOutMemRef { shape, layout, space, .. } => {
                self.find_type(TypeData::LaidOutMemRef { shape, element, layout, space })
            }
            TypeData::Dialect { descriptor, parameters, attrs } => {
                let rules = descriptor.rules;
                let projection = rules.projections.iter().find(|(name, _)| *name == "element");
                let field = match (
                    projection.map(|&(_, id)| rules.nodes[id as usize]),
                    descriptor.attribute_index("element"),
                ) {
                    (Some(Node::Attribute(field)), _) | (None, Some(field)) => field,
                    (Some(_), _) => return Err(Lack::Unknown),
                    (None, None) => return Ok(element),
                };
                let mut parameters = parameters.to_vec();
                *parameters.get_mut(field).ok_or(Lack::Unknown)? = Some(element.into());
                self.find_type(TypeData::Dialect { descriptor, parameters: &parameters, attrs })
            }
            _ => Ok(element),
        }
    }

    fn dialect_type(&self, descriptor: &'static Descriptor, arguments: &[NodeId]) -> Result<Type, Lack> {
        if descriptor.attributes().iter().skip(arguments.len()).any(|field| field.quantifier == Quantifier::One) {
            return Err(Lack::Unknown);
        }
        let mut parameters = vec![None; descriptor.attributes().len()];
        for (index, (field, &argument)) in descriptor.attributes().iter().zip(arguments).enumerate() {
            let value = self.parameter(field.kind, argument)?;
            parameters[index] = Some(value).filter(|&value| !descriptor.leaves_out(self.ir, index, value));
        }
        self.find_type(TypeData::Dialect { descriptor, parameters: &parameters, attrs: Attr::EMPTY })
    }

    fn parameter(&self, kind: AttrKind, id: NodeId) -> Result<Attr, Lack> {
        if let Node::MakeList(items) = self.node(id) {
            let items = items.iter().map(|&item| self.parameter(kind, item)).gather::<Result<Vec<_>, _>>()?;
            return self.find_attr(AttrData::Array(&items));
        }
        let datum = self.term(id);
        match (kind, datum, self.as_number(datum)) {
            (_, Datum::Type(ty), _) => Ok(ty.into()),
            (_, Datum::NewType, _) => Err(Lack::NotInterned),
            (_, Datum::Text(text), _) => self.find_attr(AttrData::String(text)),
            (AttrKind::Value | AttrKind::Id, Datum::Value(value), _) => Ok(self.ir.resolve(value).into()),
            (AttrKind::Any, Datum::Attr(attr), _) | (_, Datum::Attr(attr), None) => Ok(attr),
            (AttrKind::Enum(descriptor), _, Some(number)) => {
                self.find_attr(AttrData::Enum { descriptor, value: number as u32 })
            }
            (AttrKind::Bool, _, Some(number)) => Ok((number != 0).into()),
            (AttrKind::Integer(64), _, Some(number)) => {
                self.find_attr(AttrData::Int { ty: Type::I64, bits: number as u64 })
            }
            (_, _, Some(number)) => {
                let attr = self.find_attr(AttrData::Int { ty: Type::I32, bits: (number as u32).into() })?;
                if !matches!(kind, AttrKind::Value | AttrKind::Id) {
                    return Ok(attr);
                }
                let constant = self.ir.find_constant(Type::I32, attr);
                constant.map(Attr::from).ok_or_else(|| self.want(Wanted::Constant(attr)))
            }
            _ => Err(Lack::Unknown),
        }
    }

    fn find_type(&self, data: TypeData<'_>) -> Result<Type, Lack> {
        self.ir.find_type(data).ok_or_else(|| self.want(Wanted::Type(StoredType::new(data))))
    }

    fn find_attr(&self, data: AttrData<'_>) -> Result<Attr, Lack> {
        self.ir.find_attr(data).ok_or_else(|| self.want(Wanted::Attr(StoredAttr::new(data))))
    }

    fn want(&self, wanted: Wanted) -> Lack {
        self.shared.wanted.set(self.shared.wanted.take().or(Some(wanted)));
        Lack::NotInterned
    }
}
