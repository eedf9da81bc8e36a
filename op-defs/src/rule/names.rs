//! What the capitalised names in rules stand for: constraints, traits, types and enumerants.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use opsmith_lean::{Collection, Gather, LeanMap, LeanSet};

use super::constraint::{BUILT_IN_CONSTRAINTS, Constraint};
use super::syntax::{RuleSyntax, Syntax, parse_rule, parse_term};
use super::term::Kind;
use crate::check;
use crate::model::{Category, ConstraintSource, Definition, Dialect, Enum, Enumerant, RustPath, TraitSource};
use crate::origin::Suggestions;
use crate::{Origin, Spanned, SpecError};

/// The names of a dialect, over those of its base.
pub(super) struct Names<'a> {
    dialect: &'a Dialect,
    base: Option<&'a Dialect>,
    /// A constraint that no spec defines is a Rust path.
    pub(super) rust_paths: bool,
    constraints: LeanMap<&'a str, Declared<Meaning<'a>>>,
    traits: LeanMap<&'a str, Declared<&'a TraitSource>>,
    types: LeanMap<RustPath, &'a Definition>,
    /// By name, the types that have such a projection or parameter.
    parts: LeanMap<&'a str, Vec<&'a Definition>>,
    /// What each of those gives, once a rule has asked.
    pub(super) part_kinds: RefCell<LeanMap<String, Option<Kind>>>,
    enums: LeanMap<&'a str, Members<'a>>,
    /// By enum and spelling, for the enums that rules have looked into.
    spellings: RefCell<LeanMap<&'a str, LeanMap<&'a str, &'a Enumerant>>>,
    /// By spelling, the enums that have such an enumerant.
    owners: OnceCell<LeanMap<&'a str, Vec<&'a Enum>>>,
    used: RefCell<LeanSet<Origin>>,
    pub(super) suggestions: Suggestions,
    /// The bodies of named constraints and traits, each parsed once.
    parsed_terms: RefCell<LeanMap<&'a str, Rc<Syntax>>>,
    /// Fields' constraints by their text: a few dozen serve a thousand ops.
    pub(super) compiled: RefCell<LeanMap<String, Constraint>>,
}

/// The enumerants of all enums of one name. They are listed on first need, since those of the base are made then.
#[derive(Default)]
struct Members<'a> {
    enums: Vec<&'a Enum>,
    added: Vec<&'a Enumerant>,
    all: OnceCell<Vec<&'a Enumerant>>,
}

