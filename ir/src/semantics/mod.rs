//! What ops do, as their specs declare it: values, effects, and folding.
//!
//! An op's `value` [expands](Program::of) to straight-line code on scalars, which folds it and checks its rewrites.
//! Such code sees a value as its *leaves*: its scalars in order, depth first.

mod combinators;
#[cfg(feature = "folding")]
mod effects;
mod expand;
mod floats;
#[cfg(feature = "folding")]
mod fold;
mod parts;
mod primitives;
mod program;
mod steps;

#[cfg(feature = "folding")]
pub use effects::{Effects, Reach, effects};
pub use floats::{from_f64, to_f64};
#[cfg(feature = "folding")]
pub use fold::{Floats, allows_rewrites, carried_decorations, fold};
use opsmith_tables::Semantics;
pub use opsmith_tables::{Literal, PatternTerm, Primitive, RewriteRule, Scalar};
pub use parts::{ScalarOf, constant_leaves, indices, leaves, literal_leaves, part_count, part_type};
pub use primitives::apply;
pub use program::{Program, Source, Step};
pub use steps::literal_bits;

use crate::{AttrData, Builder, Descriptor, Error, Ir, Op, Value};

/// Gives the leaves of an op's results from those of each operand, or nothing where they are undefined.
pub type EvaluateHook = fn(Op, &Ir, &[&[u64]]) -> Option<Vec<u64>>;

type CanonicalizeHook = fn(Op, &mut Builder<'_>) -> Result<Option<Value>, Error>;

/// The Rust that does what a spec cannot say.
pub struct Hooks {
    /// Stands in for a `value`.
    pub evaluate: Option<EvaluateHook>,
    /// Finds a constant or an existing value that equals the op's result.
    pub fold: Option<fn(Op, &mut Ir) -> Option<Value>>,
    /// Builds a value that equals the op's result.
    pub canonicalize: Option<CanonicalizeHook>,
}

#[inline]
fn declared(descriptor: &Descriptor) -> &'static Semantics {
    descriptor.facts().semantics.unwrap_or(&Semantics::BLANK)
}

/// The hooks that the spec of an op names.
pub fn hooks(descriptor: &Descriptor) -> &'static Hooks {
    descriptor.extras.semantics.unwrap_or(&Hooks { evaluate: None, fold: None, canonicalize: None })
}

/// The hook that stands in for a `value`.
pub fn evaluate_hook(descriptor: &Descriptor) -> Option<EvaluateHook> {
    hooks(descriptor).evaluate
}

/// Whether the spec of an op gives a `value` that follows from its operands alone.
pub fn has_value(descriptor: &Descriptor) -> bool {
    declared(descriptor).value.is_some() && !has_update(descriptor) || declared(descriptor).movement.is_some()
}

/// Whether the spec of an op gives an `update`.
pub fn has_update(descriptor: &Descriptor) -> bool {
    declared(descriptor).update.is_some()
}

/// Whether an op may do arithmetic: its value does more than move parts, or it is pure and says no more.
pub(crate) fn may_compute(descriptor: &Descriptor) -> bool {
    let is_silent = declared(descriptor).effects.is_none() && descriptor.has(crate::Trait::Pure);
    declared(descriptor).value.is_some() || evaluate_hook(descriptor).is_some() || is_silent
}

/// The rewrites that start with an op.
pub fn rewrites(descriptor: &Descriptor) -> &'static [RewriteRule] {
    declared(descriptor).rewrites
}

/// Whether some operands leave an op undefined, so that it must not run where it would not have.
pub fn can_be_undefined(descriptor: &Descriptor) -> bool {
    declared(descriptor).undefined_when.is_some() || evaluate_hook(descriptor).is_some()
}

/// Whether an attribute field holds the enumerant `name`, or with no name anything. Nothing if there is none so named.
fn holds(ir: &Ir, op: Op, field: u8, name: &str) -> Option<bool> {
    let Some(attr) = ir.property(op, field.into()) else { return Some(false) };
    match ir.attr_data(attr) {
        AttrData::Enum { descriptor, value } if !name.is_empty() => {
            let is_named = |it: &&crate::descriptor::EnumerantDescriptor| it.name() == name;
            let wanted = ir.registry().enumerants(descriptor).find(is_named)?.value();
            Some(value == wanted || descriptor.is_mask() && value & wanted != 0)
        }
        _ => Some(true),
    }
}
