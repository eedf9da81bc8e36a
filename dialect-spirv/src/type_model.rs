//! The type model: what a composite type is made of, in one form for every kind of composite.

use opsmith_ir::{Attr, AttrData, Ir, Type, TypeData, Value, View};

use crate::attrs::NullAttr;
use crate::types::{
    ArrayType, CooperativeMatrixKHRType, CooperativeMatrixNVType, MatrixType, RuntimeArrayType, StructType,
    TensorARMType, VectorIdEXTType,
};

/// The direct parts of a composite type.
#[derive(Clone, Copy)]
pub(crate) enum Parts<'a> {
    /// A vector's components. A specialization constant leaves their number unknown.
    Components(Type, Option<u64>),
    /// An array's elements or a matrix's columns.
    Elements(Type, Option<u64>),
    /// One invocation's share of a cooperative matrix, whose size only the device knows.
    Share(Type),
    /// A struct's members, as type attributes.
    Members(&'a [Attr]),
}

impl<'a> Parts<'a> {
    /// The parts of `ty`, unless it is no composite.
    pub(crate) fn of(ir: &'a Ir, ty: Type) -> Option<Self> {
        let (descriptor, parameters) = match ir.type_data(ty) {
            TypeData::Vector { shape: &[count], element } => {
                return Some(Parts::Components(element, u64::try_from(count).ok()));
            }
            TypeData::Dialect { descriptor, parameters, .. } => (descriptor, parameters),
            _ => return None,
        };
        let parameter = |position: usize| parameters.get(position).copied().flatten();
        if descriptor == StructType::DESCRIPTOR {
            return Some(Parts::Members(parameter(0).and_then(|members| ir.as_array(members)).unwrap_or(&[])));
        }
        // The other composites all list the type of a part first, and then how many there are.
        let part = parameter(0)?.as_type()?;
        let count = || {
            let count = parameter(1)?;
            count.as_value().map_or_else(|| ir.as_unsigned(count), |count| known_number(ir, count))
        };
        if descriptor == ArrayType::DESCRIPTOR || descriptor == MatrixType::DESCRIPTOR {
            Some(Parts::Elements(part, count()))
        } else if descriptor == RuntimeArrayType::DESCRIPTOR || descriptor == TensorARMType::DESCRIPTOR {
            Some(Parts::Elements(part, None))
        } else if descriptor == VectorIdEXTType::DESCRIPTOR {
            Some(Parts::Components(part, count()))
        } else if [CooperativeMatrixKHRType::DESCRIPTOR, CooperativeMatrixNVType::DESCRIPTOR].contains(&descriptor) {
            Some(Parts::Share(part))
        } else {
            None
        }
    }

    /// How many there are, if that is known.
    pub(crate) fn count(self) -> Option<u64> {
        match self {
            Parts::Components(_, count) | Parts::Elements(_, count) => count,
            Parts::Share(_) => None,
            Parts::Members(members) => Some(members.len() as u64),
        }
    }

    /// The type of the part at `index`, unless that is known to be past the end.
    pub(crate) fn get(self, index: u64) -> Option<Type> {
        match self {
            Parts::Members(members) => members.get(usize::try_from(index).ok()?)?.as_type(),
            Parts::Components(part, _) | Parts::Elements(part, _) | Parts::Share(part) => {
                self.count().is_none_or(|count| index < count).then_some(part)
            }
        }
    }
}

/// The number that an integer constant holds, unless it can be specialized.
fn known_number(ir: &Ir, value: Value) -> Option<u64> {
    let constant = ir.constant_of(value)?;
    ir.as_unsigned(constant).or_else(|| ir.cast_attr::<NullAttr>(constant).map(|_| 0))
}

/// A struct of two members, with no name and no decorations.
pub(crate) fn pair(ir: &mut Ir, first: Type, second: Type) -> Type {
    let members = ir.intern_attr(AttrData::Array(&[first.into(), second.into()]));
    let member_attrs = ir.intern_attr(AttrData::Array(&[Attr::EMPTY; 2]));
    let parameters = &[Some(members), Some(member_attrs), Some(Attr::EMPTY)];
    ir.intern_type(TypeData::Dialect { descriptor: StructType::DESCRIPTOR, parameters, attrs: Attr::EMPTY })
}
