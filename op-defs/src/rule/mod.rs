//! The constraint language.

use crate::SpecError;
use crate::model::{Definition, Dialect};

/// A definition's traits and rules, compiled.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The names of all its traits, without their arguments.
    pub traits: Vec<String>,
}

impl Rules {
    /// Whether every result type follows from the op's operands and attributes.
    pub fn infers_results(&self, definition: &Definition) -> bool {
        definition.results.is_empty() || definition.hooks.infer.is_some()
    }
}

/// Compiles the rules of every definition in `dialect`, which may use what `base` defines.
pub fn compile(dialect: &mut Dialect, _base: Option<&Dialect>, _errors: &mut Vec<SpecError>) {
    for definition in &mut dialect.definitions {
        let names = definition.source.traits.iter().filter_map(|written| written.value.split('(').next());
        definition.rules.traits = names.map(str::to_owned).collect();
    }
}
