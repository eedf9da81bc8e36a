//! Lowers fields.

use opsmith_tables::named::{Named, keep_list, keep_text};
use opsmith_tables::{Field, Shape};

use super::{list, texts};
use crate::model::{self, AttrKind, Attribute, Definition, Quantifier, Spelling};

pub(super) fn shape(definition: &Definition) -> Shape<Named> {
    let Definition { operands, attributes, .. } = definition;
    let plain = |fields: &[model::Field]| list(fields, |plain| field(plain, ()));
    let flexible = operands.iter().filter(|operand| operand.field.quantifier != Quantifier::One).count();
    Shape {
        operands: list(operands, |operand| field(&operand.field, operand.spelling.clone())),
        attributes: list(&named_in_text(definition), attribute),
        results: plain(&definition.results),
        successors: plain(&definition.successors),
        regions: plain(&definition.regions),
        arguments: keep_list(definition.arguments.clone()),
        stored_ends: if flexible > 1 { operands.len() } else { 0 },
        has_references: operands.iter().any(|operand| operand.spelling == Spelling::Symbol)
            || attributes.iter().any(|attribute| attribute.kind == AttrKind::Block),
    }
}

/// The attribute fields, each also under the name that text gives it.
fn named_in_text(definition: &Definition) -> Vec<Attribute> {
    let mut attributes = definition.attributes.clone();
    for storage in &definition.layout.storage {
        let field = &mut attributes[storage.field].field;
        if field.name != storage.property && !field.aliases.iter().any(|alias| alias == storage.property) {
            field.aliases.push(storage.property.to_owned());
        }
    }
    attributes
}

pub(super) fn attribute(attribute: &Attribute) -> Field<AttrKind> {
    field(&attribute.field, attribute.kind.clone())
}

fn field<K>(field: &model::Field, kind: K) -> Field<K> {
    Field::new(keep_text(&field.name), texts(&field.aliases), field.quantifier, kind)
}
