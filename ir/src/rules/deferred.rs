//! Checks that the op-level verifier does not run, since only their dialect knows when they apply.

use super::table::Check;
use super::term::{Fields, Frame, Shared};
use crate::{Descriptor, Diagnostic, Ir, Op, Type};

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
