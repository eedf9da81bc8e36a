//! Checks that the op-level verifier does not run, since only their dialect knows when they apply.

use opsmith_lean::Gather;
use smallvec::SmallVec;

use super::table::Check;
use super::term::{Fields, Frame, Shared};
use crate::descriptor::{Category, EnumerantDescriptor, TraitSet};
use crate::text::Syntax;
use crate::{Attr, Descriptor, Diagnostic, Ir, Op, Type};

/// An op or a type, to run deferred checks on.
#[derive(Clone, Copy)]
pub enum Checked {
    /// An op.
    Op(Op),
    /// A type. Only a dialect's has checks.
    Type(Type),
}

impl Descriptor {
    /// Its deferred checks in one group.
    #[doc(hidden)]
    pub fn deferred_checks(&self, group: usize) -> &'static [Check] {
        self.rules.deferred.get(group).copied().unwrap_or_default()
    }
}

/// One field of the context in which an enumerant is used.
#[derive(Clone, Copy)]
pub enum Circumstance {
    /// A type, if it is known.
    Type(Option<Type>),
    /// A number or an enumerant, if it is known.
    Number(Option<u32>),
    /// Whether something holds, if that is known.
    Flag(Option<bool>),
}

impl EnumerantDescriptor {
    /// The checks in one group that it breaks where it is used in `context`.
    #[doc(hidden)]
    pub fn breaches(&self, ir: &Ir, group: usize, context: &[Circumstance]) -> Vec<Diagnostic> {
        let Some((shape, rules)) = self.facts().usage else { return Vec::new() };
        let (category, traits) = (Category::Attribute, TraitSet::new(&[]));
        let usage = Descriptor::new(category, self.name(), shape, traits, rules, &Syntax::LONG);
        let attribute = |&circumstance: &Circumstance| match circumstance {
            Circumstance::Type(ty) => ty.map(Attr::from),
            Circumstance::Flag(holds) => holds.map(|holds| if holds { Attr::TRUE } else { Attr::FALSE }),
            Circumstance::Number(number) => number.filter(|&it| u64::from(it) < Attr::SMALL_LIMIT).map(Attr::small_i32),
        };
        let attributes: SmallVec<[_; 16]> = context.iter().map(attribute).gather();
        let (fields, mut found) = (Fields::Parts { attributes: &attributes, types: &[] }, Vec::new());
        Frame::new(ir, &usage, fields, &Shared::default()).report_breaches_of(usage.deferred_checks(group), &mut found);
        found
    }
}

impl Checked {
    /// Whether it is known to break `check`, which must be one of its own.
    pub fn breaks(self, ir: &Ir, check: &Check) -> bool {
        self.frame(ir, &Shared::default()).is_some_and(|frame| frame.breach(check).is_some())
    }

    /// Reports those of its `checks` that it breaks.
    pub fn report_breaches(self, ir: &Ir, checks: &[Check], found: &mut Vec<Diagnostic>) {
        if let Some(frame) = self.frame(ir, &Shared::default()) {
            frame.report_breaches_of(checks, found);
        }
    }

    fn frame<'a>(self, ir: &'a Ir, shared: &'a Shared) -> Option<Frame<'a>> {
        match self {
            Checked::Op(op) => Some(Frame::new(ir, ir.descriptor(op), Fields::Op(op), shared)),
            Checked::Type(ty) => {
                let fields = Fields::Parts { attributes: ir.type_parameters(ty), types: &[] };
                let mut frame = Frame::new(ir, ir.type_descriptor(ty)?, fields, shared);
                frame.subject = Some(ty);
                Some(frame)
            }
        }
    }
}
