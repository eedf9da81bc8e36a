//! Compiles type constraints, such as `VectorOf<Int<8|16>, 4>`, to conditions on a subject type.

use opsmith_lean::Gather;

use super::expr::{Expr, Operation};
use super::kinds;
use super::names::{Declared, Meaning, parse_rules};
use super::scope::{Scope, Use, check_arity, list};
use super::syntax::{Form, Syntax};
use crate::check::names::is_path;
use crate::model::{ConstraintSource, Definition, Quantifier, RustPath};
use crate::{Origin, SpecError};

/// The constraints that every spec may name.
pub const BUILT_IN_CONSTRAINTS: [&str; 18] = [
    "Any",
    "Bool",
    "Int",
    "SInt",
    "UInt",
    "Float",
    "BFloat",
    "AnyFloat",
    "Index",
    "Vector",
    "VectorOf",
    "Tensor",
    "TensorOf",
    "MemRef",
    "MemRefOf",
    "Function",
    "TypeKind",
    "NamedType",
];

/// A compiled constraint.
#[derive(Clone)]
pub(super) struct Constraint {
    pub(super) condition: Expr,
    /// The type that it names, if it names exactly one.
    pub(super) only: Option<Expr>,
    /// In words: "an integer".
    pub(super) one: String,
    /// In the plural: "integers".
    many: String,
}

impl Constraint {
    /// A constraint whose words are a noun that takes an `s`.
    fn noun(condition: Expr, noun: &str) -> Constraint {
        let is_vowel = noun.starts_with(['a', 'e', 'i', 'o', 'u', '8']) && !noun.starts_with("us");
        let one = format!("{} {noun}", if is_vowel { "an" } else { "a" });
        Constraint { condition, only: None, one, many: plural(noun) }
    }

    /// A constraint whose words have no simple plural.
    fn phrase(condition: Expr, one: String) -> Constraint {
        Constraint { condition, only: None, many: format!("elements that are each {one}"), one }
    }

    fn naming(self, only: Option<Expr>) -> Constraint {
        Constraint { only, ..self }
    }

    /// The condition that `term` meets this constraint.
    pub(super) fn on(&self, term: Expr) -> Expr {
        term.with(Operation::Is, self.condition.clone())
    }
}

impl Scope<'_, '_> {
    pub(super) fn constraint(self, syntax: &Syntax) -> Result<Constraint, SpecError> {
        let (syntax, scope) = self.resolve(syntax);
        let scope = scope.enter(syntax.origin)?;
        match &syntax.form {
            Form::Name(name) => scope.applied(name, syntax.origin, &[]),
            Form::Generic(name, arguments) => scope.applied(&name.value, name.origin, arguments),
            Form::Union(choices) => {
                let (mut conditions, mut one, mut many) = (Vec::new(), Vec::new(), Vec::new());
                for choice in choices {
                    let choice = scope.constraint(choice)?;
                    conditions.push(choice.condition);
                    one.push(choice.one);
                    many.push(choice.many);
                }
                let condition = Expr::join(Operation::Or, &conditions);
                Ok(Constraint { condition, only: None, one: alternatives(&one), many: alternatives(&many) })
            }
            _ => Err(SpecError::new(syntax.origin, "expected a type constraint, such as `Int` or `VectorOf<Float>`")),
        }
    }

    fn applied(self, name: &str, origin: Origin, arguments: &[Syntax]) -> Result<Constraint, SpecError> {
        let Some(Declared { item, in_base }) = self.names.constraint(name) else {
            let is_type = Expr::leaf(Operation::IsType(self.user_type(name, origin)?));
            check_arity(name, origin, arguments, 0, 0)?;
            let short_name = name.rsplit("::").next().unwrap_or(name);
            return Ok(Constraint::phrase(is_type, format!("a `{short_name}` type")));
        };
        match item {
            Meaning::BuiltIn => self.built_in(name, origin, arguments),
            Meaning::Named(source) => {
                self.names.note_use(&source.name);
                let used = Use { name, origin, parameters: &source.parameters, arguments, in_base };
                self.expand(&used, |scope| scope.named(source))
            }
            Meaning::Type(definition) => {
                check_arity(name, origin, arguments, 0, 0)
                    .map_err(|error| error.help(format!("a type is built with parentheses: `{name}(...)`")))?;
                Ok(dialect_type(definition, self.names.type_ref(definition, in_base)))
            }
        }
    }

