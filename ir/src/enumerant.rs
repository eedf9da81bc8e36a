//! Enum values as Rust code handles them, apart from any [`Ir`].

use opsmith_lean::{Gather, sort_by_key};

use crate::descriptor::{AttrKind, EnumDescriptor};
use crate::{Attr, AttrData, Ir, Type, Value};

/// A generated enum or mask: an open set of numbers with named constants.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an enum that a spec defines",
    note = "write `WithParameters<{Self}>` if its enumerants take parameters; an attribute's name must end in `Attr`"
)]
pub trait Enumeration: Copy {
    /// Its description.
    const DESCRIPTOR: &'static EnumDescriptor;

    /// The enumerant or mask with this number, whether or not it has a name.
    fn from_value(value: u32) -> Self;

    /// Its number.
    fn value(self) -> u32;
}

/// One parameter of an enumerant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Parameter {
    /// A 32-bit integer.
    Integer(u32),
    /// A 32-bit float.
    Float(f32),
    /// Text.
    String(String),
    /// An enumerant of another enum.
    Enum(&'static EnumDescriptor, u32),
    /// A type.
    Type(Type),
    /// A value.
    Value(Value),
}

impl Parameter {
    /// The number of an integer or an enumerant.
    pub fn number(&self) -> Option<u32> {
        match *self {
            Parameter::Integer(number) | Parameter::Enum(_, number) => Some(number),
            _ => None,
        }
    }

    /// The attribute that holds it.
    pub fn to_attr(&self, ir: &mut Ir) -> Attr {
        match *self {
            Parameter::Integer(number) => ir.i32_attr(number),
            Parameter::Float(number) => {
                ir.intern_attr(AttrData::Float { ty: Type::F32, bits: number.to_bits().into() })
            }
            Parameter::String(ref text) => ir.string_attr(text),
            Parameter::Enum(descriptor, value) => ir.intern_attr(AttrData::Enum { descriptor, value }),
            Parameter::Type(ty) => ty.into(),
            Parameter::Value(value) => value.into(),
        }
    }

    /// The parameter of `kind` that `attr` holds. An enumerant may be held as its number.
    pub fn from_attr(ir: &Ir, kind: AttrKind, attr: Attr) -> Option<Parameter> {
        let number = || u32::try_from(ir.as_unsigned(attr)?).ok();
        match (kind, ir.attr_data(attr)) {
            (AttrKind::Enum(descriptor), _) => Some(Parameter::Enum(descriptor, number()?)),
            (AttrKind::Integer(_), _) => number().map(Parameter::Integer),
            (AttrKind::Float(_), AttrData::Float { ty: Type::F32, bits }) => {
                Some(Parameter::Float(f32::from_bits(bits as u32)))
            }
            (AttrKind::String, AttrData::String(text)) => Some(Parameter::String(text.to_owned())),
            (AttrKind::Type | AttrKind::Id, AttrData::Type(ty)) => Some(Parameter::Type(ty)),
            (AttrKind::Value | AttrKind::Id, AttrData::Value(value)) => Some(Parameter::Value(value)),
            _ => None,
        }
    }
}

/// An enumerant or a mask with its parameters. Typed wrappers such as `Decoration` hold one.
#[derive(Clone, Debug, PartialEq)]
pub struct Enumerant {
    value: u32,
    /// Each with the enumerant that it follows, in rising order of those.
    parameters: Vec<(u32, Parameter)>,
}

impl Enumerant {
    /// One with no parameters.
    pub const fn plain(value: u32) -> Self {
        Enumerant { value, parameters: Vec::new() }
    }

    /// One enumerant with its parameters.
    pub fn new(value: u32, parameters: Vec<Parameter>) -> Self {
        Enumerant { value, parameters: parameters.into_iter().map(|parameter| (value, parameter)).gather() }
    }

    #[doc(hidden)]
    pub fn from_lists(value: u32, lists: &[&[Parameter]]) -> Self {
        let mut parameters = Vec::new();
        for &list in lists {
            for parameter in list {
                parameters.push((value, parameter.clone()));
            }
        }
        Enumerant { value, parameters }
    }

    /// Its number, or its bits.
    pub const fn value(&self) -> u32 {
        self.value
    }

    /// All its parameters, in the order of the binary.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().map(|(_, parameter)| parameter)
    }

    /// The parameters that follow one bit of a mask.
    pub fn parameters_of(&self, bit: u32) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(move |(owner, _)| *owner == bit).map(|(_, parameter)| parameter)
    }

    /// The bits of both masks. Where both have a bit, `other`'s parameters are kept.
    pub fn union(mut self, other: Enumerant) -> Enumerant {
        self.value |= other.value;
        self.parameters.retain(|(bit, _)| bit & other.value == 0);
        self.parameters.extend(other.parameters);
        sort_by_key(&mut self.parameters, |&(bit, _)| bit);
        self
    }
}
