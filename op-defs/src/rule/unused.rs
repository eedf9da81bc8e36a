//! Checks the classes, constraints and traits that nothing uses, as far as that can be done without fields.

use std::cell::Cell;

use opsmith_lean::Collection;

use super::MAX_OPERATIONS;
use super::names::Names;
use super::scope::Scope;
use super::syntax::{Form, Syntax, parse_rule, parse_term};
use crate::model::{Dialect, Source};
use crate::{Spanned, SpecError};

/// Call this once all definitions are compiled, so that `names` knows what they used.
pub(super) fn check(names: &Names<'_>, dialect: &Dialect, classes: &[Source], errors: &mut Vec<SpecError>) {
    let budget = Cell::new(0);
    let mut checker =
        Checker { scope: Scope::without_fields(names, &budget), budget: &budget, parameters: &[], errors };
    for source in &dialect.constraints {
        if names.is_used(&source.name) {
            continue;
        }
        checker.parameters = &source.parameters;
        if source.parameters.is_empty() {
            checker.constraint(&Syntax { form: Form::Name(source.name.value.clone()), origin: source.name.origin });
        } else {
            if let Some(text) = &source.is {
                checker.constraint_text(text);
            }
        }
        for text in &source.rules {
            checker.rule(text);
        }
    }
    for source in &dialect.traits {
        if !names.is_used(&source.name) {
            checker.parameters = &source.parameters;
            for text in &source.rules {
                checker.rule(text);
            }
        }
    }
    checker.parameters = &[];
    for class in classes {
        for (_, text) in &class.types {
            checker.constraint_text(text);
        }
        for text in &class.traits {
            checker.errors.add_all(parse_term(text).and_then(|syntax| checker.scope.require_trait(&syntax)).err());
        }
        let rules = [&class.rules, &class.conditions, &class.target_rules, &class.vulkan_rules];
        for text in rules.into_iter().flatten() {
            checker.rule(text);
        }
        let terms = class.defaults.iter().chain(&class.projections);
        checker.errors.add_all(terms.filter_map(|(_, text)| parse_term(text).err()));
    }
}

struct Checker<'a, 'n> {
    scope: Scope<'a, 'n>,
    budget: &'a Cell<usize>,
    /// The names that may stand for anything.
    parameters: &'a [Spanned<String>],
    errors: &'a mut Vec<SpecError>,
}

impl Checker<'_, '_> {
    fn rule(&mut self, text: &Spanned<String>) {
        match parse_rule(text) {
            Ok(rule) => rule.premise.iter().chain([&rule.condition]).for_each(|condition| self.condition(condition)),
            Err(error) => self.errors.push(error),
        }
    }

    fn condition(&mut self, syntax: &Syntax) {
        match &syntax.form {
            Form::Not(inner) => self.condition(inner),
            Form::And(parts) | Form::Or(parts) => parts.iter().for_each(|part| self.condition(part)),
            Form::Relation("is", _, constraint) => self.constraint(constraint),
            _ => {}
        }
    }

    fn constraint_text(&mut self, text: &Spanned<String>) {
        match parse_term(text) {
            Ok(syntax) => self.constraint(&syntax),
            Err(error) => self.errors.push(error),
        }
    }

    /// Compiles each part of a constraint that has no parameter in it.
    fn constraint(&mut self, syntax: &Syntax) {
        if !self.has_parameter(syntax) {
            self.budget.set(MAX_OPERATIONS);
            return self.errors.add_all(self.scope.constraint(syntax).err());
        }
        match &syntax.form {
            Form::Union(choices) => choices.iter().for_each(|choice| self.constraint(choice)),
            Form::Generic(name, _) if self.scope.names.constraint(&name.value).is_none() => {
                self.errors.add_all(self.scope.user_type(&name.value, name.origin).err());
            }
            _ => {}
        }
    }

    fn has_parameter(&self, syntax: &Syntax) -> bool {
        match &syntax.form {
            Form::Name(name) => self.parameters.iter().any(|parameter| parameter.value == *name),
            Form::Generic(_, parts) | Form::Union(parts) => parts.iter().any(|part| self.has_parameter(part)),
            _ => false,
        }
    }
}
