//! Compiled assembly formats, as the generator writes them, and what the parser and the printer agree on about fields.
#![expect(missing_docs, reason = "only generated code makes these")]

use std::hash::{Hash, Hasher};

use opsmith_lean::Gather;

pub(super) use opsmith_tables::Slot;
pub use opsmith_tables::Style;

use super::{Declined, Namer, Parser, Printer};
use crate::descriptor::{Argument, AttrKind, Compiled, Quantifier};
use crate::{Descriptor, Diagnostic, Trait};

pub(super) type Format = opsmith_tables::Format<Compiled>;
pub(super) type Group = opsmith_tables::Group<Compiled>;
pub(super) type Step = opsmith_tables::Step<Compiled>;

pub(crate) type ParseHook = fn(&mut Parser<'_>) -> Result<(), Diagnostic>;
pub(crate) type PrintHook = fn(&mut Printer<'_>) -> Result<(), Declined>;
pub(crate) type NameHook = fn(&mut Namer<'_>);

/// A definition's short form. A hook takes the place of the format in its direction.
pub struct Syntax {
    pub format: Option<Format>,
    pub parse: Option<ParseHook>,
    pub print: Option<PrintHook>,
    pub name: Option<NameHook>,
}

impl Syntax {
    pub const LONG: Syntax = Syntax { format: None, parse: None, print: None, name: None };

    /// Whether all that follows the name is kept as text, so that there is no long form.
    pub(super) fn is_verbatim(&self) -> bool {
        matches!(self.format, Some(Format { steps: [Step::Field(_, Style::Verbatim)], .. }))
    }

    /// Whether the short form starts as the long one does, with a parenthesis.
    pub(super) fn opens_like_long_form(&self) -> bool {
        matches!(self.format, Some(Format { steps: [Step::Literal("("), ..], .. }))
    }
}

/// The Rust behind a `custom` directive.
#[derive(Clone, Copy, Debug)]
pub struct Directive {
    pub parse: ParseHook,
    pub print: PrintHook,
}

/// Tables compare but for their hooks.
impl PartialEq for Directive {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Directive {}

impl Hash for Directive {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// What a slot stands for in a descriptor.
pub(super) trait SlotIn: Copy {
    /// The field called `name`.
    ///
    /// # Panics
    /// If there is none, which is a mistake in the hook that asked.
    fn named(descriptor: &Descriptor, name: &str) -> Self;

    /// The field's name and quantifier.
    fn describe(self, descriptor: &Descriptor) -> (&'static str, Quantifier);

    /// The name that text gives the field.
    fn name_in_text(self, descriptor: &Descriptor) -> &'static str;

    #[inline]
    fn quantifier(self, descriptor: &Descriptor) -> Quantifier {
        self.describe(descriptor).1
    }
}

impl SlotIn for Slot {
    #[track_caller]
    fn named(descriptor: &Descriptor, name: &str) -> Slot {
        let position = |fields: &[crate::descriptor::Field]| fields.iter().position(|field| field.is_named(name));
        let found = (descriptor.operand_index(name).map(Slot::Operand))
            .or_else(|| descriptor.attribute_index(name).map(Slot::Attribute))
            .or_else(|| position(descriptor.results()).map(Slot::Result))
            .or_else(|| position(descriptor.successors()).map(Slot::Successor))
            .or_else(|| position(descriptor.regions()).map(Slot::Region));
        found.unwrap_or_else(|| panic!("`{}` has no field `{name}`", descriptor.name()))
    }

    fn name_in_text(self, descriptor: &Descriptor) -> &'static str {
        if let Slot::Attribute(field) = self { descriptor.property_name(field) } else { self.describe(descriptor).0 }
    }

    #[inline]
    fn describe(self, descriptor: &Descriptor) -> (&'static str, Quantifier) {
        let field = match self {
            Slot::Operand(index) => {
                let field = &descriptor.operands()[index];
                return (field.name, field.quantifier);
            }
            Slot::Attribute(index) => {
                let field = &descriptor.attributes()[index];
                return (field.name, field.quantifier);
            }
            Slot::Result(index) => &descriptor.results()[index],
            Slot::Successor(index) => &descriptor.successors()[index],
            Slot::Region(index) => &descriptor.regions()[index],
        };
        (field.name, field.quantifier)
    }
}

/// The bit for the field at `index` in a mask of fields. Fields past the mask's width have none.
#[inline]
pub(super) fn bit(index: usize) -> u64 {
    if index < 64 { 1 << index } else { 0 }
}

/// If the attribute field at `index` holds an enumerant's literals, whether a lone one is stored without an array.
pub(super) fn holds_literals(descriptor: &Descriptor, index: usize) -> Option<bool> {
    descriptor.arguments().iter().find_map(|argument| match *argument {
        Argument::Parameterized { attribute, literals, .. } if literals == index => {
            Some(matches!(descriptor.attributes()[attribute].kind, AttrKind::Enum(of) if of.is_mask()))
        }
        _ => None,
    })
}

/// Whether `slots` are all of an op's results, in one list whose length says how they are divided.
pub(super) fn are_counted_results(descriptor: &Descriptor, slots: &[Slot]) -> bool {
    let results = descriptor.results();
    let flexible = results.iter().filter(|field| field.quantifier != Quantifier::One).count();
    slots.len() > 1
        && slots.iter().copied().eq((0..results.len()).map(Slot::Result))
        && (flexible == 1 || descriptor.has(Trait::SameVariadicResultSize))
}

/// How `count` items fall to fields when nothing says otherwise: spare ones go to the first fields that take them.
pub(super) fn usual_sizes(quantifiers: &[Quantifier], count: usize) -> Option<Vec<usize>> {
    let mut spare =
        count.checked_sub(quantifiers.iter().filter(|&&quantifier| quantifier == Quantifier::One).count())?;
    let size = |quantifier: &Quantifier| {
        let taken = match quantifier {
            Quantifier::One => return 1,
            Quantifier::Optional => spare.min(1),
            Quantifier::Variadic => spare,
        };
        spare -= taken;
        taken
    };
    let sizes = quantifiers.iter().map(size).gather();
    (spare == 0).then_some(sizes)
}

/// How `count` items fall to fields whose optional and variadic ones all have as many.
pub(super) fn equal_sizes(quantifiers: &[Quantifier], count: usize) -> Option<Vec<usize>> {
    let flexible = quantifiers.iter().filter(|&&quantifier| quantifier != Quantifier::One).count();
    let share = count.checked_sub(quantifiers.len() - flexible)? / flexible.max(1);
    let sizes: Vec<usize> =
        quantifiers.iter().map(|&quantifier| if quantifier == Quantifier::One { 1 } else { share }).gather();
    (sizes.iter().sum::<usize>() == count).then_some(sizes)
}
