//! Evaluates conditions in a logic of three values, where `None` is "not known".

use super::table::{Node, NodeId};
use super::term::{Datum, Frame};
use crate::descriptor::{AttrKind, Descriptor};
use crate::{Attr, AttrData, FloatKind, Ir, Signedness, Trait, TypeData, Value, ValueDef};

impl Frame<'_> {
    pub(super) fn holds(&self, id: NodeId) -> Option<bool> {
        match self.node(id) {
            Node::True => Some(true),
            Node::Not(inner) => self.holds(inner).map(|holds| !holds),
            Node::And(a, b) => all([a, b].into_iter().map(|part| self.holds(part))),
            Node::Or(a, b) => all([a, b].into_iter().map(|part| Some(!self.holds(part)?))).map(|neither| !neither),
            Node::Each(count, inner) => all(self.positions(count).map(|frame| frame.holds(inner))),
            Node::Equal(a, b) => match (self.node(a), self.node(b)) {
                (_, Node::Make(descriptor, arguments)) => self.is_made_of(a, descriptor, arguments),
                (Node::Make(descriptor, arguments), _) => self.is_made_of(b, descriptor, arguments),
                _ => self.equal(self.term(a), self.term(b)),
            },
            Node::Less(a, b) => Some(self.number(a)? < self.number(b)?),
            Node::Has(mask, bits) => {
                let bits = self.number(bits)?;
                let mask = if self.is_present(mask)? { self.number(mask)? } else { 0 };
                Some(mask & bits == bits)
            }
            Node::Present(field) => self.is_present(field),
            Node::Constant(term) => match self.term(term) {
                Datum::Unknown => None,
                Datum::Value(value) => Some(self.ir.is_constant(value) && !self.is_indeterminate(value)),
                _ => Some(true),
            },
            Node::Fixed(term) => match self.term(term) {
                Datum::Unknown => None,
                Datum::Value(value) => Some(self.ir.constant_of(value).is_some_and(|held| {
                    let held = self.ir.attr_data(held);
                    matches!(held, AttrData::Int { .. } | AttrData::WideInt { .. } | AttrData::Float { .. })
                })),
                _ => Some(true),
            },
            Node::Argument(value) => Some(matches!(self.origin(value)?, ValueDef::Argument(..))),
            Node::MadeBy(name, value) => self.is_made_by(name, value),
            Node::Is(subject, constraint) => {
                let mut inner = *self;
                inner.subject = Some(self.ty(subject)?);
                inner.holds(constraint)
            }
            Node::IsKind(name) => Some(super::builtin::is_kind(self.ir, self.subject?, name)),
            test => Some(passes(test, self.ir.type_data(self.subject?))),
        }
    }

    /// This frame at each position below `count`; at the first even if there is none, for the fields that are single.
    pub(super) fn positions(&self, count: NodeId) -> impl Iterator<Item = Self> {
        (0..self.number(count).unwrap_or(0).max(1) as usize).map(|position| {
            let mut frame = *self;
            frame.position = position;
            frame
        })
    }

    /// A dialect may intern its undefined values as it does its constants.
    fn is_indeterminate(&self, value: Value) -> bool {
        let held = self.ir.constant_of(value).map(|held| self.ir.attr_data(held));
        matches!(held, Some(AttrData::Dialect { descriptor, .. }) if descriptor.has(const { Trait::named("Indeterminate") }))
    }

    fn is_present(&self, id: NodeId) -> Option<bool> {
        match self.node(id) {
            node @ Node::Attribute(field) if !self.is_variadic(node) || self.descriptor.is_optional_list(field) => {
                Some(self.attribute(field).is_some() || self.default(field).is_some())
            }
            Node::Attribute(_) | Node::Operand(_) | Node::OperandValue(_) | Node::Result(_) => Some(self.len(id)? > 0),
            Node::Project(name, of) => Some(!matches!(self.project(self.ty(of)?, name)?, Datum::Unknown)),
            _ => Some(true),
        }
    }

    fn equal(&self, one: Datum<'_>, other: Datum<'_>) -> Option<bool> {
        match (one, other) {
            (Datum::Type(one), Datum::Type(other)) => Some(one == other),
            (Datum::Type(_), Datum::NewType) | (Datum::NewType, Datum::Type(_)) => Some(false),
            (Datum::Shape(one), Datum::Shape(other)) => self.same_shape(one, other),
            (Datum::Text(one), Datum::Text(other)) => Some(one == other),
            // Whatever it is specialized to, it equals itself.
            (Datum::Value(one), Datum::Value(other))
                if one == other && self.ir.is_constant(one) && !self.is_indeterminate(one) =>
            {
                Some(true)
            }
            _ => match (self.as_number(one), self.as_number(other), one, other) {
                (Some(one), Some(other), ..) => Some(one == other),
                (.., Datum::Attr(one), Datum::Attr(other)) => Some(one == other),
                _ => None,
            },
        }
    }

    /// Whether a type has these parameters. Its name and decorations do not matter.
    fn is_made_of(&self, id: NodeId, descriptor: &Descriptor, arguments: &[NodeId]) -> Option<bool> {
        let ty = self.ty(id)?;
        if self.ir.type_descriptor(ty) != Some(descriptor) {
            return Some(false);
        }
        let parameters = self.ir.type_parameters(ty).iter().zip(descriptor.attributes());
        all(parameters.zip(arguments).map(|((&parameter, field), &argument)| {
            let matches = |held: Attr, wanted: NodeId| match (field.kind, self.term(wanted)) {
                // A negative number is stored as its 32 bits.
                (AttrKind::Integer(32), Datum::Number(number @ -0x8000_0000..0)) => {
                    Some(self.as_number(self.read(held))? as i32 == number as i32)
                }
                (_, wanted) => self.equal(self.read(held), wanted),
            };
            let Node::MakeList(wanted) = self.node(argument) else { return matches(parameter?, argument) };
            let items = self.ir.as_array(parameter?)?;
            let each = items.iter().zip(wanted).map(|(&item, &wanted)| matches(item, wanted));
            all(each.chain([Some(items.len() == wanted.len())]))
        }))
    }
}

