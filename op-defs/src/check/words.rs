//! What assembly needs to know of an instruction beyond its fields.

use opsmith_lean::Gather;
use opsmith_tables::Words;
use opsmith_tables::named::keep_text;

use super::entry::Entry;
use super::fields::plain_words;
use crate::SpecError;
use crate::model::{Definition, Quantifier};
use crate::raw::Node;

/// The grammar's kinds whose words no field describes.
const CONTEXTUAL: [(&str, Words); 5] = [
    ("LiteralContextDependentNumber", Words::TypedNumber),
    ("LiteralExtInstInteger", Words::Extended),
    ("LiteralSpecConstantOpInteger", Words::Operation),
    ("PairLiteralIntegerIdRef", Words::Case),
    ("PairIdRefLiteralInteger", Words::Member),
];

/// The operands of an instruction that has such a kind, or whose hooks turn the grammar's operands into other fields.
pub(super) fn beyond_fields(entry: &Entry, definition: &Definition) -> Vec<(Words, Quantifier)> {
    let has_hooks = definition.hooks.decode.is_some() || definition.hooks.encode.is_some();
    let replaced = entry.imported.filter(|_| has_hooks && !entry.is_imported("operands"));
    let declared = replaced.map_or(entry.get("operands"), |imported| imported.get("operands"));
    let (mut operands, mut is_needed) = (Vec::new(), replaced.is_some());
    for operand in declared.map_or(&[][..], Node::list).iter().filter_map(Node::table) {
        let text = |key| operand.get(key).and_then(Node::as_str);
        let kind = text("kind").unwrap_or("Value");
        let contextual = CONTEXTUAL.iter().find(|known| known.0 == kind).map(|known| known.1);
        is_needed |= contextual.is_some();
        let quantifier = match (kind, text("quantifier")) {
            ("Unit", _) => continue,
            ("PairIdRefIdRef", _) | (_, Some("*")) => Quantifier::Variadic,
            (_, Some("?")) => Quantifier::Optional,
            _ => Quantifier::One,
        };
        operands.push((kind, contextual, quantifier));
    }
    let words = |(kind, contextual, quantifier): (&str, Option<Words>, _)| {
        (contextual.or_else(|| plain_words(kind)).unwrap_or_else(|| Words::Enum(keep_text(kind))), quantifier)
    };
    if is_needed { operands.into_iter().map(words).gather() } else { Vec::new() }
}

/// The pattern under `id_name`, checked.
pub(super) fn id_name(entry: &Entry, definition: &Definition, errors: &mut Vec<SpecError>) -> String {
    let pattern = entry.text("id_name").unwrap_or_default();
    let is_known = |name: &str| {
        matches!(name, "id" | "type") || name.parse().is_ok_and(|position: usize| position < definition.arguments.len())
    };
    if !pattern.value.split('{').skip(1).all(|rest| rest.split_once('}').is_some_and(|(name, _)| is_known(name))) {
        let error = SpecError::new(pattern.origin, "`id_name` has a placeholder that stands for nothing");
        errors.push(error.help("write `{id}`, `{type}`, or the position of an operand, from `{0}`"));
    }
    pattern.value
}
