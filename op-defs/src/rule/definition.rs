//! Compiles all that one definition says, and finds which of it derives types.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use opsmith_lean::{Collection, LeanSet};

use super::condition::Worded;
use super::expr::{Expr, Operation};
use super::names::Names;
use super::scope::{Scope, check_size};
use super::syntax::{Form, Syntax, parse_rule, parse_term};
use super::{Check, Derivation, Logic, MAX_OPERATIONS, Rules, Slot, parts};
use crate::model::{Attribute, Category, Definition, Quantifier, RustPath};
use crate::{Origin, Spanned, SpecError};

pub(super) fn compile(names: &Names<'_>, definition: &Definition, errors: &mut Vec<SpecError>) -> Rules {
    let budget = Cell::new(0);
    let part_uses = RefCell::default();
    let mut scope = Scope::new(names, definition, &budget);
    scope.part_uses = Some(&part_uses);
    let mut compiler = Compiler {
        scope,
        traits: Vec::new(),
        logic: Logic::default(),
        checked: LeanSet::new(),
        last_resorts: Vec::new(),
    };
    let mut attempt = |step: &dyn Fn(&mut Compiler<'_, '_>) -> Result<(), SpecError>| {
        budget.set(MAX_OPERATIONS);
        errors.add_all(step(&mut compiler).err());
    };
    let source = &definition.source;
    for (field, text) in &source.types {
        attempt(&|compiler| compiler.add_constraint(field, text));
    }
    for text in &source.traits {
        attempt(&|compiler| compiler.add_trait(text));
    }
    for text in &source.rules {
        attempt(&|compiler| compiler.add_rule(text));
    }
    for (field, text) in &source.defaults {
        attempt(&|compiler| compiler.add_default(field, text));
    }
    for (name, text) in &source.projections {
        attempt(&|compiler| compiler.add_projection(name, text));
    }
    // Other definitions read a type's parameter through a projection of its name, if there is one.
    let has_other_sign = |it: &&Attribute| it.has_other_sign && it.field.quantifier != Quantifier::Variadic;
    for Attribute { field, .. } in definition.attributes.iter().filter(has_other_sign).filter(|_| scope.has_subject) {
        let name = Spanned { value: field.name.clone(), origin: field.origin };
        attempt(&|compiler| compiler.add_projection(&name, &name));
    }
    for text in &source.conditions {
        attempt(&|compiler| {
            let (applies, words) = compiler.scope.clause(&parse_rule(text)?)?;
            let check = compiler.check((applies.then(Operation::Not), words), text.origin)?;
            compiler.logic.conditions.push(check);
            Ok(())
        });
    }
    for (texts, is_for_vulkan) in [(&source.target_rules, false), (&source.vulkan_rules, true)] {
        for text in texts {
            attempt(&|compiler| compiler.add_target_rule(text, is_for_vulkan));
        }
    }
    if definition.hooks.infer.is_none() {
        compiler.logic.derivations.append(&mut compiler.last_resorts);
    }
    parts::check(names, part_uses.take(), &mut compiler.logic, errors);
    let mut seen = LeanSet::new();
    compiler.traits.retain(|name| seen.insert(name.clone()));
    Rules { traits: compiler.traits, logic: Arc::new(compiler.logic) }
}

struct Compiler<'a, 'n> {
    scope: Scope<'a, 'n>,
    traits: Vec<String>,
    logic: Logic,
    /// The conditions of `logic.checks`.
    checked: LeanSet<Expr>,
    /// The derivations that hold only if some type has no parameters.
    last_resorts: Vec<Derivation>,
}

impl Compiler<'_, '_> {
    /// The type of the field `name`.
    fn field_type(&self, name: &Spanned<String>) -> Result<Expr, SpecError> {
        if self.scope.field(&name.value).is_none() {
            return Err(self.scope.unknown_field(&name.value, name.origin));
        }
        Ok(self.scope.ty(&Syntax { form: Form::Name(name.value.clone()), origin: name.origin })?.expr)
    }

    fn add_constraint(&mut self, field: &Spanned<String>, text: &Spanned<String>) -> Result<(), SpecError> {
        let subject = self.field_type(field)?;
        let names = self.scope.names;
        let cached = names.compiled.borrow().get(&text.value).cloned();
        let constraint = match cached {
            Some(constraint) => constraint,
            None => {
                let constraint = self.scope.constraint(&parse_term(text)?)?;
                names.compiled.borrow_mut().insert(text.value.clone(), constraint.clone());
                constraint
            }
        };
        if let Some(only) = &constraint.only {
            self.derive(&subject, only);
        } else if let (Operation::IsType(ty @ RustPath::User(_)), Some(target)) =
            (constraint.condition.operation(), slot(&subject))
        {
            let (term, if_parameterless) = (Expr::leaf(Operation::Make(ty.clone())), Some(ty.clone()));
            self.last_resorts.push(Derivation { target, sources: Vec::new(), term, if_parameterless });
        }
        if *constraint.condition.operation() == Operation::True {
            return Ok(());
        }
        let is_variadic =
            self.scope.field(&field.value).and_then(|it| self.scope.quantifier(&it)) == Some(Quantifier::Variadic);
        let each = if is_variadic { "each of " } else { "" };
        let words = format!("{each}`{}` must be {}", field.value, constraint.one);
        self.add_check((constraint.on(subject), words), text.origin)
    }

