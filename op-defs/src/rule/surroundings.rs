//! Compiles what rules ask about other ops: those that make an op's operands, and those around it.

use opsmith_tables::named::keep_text;

use super::expr::{Expr, Operation};
use super::scope::{Scope, check_arity, list};
use super::syntax::{Form, Syntax};
use super::term::{Kind, Parts, Term};
use super::traits::MARKER_TRAITS;
use crate::{Spanned, SpecError};

impl Scope<'_, '_> {
    /// An operand as a value, rather than as its type.
    pub(super) fn value(self, syntax: &Syntax) -> Result<Term, SpecError> {
        let term = self.term(syntax, None)?;
        match term.kind {
            Kind::Value(_) | Kind::Open => term.into_number(),
            _ => Err(term.mismatch("an operand")),
        }
    }

    /// The condition that `value` comes from an op with one of the traits `A | B`, and such a value in words.
    pub(super) fn made_by(self, value: &Expr, traits: &Syntax) -> Result<(Expr, String), SpecError> {
        let (traits, scope) = self.resolve(traits);
        let choices = if let Form::Union(choices) = &traits.form { choices } else { std::slice::from_ref(traits) };
        let (mut conditions, mut nouns) = (Vec::new(), Vec::new());
        for choice in choices {
            let choice = scope.resolve(choice).0;
            scope.require_trait(choice)?;
            let not_a_name = || SpecError::new(choice.origin, "expected the name of a trait that marks ops");
            let Form::Name(name) = &choice.form else { return Err(not_a_name()) };
            let declared = self.names.named_trait(name).map(|declared| declared.item);
            match declared {
                Some(source) => self.names.note_use(&source.name),
                None if MARKER_TRAITS.contains(&&**name) => {}
                None => return Err(not_a_name()),
            }
            let noun = declared.and_then(|source| source.message.as_ref()).map(|message| message.value.clone());
            nouns.push(noun.unwrap_or_else(|| format!("the result of an op with the trait `{name}`")));
            conditions.push(value.clone().then(Operation::MadeBy(keep_text(name))));
        }
        Ok((Expr::join(Operation::Or, &conditions), list(&nouns, "or")))
    }

    /// `maker(value).field`.
    pub(super) fn of_maker(
        self,
        maker: &Spanned<String>,
        arguments: &[Syntax],
        field: &Spanned<String>,
    ) -> Result<Parts, SpecError> {
        check_arity(&maker.value, maker.origin, arguments, 1, 1)?;
        let value = self.value(&arguments[0])?;
        let words = format!("the {} of {}", field.value.replace('_', " "), value.words);
        Ok((value.expr.then(Operation::OfMaker(keep_text(&field.value))), Kind::Open, words))
    }

    /// `outer(field)`.
    pub(super) fn outer(self, field: &Syntax) -> Result<Parts, SpecError> {
        let Form::Name(name) = &self.resolve(field).0.form else {
            return Err(SpecError::new(field.origin, "expected the name of an attribute field"));
        };
        Ok((Expr::leaf(Operation::Outer(keep_text(name))), Kind::Open, format!("the {}", name.replace('_', " "))))
    }

    /// `number_after(strings, "prefix")`.
    pub(super) fn number_after(self, strings: &Syntax, prefix: &Syntax) -> Result<Parts, SpecError> {
        let (strings, prefix) = (self.term(strings, None)?, self.term(prefix, None)?);
        if !matches!(strings.kind, Kind::List | Kind::Open) {
            return Err(strings.mismatch("a list"));
        }
        if prefix.kind != Kind::Text {
            return Err(prefix.mismatch("text"));
        }
        let words = format!("the number after {} in {}", prefix.words, strings.words);
        Ok((strings.expr.with(Operation::NumberAfter, prefix.expr), Kind::Number, words))
    }
}
