//! Compiled constraints: checking them, and deriving types from them.

use crate::{Diagnostic, Draft, Ir};

/// A definition's compiled rules.
#[doc(hidden)]
pub struct Rules {}

impl Rules {
    pub const NONE: Rules = Rules {};
}

/// What an infer hook sees of an op whose result type is not known yet.
pub struct Infer<'a> {
    pub(crate) ir: &'a mut Ir,
    pub(crate) draft: &'a Draft,
}

impl Infer<'_> {
    /// The program.
    pub fn ir(&self) -> &Ir {
        self.ir
    }

    /// The program, to make a type in.
    pub fn ir_mut(&mut self) -> &mut Ir {
        self.ir
    }

    /// The parts of the op.
    pub fn draft(&self) -> &Draft {
        self.draft
    }
}

/// Fills in the result types of `draft`. For an optional result, a hook's `Type::NONE` means that there is none.
pub(crate) fn infer_results(ir: &mut Ir, draft: &mut Draft) -> Result<(), Diagnostic> {
    if let Some(hook) = draft.descriptor().extras.infer {
        let ty = hook(&mut Infer { ir, draft })?;
        draft.result_types.push(ty);
    }
    Ok(())
}
