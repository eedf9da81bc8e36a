//! Compiles terms, and checks that each is of the kind that its place needs.

use opsmith_lean::Gather;
use opsmith_tables::named::{Number, keep_text};

use super::expr::{Expr, Operation};
use super::names::{Declared, Meaning, is_identifier};
use super::scope::{Scope, check_arity, list};
use super::syntax::{Form, Syntax};
use crate::check::names::is_path;
use crate::model::{AttrKind, Attribute, EnumRef, Quantifier, RustPath, Spelling};
use crate::{Origin, Spanned, SpecError};

pub(super) const FUNCTIONS: [&str; 17] = [
    "type",
    "element",
    "count",
    "width",
    "rank",
    "shape",
    "member",
    "members",
    "len",
    "position",
    "value",
    "like",
    "vector",
    "float_format",
    "maker",
    "outer",
    "number_after",
];

/// A compiled term.
#[derive(Clone)]
pub(super) struct Term {
    pub(super) expr: Expr,
    pub(super) kind: Kind,
    /// In words: "the element type of `x`".
    pub(super) words: String,
    pub(super) origin: Origin,
}

/// What a term gives.
#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    /// An operand or a result, which stands for its type or its number as its place needs. It may hold an enumerant.
    Value(Option<EnumRef>),
    Type,
    Number,
    /// The bits of a field that is an `i32` or a `u64`, by their number. [`Term::with_sign`] reads them.
    Bits(u32),
    Enum(EnumRef),
    Shape,
    Text,
    List,
    /// Only the op or type at hand can tell: a constant, any attribute, or a part that differs from type to type.
    Open,
}

impl Kind {
    pub(super) fn describe(&self) -> String {
        match self {
            Kind::Value(_) | Kind::Open => "a value".to_owned(),
            Kind::Type => "a type".to_owned(),
            Kind::Number | Kind::Bits(_) => "a number".to_owned(),
            Kind::Enum(of) => format!("an enumerant of `{}`", of.name),
            Kind::Shape => "a shape".to_owned(),
            Kind::Text => "text".to_owned(),
            Kind::List => "a list".to_owned(),
        }
    }

    pub(super) fn of_attribute(kind: &AttrKind) -> Kind {
        match kind {
            AttrKind::Type => Kind::Type,
            AttrKind::Bool | AttrKind::Integer(_) => Kind::Number,
            AttrKind::Enum(of) => Kind::Enum(of.clone()),
            AttrKind::String => Kind::Text,
            _ => Kind::Open,
        }
    }
}

impl Term {
    pub(super) fn mismatch(&self, wanted: &str) -> SpecError {
        SpecError::new(self.origin, format!("expected {wanted}, but {} is {}", self.words, self.kind.describe()))
    }

    /// This as a type. A value stands for its type.
    pub(super) fn into_type(self) -> Result<Term, SpecError> {
        match self.kind {
            Kind::Type | Kind::Value(_) => Ok(Term { kind: Kind::Type, ..self }),
            Kind::Open => Ok(Term { expr: self.expr.then(Operation::TypeOf), kind: Kind::Type, ..self }),
            _ => Err(self.mismatch("a type")),
        }
    }

    /// This with the sign that its field has. The interpreter reads 32 bits as unsigned, and 64 as signed.
    pub(super) fn with_sign(self) -> Term {
        use opsmith_tables::Operation::{Add, Max, Multiply, Remainder, Subtract};
        let (number, bits) = (|number: i64| Expr::leaf(Operation::Number(number)), self.expr.clone());
        let expr = match self.kind {
            Kind::Bits(32) => {
                bits.with(Add, number(1 << 31)).with(Remainder, number(1 << 32)).with(Subtract, number(1 << 31))
            }
            Kind::Bits(_) => {
                // What reads as negative is past the range of rules, and counts as the greatest number in it.
                let is_negative = number(0).with(Subtract, bits.clone().with(Max, number(-1))).with(Max, number(0));
                bits.with(Max, is_negative.with(Multiply, number(i64::MAX)))
            }
            _ => return self,
        };
        Term { expr, kind: Kind::Number, ..self }
    }

    /// This as a number or an enumerant. An operand stands for its constant's.
    pub(super) fn into_number(self) -> Result<Term, SpecError> {
        match &self.kind {
            Kind::Number | Kind::Bits(_) | Kind::Enum(_) | Kind::Open => Ok(self.with_sign()),
            Kind::Value(of) => {
                let no_value =
                    || SpecError::new(self.origin, format!("{} is a result, so it has no value yet", self.words));
                let expr = operand_value(&self.expr).ok_or_else(no_value)?;
                Ok(Term { expr, kind: of.clone().map_or(Kind::Open, Kind::Enum), ..self })
            }
            _ => Err(self.mismatch("a number")),
        }
    }
}