    fn add_trait(&mut self, text: &Spanned<String>) -> Result<(), SpecError> {
        let applied = self.scope.apply_trait(&parse_term(text)?)?;
        self.traits.push(applied.name);
        self.logic.parents.extend(applied.parents);
        if let Some(equations) = &applied.usual {
            self.derive_from(equations);
        }
        applied.checks.into_iter().try_for_each(|check| self.add_check(check, text.origin))
    }

    fn add_rule(&mut self, text: &Spanned<String>) -> Result<(), SpecError> {
        self.add_check(self.scope.rule(&parse_rule(text)?)?, text.origin)
    }

    fn add_target_rule(&mut self, text: &Spanned<String>, is_for_vulkan: bool) -> Result<(), SpecError> {
        let mut rule = parse_rule(text)?;
        let code = rule.vuid.take().map(|vuid| vuid.value);
        let check = Check { code, ..self.check(self.scope.rule(&rule)?, text.origin)? };
        if is_for_vulkan { &mut self.logic.vulkan_checks } else { &mut self.logic.target_checks }.push(check);
        Ok(())
    }

    fn add_default(&mut self, field: &Spanned<String>, text: &Spanned<String>) -> Result<(), SpecError> {
        let (target, term) = (self.field_type(field)?, self.scope.ty(&parse_term(text)?)?.expr);
        check_size(&term, text.origin)?;
        if slot(&target).is_none() {
            return Err(SpecError::new(field.origin, format!("`{}` is no operand or result", field.value)));
        }
        if !self.derive(&target, &term) {
            let error = SpecError::new(text.origin, format!("this cannot give the type of `{}`", field.value));
            return Err(error.help("a default reads attributes, and the types of other fields that are always there"));
        }
        Ok(())
    }

    fn add_projection(&mut self, name: &Spanned<String>, text: &Spanned<String>) -> Result<(), SpecError> {
        if self.scope.definition.is_some_and(|definition| definition.category != Category::Type) {
            return Err(SpecError::new(name.origin, "only a type has projections"));
        }
        let term = self.scope.term(&parse_term(text)?, None)?.with_sign().expr;
        check_size(&term, text.origin)?;
        self.logic.projections.push((name.value.clone(), term));
        Ok(())
    }

    fn add_check(&mut self, (condition, words): Worded, origin: Origin) -> Result<(), SpecError> {
        // The op-level verifier takes ops with the same types and constants to have the same verdict.
        if condition.looks_around() {
            let error = SpecError::new(origin, "a rule of the op level cannot ask about other ops");
            return Err(error.help("put it in `target_rules`"));
        }
        let new = self.check((condition.clone(), words), origin)?;
        self.derive_from(&condition);
        // Two classes of one op may say the same.
        if self.checked.insert(new.condition.clone()) {
            self.logic.checks.push(new);
        }
        Ok(())
    }

    /// A check that `condition` holds, for each value of the variadic fields that it reads.
    fn check(&self, (mut condition, words): Worded, origin: Origin) -> Result<Check, SpecError> {
        check_size(&condition, origin)?;
        let lengths = self.scope.variadic_lengths(&condition);
        if !lengths.is_empty() {
            condition = Expr::join(Operation::Max, &lengths).with(Operation::Each, condition);
        }
        Ok(Check { condition, words, code: None })
    }

    /// Adds a derivation for each equation between types that must hold whatever else does.
    fn derive_from(&mut self, condition: &Expr) {
        match (condition.operation(), condition.operands()) {
            (Operation::And, parts) => parts.iter().for_each(|part| self.derive_from(part)),
            (Operation::Equal, [left, right]) => {
                self.derive(left, right);
                self.derive(right, left);
            }
            _ => {}
        }
    }

    /// Records that `target` can take the type `term`, if it is a field's type and a parser would know enough.
    fn derive(&mut self, target: &Expr, term: &Expr) -> bool {
        let Some(target) = slot(target) else { return false };
        let (mut sources, mut is_usable) = (Vec::new(), true);
        term.visit_fields(&mut |part| {
            let quantifier = self.scope.quantifier(part.operation());
            is_usable &= quantifier.is_none_or(|quantifier| quantifier == Quantifier::One);
            is_usable &= !matches!(part.operation(), Operation::OperandValue(_));
            sources.add_all(slot(part));
            true
        });
        is_usable &= !sources.contains(&target);
        if is_usable {
            self.logic.derivations.push(Derivation { target, sources, term: term.clone(), if_parameterless: None });
        }
        is_usable
    }
}

fn slot(expr: &Expr) -> Option<Slot> {
    match *expr.operation() {
        Operation::Operand(index) => Some(Slot::Operand(index)),
        Operation::Result(index) => Some(Slot::Result(index)),
        _ => None,
    }
}
