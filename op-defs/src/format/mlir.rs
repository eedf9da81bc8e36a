//! The directives that stand for what MLIR does in C++: stripped types and mixed lists.

use super::{ElementKind, Slot, Style};
use crate::model::{AttrKind, Definition, Quantifier, Spelling};
use crate::{Origin, SpecError, rule};

/// `stripped(inner)`.
pub(super) fn stripped(definition: &Definition, inner: &ElementKind, origin: Origin) -> Result<ElementKind, SpecError> {
    let found = match *inner {
        ElementKind::Field(slot @ Slot::Attribute(index), Style::Plain) => {
            definition.attributes[index].only.clone().map(|of| (slot, of))
        }
        ElementKind::Types(ref slots) => match slots[..] {
            [slot @ Slot::Operand(index)] => {
                definition.rules.dialect_type_of(rule::Slot::Operand(index)).map(|of| (slot, of))
            }
            [slot @ Slot::Result(index)] => {
                definition.rules.dialect_type_of(rule::Slot::Result(index)).map(|of| (slot, of))
            }
            _ => None,
        }
        .filter(|&(slot, _)| definition.field(slot).quantifier == Quantifier::One),
        _ => None,
    };
    match found {
        Some((slot, of)) if definition.field(slot).quantifier != Quantifier::Variadic => {
            Ok(ElementKind::Stripped(slot, of))
        }
        _ => Err(SpecError::new(origin, "the parser would not know the name that this leaves out").help(
            "give a field of one dialect attribute, or the type of a required field that allows one dialect type",
        )),
    }
}

/// `mixed(values, numbers)`.
pub(super) fn mixed(
    definition: &Definition,
    values: Slot,
    numbers: Slot,
    origin: Origin,
) -> Result<ElementKind, SpecError> {
    let are_lists = [values, numbers].iter().all(|&slot| definition.field(slot).quantifier == Quantifier::Variadic);
    match (values, numbers) {
        (Slot::Operand(values), Slot::Attribute(numbers))
            if are_lists
                && definition.operands[values].spelling == Spelling::Value
                && definition.attributes[numbers].kind == AttrKind::Integer(64) =>
        {
            Ok(ElementKind::Mixed(values, numbers))
        }
        _ => Err(SpecError::new(origin, "`mixed` takes a variadic operand and a variadic `I64`")),
    }
}