impl<'a> Members<'a> {
    fn all(&self) -> &[&'a Enumerant] {
        self.all.get_or_init(|| {
            let mut all = Vec::new();
            for of in &self.enums {
                all.extend(&of.enumerants);
            }
            all.extend(&self.added);
            all
        })
    }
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
        let mut constraints: LeanMap<_, _> = BUILT_IN_CONSTRAINTS.iter().map(|&name| (name, built_in)).gather();
        let (mut traits, mut types) = (LeanMap::new(), LeanMap::new());
        let mut parts: LeanMap<_, Vec<_>> = LeanMap::new();
        for (layer, in_base) in base.map(|base| (base, true)).into_iter().chain([(dialect, false)]) {
            for definition in &layer.definitions {
                if definition.category != Category::Type {
                    continue;
                }
                // Instructions such as `OpTypeInt` stand for the builtin types, so they do not hide them.
                let is_built_in = definition.encoding.is_some() && BUILT_IN_CONSTRAINTS.contains(&&*definition.name);
                if !definition.structure && !is_built_in {
                    constraints.insert(&definition.name, Declared { item: Meaning::Type(definition), in_base });
                    types.insert(type_ref(layer, definition, in_base), definition);
                    for name in part_names(definition) {
                        parts.entry(name).or_default().push(definition);
                    }
                }
            }
            for source in &layer.constraints {
                constraints.insert(&source.name.value, Declared { item: Meaning::Named(source), in_base });
            }
            traits.add_all(layer.traits.iter().map(|item| (&*item.name.value, Declared { item, in_base })));
        }
        let mut enums: LeanMap<&str, Members> = LeanMap::new();
        for of in all_enums(dialect, base) {
            enums.entry(&of.name).or_default().enums.push(of);
        }
        for (of, added) in &dialect.added_enumerants {
            enums.entry(&of.name).or_default().added.push(added);
        }
        let (part_kinds, spellings, owners, used, suggestions, parsed_terms, compiled) = Default::default();
        let rust_paths = dialect.open_names;
        Names {
            dialect,
            base,
            rust_paths,
            constraints,
            traits,
            types,
            parts,
            part_kinds,
            enums,
            spellings,
            owners,
            used,
            suggestions,
            parsed_terms,
            compiled,
        }
    }

    /// Notes that a rule has used the named constraint or trait whose name is written at `name`.
    pub(super) fn note_use(&self, name: &Spanned<String>) {
        self.used.borrow_mut().insert(name.origin);
    }

    pub(super) fn is_used(&self, name: &Spanned<String>) -> bool {
        self.used.borrow().contains(&name.origin)
    }

    /// Finds the traits of enumerants and sets that are unknown, or that stand for rules and so need fields.
    pub(super) fn check_marks(&self) -> Vec<SpecError> {
        let Dialect { enums, added_enumerants, sets, .. } = self.dialect;
        let mut marks = Vec::new();
        for of in enums {
            for enumerant in &of.enumerants {
                marks.add_all(&enumerant.traits);
            }
        }
        for (_, added) in added_enumerants {
            marks.add_all(&added.traits);
        }
        for set in sets {
            marks.add_all(&set.traits);
        }
        let mistakes = marks.into_iter().filter_map(|Spanned { value: name, origin }| match self.named_trait(name) {
            None => {
                let error = SpecError::new(*origin, format!("there is no `[trait.{name}]`"));
                Some(self.suggestions.add(error, name, self.trait_names()))
            }
            Some(Declared { item, .. }) if item.rules.is_empty() && item.parameters.is_empty() => None,
            Some(_) => Some(SpecError::new(
                *origin,
                format!("`{name}` speaks of fields, so it cannot mark an enumerant or a set"),
            )),
        });
        mistakes.gather()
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

    pub(super) fn type_ref(&self, definition: &Definition, in_base: bool) -> RustPath {
        type_ref(if in_base { self.base.unwrap_or(self.dialect) } else { self.dialect }, definition, in_base)
    }

    /// The enumerants of the enums named `name`, with those that the dialect adds; nothing if there is no such enum.
    pub(super) fn enumerants(&self, name: &str) -> Option<&[&'a Enumerant]> {
        self.enums.get(name).map(Members::all)
    }

    /// The enumerant that `name` spells in the enum `of`.
    pub(super) fn enumerant(&self, of: &str, name: &str) -> Option<&'a Enumerant> {
        let (&of, members) = self.enums.get_key_value(of)?;
        let mut indexes = self.spellings.borrow_mut();
        let index = indexes.entry(of).or_insert_with(|| {
            members.all().iter().rev().flat_map(|&it| it.spellings().map(move |name| (name, it))).gather()
        });
        index.get(name).copied()
    }

    /// The enums that have an enumerant spelled `name`, the dialect's before its base's.
    pub(super) fn enums_with(&self, name: &str) -> &[&'a Enum] {
        let index = self.owners.get_or_init(|| {
            let mut index: LeanMap<_, Vec<&Enum>> = LeanMap::new();
            for of in all_enums(self.dialect, self.base) {
                for name in of.enumerants.iter().flat_map(Enumerant::spellings) {
                    let owners = index.entry(name).or_default();
                    owners.add_all(owners.last().is_none_or(|&last| !std::ptr::eq(last, of)).then_some(of));
                }
            }
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// The types that have a projection or a parameter `name`.
    pub(super) fn types_with(&self, name: &str) -> &[&'a Definition] {
        self.parts.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the specs define `ty`, and with a projection or a parameter `name`.
    pub(super) fn has_part(&self, ty: &RustPath, name: &str) -> bool {
        self.types.get(ty).is_some_and(|definition| part_names(definition).any(|part| part == name))
    }

    /// The names of all projections and parameters of all types.
    pub(super) fn part_names(&self) -> impl Iterator<Item = &'a str> {
        self.parts.keys().copied()
    }
}

fn type_ref(layer: &Dialect, definition: &Definition, in_base: bool) -> RustPath {
    let path = layer.path(definition);
    if in_base { RustPath::Spirv(path) } else { RustPath::Local(path) }
}

fn all_enums<'a>(dialect: &'a Dialect, base: Option<&'a Dialect>) -> impl Iterator<Item = &'a Enum> {
    dialect.enums.iter().chain(base.into_iter().flat_map(|base| &base.enums))
}

fn part_names(ty: &Definition) -> impl Iterator<Item = &str> {
    ty.source.projections.iter().map(|(name, _)| &*name.value).chain(ty.attributes.iter().map(|it| &*it.field.name))
}

/// Parses each of a named constraint's or trait's rules.
pub(super) fn parse_rules(rules: &[Spanned<String>]) -> Result<Vec<RuleSyntax>, SpecError> {
    rules.iter().map(parse_rule).gather()
}

/// Whether `name` can go into generated Rust as it is.
pub(super) fn is_identifier(name: &str) -> bool {
    check::names::is_identifier(name) && !check::names::is_keyword(name)
}