/// The value of the operand whose type `expr` reads.
fn operand_value(expr: &Expr) -> Option<Expr> {
    match (expr.operation(), expr.operands()) {
        (&Operation::Operand(index), _) => Some(Expr::leaf(Operation::OperandValue(index))),
        (Operation::At, [field, index]) => Some(operand_value(field)?.with(Operation::At, index.clone())),
        _ => None,
    }
}

pub(super) type Parts = (Expr, Kind, String);

impl Scope<'_, '_> {
    /// Compiles a term. `other` is the kind of what it is compared with, which says whose enumerant a name is.
    pub(super) fn term(self, syntax: &Syntax, other: Option<&Kind>) -> Result<Term, SpecError> {
        let (syntax, scope) = self.resolve(syntax);
        let origin = syntax.origin;
        let scope = scope.enter(origin)?;
        let (expr, kind, words) = match &syntax.form {
            Form::Number(number) => (Expr::leaf(Operation::Number(*number)), Kind::Number, number.to_string()),
            Form::Text(text) => (Expr::leaf(Operation::Text(keep_text(text))), Kind::Text, format!("{text:?}")),
            Form::Name(name) => scope.name(name, syntax, other)?,
            Form::Generic(..) => scope.only_type(syntax)?,
            Form::Call(name, arguments) => scope.call(name, arguments)?,
            Form::Dot(whole, part) => match &scope.resolve(whole).0.form {
                Form::Name(of) if scope.names.enumerants(of).is_some() => {
                    scope.enumerant_of(of, &part.value, part.origin, Kind::Number)?
                }
                Form::Call(name, arguments) if name.value == "maker" => {
                    scope.resolve(whole).1.of_maker(name, arguments, part)?
                }
                _ => scope.project(part, whole)?,
            },
            Form::Index(items, index) => scope.index(items, index)?,
            Form::Arithmetic(operator, left, right) => {
                let (operation, word) = match *operator {
                    "+" => (Operation::Add, "plus"),
                    "-" => (Operation::Subtract, "minus"),
                    "*" => (Operation::Multiply, "times"),
                    "/" => (Operation::Divide, "divided by"),
                    _ => (Operation::Remainder, "modulo"),
                };
                let (left, right) = (scope.number(left)?, scope.number(right)?);
                (left.expr.with(operation, right.expr), Kind::Number, format!("{} {word} {}", left.words, right.words))
            }
            Form::Union(_) => {
                let error = SpecError::new(origin, "`|` joins constraints, but a single term is needed here");
                return Err(error.help("test a type with `is`, and a number or an enumerant with `in [...]`"));
            }
            Form::List(_) => return Err(SpecError::new(origin, "a list belongs after `in`")),
            _ => return Err(SpecError::new(origin, "expected a term, found a condition")),
        };
        Ok(Term { expr, kind, words, origin })
    }

    pub(super) fn ty(self, syntax: &Syntax) -> Result<Term, SpecError> {
        self.term(syntax, Some(&Kind::Type))?.into_type()
    }

    fn number(self, syntax: &Syntax) -> Result<Term, SpecError> {
        self.term(syntax, None)?.into_number()
    }

    fn name(self, name: &str, syntax: &Syntax, other: Option<&Kind>) -> Result<Parts, SpecError> {
        let origin = syntax.origin;
        if let (Some(operation), Some(definition)) = (self.field(name), self.definition) {
            let kind = match operation {
                Operation::Attribute(index)
                    if let Attribute { kind: AttrKind::Integer(width), has_other_sign: true, .. } =
                        definition.attributes[index] =>
                {
                    Kind::Bits(width)
                }
                Operation::Attribute(index) => Kind::of_attribute(&definition.attributes[index].kind),
                Operation::Operand(index) => match &definition.operands[index].spelling {
                    Spelling::Enum(of) => Kind::Value(Some(of.clone())),
                    _ => Kind::Value(None),
                },
                _ => Kind::Value(None),
            };
            return Ok((Expr::leaf(operation), kind, format!("`{name}`")));
        }
        match (name, other) {
            ("self", _) if self.has_subject => Ok((Expr::leaf(Operation::Subject), Kind::Type, "it".to_owned())),
            ("true" | "false", _) => {
                Ok((Expr::leaf(Operation::Number((name == "true").into())), Kind::Number, name.to_owned()))
            }
            (_, Some(Kind::Enum(of) | Kind::Value(Some(of)))) => match &of.path {
                RustPath::User(_) if is_identifier(name) && self.names.enumerant(&of.name, name).is_none() => {
                    let operation = Operation::Enumerant(Number::Member(of.clone(), name.to_owned()));
                    Ok((Expr::leaf(operation), Kind::Enum(of.clone()), name.to_owned()))
                }
                _ if self.names_added_enumerant(&of.name, name, origin) => {
                    let operation = Operation::Enumerant(Number::AddedTo(of.clone(), name.to_owned()));
                    Ok((Expr::leaf(operation), Kind::Enum(of.clone()), name.to_owned()))
                }
                _ => self.enumerant_of(&of.name, name, origin, Kind::Enum(of.clone())),
            },
            _ if name.starts_with(char::is_lowercase) && !name.contains("::") => Err(self.unknown_field(name, origin)),
            (_, Some(Kind::Open | Kind::Number | Kind::Bits(_) | Kind::Value(None)))
                if self.names.constraint(name).is_none() =>
            {
                self.any_enumerant(name, syntax)
            }
            _ => self.only_type(syntax),
        }
    }

