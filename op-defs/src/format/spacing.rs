//! Decides where the printer puts spaces. As in MLIR, that depends on the format alone and never on the op.

use super::{Element, ElementKind, Style};

#[derive(Clone, Copy)]
struct State {
    wants_space: bool,
    after_punctuation: bool,
}

const AFTER_A_WORD: State = State { wants_space: true, after_punctuation: false };

pub(super) fn assign(elements: &mut [Element]) {
    walk(elements, &mut { AFTER_A_WORD });
}

fn walk(elements: &mut [Element], state: &mut State) {
    for element in elements {
        match &mut element.kind {
            ElementKind::Literal(text) => {
                let hugging = if state.after_punctuation { ">)}]," } else { "<>(){}[]," };
                element.space_before = state.wants_space && (text.len() > 1 || !hugging.contains(text.as_str()));
                state.wants_space = text.len() > 1 || !"<({[".contains(text.as_str());
                state.after_punctuation = !text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
            }
            ElementKind::Whitespace("\n") | ElementKind::Field(_, Style::Implied | Style::Verbatim) => {}
            // An explicit space stands in for the one before a literal, but adds to the one before a field.
            ElementKind::Whitespace(text) => *state = State { wants_space: false, after_punctuation: text.is_empty() },
            // The dictionary prints its own space, if it prints anything.
            ElementKind::AttrDict { .. } | ElementKind::PropDict => state.after_punctuation = false,
            // Whichever way the text came, two words must not touch.
            ElementKind::Optional(group) => {
                let before = *state;
                walk(&mut group.then, state);
                let after_then = *state;
                state.wants_space |= before.wants_space;
                walk(&mut group.otherwise, state);
                state.wants_space |= after_then.wants_space;
            }
            ElementKind::Oilist(clauses) => {
                for clause in clauses {
                    let before = *state;
                    walk(&mut clause.then, state);
                    state.wants_space |= before.wants_space;
                }
            }
            _ => {
                element.space_before = state.wants_space || !state.after_punctuation;
                *state = AFTER_A_WORD;
            }
        }
    }
}
