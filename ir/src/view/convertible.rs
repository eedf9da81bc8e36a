//! What a conversion needs of a view. Generated code implements it whether or not the `conversion` feature is on.

use crate::{Ir, Op, Value};

/// An op whose patterns can read its operands as plain fields: any generated op outside SPIR-V, or a bare [`Op`].
pub trait Convertible: Copy {
    /// Its operands: a field for each, or for an [`Op`] all in one list.
    type Operands;
    /// What replaces its results: a [`Value`] for one, `()` for none, else a `Vec` of values.
    type Replacement;

    #[doc(hidden)]
    fn operands(self, ir: &Ir) -> Self::Operands;
    #[doc(hidden)]
    fn values(replacement: Self::Replacement) -> Vec<Value>;
}

impl Convertible for Op {
    type Operands = Vec<Value>;
    type Replacement = Vec<Value>;

    fn operands(self, ir: &Ir) -> Vec<Value> {
        ir.operands(self).to_vec()
    }

    fn values(replacement: Vec<Value>) -> Vec<Value> {
        replacement
    }
}