    /// Whether `name` is the Rust path of an enumerant that a macro adds to `of`, and no slip for one that specs show.
    fn names_added_enumerant(self, of: &str, name: &str, origin: Origin) -> bool {
        let is_rust = name.contains("::") || self.names.rust_paths && name.starts_with(char::is_uppercase);
        let known = self.names.enumerants(of).unwrap_or_default().iter().map(|enumerant| &*enumerant.name);
        is_rust
            && is_path(name)
            && self.names.enumerant(of, name).is_none()
            && SpecError::new(origin, "").if_misspelt(name, known).is_none()
    }

    fn enumerant_of(self, of: &str, name: &str, origin: Origin, kind: Kind) -> Result<Parts, SpecError> {
        if let Some(found) = self.names.enumerant(of, name) {
            return Ok((Expr::leaf(Operation::Number(found.value.into())), kind, name.to_owned()));
        }
        let error = SpecError::new(origin, format!("`{of}` has no enumerant `{name}`"));
        let known = self.names.enumerants(of).unwrap_or_default().iter().map(|enumerant| &*enumerant.name);
        Err(self.names.suggestions.add(error, name, known))
    }

    /// An enumerant that is compared with a plain number, so that nothing says which enum is meant.
    fn any_enumerant(self, name: &str, syntax: &Syntax) -> Result<Parts, SpecError> {
        match self.names.enums_with(name) {
            [owner] => self.enumerant_of(&owner.name, name, syntax.origin, Kind::Number),
            [first, second, ..] => {
                let (first, second) = (&first.name, &second.name);
                Err(SpecError::new(syntax.origin, format!("`{first}` and `{second}` both have an enumerant `{name}`"))
                    .help(format!("say which, as in `{first}.{name}`")))
            }
            _ => self.only_type(syntax),
        }
    }

    fn only_type(self, syntax: &Syntax) -> Result<Parts, SpecError> {
        let constraint = self.constraint(syntax)?;
        let Some(only) = constraint.only else {
            let error = SpecError::new(syntax.origin, format!("more than one type is {}", constraint.one));
            return Err(error.help("test a type with `is`, or name just one, such as `UInt<32>`"));
        };
        Ok((only, Kind::Type, constraint.one))
    }

    fn call(self, name: &Spanned<String>, arguments: &[Syntax]) -> Result<Parts, SpecError> {
        let function = &*name.value;
        if function.starts_with(char::is_uppercase) || function.contains("::") {
            return self.make(name, arguments);
        }
        let arity = if matches!(function, "member" | "like" | "vector" | "number_after") { 2 } else { 1 };
        check_arity(function, name.origin, arguments, arity, arity)?;
        let first = &arguments[0];
        let of_type = |operation: Operation, kind: Kind, noun: &str| {
            let whole = self.ty(first)?;
            Ok((whole.expr.then(operation), kind, format!("the {noun} of {}", whole.words)))
        };
        match function {
            "type" => self.ty(first).map(|term| (term.expr, Kind::Type, format!("the type of {}", term.words))),
            "value" => self.number(first).map(|term| (term.expr, term.kind, format!("the value of {}", term.words))),
            "element" => of_type(Operation::Element, Kind::Type, "element type"),
            "count" => of_type(Operation::Count, Kind::Number, "component count"),
            "width" => of_type(Operation::Width, Kind::Number, "bit width"),
            "rank" => of_type(Operation::Rank, Kind::Number, "rank"),
            "shape" => of_type(Operation::Shape, Kind::Shape, "shape"),
            "float_format" => of_type(Operation::FloatFormat, Kind::Text, "format"),
            "outer" => self.outer(first),
            "number_after" => self.number_after(first, &arguments[1]),
            "maker" => Err(SpecError::new(name.origin, "name a field of the op, as in `maker(x).name`")),
            "members" => {
                let (members, _, words) = of_type(Operation::Project("members"), Kind::List, "member count")?;
                Ok((members.then(Operation::Len), Kind::Number, words))
            }
            "member" => {
                let (whole, index) = (self.ty(first)?, self.number(&arguments[1])?);
                let member = whole.expr.then(Operation::Project("members")).with(Operation::Item, index.expr);
                Ok((member, Kind::Type, format!("member {} of {}", index.words, whole.words)))
            }
            "len" => {
                let items = self.several(first)?;
                Ok((items.expr.then(Operation::Len), Kind::Number, format!("the number of {}", items.words)))
            }
            "position" => {
                let items = self.several(first)?;
                Ok((Expr::leaf(Operation::Position), Kind::Number, format!("its position among {}", items.words)))
            }
            "like" => {
                let (shape, element) = (self.ty(first)?, self.ty(&arguments[1])?);
                let words = format!("{} in the shape of {}", element.words, shape.words);
                Ok((shape.expr.with(Operation::Like, element.expr), Kind::Type, words))
            }
            "vector" => {
                let (element, count) = (self.ty(first)?, self.number(&arguments[1])?);
                let words = format!("a vector whose size is {} and whose element is {}", count.words, element.words);
                Ok((element.expr.with(Operation::MakeVector, count.expr), Kind::Type, words))
            }
            _ => self.project(name, first),
        }
    }

