//! Compiles traits: markers that the verifier and passes know, shorthand for rules, and those that specs define.

use opsmith_lean::{Collection, Gather};

use super::condition::Worded;
use super::expr::{Expr, Operation};
use super::names::{Declared, parse_rules};
use super::scope::{Scope, Use, check_arity, list};
use super::syntax::{Form, Syntax};
use crate::model::Quantifier;
use crate::{Origin, SpecError};

/// The built-in traits that take no arguments and stand for no rules: `opsmith-ir` gives them their meaning.
pub const MARKER_TRAITS: [&str; 33] = [
    "Terminator",
    "NoTerminator",
    "SingleBlock",
    "NoRegionArguments",
    "IsolatedFromAbove",
    "GraphRegion",
    "AttrSizedOperandSegments",
    "SameVariadicOperandSize",
    "AttrSizedResultSegments",
    "SameVariadicResultSize",
    "SuccessorOperandsInFields",
    "NameInDictionary",
    "SymbolByName",
    "UsesSymbolsByName",
    "StrictMlir",
    "HiddenShape",
    "Symbol",
    "SymbolTable",
    "FunctionLike",
    "ReturnLike",
    "InModuleScope",
    "InFunctionScope",
    "Alias",
    "ConstantLike",
    "MakesConstants",
    "SpecConstantLike",
    "CallLike",
    "Unregistered",
    "VerifiedByTypes",
    "SpelledByTypes",
    "OptionalParameters",
    "Pure",
    "Commutative",
];

const SHORTHAND_TRAITS: [&str; 7] = [
    "HasParent",
    "AllTypesMatch",
    "AllElementTypesMatch",
    "SameOperandsAndResultType",
    "CompatibleOperandsAndResultType",
    "SameOperandsAndResultShape",
    "SameTypeOperands",
];

/// What one trait adds to a definition.
#[derive(Default)]
pub(super) struct Applied {
    pub(super) name: String,
    pub(super) parents: Vec<String>,
    pub(super) checks: Vec<Worded>,
    /// Equations that give the types which are left out, though they need not hold.
    pub(super) usual: Option<Expr>,
}

impl Scope<'_, '_> {
    pub(super) fn apply_trait(self, syntax: &Syntax) -> Result<Applied, SpecError> {
        self.require_trait(syntax)?;
        let (name, origin, arguments) = name_and_arguments(syntax)?;
        let mut applied = Applied { name: name.to_owned(), ..Applied::default() };
        if let Some(Declared { item: source, in_base }) = self.names.named_trait(name) {
            self.names.note_use(&source.name);
            let used = Use { name, origin, parameters: &source.parameters, arguments, in_base };
            applied.checks = self.expand(&used, |scope| {
                let rules = parse_rules(&source.rules)?;
                let checks = rules.iter().map(|rule| scope.rule(rule)).gather::<Result<Vec<_>, _>>()?;
                let Some(message) = source.message.as_ref().filter(|_| !checks.is_empty()) else { return Ok(checks) };
                let conditions: Vec<Expr> = checks.into_iter().map(|(condition, _)| condition).gather();
                Ok(vec![(Expr::join(Operation::And, &conditions), scope.fill(&message.value))])
            })?;
        } else if name == "HasParent" {
            check_arity(name, origin, arguments, 1, usize::MAX)?;
            applied.parents = arguments.iter().map(mnemonic).gather::<Result<_, _>>()?;
        } else if SHORTHAND_TRAITS.contains(&name) {
            let mut check = self.sameness(name, origin, arguments)?;
            if let (Some((equations, _)), "CompatibleOperandsAndResultType") = (&mut check, name) {
                applied.usual = Some(equations.clone());
                *equations = loosened(equations);
            }
            applied.checks.add_all(check);
        } else {
            check_arity(name, origin, arguments, 0, 0)?;
        }
        Ok(applied)
    }

    /// Checks that there is a trait of the name in `syntax`.
    pub(super) fn require_trait(self, syntax: &Syntax) -> Result<(), SpecError> {
        let (name, origin, _) = name_and_arguments(syntax)?;
        let built_in = MARKER_TRAITS.into_iter().chain(SHORTHAND_TRAITS);
        if self.names.named_trait(name).is_some() || built_in.clone().any(|known| known == name) {
            return Ok(());
        }
        let error = SpecError::new(origin, format!("there is no trait `{name}`"));
        Err(self.names.suggestions.add(error, name, self.names.trait_names().chain(built_in)))
    }

