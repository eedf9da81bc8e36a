//! Refuses orders of fields that could be written to a binary and never read back.

use opsmith_lean::{Collection, Gather};

use crate::SpecError;
use crate::model::{Argument, AttrKind, Attribute, Definition, Field, Quantifier};

/// Checks a definition's instruction, unless a hook reads it.
pub(super) fn check_instruction(definition: &Definition, errors: &mut Vec<SpecError>) {
    if definition.encoding.is_none() || definition.structure || definition.hooks.decode.is_some() {
        return;
    }
    let mut fields = Vec::new();
    for &argument in &definition.arguments {
        if !matches!(argument, Argument::Attribute(at) if definition.attributes[at].kind == AttrKind::Unit) {
            fields.push(definition.field_of(argument));
        }
    }
    errors.add_all(first_unreadable(&fields).map(|error| {
        error.help("put optional fields after required ones and a list last, or give `encode` and `decode` hooks")
    }));
}

/// Checks the parameters of an enumerant.
pub(super) fn check_parameters(parameters: &[Attribute], errors: &mut Vec<SpecError>) {
    let error = first_unreadable(&parameters.iter().map(|parameter| &parameter.field).gather::<Vec<_>>());
    errors.add_all(error.map(|error| error.help("put optional parameters after required ones, and a list last")));
}

/// Nothing counts a field's words: a list takes all that are left, and an optional field is there if any is.
fn first_unreadable(fields: &[&Field]) -> Option<SpecError> {
    let [open, next] = fields.array_windows().find(|[field, next]| match field.quantifier {
        Quantifier::One => false,
        Quantifier::Optional => next.quantifier == Quantifier::One,
        Quantifier::Variadic => true,
    })?;
    let message = format!("a binary cannot tell where `{}` ends and `{}` begins", open.name, next.name);
    Some(SpecError::new(next.origin, message))
}
