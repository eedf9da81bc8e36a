//! The text form: MLIR's syntax, in both directions.

use crate::descriptor::DialectDescriptor;
use crate::{Ir, Type};

/// The dialects that every registry starts with.
pub(crate) static DIALECTS: &[&DialectDescriptor] = &[];

/// A definition's compiled format and its parse and print hooks.
#[doc(hidden)]
pub struct Syntax {}

impl Syntax {
    pub const LONG: Syntax = Syntax {};
}

impl Ir {
    /// `ty` as text, for a message.
    pub fn show_type(&self, ty: Type) -> String {
        format!("{:?}", self.type_data(ty))
    }
}