    /// The type that rustc will find under `name`, where that is allowed and `name` is no likely misspelling.
    pub(super) fn user_type(self, name: &str, origin: Origin) -> Result<RustPath, SpecError> {
        let error = SpecError::new(origin, format!("there is no constraint or type `{name}`"));
        if !is_path(name) || !self.names.rust_paths && !name.contains("::") {
            return Err(self.names.suggestions.add(error, name, self.names.constraint_names()));
        }
        match error.if_misspelt(name, self.names.constraint_names()) {
            Some(error) => Err(error),
            None => Ok(RustPath::User(name.to_owned())),
        }
    }

    fn built_in(self, name: &str, origin: Origin, arguments: &[Syntax]) -> Result<Constraint, SpecError> {
        let (least, most) = match name {
            "Int" | "SInt" | "UInt" | "Float" => (0, 1),
            "VectorOf" => (1, 2),
            "TensorOf" | "MemRefOf" | "TypeKind" | "NamedType" => (1, 1),
            _ => (0, 0),
        };
        check_arity(name, origin, arguments, least, most)?;
        let simple = |test: Operation, noun: &str| Constraint::noun(Expr::leaf(test), noun);
        Ok(match name {
            "Bool" => simple(Operation::IsBool, "boolean").naming(Some(Expr::leaf(Operation::MakeInt(1)))),
            "BFloat" => simple(Operation::IsBFloat, "bfloat16").naming(Some(Expr::leaf(Operation::MakeBFloat))),
            "Index" => simple(Operation::IsIndex, "index value").naming(Some(Expr::leaf(Operation::MakeIndex))),
            "AnyFloat" => simple(Operation::IsFloat, "float"),
            "Vector" => simple(Operation::IsVector, "vector"),
            "Tensor" => simple(Operation::IsTensor, "tensor"),
            "MemRef" => simple(Operation::IsMemRef, "memref"),
            "Function" => simple(Operation::IsFunction, "function type"),
            "Int" | "SInt" | "UInt" | "Float" => self.scalar(name, arguments.first())?,
            "TypeKind" | "NamedType" => match self.resolve(&arguments[0]).0 {
                Syntax { form: Form::Name(kind), origin } if name == "TypeKind" => {
                    kinds::builtin(kind, *origin).map(|(test, noun)| Constraint::noun(test, noun))?
                }
                written => {
                    let ty = kinds::full_name(written)?;
                    let only = (name == "NamedType").then(|| Expr::leaf(Operation::MakeNamed(ty)));
                    Constraint::phrase(Expr::leaf(Operation::IsKind(ty)), format!("`!{ty}`")).naming(only)
                }
            },
            "VectorOf" => self.shaped(Operation::IsVector, "vector", arguments)?,
            "TensorOf" => self.shaped(Operation::IsTensor, "tensor", arguments)?,
            "MemRefOf" => self.shaped(Operation::IsMemRef, "memref", arguments)?,
            _ => simple(Operation::True, "value"),
        })
    }

    fn scalar(self, name: &str, widths: Option<&Syntax>) -> Result<Constraint, SpecError> {
        let test = Expr::leaf;
        let (condition, noun) = match name {
            "Int" => (test(Operation::IsInt), "integer"),
            "SInt" => (test(Operation::IsSInt), "signed integer"),
            "UInt" => {
                let is_not_signed = test(Operation::IsSInt).then(Operation::Not);
                (test(Operation::IsInt).with(Operation::And, is_not_signed), "unsigned integer")
            }
            _ => (test(Operation::IsIeeeFloat), "float"),
        };
        let Some(syntax) = widths else { return Ok(Constraint::noun(condition, noun)) };
        let widths = self.numbers(syntax)?;
        if name == "Float" && widths.iter().any(|width| ![16, 32, 64].contains(width)) {
            let error = SpecError::new(self.resolve(syntax).0.origin, "an IEEE float has 16, 32 or 64 bits");
            return Err(error.help("for other formats, write `AnyFloat` and a rule on `width`"));
        }
        let only = match (name, &widths[..]) {
            ("SInt", &[width]) => Some(Operation::MakeSInt(width)),
            ("UInt", &[width]) => Some(Operation::MakeInt(width)),
            ("Float", &[width]) => Some(Operation::MakeFloat(width)),
            _ => None,
        };
        let words: Vec<String> = widths.iter().map(|width| format!("{width}-")).gather();
        let condition = condition.with(Operation::And, one_of(Operation::Width, &widths));
        Ok(Constraint::noun(condition, &format!("{}bit {noun}", list(&words, "or"))).naming(only.map(Expr::leaf)))
    }