    /// A field that may have other than one value, or a list.
    fn several(self, syntax: &Syntax) -> Result<Term, SpecError> {
        let items = self.term(syntax, None)?;
        let is_list = matches!(items.kind, Kind::List | Kind::Open);
        match self.quantifier(items.expr.operation()) {
            Some(Quantifier::Optional | Quantifier::Variadic) => Ok(items),
            _ if is_list => Ok(items),
            _ => Err(SpecError::new(items.origin, format!("{} is neither a variadic field nor a list", items.words))),
        }
    }

    fn index(self, items: &Syntax, index: &Syntax) -> Result<Parts, SpecError> {
        let (items, index) = (self.several(items)?, self.number(index)?);
        let words = format!("item {} of {}", index.words, items.words);
        Ok(match self.quantifier(items.expr.operation()) {
            Some(Quantifier::Variadic) => (items.expr.with(Operation::At, index.expr), items.kind, words),
            _ => (items.expr.with(Operation::Item, index.expr), Kind::Open, words),
        })
    }

    /// `TypeName(parameters...)`.
    fn make(self, name: &Spanned<String>, arguments: &[Syntax]) -> Result<Parts, SpecError> {
        let (type_ref, parameters) = match self.names.constraint(&name.value) {
            Some(Declared { item: Meaning::Type(definition), in_base }) => {
                let parameters = &definition.attributes[..];
                let required = parameters.iter().rposition(|it| it.field.quantifier == Quantifier::One);
                check_arity(
                    &name.value,
                    name.origin,
                    arguments,
                    required.map_or(0, |last| last + 1),
                    parameters.len(),
                )?;
                (self.names.type_ref(definition, in_base), parameters)
            }
            Some(_) => {
                let error =
                    SpecError::new(name.origin, format!("`{}` is a constraint, not a dialect type", name.value));
                return Err(error.help("a constraint takes its arguments between `<` and `>`"));
            }
            None => (self.user_type(&name.value, name.origin)?, &[][..]),
        };
        let (mut operands, mut words) = (Vec::new(), Vec::new());
        for (index, argument) in arguments.iter().enumerate() {
            let kind = parameters.get(index).map_or(Kind::Open, |parameter| Kind::of_attribute(&parameter.kind));
            let mut compile = |syntax: &Syntax, scope: Scope<'_, '_>| {
                let term = scope.term(syntax, Some(&kind))?;
                let term = match (&kind, &term.kind) {
                    (Kind::Number | Kind::Open, Kind::Bits(64)) => term,
                    (Kind::Type, _) | (Kind::Open, Kind::Value(None)) => term.into_type()?,
                    (Kind::Number | Kind::Enum(_), _) | (_, Kind::Value(_)) => term.into_number()?,
                    _ => term.with_sign(),
                };
                words.push(term.words);
                Ok::<_, SpecError>(term.expr)
            };
            operands.push(match self.resolve(argument) {
                (Syntax { form: Form::List(items), .. }, scope) => {
                    let items = items.iter().map(|item| compile(item, scope));
                    Expr::new(Operation::MakeList, items.gather::<Result<_, _>>()?)
                }
                (argument, scope) => compile(argument, scope)?,
            });
        }
        let words = format!("the `{}` type of {}", name.value, list(&words, "and"));
        Ok((Expr::new(Operation::Make(type_ref), operands), Kind::Type, words))
    }
}
