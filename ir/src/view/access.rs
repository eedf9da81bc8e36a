//! What generated accessors call, so that each is one line.
#![expect(missing_docs, reason = "only generated code calls these")]

use opsmith_lean::{Collection, Gather};

use super::Property;
use crate::descriptor::storage::sizes_in;
use crate::descriptor::{Argument, AttrKind, Field, Quantifier};
use crate::{Attr, AttrData, Block, Enumerant, Ir, Op, Parameter, Region, Type, Value, View};

/// An op, a type or an attribute: something with attribute fields.
pub trait Fields: Copy {
    fn field(self, ir: &Ir, field: usize) -> Option<Attr>;
}

impl Fields for Op {
    #[inline]
    fn field(self, ir: &Ir, field: usize) -> Option<Attr> {
        ir.property(self, field)
    }
}

impl Fields for Type {
    #[inline]
    fn field(self, ir: &Ir, field: usize) -> Option<Attr> {
        *ir.type_parameters(self).get(field)?
    }
}

impl Fields for Attr {
    fn field(self, ir: &Ir, field: usize) -> Option<Attr> {
        let AttrData::Dialect { parameters, .. } = ir.attr_data(self) else { return None };
        *parameters.get(field)?
    }
}

/// The view of a type that has no parameters, so that a constraint which names it says which type a field has.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has parameters, so the type of a field cannot be inferred from its name",
    label = "print it with `type(...)`, build it with `build_as`, or add a rule that gives it"
)]
pub trait Parameterless {}

pub fn parameterless<T: Parameterless>() {}

#[track_caller]
#[inline]
pub fn required<T>(field: Option<T>) -> T {
    field.expect("a required field is missing or of the wrong kind; the verifier says which")
}

/// Generated code can call no method of a trait, since it cannot count on the prelude.
#[inline]
pub fn map<T, U>(items: impl IntoIterator<Item = T>, each: impl FnMut(T) -> U) -> Vec<U> {
    items.into_iter().map(each).gather()
}

#[inline]
pub fn operand(ir: &Ir, op: Op, field: usize) -> Value {
    required(optional_operand(ir, op, field))
}

#[inline]
pub fn optional_operand(ir: &Ir, op: Op, field: usize) -> Option<Value> {
    ir.operand_field(op, field).first().copied()
}

/// The values of an operand field, in the groups whose sizes an attribute field has.
pub fn groups(ir: &Ir, op: Op, field: usize, sizes: usize) -> Vec<&[Value]> {
    let mut rest = ir.operand_field(op, field);
    sizes_in(ir, ir.property(op, sizes)).map(|size| rest.split_off(..size).unwrap_or_default()).gather()
}

#[inline]
pub fn result(ir: &Ir, op: Op, field: usize) -> Value {
    required(optional_result(ir, op, field))
}

#[inline]
pub fn optional_result(ir: &Ir, op: Op, field: usize) -> Option<Value> {
    ir.result_field(op, field).first().copied()
}

pub fn successors(ir: &Ir, op: Op, field: usize) -> &[Block] {
    &ir.successors(op)[ir.successor_range(op, field)]
}

pub fn regions(ir: &Ir, op: Op, field: usize) -> &[Region] {
    let regions = ir.regions(op);
    &regions[Field::range(ir.descriptor(op).regions(), field, regions.len())]
}

#[inline]
pub fn property<'a, P: Property<'a>>(ir: &'a Ir, of: impl Fields, field: usize) -> Option<P> {
    P::read(ir, of.field(ir, field)?)
}

/// The enumerant, the integer or the boolean that an attribute field holds, or that its absence stands for.
pub fn bits_or_default<V: View<Id: Fields>>(ir: &Ir, of: V, field: usize) -> u64 {
    required(match of.id().field(ir, field) {
        Some(attr) => ir.as_unsigned(attr),
        None => V::DESCRIPTOR.default_of(ir, field).map(|bits| bits as u64),
    })
}

pub fn properties<'a, P: Property<'a>>(ir: &'a Ir, of: impl Fields, field: usize) -> Vec<P> {
    let items = of.field(ir, field).and_then(|array| ir.as_array(array)).unwrap_or_default();
    items.iter().map(|&item| required(P::read(ir, item))).gather()
}

/// Gathers the argument at `position`, an enum with parameters, from the three fields that store it.
pub fn enumerant(ir: &Ir, op: Op, position: usize) -> Option<Enumerant> {
    let Argument::Parameterized { attribute, literals, ids } = ir.descriptor(op).arguments()[position] else {
        return None;
    };
    let AttrData::Enum { descriptor, value } = ir.attr_data(ir.property(op, attribute)?) else { return None };
    let literals = ir.property(op, literals);
    let mut literals = literals.and_then(|array| ir.as_array(array)).unwrap_or(literals.as_slice()).iter();
    let mut ids = ir.operand_field(op, ids).iter();
    let mut whole = Enumerant::plain(value);
    for part in descriptor.parts(value) {
        let mut parameters = Vec::new();
        for field in ir.registry().enumerant(descriptor, part).map_or(&[][..], |known| known.parameters()) {
            let next = std::iter::from_fn(|| match field.kind {
                AttrKind::Value => ids.next().map(|&id| Parameter::Value(id)),
                kind => Parameter::from_attr(ir, kind, *literals.next()?),
            });
            parameters.add_all(next.take(if field.quantifier == Quantifier::Variadic { usize::MAX } else { 1 }));
        }
        whole = whole.union(Enumerant::new(part, parameters));
    }
    Some(whole)
}

/// `number`, which is that of the added enumerant `A`. It compiles only if `A` was added to `E`.
pub const fn number_in<E: From<A>, A>(number: u32) -> u32 {
    number
}
