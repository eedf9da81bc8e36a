//! Lowers assembly formats, whose layout becomes steps like any other.

use opsmith_lean::Collection;
use opsmith_tables::named::{Directive, Named, keep, keep_list, keep_text};
use opsmith_tables::{Format, Group, Slot, Step};

use super::list;
use crate::format::{self, Element, ElementKind};

pub(super) fn format(compiled: &format::Format) -> Format<Named> {
    let &format::Format { ref elements, named_attributes, typed, derived, .. } = compiled;
    Format { steps: steps(elements), named_attributes, typed, derived }
}

fn steps(elements: &[Element]) -> &'static [Step<Named>] {
    let mut steps = Vec::new();
    for element in elements {
        steps.add_all(element.space_before.then_some(Step::Space));
        steps.add_all(step(&element.kind));
    }
    keep_list(steps)
}

fn step(kind: &ElementKind) -> Option<Step<Named>> {
    Some(match kind {
        ElementKind::Literal(text) => Step::Literal(keep_text(text)),
        ElementKind::Whitespace("") => return None,
        ElementKind::Whitespace("\n") => Step::Newline,
        ElementKind::Whitespace(_) => Step::Space,
        ElementKind::Field(field, style) => Step::Field(*field, *style),
        ElementKind::Fields(fields) => Step::Fields(slots(fields)),
        ElementKind::Types(fields) => Step::Types(slots(fields)),
        ElementKind::FunctionalType(inputs, outputs) => Step::FunctionalType(slots(inputs), slots(outputs)),
        ElementKind::AttrDict { keyword: false } => Step::AttrDict,
        ElementKind::AttrDict { keyword: true } => Step::AttrDictWithKeyword,
        ElementKind::Stripped(field, of) => Step::Stripped(*field, of.clone()),
        ElementKind::Mixed(values, numbers) => Step::Mixed(*values, *numbers),
        ElementKind::Groups(values, sizes) => Step::Groups(*values, *sizes),
        ElementKind::GroupTypes(values, sizes) => Step::GroupTypes(*values, *sizes),
        ElementKind::PropDict => Step::PropDict,
        ElementKind::SymbolName => Step::SymbolName,
        ElementKind::Struct(pairs) => Step::Struct(keep_list(pairs.clone())),
        ElementKind::Optional(optional) => Step::Optional(keep(group(optional))),
        ElementKind::Oilist(clauses) => Step::Oilist(list(clauses, group)),
        ElementKind::Custom(path, arguments) => Step::Custom(Directive(path.value.clone()), slots(arguments)),
    })
}

fn group(group: &format::Group) -> Group<Named> {
    let format::Group { anchors, decided, then, otherwise } = group;
    Group { anchors: slots(anchors), decided: *decided, then: steps(then), otherwise: steps(otherwise) }
}

fn slots(fields: &[Slot]) -> &'static [Slot] {
    keep_list(fields.to_vec())
}
