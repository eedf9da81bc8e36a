//! The assembly format language.

use crate::SpecError;
use crate::model::Definition;

/// A compiled assembly format.
#[derive(Clone, Debug, Default)]
pub struct Format {}

/// Compiles the format of `definition`, whose rules are already compiled.
pub fn compile(definition: &Definition, _errors: &mut Vec<SpecError>) -> Option<Format> {
    definition.source.format.as_ref().map(|_| Format {})
}