    fn shaped(self, test: Operation, noun: &str, arguments: &[Syntax]) -> Result<Constraint, SpecError> {
        let element = self.constraint(&arguments[0])?;
        let element_fits = element.on(Expr::leaf(Operation::Subject).then(Operation::Element));
        let mut condition = Expr::leaf(test).with(Operation::And, element_fits);
        let (mut contents, mut only) = (element.many, None);
        if let Some(counts) = arguments.get(1) {
            let counts = self.numbers(counts)?;
            condition = condition.with(Operation::And, one_of(Operation::Count, &counts));
            contents = format!("{} {contents}", list(&counts.iter().map(u32::to_string).gather::<Vec<_>>(), "or"));
            if let (Some(element), &[count]) = (element.only, &counts[..]) {
                only = Some(element.with(Operation::MakeVector, Expr::leaf(Operation::Number(count.into()))));
            }
        }
        Ok(Constraint {
            condition,
            only,
            one: format!("a {noun} of {contents}"),
            many: format!("{noun}s of {contents}"),
        })
    }

    /// The numbers in `8|16|32`.
    fn numbers(self, syntax: &Syntax) -> Result<Vec<u32>, SpecError> {
        let (syntax, scope) = self.resolve(syntax);
        let scope = scope.enter(syntax.origin)?;
        match &syntax.form {
            Form::Number(number @ 1..=0xFFFF) => Ok(vec![*number as u32]),
            Form::Union(items) => {
                Ok(items.iter().map(|item| scope.numbers(item)).gather::<Result<Vec<_>, _>>()?.concat())
            }
            _ => Err(SpecError::new(syntax.origin, "expected a number from 1 to 65535, or several joined by `|`")),
        }
    }
}

impl<'n> Scope<'_, 'n> {
    fn named(mut self, source: &'n ConstraintSource) -> Result<Constraint, SpecError> {
        (self.definition, self.has_subject) = (None, true);
        let mut constraint = match &source.is {
            Some(is) => self.constraint(&*self.names.body(is)?)?,
            None => Constraint::noun(Expr::leaf(Operation::True), "type"),
        };
        let mut clauses = Vec::new();
        for rule in parse_rules(&source.rules)? {
            let (condition, words) = self.clause(&rule)?;
            constraint.condition = constraint.condition.with(Operation::And, condition);
            clauses.push(words);
        }
        if source.summary.is_empty() && clauses.is_empty() {
            return Ok(constraint);
        }
        let words = match &*source.summary {
            "" => format!("{} where {}", constraint.one, list(&clauses, "and")),
            summary => self.fill(summary.trim_end_matches('.')),
        };
        let Constraint { condition, only, .. } = constraint;
        let noun = words.strip_prefix("a ").or(words.strip_prefix("an "));
        Ok(match noun.filter(|noun| !noun.contains(" or ") && !noun.contains(" of ") && clauses.is_empty()) {
            Some(noun) => Constraint { condition, only, many: plural(noun), one: words },
            None => Constraint::phrase(condition, words).naming(only),
        })
    }
}

fn dialect_type(definition: &Definition, type_ref: RustPath) -> Constraint {
    let is_type = Expr::leaf(Operation::IsType(type_ref.clone()));
    if definition.attributes.iter().all(|parameter| parameter.field.quantifier == Quantifier::Optional) {
        let only = definition.attributes.is_empty().then(|| Expr::leaf(Operation::Make(type_ref)));
        return Constraint::phrase(is_type, format!("`!{}`", definition.mnemonic)).naming(only);
    }
    Constraint::noun(is_type, &noun_of(&definition.name))
}

/// "cooperative matrix KHR" for `CooperativeMatrixKHR`.
fn noun_of(name: &str) -> String {
    let stem = name.trim_end_matches(char::is_uppercase);
    let words = heck::ToSnakeCase::to_snake_case(stem).replace('_', " ");
    format!("{words} {}", &name[stem.len()..]).trim().to_owned()
}

fn plural(noun: &str) -> String {
    format!("{noun}{}", if noun.ends_with(['s', 'x']) { "es" } else { "s" })
}

/// Joins choices with "or", and with commas too if a choice has an "or" of its own.
fn alternatives(choices: &[String]) -> String {
    if choices.iter().any(|choice| choice.contains(" or ")) { choices.join(", or ") } else { list(choices, "or") }
}

/// The condition that a projection of the subject is one of `numbers`.
fn one_of(projection: Operation, numbers: &[u32]) -> Expr {
    let projected = Expr::leaf(Operation::Subject).then(projection);
    let equals = |&number: &u32| projected.clone().with(Operation::Equal, Expr::leaf(Operation::Number(number.into())));
    Expr::join(Operation::Or, &numbers.iter().map(equals).gather::<Vec<_>>())
}
