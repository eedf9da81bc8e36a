//! Compiles what rules take from dialect types: projections and parameters.
//!
//! A part that a type lacks is unknown, so a rule that names one which its field can never have is never broken.

use std::cell::LazyCell;

use opsmith_lean::{Gather, LeanMap};
use opsmith_tables::named::keep_text;

use super::expr::{Expr, Operation};
use super::names::Names;
use super::scope::Scope;
use super::syntax::{Syntax, parse_term};
use super::term::{FUNCTIONS, Kind, Parts};
use super::{Check, ForeignPart, Logic, Rules, Slot};
use crate::model::{Quantifier, RustPath};
use crate::{Spanned, SpecError};

/// The parts of memrefs, tensors and complex numbers.
const BUILT_IN_PARTS: [&str; 4] = ["layout", "space", "encoding", "part"];

/// A projection or a parameter that a rule takes from a field.
pub(super) struct PartUse {
    part: Spanned<String>,
    /// The type of the field, and the field in words.
    of: (Expr, String),
    /// Some type that the specs define has such a part.
    is_known: bool,
}

impl Scope<'_, '_> {
    /// A projection or a parameter of a dialect type.
    pub(super) fn project(self, part: &Spanned<String>, whole: &Syntax) -> Result<Parts, SpecError> {
        let name = &*part.value;
        let kind = self.kind_of_part(name)?.or(BUILT_IN_PARTS.contains(&name).then_some(Kind::Open));
        // A macro cannot see the parameters of a type that another macro defines.
        if kind.is_none() && !self.names_user_type() {
            let error = SpecError::new(part.origin, format!("no type has a projection or a parameter `{name}`"));
            return Err(self.names.suggestions.add(error, name, self.names.part_names().chain(FUNCTIONS)));
        }
        let whole = self.ty(whole)?;
        if let (Some(uses), Some(field)) = (self.part_uses, field_type(&whole.expr)) {
            let of = (field.clone(), whole.words.trim_start_matches("the type of ").to_owned());
            uses.borrow_mut().push(PartUse { part: part.clone(), of, is_known: kind.is_some() });
        }
        let noun = name.replace('_', " ");
        let owner = whole.words.trim_start_matches("the type of ");
        let words = if owner == "it" { format!("its {noun}") } else { format!("the {noun} of {owner}") };
        Ok((whole.expr.then(Operation::Project(keep_text(name))), kind.unwrap_or(Kind::Open), words))
    }

    /// Whether the definition constrains some field to a type that only rustc can see.
    fn names_user_type(self) -> bool {
        let is_users = |word: &str| {
            let is_unknown = word.starts_with(char::is_uppercase) && self.names.constraint(word).is_none();
            word.contains("::") || self.names.rust_paths && is_unknown
        };
        let Some(definition) = self.definition else { return false };
        definition
            .source
            .types
            .iter()
            .any(|(_, text)| text.value.split(|it: char| !it.is_alphanumeric() && it != ':').any(is_users))
    }

    /// What the part `name` gives, if any type has it.
    fn kind_of_part(self, name: &str) -> Result<Option<Kind>, SpecError> {
        // Inside a projection the answer depends on which one it is.
        if self.definition.is_some_and(|own| !own.source.projections.is_empty()) {
            return self.find_kind_of_part(name);
        }
        if let Some(known) = self.names.part_kinds.borrow().get(name) {
            return Ok(known.clone());
        }
        let kind = self.find_kind_of_part(name)?;
        self.names.part_kinds.borrow_mut().insert(name.to_owned(), kind.clone());
        Ok(kind)
    }

    fn find_kind_of_part(self, name: &str) -> Result<Option<Kind>, SpecError> {
        let mut found = None;
        for &definition in self.names.types_with(name) {
            let parameter = definition.attributes.iter().find(|parameter| parameter.field.name == name);
            let projection = definition.source.projections.iter().find(|(key, _)| key.value == name);
            let kind = match (projection, parameter) {
                // A projection may be defined by the same projection of a part. Its own mistakes are reported at it.
                (Some(_), _) if self.definition.is_some_and(|own| std::ptr::eq(own, definition)) => Kind::Open,
                (Some((_, text)), _) => {
                    let mut scope = self.outside().enter(text.origin)?;
                    (scope.definition, scope.has_subject) = (Some(definition), true);
                    match parse_term(text) {
                        Ok(syntax) if !text.value.contains(&format!("{name}(")) => {
                            scope.term(&syntax, None).map_or(Kind::Open, |term| term.with_sign().kind)
                        }
                        _ => continue,
                    }
                }
                (None, Some(parameter)) if parameter.field.quantifier == Quantifier::Variadic => Kind::List,
                (None, Some(parameter)) => Kind::of_attribute(&parameter.kind),
                (None, None) => continue,
            };
            found = match found {
                None | Some(Kind::Open) => Some(kind),
                Some(earlier) if earlier == kind || kind == Kind::Open => Some(earlier),
                Some(_) => return Ok(Some(Kind::Open)),
            };
        }
        Ok(found)
    }
}

