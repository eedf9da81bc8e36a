//! Checks that an op, a type or an attribute has the fields of its descriptor, each holding what it should.

use opsmith_lean::{Collection, Gather};

use super::{counted, layout};
use crate::descriptor::{Argument, AttrKind, Descriptor, EnumDescriptor, Field, Quantifier};
use crate::rules::{show_attr, show_enumerant};
use crate::{Attr, AttrData, Diagnostic, Ir, Op, Type};

/// Checks the operands, results and attributes of `op`.
pub(super) fn check_op(ir: &Ir, op: Op, faults: &mut Vec<String>) {
    let descriptor = ir.descriptor(op);
    if descriptor.shape.stored_ends == 0 {
        faults.add_all(count_fault(descriptor.operands(), ir.field_operands(op).len(), "operand"));
    } else {
        for (index, field) in descriptor.operands().iter().enumerate() {
            let fault = count_fault(std::slice::from_ref(field), ir.operand_field(op, index).len(), "value");
            faults.add_all(fault.map(|fault| format!("`{}` {fault}", field.name)));
        }
    }
    faults.add_all(count_fault(descriptor.results(), ir.results(op).len(), "result"));
    layout::check_sizes(ir, op, faults);
    check_attributes(ir, descriptor, &ir.properties(op).gather::<Vec<_>>(), faults);
}

/// What is wrong with having `count` items for `fields`, if anything.
#[inline]
pub(super) fn count_fault<K>(fields: &[Field<K>], count: usize, noun: &str) -> Option<String> {
    let least = fields.iter().filter(|field| field.quantifier == Quantifier::One).count();
    let is_open = fields.iter().any(|field| field.quantifier == Quantifier::Variadic);
    let wanted = match count {
        _ if count >= least && (is_open || count <= fields.len()) => return None,
        _ if least == fields.len() => counted(least, noun),
        _ if count < least => format!("at least {}", counted(least, noun)),
        _ => format!("at most {}", counted(fields.len(), noun)),
    };
    Some(format!("must have {wanted}, but has {count}"))
}

pub(super) fn check_attributes(ir: &Ir, descriptor: &Descriptor, held: &[Option<Attr>], faults: &mut Vec<String>) {
    for (index, field) in descriptor.attributes().iter().enumerate() {
        let name = field.name;
        let Some(attr) = held.get(index).copied().flatten() else {
            if field.quantifier == Quantifier::One && field.kind != AttrKind::Unit {
                faults.push(format!("needs the attribute `{name}`"));
            }
            continue;
        };
        match (field.quantifier, ir.as_array(attr)) {
            (Quantifier::Variadic, Some(items)) => {
                let fault = items.iter().find_map(|&item| kind_fault(ir, field.kind, item));
                faults.add_all(fault.map(|fault| format!("each item of `{name}` {fault}")));
            }
            (Quantifier::Variadic, None) => {
                faults.push(format!("`{name}` must be an array, but is {}", show_attr(ir, attr)))
            }
            _ => faults.add_all(kind_fault(ir, field.kind, attr).map(|fault| format!("`{name}` {fault}"))),
        }
    }
    layout::check_forms(ir, descriptor, held, faults);
    for &(index, wanted) in descriptor.facts().attribute_kinds {
        let (field, attr) = (&descriptor.attributes()[index], held.get(index).copied().flatten());
        let items = attr.filter(|_| field.quantifier == Quantifier::Variadic).and_then(|array| ir.as_array(array));
        let is_wanted =
            |attr| matches!(ir.attr_data(attr), AttrData::Dialect { descriptor, .. } if descriptor == wanted);
        if let Some(&other) = items.unwrap_or(attr.as_slice()).iter().find(|&&attr| !is_wanted(attr)) {
            faults.push(format!("`{}` must be a `#{}`, but is {}", field.name, wanted.name(), show_attr(ir, other)));
        }
    }
}

