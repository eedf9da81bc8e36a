//! The constraint language: what `types`, `traits`, `rules`, `defaults` and `projections` say in a spec.
//!
//! The checker turns those into [`Rules`]: checks for the verifier, and derivations that give one field's type from
//! others'. `docs/constraints.md` describes the language.

mod condition;
mod constraint;
mod definition;
mod expr;
mod kinds;
mod names;
mod parts;
mod scope;
mod surroundings;
mod syntax;
mod term;
mod traits;
mod unused;

use std::sync::Arc;

use opsmith_lean::{Collection, Gather, LeanMap, LeanSet};

pub use constraint::BUILT_IN_CONSTRAINTS;
pub use expr::{Expr, Operation};
pub use traits::MARKER_TRAITS;

use crate::model::{AttrKind, Category, Definition, Dialect, Field, Quantifier, RustPath, Source, Spelling};
use crate::{Spanned, SpecError};

/// How deep a rule may nest, and how deep named constraints and traits may use each other.
pub const MAX_NESTING: usize = 32;

/// How many operations one rule may have once named constraints are expanded.
pub const MAX_OPERATIONS: usize = 4096;

/// A definition's traits and rules, compiled.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The names of all its traits, without their arguments.
    pub traits: Vec<String>,
    /// The rest. Definitions that say the same about the same fields share it.
    pub logic: Arc<Logic>,
}

/// What a definition's rules check and derive.
#[derive(Debug, Default)]
pub struct Logic {
    /// The mnemonics that `HasParent` allows; empty if any parent will do.
    pub parents: Vec<String>,
    /// What must hold: the constraints of fields, then traits, then rules.
    pub checks: Vec<Check>,
    /// For the target level: checks that are broken exactly where each conditional need applies.
    pub conditions: Vec<Check>,
    /// What must hold at target level.
    pub target_checks: Vec<Check>,
    /// What must hold in a module for Vulkan.
    pub vulkan_checks: Vec<Check>,
    /// Ways to find a field's type, best first: equations, then defaults.
    pub derivations: Vec<Derivation>,
    /// For a type, what each of its projections gives.
    pub projections: Vec<(String, Expr)>,
    /// What its rules take from types that only rustc can see.
    pub foreign_parts: Vec<ForeignPart>,
}

/// A projection or a parameter that generated code must find in one of some types that a macro defined.
#[derive(Debug)]
pub struct ForeignPart {
    /// The types.
    pub owners: Vec<RustPath>,
    /// The part, where a rule names it.
    pub name: Spanned<String>,
    /// What to say if none of the types has it.
    pub message: String,
}

/// One thing that must hold.
#[derive(Clone, Debug)]
pub struct Check {
    /// It is broken only where this is known to be false.
    pub condition: Expr,
    /// The rule in words, such as "`lhs` must be an integer".
    pub words: String,
    /// What its specification calls it, such as a VUID.
    pub code: Option<String>,
}

/// A field that has a type. The numbers index the lists of its [`Definition`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// An operand field.
    Operand(usize),
    /// A result field.
    Result(usize),
}

/// One way to find a field's type.
#[derive(Clone, Debug)]
pub struct Derivation {
    /// The field whose values all get the type.
    pub target: Slot,
    /// The fields whose types it needs. It may also read attributes, which are always known.
    pub sources: Vec<Slot>,
    /// The type.
    pub term: Expr,
    /// It holds only if this type, which only rustc can see, has no parameters. Such derivations come last.
    pub if_parameterless: Option<RustPath>,
}

impl Rules {
    /// The fields in `known`, followed by all whose types can be derived from theirs and from the attributes.
    ///
    /// A derived type is that of each of the field's values; how many it has is for the caller to know.
    pub fn derivable(&self, known: &[Slot]) -> Vec<Slot> {
        let mut known = known.to_vec();
        while let Some(next) = self.logic.derivations.iter().find(|derivation| {
            derivation.if_parameterless.is_none()
                && !known.contains(&derivation.target)
                && derivation.sources.iter().all(|source| known.contains(source))
        }) {
            known.push(next.target);
        }
        known
    }

    /// The same as far as `wanted` needs, with the types that must have no parameters for that.
    pub(crate) fn derivable_for(&self, known: &[Slot], wanted: &[Slot]) -> (Vec<Slot>, Vec<RustPath>) {
        let (mut known, mut parameterless) = (self.derivable(known), Vec::new());
        for Derivation { target, if_parameterless, .. } in &self.logic.derivations {
            if let Some(ty) = if_parameterless.as_ref().filter(|_| wanted.contains(target) && !known.contains(target)) {
                parameterless.push(ty.clone());
                known.push(*target);
                known = self.derivable(&known);
            }
        }
        (known, parameterless)
    }