    /// The traits that want several fields to have the same type, element type or shape.
    fn sameness(self, name: &str, origin: Origin, arguments: &[Syntax]) -> Result<Option<Worded>, SpecError> {
        let mut members: Vec<Worded> = Vec::new();
        if name.starts_with("All") {
            check_arity(name, origin, arguments, 2, usize::MAX)?;
            for argument in arguments {
                members.push(self.ty(argument).map(|term| (term.expr, term.words))?);
            }
        } else if let Some(definition) = self.definition {
            check_arity(name, origin, arguments, 0, 0)?;
            let member = |operation: Operation, name: &str| (Expr::leaf(operation), format!("`{name}`"));
            let operands = definition.operands.iter().enumerate();
            members.add_all(operands.map(|(index, operand)| member(Operation::Operand(index), &operand.field.name)));
            let results = definition.results.iter().enumerate().filter(|_| name != "SameTypeOperands");
            members.add_all(results.map(|(index, result)| member(Operation::Result(index), &result.name)));
        }
        let (noun, projection) = match name {
            "AllElementTypesMatch" => ("element type", Some(Operation::Element)),
            "SameOperandsAndResultShape" => ("shape", Some(Operation::Shape)),
            _ => ("type", None),
        };
        let project = |member: Expr| projection.iter().cloned().fold(member, Expr::then);
        let (members, words): (Vec<Expr>, Vec<String>) = members.into_iter().unzip();

        // All are compared with one that is always there or, failing that, with the first value of each.
        let is_required = |member: &&Expr| self.quantifier(member.operation()).is_none_or(|it| it == Quantifier::One);
        let first_value = |member: &Expr| member.clone().with(Operation::At, Expr::leaf(Operation::Number(0)));
        let anchors = match members.iter().find(is_required) {
            Some(required) => vec![required.clone()],
            None => members.iter().map(first_value).gather(),
        };
        let mut equations = Vec::new();
        for anchor in anchors {
            let others = members.iter().filter(|member| member.identity() != anchor.identity());
            equations
                .add_all(others.map(|other| project(other.clone()).with(Operation::Equal, project(anchor.clone()))));
        }
        let words = format!("{} must have the same {noun}", list(&words, "and"));
        Ok((!equations.is_empty()).then(|| (Expr::join(Operation::And, &equations), words)))
    }
}

/// `equations` between types, each of which also holds for builtin types of one element and shapes that may be the same.
fn loosened(equations: &Expr) -> Expr {
    let (left, right) = (&equations.operands()[0], &equations.operands()[1]);
    if *equations.operation() == Operation::And {
        return loosened(left).with(Operation::And, loosened(right));
    }
    let shaped = [Operation::IsKind("ranked"), Operation::IsTensor, Operation::IsMemRef].map(Expr::leaf);
    let is_shaped = |ty: &Expr| ty.clone().with(Operation::Is, Expr::join(Operation::Or, &shaped));
    let agree = |part: Operation| left.clone().then(part.clone()).with(Operation::Equal, right.clone().then(part));
    let conditions = [is_shaped(left), is_shaped(right), agree(Operation::Element), agree(Operation::Shape)];
    equations.clone().with(Operation::Or, Expr::join(Operation::And, &conditions))
}

fn name_and_arguments(syntax: &Syntax) -> Result<(&str, Origin, &[Syntax]), SpecError> {
    match &syntax.form {
        Form::Name(name) => Ok((name, syntax.origin, &[])),
        Form::Call(name, arguments) => Ok((&name.value, name.origin, arguments)),
        _ => Err(SpecError::new(syntax.origin, "expected a trait, such as `Pure` or `AllTypesMatch(a, b)`")),
    }
}

/// An op's name, in quotes or as `dialect.op`.
fn mnemonic(syntax: &Syntax) -> Result<String, SpecError> {
    match &syntax.form {
        Form::Name(name) | Form::Text(name) => Ok(name.clone()),
        Form::Dot(prefix, last) => Ok(format!("{}.{}", mnemonic(prefix)?, last.value)),
        _ => Err(SpecError::new(syntax.origin, "expected the mnemonic of an op, such as `func.func`")),
    }
}
