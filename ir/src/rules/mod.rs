//! Compiled constraints: checking them, and deriving types from them.

mod builtin;
mod condition;
mod deferred;
mod derive;
mod make;
#[cfg(feature = "folding")]
mod probe;
mod report;
mod surroundings;
mod table;
mod term;

pub use deferred::{Checked, Circumstance};
pub use derive::{FieldKey, Infer};
pub(crate) use derive::{derive, derive_for, infer_for, infer_results};
#[cfg(feature = "folding")]
pub use probe::{FieldRead, Probe};
pub(crate) use report::{debug_name, show_attr, show_enumerant};
pub use table::Check;
pub(crate) use table::Rules;
use term::{Fields, Frame, Shared};

use crate::{Attr, Descriptor, Diagnostic, Ir, Op, Type};

/// Reports the rules that `op` breaks.
pub(crate) fn check_op(ir: &Ir, op: Op, found: &mut Vec<Diagnostic>) {
    Frame::new(ir, ir.descriptor(op), Fields::Op(op), &Shared::default()).report_breaches(found);
}

/// Reports the rules that an attribute's parameters break, or those of the type `subject`.
pub(crate) fn check_parameters(
    ir: &Ir,
    descriptor: &'static Descriptor,
    attributes: &[Option<Attr>],
    subject: Option<Type>,
    found: &mut Vec<Diagnostic>,
) {
    let shared = Shared::default();
    let mut frame = Frame::new(ir, descriptor, Fields::Parts { attributes, types: &[] }, &shared);
    frame.subject = subject;
    frame.report_breaches(found);
}

/// `diagnostic` as a message about the op called `name`.
#[cold]
pub(crate) fn about_op(name: &str, diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.prefixed(&format!("'{name}' op "))
}
