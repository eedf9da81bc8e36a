//! The lower-case names that a rule can see: a definition's fields, and the parameters of what it is expanded from.

use std::cell::{Cell, RefCell};

use opsmith_lean::{Collection, Gather};

use super::expr::{Expr, Operation};
use super::names::Names;
use super::parts::PartUse;
use super::syntax::{Form, Syntax};
use super::{MAX_NESTING, MAX_OPERATIONS};
use crate::model::{Definition, Field, Quantifier};
use crate::{Origin, Spanned, SpecError};

/// Where a piece of syntax is compiled.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a, 'n> {
    pub(super) names: &'a Names<'n>,
    /// Whose fields are visible. A named constraint sees none.
    pub(super) definition: Option<&'a Definition>,
    /// Whether `self` names a type.
    pub(super) has_subject: bool,
    /// How much more one rule may compile. Constraints that each use another twice would otherwise take forever.
    budget: &'a Cell<usize>,
    /// Where to note the parts that the definition's own rules take from its fields.
    pub(super) part_uses: Option<&'a RefCell<Vec<PartUse>>>,
    depth: usize,
    expansion: Option<&'a Expansion<'a, 'n>>,
}

/// A use of a named constraint or trait.
struct Expansion<'a, 'n> {
    parameters: &'a [Spanned<String>],
    arguments: &'a [Syntax],
    caller: Scope<'a, 'n>,
}

/// A named constraint or trait, at the place where it is used.
pub(super) struct Use<'a> {
    pub(super) name: &'a str,
    pub(super) origin: Origin,
    pub(super) parameters: &'a [Spanned<String>],
    pub(super) arguments: &'a [Syntax],
    /// Its text is not the user's, so errors must point at the use.
    pub(super) in_base: bool,
}

impl<'a, 'n> Scope<'a, 'n> {
    pub(super) fn new(names: &'a Names<'n>, definition: &'a Definition, budget: &'a Cell<usize>) -> Self {
        let has_subject = definition.category == crate::model::Category::Type;
        Scope { definition: Some(definition), has_subject, ..Scope::without_fields(names, budget) }
    }

    pub(super) fn without_fields(names: &'a Names<'n>, budget: &'a Cell<usize>) -> Self {
        Scope { names, definition: None, has_subject: false, budget, part_uses: None, depth: 0, expansion: None }
    }

    /// The length of each variadic field whose values `expr` speaks of one by one.
    pub(super) fn variadic_lengths(self, expr: &Expr) -> Vec<Expr> {
        let mut lengths = Vec::new();
        expr.visit_fields(&mut |part| {
            let is_variadic = |field: &Expr| self.quantifier(field.operation()) == Some(Quantifier::Variadic);
            match (part.operation(), part.operands()) {
                (Operation::At, [_, index]) => lengths.extend(self.variadic_lengths(index)),
                (Operation::Len | Operation::Present, [field]) if is_variadic(field) => {}
                _ if is_variadic(part) => lengths.push(part.clone().then(Operation::Len)),
                _ => return true,
            }
            false
        });
        lengths
    }

    /// The scope for the parts of `syntax`, or an error if that passes a limit.
    pub(super) fn enter(self, origin: Origin) -> Result<Self, SpecError> {
        let Some(left) = self.budget.get().checked_sub(1) else { return Err(too_large(origin)) };
        self.budget.set(left);
        if self.depth > 2 * MAX_NESTING {
            let message = format!("with named constraints expanded, this nests deeper than {} levels", 2 * MAX_NESTING);
            return Err(SpecError::new(origin, message).help("does a constraint or a projection use itself?"));
        }
        Ok(Scope { depth: self.depth + 1, ..self })
    }

    /// This scope with no parameters in sight.
    pub(super) fn outside(self) -> Self {
        Scope { expansion: None, part_uses: None, ..self }
    }

    /// Compiles the body of a named constraint or trait with its parameters bound.
    pub(super) fn expand<T>(
        self,
        used: &Use<'_>,
        body: impl FnOnce(Scope<'_, 'n>) -> Result<T, SpecError>,
    ) -> Result<T, SpecError> {
        let Use { name, origin, parameters, arguments, in_base } = *used;
        check_arity(name, origin, arguments, parameters.len(), parameters.len())?;
        let expansion = Expansion { parameters, arguments, caller: self };
        body(Scope { expansion: Some(&expansion), part_uses: None, ..self }).map_err(|error| {
            let in_arguments = arguments.iter().any(|argument| contains(argument.origin, error.origin));
            if in_base && !in_arguments {
                SpecError { origin, message: format!("in `{name}`: {}", error.message), ..error }
            } else {
                error
            }
        })
    }

