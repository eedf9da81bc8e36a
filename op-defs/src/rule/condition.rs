//! Compiles conditions, and puts them into words.

use opsmith_lean::{Gather, LeanSet};

use super::expr::{Expr, Operation};
use super::scope::{Scope, check_arity, list};
use super::syntax::{Form, RuleSyntax, Syntax};
use super::term::{Kind, Term};
use crate::model::{Quantifier, RustPath};
use crate::{Spanned, SpecError};

/// A condition, and how it reads.
pub(super) type Worded = (Expr, String);

/// How a condition is put into words.
#[derive(Clone, Copy)]
struct Voice {
    /// "must be", not "is".
    demands: bool,
    /// The words say the opposite of the condition, because a `not` encloses it.
    negated: bool,
}

impl Voice {
    const DEMAND: Voice = Voice { demands: true, negated: false };
    const STATE: Voice = Voice { demands: false, negated: false };

    fn negate(self) -> Voice {
        Voice { negated: !self.negated, ..self }
    }

    fn be(self, subject: &str, complement: &str) -> String {
        let verb = match (self.demands, self.negated) {
            (true, false) => "must be",
            (true, true) => "must not be",
            (false, false) => "is",
            (false, true) => "is not",
        };
        format!("{subject} {verb} {complement}")
    }
}

impl Scope<'_, '_> {
    /// A rule, worded as a demand.
    pub(super) fn rule(self, rule: &RuleSyntax) -> Result<Worded, SpecError> {
        self.rule_in(rule, Voice::DEMAND)
    }

    /// A rule, worded as a clause that describes a type.
    pub(super) fn clause(self, rule: &RuleSyntax) -> Result<Worded, SpecError> {
        self.rule_in(rule, Voice::STATE)
    }

    fn rule_in(self, rule: &RuleSyntax, voice: Voice) -> Result<Worded, SpecError> {
        if let Some(vuid) = &rule.vuid {
            return Err(SpecError::new(vuid.origin, "only `target_rules` and `vulkan_rules` have a VUID"));
        }
        let premise = rule.premise.as_ref().map(|premise| self.condition(premise, Voice::STATE)).transpose()?;
        let (mut condition, mut words) = self.condition(&rule.condition, voice)?;
        if let Some((premise, premise_words)) = premise {
            condition = premise.then(Operation::Not).with(Operation::Or, condition);
            words = format!("when {premise_words}, {words}");
        }
        Ok((condition, rule.message.as_ref().map_or(words, |message| self.fill(message))))
    }

    fn condition(self, syntax: &Syntax, voice: Voice) -> Result<Worded, SpecError> {
        let scope = self.enter(syntax.origin)?;
        match &syntax.form {
            Form::Not(inner) => {
                scope.condition(inner, voice.negate()).map(|(it, words)| (it.then(Operation::Not), words))
            }
            Form::And(parts) | Form::Or(parts) => {
                let is_and = matches!(syntax.form, Form::And(_));
                let (mut conditions, mut clauses) = (Vec::new(), Vec::new());
                for part in parts {
                    let (condition, words) = scope.condition(part, voice)?;
                    let is_compound = matches!(part.form, Form::And(_) | Form::Or(_));
                    conditions.push(condition);
                    clauses.push(if is_compound { format!("({words})") } else { words });
                }
                let words = clauses.join(if is_and == voice.negated { " or " } else { " and " });
                Ok((Expr::join(if is_and { Operation::And } else { Operation::Or }, &conditions), words))
            }
            Form::Relation("is", subject, constraint) => {
                let (subject, constraint) = (scope.ty(subject)?, scope.constraint(constraint)?);
                Ok((constraint.on(subject.expr), voice.be(&subject.words, &constraint.one)))
            }
            Form::Relation("in", subject, choices) => scope.membership(subject, choices, voice),
            Form::Relation("==", left, right) => scope.equation(left, right, voice),
            Form::Relation("!=", left, right) => {
                scope.equation(left, right, voice.negate()).map(|(it, words)| (it.then(Operation::Not), words))
            }
            Form::Relation(relation, left, right) => scope.ordering(relation, left, right, voice),
            Form::Call(name, arguments) if PREDICATES.contains(&&*name.value) => {
                scope.predicate(name, arguments, voice)
            }
            Form::Call(name, _) if !voice.negated && scope.names.named_trait(&name.value).is_some() => {
                let (conditions, clauses): (Vec<_>, Vec<_>) = scope.apply_trait(syntax)?.checks.into_iter().unzip();
                Ok((Expr::join(Operation::And, &conditions), clauses.join(", and ")))
            }
            form => {
                let error = SpecError::new(syntax.origin, "expected a condition, found a term")
                    .help("compare it with `==`, `<` or `in`, or test its type with `is`");
                Err(if let Form::Call(name, _) = form { error.suggest(&name.value, PREDICATES) } else { error })
            }
        }
    }