/// What is wrong with `attr` in a field that holds `kind`, if anything.
fn kind_fault(ir: &Ir, kind: AttrKind, attr: Attr) -> Option<String> {
    let wanted = match (kind, ir.attr_data(attr)) {
        (AttrKind::Any, _)
        | (AttrKind::Unit, AttrData::Unit)
        | (AttrKind::Bool, AttrData::Int { ty: Type::BOOL, .. })
        | (AttrKind::String, AttrData::String(_) | AttrData::Bytes(_))
        | (AttrKind::Type | AttrKind::Id, AttrData::Type(_))
        | (AttrKind::Value | AttrKind::Id, AttrData::Value(_))
        | (AttrKind::Block, AttrData::Block(_)) => return None,
        (AttrKind::Integer(width), AttrData::Int { ty, .. }) | (AttrKind::Float(width), AttrData::Float { ty, .. })
            if ir.bit_width(ty) == Some(width) =>
        {
            return None;
        }
        (AttrKind::Enum(of), AttrData::Enum { descriptor, value }) if of == descriptor => {
            return enumerant_fault(ir, of, value);
        }
        (AttrKind::Unit, _) => "a unit attribute".to_owned(),
        (AttrKind::Bool, _) => "true or false".to_owned(),
        (AttrKind::Integer(width), _) => format!("a {width}-bit integer"),
        (AttrKind::Float(width), _) => format!("a {width}-bit float"),
        (AttrKind::String, _) => "a string".to_owned(),
        (AttrKind::Type, _) => "a type".to_owned(),
        (AttrKind::Value, _) => "a constant or a symbol".to_owned(),
        (AttrKind::Id, _) => "a type, a constant or a symbol".to_owned(),
        (AttrKind::Block, _) => "a block".to_owned(),
        (AttrKind::Enum(of), _) => format!("an enumerant of {}", of.name()),
    };
    Some(format!("must be {wanted}, but is {}", show_attr(ir, attr)))
}

fn enumerant_fault(ir: &Ir, of: &EnumDescriptor, value: u32) -> Option<String> {
    let unknown = of.parts(value).find(|&part| ir.registry().enumerant(of, part).is_none())?;
    Some(format!("must be an enumerant of {}, but none that is registered has the number {unknown}", of.name()))
}

/// Checks that each enumerant of `op` is followed by the parameters that it takes, and by no others.
pub(super) fn check_enum_parameters(ir: &Ir, op: Op, broken: &mut Vec<Diagnostic>) {
    let descriptor = ir.descriptor(op);
    for argument in descriptor.arguments() {
        let &Argument::Parameterized { attribute, literals, ids } = argument else { continue };
        let stored = ir.property(op, literals);
        if stored.is_none() && descriptor.has(crate::Trait::OptionalParameters) {
            continue;
        }
        let given = Parameters {
            literals: stored.and_then(|attr| ir.as_array(attr)).unwrap_or(stored.as_slice()),
            ids: ir.operand_field(op, ids).len(),
            literals_name: descriptor.attributes()[literals].name,
            ids_name: descriptor.operands()[ids].name,
        };
        let fault = given.fault(ir, descriptor.attributes()[attribute].name, ir.property(op, attribute));
        broken.add_all(fault.map(Diagnostic::error));
    }
}

/// The parameters that an op holds for one enum field.
struct Parameters<'a> {
    literals: &'a [Attr],
    ids: usize,
    literals_name: &'static str,
    ids_name: &'static str,
}

impl Parameters<'_> {
    fn fault(&self, ir: &Ir, name: &str, held: Option<Attr>) -> Option<String> {
        let enumerant = held.and_then(|attr| match ir.attr_data(attr) {
            AttrData::Enum { descriptor, value } => Some((descriptor, value)),
            _ => None,
        });
        let (mut ids, mut literals): (Vec<Field<AttrKind>>, Vec<_>) = (Vec::new(), Vec::new());
        if let Some((of, value)) = enumerant {
            for part in ir.registry().enumerants_in(of, value) {
                for &parameter in part.parameters() {
                    if matches!(parameter.kind, AttrKind::Value | AttrKind::Id) { &mut ids } else { &mut literals }
                        .push(parameter);
                }
            }
        }
        // A variadic parameter is the last, and takes all that remain.
        let misfit = |at: usize| literal_fault(ir, literals.get(at).or(literals.last())?.kind, self.literals[at]);
        let (field, fault) = if let Some(fault) = count_fault(&literals, self.literals.len(), "value") {
            (self.literals_name, fault)
        } else if let Some(fault) = count_fault(&ids, self.ids, "value") {
            (self.ids_name, fault)
        } else {
            (self.literals_name, (0..self.literals.len()).find_map(misfit)?)
        };
        let held = enumerant.map_or("absent".to_owned(), |(of, value)| show_enumerant(ir, of, value));
        Some(format!("`{name}` is {held}, so `{field}` {fault}"))
    }
}

/// As [`kind_fault`], but MLIR's text gives every literal as an integer, whatever it stands for.
fn literal_fault(ir: &Ir, kind: AttrKind, attr: Attr) -> Option<String> {
    match (kind, ir.attr_data(attr)) {
        (AttrKind::Enum(of), AttrData::Int { bits, .. }) if bits <= u32::MAX.into() => {
            enumerant_fault(ir, of, bits as u32)
        }
        _ => kind_fault(ir, kind, attr),
    }
}
