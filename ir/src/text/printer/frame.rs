//! Keeps track of how much of one op, type or attribute a short form has printed.

use smallvec::SmallVec;

use super::{Declined, Printed, Printer};
use crate::descriptor::{AttrKind, Category, Quantifier};
use crate::text::format::{Slot, bit, holds_literals};
use crate::text::{OPAQUE, Style};
use crate::{Attr, Descriptor, Ir, Op, Type, View};

pub(super) struct Frame<'a> {
    pub(super) descriptor: &'static Descriptor,
    pub(super) op: Option<Op>,
    subject: Attr,
    parameters: &'a [Option<Attr>],
    pub(super) attrs: Attr,
    /// A bit for each attribute field that has been printed.
    pub(super) printed: u64,
    /// The same for those that `attr-dict` leaves to a later step.
    pub(super) named: u64,
    /// A bit for each operand field, and then each result field, whose types have been printed.
    pub(super) typed: u64,
    /// The names of the dictionary's entries that have been printed on their own.
    pub(super) skipped: SmallVec<[Attr; 8]>,
    pub(super) implies_debug_name: bool,
    pub(super) has_dictionary: bool,
    pub(super) values: usize,
    pub(super) successors: usize,
    pub(super) regions: usize,
    /// The arguments of the custom directive being printed.
    pub(super) arguments: &'static [Slot],
}

impl<'a> Frame<'a> {
    pub(super) fn none() -> Self {
        Frame::new(&OPAQUE, None, Attr::EMPTY)
    }

    #[inline]
    pub(super) fn new(descriptor: &'static Descriptor, op: Option<Op>, attrs: Attr) -> Self {
        Frame {
            descriptor,
            op,
            subject: Attr::UNIT,
            parameters: &[],
            attrs,
            printed: 0,
            named: 0,
            typed: 0,
            skipped: SmallVec::new(),
            implies_debug_name: false,
            has_dictionary: false,
            values: 0,
            successors: 0,
            regions: 0,
            arguments: &[],
        }
    }

    /// Forgets what a form that was declined has printed.
    pub(super) fn restart(&mut self) {
        let Frame { subject, parameters, implies_debug_name, .. } = *self;
        *self = Frame { subject, parameters, implies_debug_name, ..Frame::new(self.descriptor, self.op, self.attrs) };
    }
}

impl<'a> Printer<'a> {
    /// What is being printed.
    pub fn descriptor(&self) -> &'static Descriptor {
        self.frame.descriptor
    }

    /// The op that is being printed.
    ///
    /// # Panics
    /// In the hook of a type or an attribute.
    #[inline]
    pub fn op(&self) -> Op {
        self.frame.op.expect("this hook belongs to a type or an attribute")
    }

    /// The op that is being printed, as its view.
    pub fn op_as<V: View<Id = Op>>(&self) -> Result<V, Declined> {
        self.frame.op.and_then(|op| self.ir.cast(op)).ok_or(Declined)
    }

    /// The type that is being printed.
    ///
    /// # Panics
    /// In the hook of an op or an attribute.
    pub fn this_type(&self) -> Type {
        self.frame.subject.as_type().expect("this hook belongs to an op or an attribute")
    }

    /// The attribute that is being printed.
    pub fn this_attribute(&self) -> Attr {
        self.frame.subject
    }

    #[inline]
    pub(super) fn property(&self, field: usize) -> Option<Attr> {
        match self.frame.op {
            Some(op) => self.ir.property(op, field),
            None => *self.frame.parameters.get(field)?,
        }
    }

    /// The attribute field at `field`, unless it is a list with no items.
    pub(super) fn present_property(&self, field: usize) -> Option<Attr> {
        let descriptor = self.frame.descriptor;
        let is_list = || {
            descriptor.attributes()[field].quantifier == Quantifier::Variadic && !descriptor.is_optional_list(field)
                || holds_literals(descriptor, field).is_some()
        };
        self.property(field).filter(|&attr| self.ir.as_array(attr) != Some(&[]) || !is_list())
    }

    /// Whether the dictionary's entry called `name` has a place of its own in the text.
    pub(super) fn is_skipped(&self, name: Attr) -> bool {
        self.frame.skipped.contains(&name) || self.frame.implies_debug_name && self.ir.as_str(name) == Some(Ir::NAME)
    }

    /// Declines unless the short form has printed everything.
    #[inline]
    pub(super) fn check_complete(&self) -> Printed {
        let (ir, frame) = (self.ir, &self.frame);
        let has_attributes = (0..frame.descriptor.attributes().len())
            .all(|field| frame.printed & bit(field) != 0 || self.present_property(field).is_none());
        let has_entries = frame.has_dictionary
            || frame.attrs == Attr::EMPTY
            || ir.entries(frame.attrs).iter().all(|entry| self.is_skipped(entry.name));
        let has_the_rest = frame.op.is_none_or(|op| {
            frame.values >= ir.field_operands(op).len()
                && frame.successors >= ir.successors(op).len()
                && frame.regions >= ir.regions(op).len()
        });
        if has_attributes && has_entries && has_the_rest { Ok(()) } else { Err(Declined) }
    }

    /// Whether every required attribute is there, which hooks count on.
    #[inline]
    pub(super) fn has_required_attributes(&self) -> bool {
        self.frame.descriptor.attributes().iter().enumerate().all(|(index, field)| {
            field.quantifier != Quantifier::One || field.kind == AttrKind::Unit || self.property(index).is_some()
        })
    }

    /// Writes a dialect's type or attribute, from its name on.
    pub(super) fn parameterized(
        &mut self,
        subject: Attr,
        descriptor: &'static Descriptor,
        parameters: &'a [Option<Attr>],
        attrs: Attr,
    ) -> &mut Self {
        let inner = Frame { subject, parameters, ..Frame::new(descriptor, None, attrs) };
        let outer = std::mem::replace(&mut self.frame, inner);
        let start = self.text(descriptor.name()).out.len();
        let is_verbatim = descriptor.syntax.is_verbatim();
        if self.short_parameters().is_err() || self.out[start..].starts_with(b"<{") && !is_verbatim {
            self.out.truncate(start);
            self.frame.restart();
            // A type that holds itself has no long form that ends.
            if descriptor.category() == Category::Type && self.is_reference(self.this_type()) {
                (self.frame.printed, self.frame.named) = (u64::MAX, u64::MAX);
            }
            let items = self.unprinted_items();
            self.text("<").items(items).text(">");
        }
        self.frame = outer;
        self
    }

    fn short_parameters(&mut self) -> Printed {
        let descriptor = self.frame.descriptor;
        if !self.has_required_attributes() || self.frame.parameters.len() != descriptor.attributes().len() {
            return Err(Declined);
        }
        match (descriptor.syntax.print, &descriptor.syntax.format) {
            (Some(hook), _) => hook(self.for_hook())?,
            (None, Some(format)) => {
                self.frame.named = format.named_attributes;
                self.steps(format.steps)?;
            }
            (None, None) if descriptor.syntax.parse.is_some() => return Err(Declined),
            (None, None) => {
                let count = self.frame.parameters.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
                for field in 0..count {
                    self.text(if field == 0 { "<" } else { ", " }).slot(Slot::Attribute(field), Style::Plain)?;
                }
                self.text(if count == 0 { "" } else { ">" });
            }
        }
        self.check_complete()
    }
}