    /// Both sides of a comparison. A bare name may be an enumerant, so the other side goes first.
    fn sides(self, left: &Syntax, right: &Syntax) -> Result<(Term, Term), SpecError> {
        let (resolved, scope) = self.resolve(left);
        if matches!(&resolved.form, Form::Name(name) if name != "self" && scope.field(name).is_none())
            && let Ok(right) = self.term(right, None)
        {
            return Ok((self.term(left, Some(&right.kind))?, right));
        }
        let left = self.term(left, None)?;
        let right = self.term(right, Some(&left.kind))?;
        Ok((left, right))
    }

    fn equation(self, left: &Syntax, right: &Syntax, voice: Voice) -> Result<Worded, SpecError> {
        let (left, right) = self.sides(left, right)?;
        let words = voice.be(&left.words, &right.words);
        let lengths = [&left, &right].map(|side| self.variadic_lengths(&side.expr));
        Ok(in_step((equal(left, right)?, words), lengths))
    }

    fn membership(self, subject: &Syntax, choices: &Syntax, voice: Voice) -> Result<Worded, SpecError> {
        let subject = self.term(subject, None)?;
        let (choices, scope) = self.resolve(choices);
        let (Form::List(items) | Form::Union(items)) = &choices.form else {
            return Err(SpecError::new(choices.origin, "expected a list, such as `[2, 3, 4]`"));
        };
        if items.is_empty() {
            return Err(SpecError::new(choices.origin, "nothing is in an empty list"));
        }
        let (mut conditions, mut words) = (Vec::new(), Vec::new());
        for item in items {
            let choice = scope.term(item, Some(&subject.kind))?;
            words.push(choice.words.clone());
            conditions.push(equal(subject.clone(), choice)?);
        }
        Ok((Expr::join(Operation::Or, &conditions), voice.be(&subject.words, &list(&words, "or"))))
    }

    fn ordering(self, relation: &str, left: &Syntax, right: &Syntax, voice: Voice) -> Result<Worded, SpecError> {
        let (left, right) = self.sides(left, right)?;
        let (left, right) = (left.into_number()?, right.into_number()?);
        let lengths = [&left, &right].map(|side| self.variadic_lengths(&side.expr));
        let (condition, phrase) = match relation {
            "<" => (left.expr.with(Operation::Less, right.expr), "less than"),
            ">" => (right.expr.with(Operation::Less, left.expr), "greater than"),
            "<=" => (right.expr.with(Operation::Less, left.expr).then(Operation::Not), "at most"),
            _ => (left.expr.with(Operation::Less, right.expr).then(Operation::Not), "at least"),
        };
        Ok(in_step((condition, voice.be(&left.words, &format!("{phrase} {}", right.words))), lengths))
    }

