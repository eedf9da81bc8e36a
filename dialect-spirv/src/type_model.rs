//! The type model: what a composite type is made of, in one form for every kind of composite.

use opsmith_ir::{Attr, AttrData, Diagnostic, Ir, Trait, Type, TypeData, Value, View};

use crate::attrs::NullAttr;
use crate::enums::StorageClass;
use crate::types::{PointerType, StructType, TensorARMType, UntypedPointerKHRType};

const HAS_ELEMENTS: Trait = Trait::named("HasElements");
const HAS_COMPONENTS: Trait = Trait::named("HasComponents");
const HAS_SHARES: Trait = Trait::named("HasShares");
const COUNTED: Trait = Trait::named("Counted");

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
        let part = parameter(0)?.as_type()?;
        let count = || {
            let count = parameter(1).filter(|_| descriptor.has(COUNTED))?;
            count.as_value().map_or_else(|| ir.as_unsigned(count), |count| known_number(ir, count))
        };
        if descriptor.has(HAS_ELEMENTS) {
            Some(Parts::Elements(part, count()))
        } else if descriptor.has(HAS_COMPONENTS) {
            Some(Parts::Components(part, count()))
        } else if descriptor.has(HAS_SHARES) {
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

/// Checks the number and the types of the values that make up a constant of type `ty`.
pub(crate) fn check_constituents(ir: &Ir, ty: Type, constituents: &[Value]) -> Result<(), Diagnostic> {
    if ir.cast_type::<TensorARMType>(ty).is_some() {
        return Ok(());
    }
    let parts = parts_of(ir, ty)?;
    check_count(ir, ty, parts, constituents.len())?;
    constituents.iter().enumerate().try_for_each(|(at, &value)| check_part(ir, parts, at, ir.value_type(value)))
}

pub(crate) fn parts_of(ir: &Ir, ty: Type) -> Result<Parts<'_>, Diagnostic> {
    Parts::of(ir, ty).ok_or_else(|| Diagnostic::error(format!("{} is not a composite type", ir.show_type(ty))))
}

pub(crate) fn check_count(ir: &Ir, ty: Type, parts: Parts<'_>, found: usize) -> Result<(), Diagnostic> {
    // A cooperative matrix is given by the one value that fills it.
    match if let Parts::Share(_) = parts { Some(1) } else { parts.count() } {
        Some(count) if count != found as u64 => {
            Err(Diagnostic::error(format!("a {} needs {count} constituents, but {found} are given", ir.show_type(ty))))
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_part(ir: &Ir, parts: Parts<'_>, position: usize, found: Type) -> Result<(), Diagnostic> {
    match parts.get(position as u64) {
        Some(wanted) if wanted != found => check_type(ir, &format!("constituent {position}"), wanted, found),
        _ => Ok(()),
    }
}

/// Fails, naming `what`, unless the two types are the same.
pub(crate) fn check_type(ir: &Ir, what: &str, wanted: Type, found: Type) -> Result<(), Diagnostic> {
    if wanted == found {
        return Ok(());
    }
    Err(Diagnostic::error(format!("{what} must have type {}, but has {}", ir.show_type(wanted), ir.show_type(found))))
}

/// The storage class that a typed or untyped pointer type points into.
pub(crate) fn storage_of(ir: &Ir, ty: Type) -> Option<StorageClass> {
    match ir.cast_type::<PointerType>(ty) {
        Some(pointer) => Some(pointer.storage_class(ir)),
        None => Some(ir.cast_type::<UntypedPointerKHRType>(ty)?.storage_class(ir)),
    }
}
