//! The assembly format language.
//!
//! A format goes through four stages: `parse` reads its text, `resolve` binds its names to fields and checks that
//! nothing is missing, `spacing` fixes where the printer puts spaces, and `ambiguity` checks that one token of
//! look-ahead decides every choice.

mod ambiguity;
mod mlir;
mod parse;
mod resolve;
mod spacing;
#[cfg(test)]
mod tests;

use opsmith_lean::{Collection, Gather};

pub use opsmith_tables::{Slot, Style};

use crate::model::{Definition, RustPath};
use crate::{Origin, Spanned, SpecError, rule};

/// A compiled assembly format.
#[derive(Clone, Debug, Default)]
pub struct Format {
    /// What is printed and parsed after the mnemonic, in order.
    pub elements: Vec<Element>,
    /// A bit for each attribute field that it names, which `attr-dict` leaves out.
    pub named_attributes: u64,
    /// A bit for each field whose type it prints: operands, then results.
    pub typed: u64,
    /// The same for the types that the parser must work out.
    pub derived: u64,
    /// The types that only rustc can see, and that must have no parameters for the parser to do that.
    pub parameterless: Vec<RustPath>,
}

/// One part of a format, with its place in the spec.
#[derive(Clone, Debug)]
pub struct Element {
    /// What it is.
    pub kind: ElementKind,
    /// Where it was written.
    pub origin: Origin,
    /// The printer puts a space before it.
    pub space_before: bool,
}

/// What an [`Element`] prints and parses.
#[derive(Clone, Debug)]
pub enum ElementKind {
    /// A keyword or punctuation.
    Literal(String),
    /// Layout, which the parser ignores: nothing, a space or a newline.
    Whitespace(&'static str),
    /// The contents of a field.
    Field(Slot, Style),
    /// The contents of several fields, with commas between.
    Fields(Vec<Slot>),
    /// The types of operand and result fields, with commas between.
    Types(Vec<Slot>),
    /// A field that holds one dialect attribute, or the type of a field that has one dialect type, without the name.
    Stripped(Slot, RustPath),
    /// An operand field and an attribute field, as one list of values and numbers.
    Mixed(usize, usize),
    /// An operand field, in the groups whose sizes an attribute field has.
    Groups(usize, usize),
    /// The types of the same.
    GroupTypes(usize, usize),
    /// The attribute fields that nothing else prints.
    PropDict,
    /// `(inputs) -> outputs`.
    FunctionalType(Vec<Slot>, Vec<Slot>),
    /// The attributes that nothing else prints, after the word `attributes` if `keyword` is set.
    AttrDict {
        /// The dictionary follows the word `attributes`.
        keyword: bool,
    },
    /// A symbol's own `@name`.
    SymbolName,
    /// `name = value` pairs in any order.
    Struct(Vec<(Slot, Style)>),
    /// Elements that are there only if a field is.
    Optional(Group),
    /// Clauses that start with a keyword and come in any order.
    Oilist(Vec<Group>),
    /// A Rust type that prints and parses the fields given.
    Custom(Spanned<String>, Vec<Slot>),
}

/// An optional group, or one clause of an `oilist`.
#[derive(Clone, Debug)]
pub struct Group {
    /// The group is printed if any of these is present.
    pub anchors: Vec<Slot>,
    /// The parser has read the anchor before it gets here, so it need not look at the text to decide.
    pub decided: bool,
    /// What stands there if an anchor is present.
    pub then: Vec<Element>,
    /// What stands there if none is.
    pub otherwise: Vec<Element>,
}

/// Compiles the format of `definition`, whose rules are already compiled.
pub fn compile(definition: &Definition, errors: &mut Vec<SpecError>) -> Option<Format> {
    let source = definition.source.format.as_ref()?;
    let errors_before = errors.len();
    let written = parse::parse(source).map_err(|error| errors.push(error)).ok()?;
    let mut format = resolve::resolve(definition, source.origin, &written, errors);
    spacing::assign(&mut format.elements);
    if errors.len() == errors_before {
        ambiguity::check(definition, &format.elements, errors);
    }
    (errors.len() == errors_before).then_some(format)
}

/// What is wrong with the text of a format, whatever fields it is used with.
pub(crate) fn syntax_error(source: &Spanned<String>) -> Option<SpecError> {
    parse::parse(source).err()
}

/// The operand and result fields whose types follow from those of `known`, and the types that must have no parameters
/// for `wanted` to be among them.
fn derivable(definition: &Definition, known: &[Slot], wanted: &[Slot]) -> (Vec<Slot>, Vec<RustPath>) {
    let for_rules = |slots: &[Slot]| -> Vec<rule::Slot> {
        let typed = slots.iter().filter_map(|slot| match *slot {
            Slot::Operand(index) => Some(rule::Slot::Operand(index)),
            Slot::Result(index) => Some(rule::Slot::Result(index)),
            _ => None,
        });
        typed.gather()
    };
    let mut known = for_rules(known);
    if definition.hooks.infer.is_some() {
        let inferred = if definition.hooks.infers_all { usize::MAX } else { 1 };
        known.add_all((0..definition.results.len().min(inferred)).map(rule::Slot::Result));
    }
    let from_rules = |slot: rule::Slot| match slot {
        rule::Slot::Operand(index) => Slot::Operand(index),
        rule::Slot::Result(index) => Slot::Result(index),
    };
    let (known, parameterless) = definition.rules.derivable_for(&known, &for_rules(wanted));
    (known.into_iter().map(from_rules).gather(), parameterless)
}
