//! One rewrite in Rust, and the passes that follow from the specs.

use opsmith_ir::{Error, Ir, Patterns, Rewrite};
use opsmith_transforms::{Plain, Transform, Transformer};

use crate::dialect::{Reshape, Transpose};

/// Transposing twice does nothing.
pub(crate) fn simplify(ir: &mut Ir) -> Result<bool, Error> {
    let patterns = Patterns::new().on::<Transpose>(|b, outer| {
        let Some(inner) = b.defined_by::<Transpose>(outer.input(b)) else { return Ok(Rewrite::Unchanged) };
        let (original, wanted) = (inner.input(b), b.value_type(outer.result(b)));
        // A replacement must have the same type, and the original's may know more of the shape.
        let same = if b.value_type(original) == wanted { original } else { Reshape::build_as(b, wanted, original)? };
        Ok(same.into())
    });
    patterns.apply(ir)
}

pub(crate) fn optimize(ir: &mut Ir) -> Result<bool, Error> {
    let module = ir.root().expect("a parsed program has a root");
    Transformer::new(&Plain).run(ir, module, Transform::Optimize { budget: None })
}
