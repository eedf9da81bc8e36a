//! Evaluates terms: what a rule reads from an op, and the projections of types.

use std::cell::Cell;

use super::make::Wanted;
use super::table::{Node, NodeId, Rules};
use crate::descriptor::storage::HIDDEN_SHAPE;
use crate::descriptor::{AttrKind, Descriptor, Quantifier};
use crate::{Attr, AttrData, Draft, Ir, Op, Signedness, Type, TypeData, Value};

/// How many projections of dialect types one projection in a rule may lead to. Types can be cyclic.
const PROJECTION_LIMIT: u32 = 64;

/// What a term gives.
#[derive(Clone, Copy)]
pub(super) enum Datum<'a> {
    /// An absent field, a projection that does not apply, or anything computed from one.
    Unknown,
    Type(Type),
    /// A type that nothing has used yet, so that it differs from every type there is.
    NewType,
    Number(i64),
    Value(Value),
    Text(&'a str),
    /// The shape of this type.
    Shape(Type),
    /// An attribute that is none of the above.
    Attr(Attr),
}

/// Where the fields that rules read are.
#[derive(Clone, Copy)]
pub(super) enum Fields<'a> {
    Op(Op),
    /// An op that is yet to be made, whose result types may not be known.
    Draft(&'a Draft),
    /// Attributes, and such types as are known: one for each operand field, then one for each result field.
    Parts {
        attributes: &'a [Option<Attr>],
        types: &'a [Option<Type>],
    },
}

/// What all frames of one evaluation share.
#[derive(Default)]
pub(super) struct Shared {
    /// The first thing that a term built and that is not interned yet.
    pub(super) wanted: Cell<Option<Wanted>>,
    /// How many projections the outermost one has led to.
    projections: Cell<u32>,
}

/// The rules of one op or type, and the fields that they speak of.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) ir: &'a Ir,
    pub(super) descriptor: &'a Descriptor,
    pub(super) fields: Fields<'a>,
    pub(super) subject: Option<Type>,
    /// Which value of each variadic field is meant.
    pub(super) position: usize,
    pub(super) shared: &'a Shared,
    is_projection: bool,
}

impl<'a> Frame<'a> {
    pub(super) fn new(ir: &'a Ir, descriptor: &'a Descriptor, fields: Fields<'a>, shared: &'a Shared) -> Self {
        Frame { ir, descriptor, fields, subject: None, position: 0, shared, is_projection: false }
    }