    /// What `syntax` stands for and where that was written, if it is a parameter; else itself.
    pub(super) fn resolve<'s>(self, mut syntax: &'s Syntax) -> (&'s Syntax, Self)
    where
        'a: 's,
    {
        let mut scope = self;
        while let (Form::Name(name), Some(expansion)) = (&syntax.form, scope.expansion) {
            let Some(index) = expansion.parameters.iter().position(|parameter| parameter.value == *name) else { break };
            (syntax, scope) = (&expansion.arguments[index], expansion.caller);
        }
        (syntax, Scope { depth: self.depth, ..scope })
    }

    /// `message` with each `{parameter}` replaced by its argument.
    pub(super) fn fill(self, message: &str) -> String {
        let mut message = message.to_owned();
        if let Some(expansion) = self.expansion {
            for (parameter, argument) in expansion.parameters.iter().zip(expansion.arguments) {
                let placeholder = format!("{{{}}}", parameter.value);
                if message.contains(&placeholder) {
                    let words = expansion.caller.spell(argument);
                    // Only a name belongs in backticks. Words bring their own.
                    if words.contains(' ') {
                        message = message.replace(&format!("`{placeholder}`"), &placeholder);
                    }
                    message = message.replace(&placeholder, &words);
                }
            }
        }
        message
    }

    /// An argument as a message shows it.
    fn spell(self, syntax: &Syntax) -> String {
        let (syntax, scope) = self.resolve(syntax);
        let spell_all = |items: &[Syntax]| items.iter().map(|item| scope.spell(item)).gather::<Vec<_>>();
        match &syntax.form {
            Form::Name(name) if scope.names.constraint(name).is_none() => name.clone(),
            Form::Text(text) => text.clone(),
            Form::Number(number) => number.to_string(),
            Form::List(items) | Form::Union(items) => list(&spell_all(items), "or"),
            Form::Name(_) | Form::Generic(..) => scope.constraint(syntax).map(|it| it.one).unwrap_or_default(),
            _ => scope.term(syntax, None).map(|term| term.words).unwrap_or_default(),
        }
    }

    /// The operation that reads the field `name`.
    pub(super) fn field(self, name: &str) -> Option<Operation> {
        let definition = self.definition?;
        let is_named = |field: &Field| field.name == name;
        (definition.operands.iter().position(|operand| is_named(&operand.field)).map(Operation::Operand))
            .or_else(|| definition.results.iter().position(is_named).map(Operation::Result))
            .or_else(|| definition.attributes.iter().position(|it| is_named(&it.field)).map(Operation::Attribute))
    }

    /// The quantifier of the field that `operation` reads.
    pub(super) fn quantifier(self, operation: &Operation) -> Option<Quantifier> {
        let definition = self.definition?;
        Some(match *operation {
            Operation::Operand(index) | Operation::OperandValue(index) => definition.operands[index].field.quantifier,
            Operation::Result(index) => definition.results[index].quantifier,
            Operation::Attribute(index) => definition.attributes[index].field.quantifier,
            _ => return None,
        })
    }

    pub(super) fn unknown_field(self, name: &str, origin: Origin) -> SpecError {
        let mut names: Vec<&str> = Vec::new();
        let message = match self.definition {
            Some(definition) => {
                names.add_all(definition.operands.iter().map(|operand| &*operand.field.name));
                names.add_all(definition.attributes.iter().map(|attribute| &*attribute.field.name));
                names.add_all(definition.results.iter().map(|result| &*result.name));
                format!("`{}` has no field `{name}`", definition.name)
            }
            None => {
                names.push("self");
                format!("`{name}` is not a parameter of this constraint")
            }
        };
        names.add_all(self.expansion.iter().flat_map(|it| it.parameters).map(|parameter| &*parameter.value));
        let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).gather();
        let error = SpecError::new(origin, message);
        let error = if names.is_empty() { error } else { error.help(format!("there is {}", list(&quoted, "and"))) };
        error.suggest(name, names)
    }
}

pub(super) fn check_arity(
    name: &str,
    origin: Origin,
    arguments: &[Syntax],
    least: usize,
    most: usize,
) -> Result<(), SpecError> {
    if (least..=most).contains(&arguments.len()) {
        return Ok(());
    }
    let wanted = match (least, most) {
        (0, 0) => "no arguments".to_owned(),
        (1, 1) => "1 argument".to_owned(),
        (_, usize::MAX) => format!("{least} or more arguments"),
        _ if least == most => format!("{least} arguments"),
        _ => format!("{least} to {most} arguments"),
    };
    Err(SpecError::new(origin, format!("`{name}` takes {wanted}, but is given {}", arguments.len())))
}

pub(super) fn check_size(expr: &Expr, origin: Origin) -> Result<(), SpecError> {
    if expr.size() > MAX_OPERATIONS { Err(too_large(origin)) } else { Ok(()) }
}

fn too_large(origin: Origin) -> SpecError {
    SpecError::new(origin, format!("with named constraints expanded, this has more than {MAX_OPERATIONS} operations"))
}

fn contains(outer: Origin, inner: Origin) -> bool {
    outer.source == inner.source && outer.start <= inner.start && inner.end <= outer.end
}

/// "a, b or c".
pub(super) fn list(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} {conjunction} {last}", most.join(", ")),
    }
}
