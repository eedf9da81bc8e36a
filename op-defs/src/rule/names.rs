//! What the capitalised names in rules stand for: constraints, traits, types and enumerants.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::constraint::{BUILT_IN_CONSTRAINTS, Constraint};
use super::expr::TypeRef;
use super::syntax::{RuleSyntax, Syntax, parse_rule, parse_term};
use crate::check;
use crate::model::{Category, ConstraintSource, Definition, Dialect, Enum, EnumRef, Enumerant, RustPath, TraitSource};
use crate::{Spanned, SpecError};

/// The names of a dialect, over those of its base.
pub(super) struct Names<'a> {
    dialect: &'a Dialect,
    base: Option<&'a Dialect>,
    /// A constraint that no spec defines is a Rust path.
    pub(super) rust_paths: bool,
    constraints: HashMap<&'a str, Declared<Meaning<'a>>>,
    traits: HashMap<&'a str, Declared<&'a TraitSource>>,
    pub(super) types: Vec<&'a Definition>,
    /// The bodies of named constraints and traits, each parsed once.
    parsed_terms: RefCell<HashMap<&'a str, Rc<Syntax>>>,
    /// Fields' constraints by their text: a few dozen serve a thousand ops.
    pub(super) compiled: RefCell<HashMap<String, Constraint>>,
}

/// Something that the dialect or its base declares.
#[derive(Clone, Copy)]
pub(super) struct Declared<T> {
    pub(super) item: T,
    pub(super) in_base: bool,
}