/// Reports the uses that the specs show to be wrong, and leaves to rustc those of types that only it can see.
pub(super) fn check(names: &Names<'_>, uses: Vec<PartUse>, logic: &mut Logic, errors: &mut Vec<SpecError>) {
    if uses.is_empty() {
        return;
    }
    let mut constraints = LeanMap::new();
    for check in &logic.checks {
        let condition = match (check.condition.operation(), check.condition.operands()) {
            (Operation::Each, [_, each]) => each,
            _ => &check.condition,
        };
        if let (Operation::Is, [subject, constraint]) = (condition.operation(), condition.operands()) {
            constraints.entry(subject).or_insert_with(|| allowed_types(constraint));
        }
    }
    let named = LazyCell::new(|| user_types(&logic.checks));
    let mut foreign_parts = Vec::new();
    for PartUse { part, of: (field, words), is_known } in uses {
        let types = match constraints.get(&field) {
            Some(Some(types)) => types,
            // The field may have any type, and the part is meant for one that the other rules name.
            _ if !is_known && !named.is_empty() => &named,
            _ => continue,
        };
        if types.is_empty() && BUILT_IN_PARTS.contains(&&*part.value)
            || types.iter().any(|ty| names.has_part(ty, &part.value))
        {
            continue;
        }
        let owners: Vec<_> = types.iter().filter(|ty| matches!(ty, RustPath::User(_))).map(|&ty| ty.clone()).gather();
        let message = format!("no type that {words} may have has a projection or a parameter `{}`", part.value);
        if owners.is_empty() {
            errors.push(SpecError::new(part.origin, message));
        } else {
            foreign_parts.push(ForeignPart { owners, name: part, message });
        }
    }
    logic.foreign_parts = foreign_parts;
}

impl Rules {
    /// The dialect type that the constraint of a required field asks for, if it allows no other type.
    pub(crate) fn dialect_type_of(&self, field: Slot) -> Option<RustPath> {
        fn only(constraint: &Expr) -> Option<&RustPath> {
            match (constraint.operation(), constraint.operands()) {
                (Operation::IsType(ty), _) => Some(ty),
                (Operation::And, [left, right]) => only(left).or_else(|| only(right)),
                _ => None,
            }
        }
        let field = match field {
            Slot::Operand(index) => Operation::Operand(index),
            Slot::Result(index) => Operation::Result(index),
        };
        self.logic.checks.iter().find_map(|check| match (check.condition.operation(), check.condition.operands()) {
            (Operation::Is, [subject, constraint]) if *subject.operation() == field => only(constraint).cloned(),
            _ => None,
        })
    }
}

/// What gives the type of the whole field, where `expr` gives that of the field or of one of its values.
fn field_type(expr: &Expr) -> Option<&Expr> {
    match (expr.operation(), expr.operands()) {
        (Operation::Operand(_) | Operation::Result(_) | Operation::Attribute(_), _) => Some(expr),
        (Operation::At, [field, _]) => field_type(field),
        _ => None,
    }
}

/// The dialect types that may meet `constraint`, if it says.
fn allowed_types(constraint: &Expr) -> Option<Vec<&RustPath>> {
    match (constraint.operation(), constraint.operands()) {
        (Operation::IsType(ty), _) => Some(vec![ty]),
        (Operation::Or, [left, right]) => Some([allowed_types(left)?, allowed_types(right)?].concat()),
        (Operation::And, [left, right]) => allowed_types(left).or_else(|| allowed_types(right)),
        (Operation::True, _) | (_, [_, ..]) => None,
        (_, []) => Some(Vec::new()),
    }
}

fn user_types(checks: &[Check]) -> Vec<&RustPath> {
    let (mut types, mut pending): (Vec<&RustPath>, Vec<_>) =
        (Vec::new(), checks.iter().map(|it| &it.condition).gather());
    while let Some(expr) = pending.pop() {
        pending.extend(expr.operands());
        if let Operation::IsType(ty) | Operation::Make(ty) = expr.operation()
            && matches!(ty, RustPath::User(_))
            && !types.contains(&ty)
        {
            types.push(ty);
        }
    }
    types
}