impl Ir {
    /// Whether `value` is a constant, now or once it is specialized.
    pub fn is_constant(&self, value: Value) -> bool {
        self.constant_of(value).is_some()
            || self.defining_op(self.resolve(value)).is_some_and(|op| self.has_trait(op, Trait::SpecConstantLike))
    }
}

/// False if any is false, else unknown if any is unknown.
fn all(parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut verdict = Some(true);
    for part in parts {
        match part {
            Some(false) => return Some(false),
            Some(true) => {}
            None => verdict = None,
        }
    }
    verdict
}

fn passes(test: Node, ty: TypeData<'_>) -> bool {
    match (test, ty) {
        (Node::IsBool, TypeData::Int { width, signedness }) => width == 1 && signedness == Signedness::Signless,
        (Node::IsInt, TypeData::Int { width, signedness }) => width > 1 || signedness != Signedness::Signless,
        (Node::IsSInt, TypeData::Int { signedness, .. }) => signedness == Signedness::Signed,
        (Node::IsIeeeFloat, TypeData::Float(FloatKind::F16 | FloatKind::F32 | FloatKind::F64))
        | (Node::IsBFloat, TypeData::Float(FloatKind::BF16))
        | (Node::IsFloat, TypeData::Float(_))
        | (Node::IsIndex, TypeData::Index)
        | (Node::IsVector, TypeData::Vector { .. })
        | (Node::IsTensor, TypeData::Tensor { .. } | TypeData::EncodedTensor { .. })
        | (Node::IsMemRef, TypeData::MemRef { .. } | TypeData::LaidOutMemRef { .. })
        | (Node::IsFunction, TypeData::Function { .. }) => true,
        (Node::IsType(wanted), TypeData::Dialect { descriptor, .. }) => wanted == descriptor,
        (Node::IsType(wanted), TypeData::Opaque(text)) => super::builtin::is_spelling_of(text, wanted.name()),
        _ => false,
    }
}