    fn predicate(self, name: &Spanned<String>, arguments: &[Syntax], voice: Voice) -> Result<Worded, SpecError> {
        let arity = if matches!(&*name.value, "has" | "made_by") { 2 } else { 1 };
        check_arity(&name.value, name.origin, arguments, arity, arity)?;
        let subject = self.term(&arguments[0], None)?;
        match &*name.value {
            "present" => {
                let is_field = self.quantifier(subject.expr.operation());
                let is_parameter = matches!(subject.expr.operation(), Operation::Project(_));
                if !is_parameter && !matches!(is_field, Some(Quantifier::Optional | Quantifier::Variadic)) {
                    return Err(SpecError::new(subject.origin, format!("{} is not optional", subject.words)));
                }
                Ok((subject.expr.then(Operation::Present), voice.be(&subject.words, "present")))
            }
            "constant" => {
                let value = subject.into_number()?;
                Ok((value.expr.then(Operation::Constant), voice.be(&value.words, "a constant")))
            }
            "fixed" => {
                let value = subject.into_number()?;
                Ok((value.expr.then(Operation::Fixed), voice.be(&value.words, "a plain number constant")))
            }
            "argument" => {
                let value = self.value(&arguments[0])?;
                Ok((value.expr.then(Operation::Argument), voice.be(&value.words, "a parameter")))
            }
            "made_by" => {
                let value = self.value(&arguments[0])?;
                let (condition, noun) = self.made_by(&value.expr, &arguments[1])?;
                Ok((condition, voice.be(&value.words, &noun)))
            }
            _ => {
                let mask = subject.into_number()?;
                if let Kind::Enum(of) = &mask.kind
                    && !of.is_mask
                    && !matches!(of.path, RustPath::User(_))
                {
                    let error = SpecError::new(mask.origin, format!("`{}` is not a mask", of.name));
                    return Err(error.help("compare an enumerant with `==`"));
                }
                let bits = self.term(&arguments[1], Some(&mask.kind))?.into_number()?;
                Ok((
                    mask.expr.with(Operation::Has, bits.expr),
                    voice.be(&bits.words, &format!("set in {}", mask.words)),
                ))
            }
        }
    }
}

const PREDICATES: [&str; 6] = ["present", "constant", "fixed", "argument", "made_by", "has"];

/// A comparison that pairs off the values of variadic fields is false unless each value has its pair.
/// `lengths` are those of the fields that each side walks.
fn in_step((comparison, words): Worded, lengths: [Vec<Expr>; 2]) -> Worded {
    let mut fields = LeanSet::new();
    let field = |length: &Expr| match *length.operands()[0].operation() {
        Operation::OperandValue(index) => Operation::Operand(index),
        ref other => other.clone(),
    };
    let lengths: Vec<&Expr> = lengths.iter().flatten().filter(|length| fields.insert(field(length))).gather();
    let pairs = lengths.iter().zip(lengths.iter().skip(1));
    let alike: Vec<Expr> = pairs.map(|(&one, &other)| one.clone().with(Operation::Equal, other.clone())).gather();
    if alike.is_empty() {
        return (comparison, words);
    }
    (Expr::join(Operation::And, &alike).with(Operation::And, comparison), format!("{words}, one for one"))
}

/// The condition that two terms are equal, if they are of kinds that can be.
fn equal(left: Term, right: Term) -> Result<Expr, SpecError> {
    use Kind::{Enum, Number, Open, Type, Value};
    let (left, right) = if left.kind == right.kind { (left, right) } else { (left.with_sign(), right.with_sign()) };
    let (left, right) = match (&left.kind, &right.kind) {
        (Type, Type | Open | Value(_)) | (Open | Value(_), Type) => (left.into_type()?, right.into_type()?),
        (Value(None), Value(None)) => {
            let message = format!("it is not clear what to compare of {} and {}", left.words, right.words);
            return Err(SpecError::new(left.origin, message).help("write `type(...)` or `value(...)` around each"));
        }
        (Enum(one) | Value(Some(one)), Enum(other) | Value(Some(other))) if one.name != other.name => {
            return Err(incomparable(&left, &right));
        }
        (Value(_), Number | Enum(_) | Open | Value(_)) | (Number | Enum(_) | Open, Value(_)) => {
            (left.into_number()?, right.into_number()?)
        }
        (Number | Enum(_), Number | Enum(_)) | (Open, _) | (_, Open) => (left, right),
        (one, other) if one == other => (left, right),
        _ => return Err(incomparable(&left, &right)),
    };
    Ok(left.expr.with(Operation::Equal, right.expr))
}

fn incomparable(left: &Term, right: &Term) -> SpecError {
    let (one, other) = (left.kind.describe(), right.kind.describe());
    let message = format!("these can never be equal: {} is {one}, and {} is {other}", left.words, right.words);
    SpecError::new(right.origin, message)
}