    /// Whether every result type follows from the op's operands and attributes.
    pub fn infers_results(&self, definition: &Definition) -> bool {
        self.needed_to_infer(definition).is_some_and(|parameterless| parameterless.is_empty())
    }

    /// The types that must have no parameters for every result type to follow; nothing if they do not even then.
    pub fn needed_to_infer(&self, definition: &Definition) -> Option<Vec<RustPath>> {
        if definition.results.is_empty() || definition.hooks.infer.is_some() {
            return Some(Vec::new());
        }
        let operands: Vec<Slot> = (0..definition.operands.len()).map(Slot::Operand).gather();
        let results: Vec<Slot> = (0..definition.results.len()).map(Slot::Result).gather();
        let (known, parameterless) = self.derivable_for(&operands, &results);
        let follows = |(slot, result): (&Slot, &Field)| result.quantifier == Quantifier::One && known.contains(slot);
        results.iter().zip(&definition.results).all(follows).then_some(parameterless)
    }

    /// Whether there is anything to check beyond structure.
    pub fn has_checks(&self) -> bool {
        !self.logic.checks.is_empty()
    }
}

/// Compiles the rules of every definition in `dialect`, which may use what `base` defines.
pub(crate) fn compile(
    dialect: &mut Dialect,
    base: Option<&Dialect>,
    unused_classes: &[Source],
    errors: &mut Vec<SpecError>,
) {
    let names = names::Names::new(dialect, base);
    errors.extend(names.check_marks());
    let mut reported = LeanSet::new();
    let mut shared: LeanMap<Inputs, Rules> = LeanMap::new();
    let mut compiled = Vec::with_capacity(dialect.definitions.len());
    for definition in dialect.definitions.iter().chain(&dialect.usages) {
        let inputs = Inputs::of(definition);
        compiled.push(shared.get(&inputs).cloned().unwrap_or_else(|| {
            let mut own_errors = Vec::new();
            let rules = definition::compile(&names, definition, &mut own_errors);
            if own_errors.is_empty() {
                shared.insert(inputs, rules.clone());
            }
            // A mistake in a class is reported for the first of its ops only.
            own_errors.retain(|error| !reported.contains(&error.origin));
            reported.add_all(own_errors.iter().map(|error| error.origin));
            errors.append(&mut own_errors);
            rules
        }));
    }
    unused::check(&names, dialect, unused_classes, errors);
    for (definition, rules) in dialect.definitions.iter_mut().chain(&mut dialect.usages).zip(compiled) {
        definition.rules = rules;
    }
}

/// All that a definition's rules depend on, so that a class is compiled once and not once for each of its ops.
#[derive(Default, PartialEq, Eq, Hash)]
struct Inputs<'a> {
    by_name: [Vec<(&'a str, &'a str)>; 3],
    lists: [Vec<&'a str>; 5],
    category: Category,
    has_infer_hook: bool,
    operands: Vec<(&'a str, Quantifier, &'a Spelling)>,
    attributes: Vec<(&'a str, Quantifier, &'a AttrKind, bool)>,
    results: Vec<(&'a str, Quantifier)>,
}

impl<'a> Inputs<'a> {
    fn of(definition: &'a Definition) -> Self {
        let Definition { source, category, operands, attributes, results, .. } = definition;
        let by_name = [&source.types, &source.defaults, &source.projections]
            .map(|pairs| pairs.iter().map(|(name, text)| (&*name.value, &*text.value)).gather::<Vec<_>>());
        let lists = [&source.traits, &source.rules, &source.conditions, &source.target_rules, &source.vulkan_rules]
            .map(|texts| texts.iter().map(|text| &*text.value).gather::<Vec<_>>());
        if *category == Category::Op && by_name.iter().all(Vec::is_empty) && lists.iter().all(Vec::is_empty) {
            return Inputs::default();
        }
        Inputs {
            by_name,
            lists,
            category: *category,
            has_infer_hook: definition.hooks.infer.is_some(),
            operands: operands.iter().map(|it| (&*it.field.name, it.field.quantifier, &it.spelling)).gather(),
            attributes: (attributes.iter())
                .map(|it| (&*it.field.name, it.field.quantifier, &it.kind, it.has_other_sign))
                .gather(),
            results: results.iter().map(|it| (&*it.name, it.quantifier)).gather(),
        }
    }
}