/// What the name of a constraint stands for.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    BuiltIn,
    Named(&'a ConstraintSource),
    Type(&'a Definition),
}

impl<'a> Names<'a> {
    pub(super) fn new(dialect: &'a Dialect, base: Option<&'a Dialect>) -> Self {
        let built_in = Declared { item: Meaning::BuiltIn, in_base: false };
        let mut constraints: HashMap<_, _> = BUILT_IN_CONSTRAINTS.iter().map(|&name| (name, built_in)).collect();
        let (mut traits, mut types) = (HashMap::new(), Vec::new());
        for (layer, in_base) in base.map(|base| (base, true)).into_iter().chain([(dialect, false)]) {
            for definition in layer.definitions.iter().filter(|definition| definition.category == Category::Type) {
                // Instructions such as `OpTypeInt` stand for the builtin types, so they do not hide them.
                let is_built_in = definition.encoding.is_some() && BUILT_IN_CONSTRAINTS.contains(&&*definition.name);
                if !definition.structure && !is_built_in {
                    constraints.insert(&definition.name, Declared { item: Meaning::Type(definition), in_base });
                    types.push(definition);
                }
            }
            for source in &layer.constraints {
                constraints.insert(&source.name.value, Declared { item: Meaning::Named(source), in_base });
            }
            traits.extend(layer.traits.iter().map(|item| (&*item.name.value, Declared { item, in_base })));
        }
        let (parsed_terms, compiled) = Default::default();
        Names { dialect, base, rust_paths: dialect.open_names, constraints, traits, types, parsed_terms, compiled }
    }

    /// Finds the syntax errors in the dialect's named constraints and traits, even in those that nothing uses.
    pub(super) fn check_declarations(&self) -> Vec<SpecError> {
        let (constraints, traits) = (&self.dialect.constraints, &self.dialect.traits);
        let terms = constraints.iter().filter_map(|source| parse_term(source.is.as_ref()?).err());
        let rules = constraints.iter().map(|source| &source.rules).chain(traits.iter().map(|source| &source.rules));
        terms.chain(rules.flatten().filter_map(|rule| parse_rule(rule).err())).collect()
    }

    /// Finds the traits of enumerants and sets that are unknown, or that stand for rules and so need fields.
    pub(super) fn check_marks(&self) -> Vec<SpecError> {
        let Dialect { enums, added_enumerants, sets, .. } = self.dialect;
        let enumerants = enums.iter().flat_map(|it| &it.enumerants).chain(added_enumerants.iter().map(|(_, it)| it));
        let marks = enumerants.flat_map(|it| &it.traits).chain(sets.iter().flat_map(|set| &set.traits));
        let mistakes = marks.filter_map(|Spanned { value: name, origin }| match self.named_trait(name) {
            None => {
                Some(SpecError::new(*origin, format!("there is no `[trait.{name}]`")).suggest(name, self.trait_names()))
            }
            Some(Declared { item, .. }) if item.rules.is_empty() && item.parameters.is_empty() => None,
            Some(_) => Some(SpecError::new(
                *origin,
                format!("`{name}` speaks of fields, so it cannot mark an enumerant or a set"),
            )),
        });
        mistakes.collect()
    }

    pub(super) fn constraint(&self, name: &str) -> Option<Declared<Meaning<'a>>> {
        self.constraints.get(name).copied()
    }

    pub(super) fn constraint_names(&self) -> impl Iterator<Item = &'a str> {
        self.constraints.keys().copied()
    }

    pub(super) fn named_trait(&self, name: &str) -> Option<Declared<&'a TraitSource>> {
        self.traits.get(name).copied()
    }

    pub(super) fn trait_names(&self) -> impl Iterator<Item = &'a str> {
        self.traits.keys().copied()
    }

    /// The parsed `is` of a named constraint.
    pub(super) fn body(&self, source: &'a Spanned<String>) -> Result<Rc<Syntax>, SpecError> {
        if let Some(parsed) = self.parsed_terms.borrow().get(&*source.value).filter(|it| it.origin == source.origin) {
            return Ok(parsed.clone());
        }
        let parsed = Rc::new(parse_term(source)?);
        self.parsed_terms.borrow_mut().insert(&source.value, parsed.clone());
        Ok(parsed)
    }

    pub(super) fn type_ref(&self, definition: &Definition, in_base: bool) -> TypeRef {
        let layer = if in_base { self.base.unwrap_or(self.dialect) } else { self.dialect };
        let path = match definition.set.and_then(|set| layer.sets.get(set)) {
            Some(set) => format!("types::{}::{}", set.module, definition.rust_name),
            None => format!("types::{}", definition.rust_name),
        };
        TypeRef { path: if in_base { RustPath::Spirv(path) } else { RustPath::Local(path) } }
    }

    /// All enums, the dialect's before its base's.
    pub(super) fn enums(&self) -> impl Iterator<Item = &'a Enum> {
        self.dialect.enums.iter().chain(self.base.iter().flat_map(|base| &base.enums))
    }

    /// The enumerants of the enums named `name`, with those that the dialect adds.
    pub(super) fn enumerants(&self, name: &str) -> Vec<&'a Enumerant> {
        let own = self.enums().filter(|candidate| candidate.name == name).flat_map(|found| &found.enumerants);
        let added = self.dialect.added_enumerants.iter().filter(|(EnumRef { name: to, .. }, _)| to == name);
        own.chain(added.map(|(_, enumerant)| enumerant)).collect()
    }

    /// The names of all projections and parameters of all types.
    pub(super) fn part_names(&self) -> HashSet<&'a str> {
        let projections = self.types.iter().flat_map(|it| &it.source.projections).map(|(name, _)| &*name.value);
        projections.chain(self.types.iter().flat_map(|it| &it.attributes).map(|it| &*it.field.name)).collect()
    }
}

/// Whether `name` is one of the spellings of `enumerant`.
pub(super) fn is_spelled(enumerant: &Enumerant, name: &str) -> bool {
    enumerant.name == name || enumerant.text == name || enumerant.aliases.iter().any(|alias| alias == name)
}

/// Parses each of a named constraint's or trait's rules.
pub(super) fn parse_rules(rules: &[Spanned<String>]) -> Result<Vec<RuleSyntax>, SpecError> {
    rules.iter().map(parse_rule).collect()
}

/// Whether `name` can go into generated Rust as it is.
pub(super) fn is_identifier(name: &str) -> bool {
    check::names::is_identifier(name) && !check::names::is_keyword(name)
}