    pub(super) fn rules(&self) -> &'static Rules {
        self.descriptor.rules
    }

    pub(super) fn node(&self, id: NodeId) -> Node {
        self.rules().nodes[id as usize]
    }

    pub(super) fn term(&self, id: NodeId) -> Datum<'a> {
        self.datum(self.node(id)).unwrap_or(Datum::Unknown)
    }

    /// What `node` gives, unless that is unknown.
    pub(super) fn datum(&self, node: Node) -> Option<Datum<'a>> {
        let arithmetic = |a, b, apply: fn(i64, i64) -> Option<i64>| apply(self.number(a)?, self.number(b)?);
        Some(match node {
            Node::Operand(field) => Datum::Type(self.field_type(node, field)?),
            Node::Result(field) => Datum::Type(self.field_type(node, self.descriptor.operands().len() + field)?),
            Node::OperandValue(_) => Datum::Value(self.value(node)?),
            Node::Attribute(field) => {
                let Some(attr) = self.attribute(field) else { return self.default(field).map(Datum::Number) };
                let is_variadic = self.descriptor.attributes()[field].quantifier == Quantifier::Variadic;
                self.read(if is_variadic { *self.ir.as_array(attr)?.get(self.position)? } else { attr })
            }
            Node::Subject => Datum::Type(self.subject?),
            Node::Position => Datum::Number(self.position as i64),
            Node::Number(number) => Datum::Number(number),
            Node::Enumerant(number) => Datum::Number(number.into()),
            Node::Text(text) => Datum::Text(text),
            Node::At(field, index) => Frame { position: self.index(index)?, ..*self }.term(field),
            Node::Len(items) => Datum::Number(self.len(items)? as i64),
            Node::TypeOf(of) => Datum::Type(self.ty(of)?),
            Node::Element(of) => Datum::Type(self.element(self.ty(of)?)?),
            Node::Count(of) => Datum::Number(self.count(self.ty(of)?)?),
            Node::Width(of) => Datum::Number(self.width(self.ty(of)?)?.into()),
            Node::Rank(of) => Datum::Number(self.rank(self.ty(of)?)?),
            Node::Shape(of) => Datum::Shape(self.ty(of)?),
            Node::Project(name, of) => self.project(self.ty(of)?, name)?,
            Node::FloatFormat(of) => Datum::Text(self.float_format(of)?),
            Node::Outer(name) => self.outer(name)?,
            Node::OfMaker(name, of) => self.of_maker(name, of)?,
            Node::NumberAfter(items, prefix) => Datum::Number(self.number_after(items, prefix)?),
            Node::Item(items, index) => self.read(*self.list(items)?.get(self.index(index)?)?),
            Node::Add(a, b) => Datum::Number(arithmetic(a, b, i64::checked_add)?),
            Node::Subtract(a, b) => Datum::Number(arithmetic(a, b, i64::checked_sub)?),
            Node::Multiply(a, b) => Datum::Number(arithmetic(a, b, i64::checked_mul)?),
            Node::Divide(a, b) => Datum::Number(arithmetic(a, b, i64::checked_div)?),
            Node::Remainder(a, b) => Datum::Number(arithmetic(a, b, i64::checked_rem)?),
            Node::Max(a, b) => Datum::Number(self.number(a).max(self.number(b))?),
            _ => self.make(node)?,
        })
    }

    pub(super) fn ty(&self, id: NodeId) -> Option<Type> {
        self.as_type(self.term(id))
    }

    pub(super) fn number(&self, id: NodeId) -> Option<i64> {
        self.as_number(self.term(id))
    }

    fn index(&self, id: NodeId) -> Option<usize> {
        self.number(id)?.try_into().ok()
    }

    fn as_type(&self, datum: Datum<'_>) -> Option<Type> {
        match datum {
            Datum::Type(ty) => Some(ty),
            Datum::Value(value) => Some(self.ir.value_type(value)),
            Datum::Attr(attr) => self.ir.attr_type(attr),
            _ => None,
        }
    }

    /// An integer is read as signed only if its type says so, since SPIR-V's unsigned types are the signless ones.
    pub(super) fn as_number(&self, datum: Datum<'_>) -> Option<i64> {
        let attr = match datum {
            Datum::Number(number) => return Some(number),
            Datum::Value(value) => self.ir.constant_of(value)?,
            Datum::Attr(attr) => attr,
            _ => return None,
        };
        match self.ir.attr_type(attr).map(|ty| self.ir.type_data(ty)) {
            Some(TypeData::Int { signedness: Signedness::Signed, .. }) => self.ir.as_signed(attr),
            // A constant past the range of rules must still be greater than the numbers that they compare it with.
            Some(TypeData::Int { .. }) if matches!(datum, Datum::Value(_)) => {
                self.ir.as_unsigned(attr).map(|bits| bits.try_into().unwrap_or(i64::MAX))
            }
            _ => self.ir.as_unsigned(attr).map(|bits| bits as i64),
        }
    }

    pub(super) fn read(&self, attr: Attr) -> Datum<'a> {
        match self.ir.attr_data(attr) {
            AttrData::Type(ty) => Datum::Type(ty),
            AttrData::Value(value) => Datum::Value(value),
            AttrData::String(text) => Datum::Text(text),
            _ => Datum::Attr(attr),
        }
    }

    pub(super) fn attribute(&self, field: usize) -> Option<Attr> {
        match self.fields {
            Fields::Op(op) => self.ir.property(op, field),
            Fields::Draft(draft) => draft.properties()[field],
            Fields::Parts { attributes, .. } => *attributes.get(field)?,
        }
    }

    /// The default of an attribute field, as the number that the field would give if it held that.
    pub(super) fn default(&self, field: usize) -> Option<i64> {
        let bits = self.descriptor.default_of(self.ir, field)?;
        match self.descriptor.attributes()[field].kind {
            AttrKind::Unit => None,
            AttrKind::Integer(32) => Some((bits as u32).into()),
            _ => Some(bits),
        }
    }

    /// The values of the operand or result field that `node` reads, where values are known.
    pub(super) fn values(&self, node: Node) -> Option<&'a [Value]> {
        match (node, self.fields) {
            (Node::Operand(field) | Node::OperandValue(field), Fields::Op(op)) => {
                Some(self.ir.operand_field(op, field))
            }
            (Node::Operand(field) | Node::OperandValue(field), Fields::Draft(draft)) => {
                Some(draft.operand_field(field))
            }
            (Node::Result(field), Fields::Op(op)) => Some(self.ir.result_field(op, field)),
            _ => None,
        }
    }

    pub(super) fn is_variadic(&self, node: Node) -> bool {
        let quantifier = match node {
            Node::Operand(field) | Node::OperandValue(field) => self.descriptor.operands()[field].quantifier,
            Node::Result(field) => self.descriptor.results()[field].quantifier,
            Node::Attribute(field) => self.descriptor.attributes()[field].quantifier,
            _ => return false,
        };
        quantifier == Quantifier::Variadic
    }

    pub(super) fn value(&self, node: Node) -> Option<Value> {
        self.values(node)?.get(if self.is_variadic(node) { self.position } else { 0 }).copied()
    }

    fn field_type(&self, node: Node, slot: usize) -> Option<Type> {
        match (self.fields, node) {
            (Fields::Parts { types, .. }, _) => *types.get(slot)?,
            (Fields::Draft(draft), Node::Result(field)) => {
                let types = &draft.result_types[draft.result_range(self.ir, field)];
                types.get(if self.is_variadic(node) { self.position } else { 0 }).copied()
            }
            _ => self.value(node).map(|value| self.ir.value_type(value)),
        }
    }

    pub(super) fn list(&self, id: NodeId) -> Option<&'a [Attr]> {
        let Datum::Attr(attr) = self.term(id) else { return None };
        self.ir.as_array(attr)
    }

    pub(super) fn len(&self, id: NodeId) -> Option<usize> {
        match self.node(id) {
            Node::Attribute(field) if self.descriptor.is_optional_list(field) => {
                Some(self.ir.as_array(self.attribute(field)?)?.len())
            }
            Node::Attribute(field) => {
                Some(self.attribute(field).map_or(0, |attr| self.ir.as_array(attr).map_or(1, <[_]>::len)))
            }
            node @ (Node::Operand(_) | Node::OperandValue(_) | Node::Result(_)) => Some(self.values(node)?.len()),
            _ => Some(self.list(id)?.len()),
        }
    }

    /// What the projection or the parameter `name` of a dialect type gives; nothing if the type has no such part.
    pub(super) fn project(&self, ty: Type, name: &str) -> Option<Datum<'a>> {
        let TypeData::Dialect { descriptor, parameters, .. } = self.ir.type_data(ty) else {
            return super::builtin::part(self.ir.type_data(ty), name)
                .map(|part| part.map_or(Datum::Unknown, |attr| self.read(attr)));
        };
        let Some(&(_, term)) = descriptor.rules.projections.iter().find(|(key, _)| *key == name) else {
            let parameter = parameters.get(descriptor.attribute_index(name)?).copied().flatten();
            return Some(parameter.map_or(Datum::Unknown, |attr| self.read(attr)));
        };
        let done = if self.is_projection { self.shared.projections.get() + 1 } else { 0 };
        self.shared.projections.set(done);
        if done > PROJECTION_LIMIT {
            return Some(Datum::Unknown);
        }
        let fields = Fields::Parts { attributes: parameters, types: &[] };
        let inner = Frame { descriptor, fields, subject: Some(ty), position: 0, is_projection: true, ..*self };
        Some(match inner.node(term) {
            // A variadic parameter is projected whole.
            Node::Attribute(field) => inner.attribute(field).map_or(Datum::Unknown, |attr| self.read(attr)),
            _ => inner.term(term),
        })
    }

    /// A type with no element is a scalar, and its own element.
    fn element(&self, ty: Type) -> Option<Type> {
        match self.project(ty, "element") {
            Some(element) => self.as_type(element),
            None => (!self.hides_shape(ty)).then(|| self.ir.element_type(ty)),
        }
    }

    fn hides_shape(&self, ty: Type) -> bool {
        match self.ir.type_data(ty) {
            TypeData::Dialect { descriptor, .. } => descriptor.has(HIDDEN_SHAPE),
            other => matches!(other, TypeData::Opaque(_)),
        }
    }

    fn is_scalar(&self, ty: Type) -> bool {
        self.element(ty) == Some(ty)
    }

    pub(super) fn count(&self, ty: Type) -> Option<i64> {
        match (self.project(ty, "count"), self.ir.shape(ty)) {
            (Some(count), _) => self.as_number(count),
            (_, Some(shape)) => {
                shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size >= 0))
            }
            _ => self.is_scalar(ty).then_some(1),
        }
    }

    fn rank(&self, ty: Type) -> Option<i64> {
        match (self.project(ty, "rank"), self.ir.shape(ty)) {
            (Some(rank), _) => self.as_number(rank),
            (_, Some(shape)) => Some(shape.len() as i64),
            _ => self.is_scalar(ty).then_some(0),
        }
    }

    fn width(&self, ty: Type) -> Option<u32> {
        let mut element = ty;
        for _ in 0..PROJECTION_LIMIT {
            if let Some(width) = self.ir.bit_width(element) {
                return Some(width);
            }
            element = self.element(element).filter(|&inner| inner != element)?;
        }
        None
    }

    /// Empty for a type that is no builtin float.
    fn float_format(&self, id: NodeId) -> Option<&'static str> {
        let TypeData::Float(kind) = self.ir.type_data(self.ty(id)?) else { return Some("") };
        Some(kind.name())
    }

    /// Whether two types have the same shape. A size that is not known matches any.
    pub(super) fn same_shape(&self, one: Type, other: Type) -> Option<bool> {
        let shape = |ty: Type| self.ir.shape(ty).or(self.is_scalar(ty).then_some(&[]));
        if let (Some(one), Some(other)) = (shape(one), shape(other)) {
            let agree = |(&a, &b): (&i64, &i64)| a == b || a == Type::DYNAMIC || b == Type::DYNAMIC;
            return Some(one.len() == other.len() && one.iter().zip(other).all(agree));
        }
        match (self.count(one), self.count(other)) {
            (Some(one), Some(other)) => Some(one == other),
            _ if self.hides_shape(one) || self.hides_shape(other) => None,
            _ => (self.ir.type_descriptor(one) != self.ir.type_descriptor(other)).then_some(false),
        }
    }
}
