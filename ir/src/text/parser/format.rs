//! Runs a compiled format as a parser.

use super::tokens::suggest;
use super::{Parsed, Parser};
use crate::text::Style;
use crate::text::format::{Directive, Group, Slot, SlotIn, Step, bit, holds_literals};

impl Parser<'_> {
    pub(super) fn steps(&mut self, steps: &'static [Step]) -> Parsed {
        for step in steps {
            match *step {
                Step::Literal(text) => self.expect(text)?,
                Step::Space | Step::Newline => {}
                Step::Field(slot, style) => self.slot(slot, style)?,
                Step::Fields(slots) => self.slots(slots, Style::Plain)?,
                Step::Types(slots) => self.types_of(slots)?,
                Step::FunctionalType(inputs, outputs) => self.functional_type(inputs, outputs)?,
                Step::Stripped(slot, of) => self.stripped(slot, of)?,
                Step::Mixed(values, numbers) => self.mixed(values, numbers)?,
                Step::Groups(values, sizes) => self.groups(values, sizes)?,
                Step::GroupTypes(values, sizes) => self.group_types(values, sizes)?,
                Step::PropDict => self.prop_dict()?,
                Step::AttrDict => self.attr_dict()?,
                Step::AttrDictWithKeyword => self.attr_dict_with_keyword()?,
                Step::SymbolName => self.symbol_name()?,
                Step::Struct(pairs) => self.pairs(pairs)?,
                Step::Optional(group) => {
                    let is_there = self.at_group(group);
                    self.steps(if is_there { group.then } else { group.otherwise })?;
                }
                Step::Oilist(clauses) => self.clauses(clauses)?,
                Step::Custom(Directive { parse, .. }, arguments) => {
                    self.frame.arguments = arguments;
                    parse(self.for_hook())?;
                }
            }
        }
        Ok(())
    }

    /// An enumerant that is no mask has an array of literals even where the text shows none, as a builder's does.
    #[inline]
    pub(super) fn complete_literals(&mut self, named: u64) {
        let descriptor = self.descriptor();
        for field in 0..descriptor.attributes().len() {
            let is_left_out = named & bit(field) != 0 && !self.frame.has(Slot::Attribute(field));
            if is_left_out && holds_literals(descriptor, field) == Some(false) {
                self.frame.draft.set_property(field, self.ir.array_attr(&[]));
            }
        }
    }

    fn functional_type(&mut self, inputs: &[Slot], outputs: &[Slot]) -> Parsed {
        self.expect("(")?;
        self.types_of(inputs)?;
        self.expect(")")?;
        self.expect("->")?;
        if self.eat("(") {
            self.types_of(outputs)?;
            return self.expect(")");
        }
        let start = self.at;
        self.types_of(outputs)?;
        if self.at > start { Ok(()) } else { Err(self.expected(if outputs.is_empty() { "'()'" } else { "a type" })) }
    }

    fn at_group(&mut self, group: &Group) -> bool {
        if group.decided {
            return group.anchors.iter().any(|&anchor| self.frame.has(anchor));
        }
        let decide = |step: &Step| match *step {
            Step::Literal(text) => Some(self.at(text)),
            Step::Groups(..) => Some(self.at("(")),
            Step::Field(_, Style::Implied) => None,
            Step::Field(slot, style) => Some(self.at_item(slot, style)),
            Step::Fields(&[slot, ..]) | Step::Types(&[slot, ..]) => Some(self.at_item(slot, Style::Plain)),
            _ => None,
        };
        group.then.iter().find_map(decide).unwrap_or(false)
    }

    fn clauses(&mut self, clauses: &'static [Group]) -> Parsed {
        let mut seen = 0;
        while let Some(index) = clauses.iter().position(|clause| self.at_group(clause)) {
            if seen & bit(index) != 0 {
                return Err(self.error("this clause may appear only once"));
            }
            seen |= bit(index);
            self.steps(clauses[index].then)?;
        }
        Ok(())
    }

    fn pairs(&mut self, pairs: &[(Slot, Style)]) -> Parsed {
        let descriptor = self.descriptor();
        let name_of = |&(slot, _): &(Slot, Style)| slot.name_in_text(descriptor);
        let at_pair = |parser: &mut Self| parser.word().is_ok() && parser.at("=");
        let mut goes_on = self.peek_word().is_some() && self.look_ahead(at_pair);
        while goes_on {
            let (position, name) = (self.at, self.word()?);
            let Some(&(slot, style)) = pairs.iter().find(|pair| name_of(pair) == name) else {
                let error = self.error_at(position, format!("'{}' has no parameter '{name}'", descriptor.name()));
                return Err(suggest(error, name, &mut pairs.iter().map(name_of)));
            };
            self.expect("=")?;
            self.slot(slot, style)?;
            goes_on = self.look_ahead(|parser| parser.eat(",") && at_pair(parser)) && self.eat(",");
        }
        Ok(())
    }
}
