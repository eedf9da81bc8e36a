//! Reads `value`, `undefined_when`, `update` and `identity` into terms.

use opsmith_lean::{Collection, Gather};
use opsmith_tables::named::keep_list;
use opsmith_tables::{Combinator, Domain, Gives, Literal, Movement, Primitive, Semantics, ValueTerm};

use super::domains::Domains;
use super::library::{COMBINATORS, FUNCTIONS, PARAMETERS, TYPES};
use super::{Behavior, Subject, Tokens};
use crate::model::{AttrKind, Quantifier};
use crate::{Origin, Spanned, SpecError};

/// The position of a term.
type Id = u8;
type Parsed = Result<Id, SpecError>;

/// The binary operators, from the loosest to the tightest. `not` comes between the second and the third.
const LEVELS: [&[&str]; 5] = [&["or"], &["and"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/"]];

pub(super) fn compile(subject: Subject<'_>, semantics: &mut Semantics) -> Result<(), SpecError> {
    let Behavior { value, undefined_when, update, identity, .. } = &subject.definition.behavior;
    let Some(first) = update.as_ref().or(value.as_ref()) else { return Ok(()) };
    if update.is_none() {
        semantics.movement = movement(subject, &mut Tokens::new(first))?;
    }
    if semantics.movement.is_some() {
        let refuse =
            |it: &Spanned<String>| SpecError::new(it.origin, "a value that only moves parts is always defined");
        return undefined_when.as_ref().map_or(Ok(()), |condition| Err(refuse(condition)));
    }
    let (tokens, fields) = (Tokens::new(first), Domains::of(subject.definition));
    let mut parser = Parser { subject, tokens, fields, terms: Vec::new(), domains: Vec::new(), bound: Vec::new() };
    if update.is_some() {
        let old = parser.add(ValueTerm::Old, Domain::Any)?;
        parser.bound.push(("old", old));
    }
    semantics.update = parser.key(update)?;
    semantics.identity = parser.key(identity)?;
    semantics.value = parser.key(value)?;
    if let Some((id, value)) = semantics.value.zip(value.as_ref())
        && let Some((wanted, found)) = mismatch(parser.fields.results(), parser.domain(id))
    {
        let error = SpecError::new(value.origin, format!("the op gives {wanted}, but its value is {found}"));
        return Err(error.help("convert it, as with `stof(x)`, `ftos(x)` or `bitcast(x)`"));
    }
    semantics.undefined_when = parser.key(undefined_when)?;
    if let Some((id, condition)) = semantics.undefined_when.zip(undefined_when.as_ref()) {
        parser.require(id, Domain::Int, "undefined_when", condition.origin)?;
    }
    semantics.terms = keep_list(parser.terms);
    Ok(())
}

/// Reads a value that is one call which moves parts, if it is one.
fn movement(subject: Subject<'_>, tokens: &mut Tokens<'_>) -> Result<Option<Movement>, SpecError> {
    let (name, origin) = (tokens.peek(), tokens.origin());
    let (operands, has_indices) = match name {
        "copy" | "construct" | "replicate" => (1, false),
        "extract" => (1, true),
        "insert" | "shuffle" => (2, true),
        "choose" => (3, false),
        _ => return Ok(None),
    };
    tokens.advance();
    if tokens.peek() != "(" {
        return Ok(None);
    }
    let mut fields = [0; 3];
    for (position, field) in fields.iter_mut().enumerate().take(operands + usize::from(has_indices)) {
        tokens.expect(if position == 0 { "(" } else { "," })?;
        *field =
            if position < operands { subject.read_operand(tokens) } else { subject.read_attribute(tokens) }?.into();
    }
    tokens.expect(")")?;
    tokens.expect_end()?;
    let (all, [a, b, c]) = (&subject.definition.operands, fields);
    let are_single = all.iter().all(|it| it.field.quantifier == Quantifier::One);
    Ok(Some(match name {
        "construct" if all.len() == 1 => Movement::Construct,
        "copy" if are_single && a == 0 => Movement::Copy,
        "replicate" if are_single && a == 0 => Movement::Replicate,
        "extract" if are_single => Movement::Extract { composite: a, indices: b },
        "insert" if are_single => Movement::Insert { object: a, composite: b, indices: c },
        "shuffle" if are_single => Movement::Shuffle { lhs: a, rhs: b, indices: c },
        "choose" if are_single => Movement::Choose { condition: a, yes: b, no: c },
        _ => {
            let help = "`construct` takes the only operand field, and `copy` and `replicate` the first; \
                        only that of `construct` may be optional or a list";
            return Err(SpecError::new(origin, format!("`{name}` does not fit the op's operands")).help(help));
        }
    }))
}

struct Parser<'a> {
    subject: Subject<'a>,
    tokens: Tokens<'a>,
    fields: Domains,
    terms: Vec<ValueTerm>,
    /// What each term is known to be, or has been used as.
    domains: Vec<Domain>,
    /// What `let` and calls have named.
    bound: Vec<(&'a str, Id)>,
}

impl<'a> Parser<'a> {
    /// Reads one key's expression, which can use the names that those before it have bound.
    fn key(&mut self, text: &'a Option<Spanned<String>>) -> Result<Option<Id>, SpecError> {
        let Some(text) = text else { return Ok(None) };
        self.tokens = Tokens::new(text);
        self.whole().map(Some)
    }

    fn whole(&mut self) -> Parsed {
        while self.tokens.eat("let") {
            let (name, _) = self.tokens.name("a name")?;
            self.tokens.expect("=")?;
            let id = self.binary(0)?;
            self.tokens.expect(";")?;
            self.bound.push((name, id));
        }
        let id = self.binary(0)?;
        self.tokens.expect_end()?;
        Ok(id)
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut is_negated = false;
        let origin = self.tokens.origin();
        while level == 2 && self.tokens.eat("not") {
            is_negated = !is_negated;
        }
        let mut lhs = self.binary(level + 1)?;
        while operators.contains(&self.tokens.peek()) {
            let (operator, origin) = (self.tokens.peek(), self.tokens.origin());
            self.tokens.advance();
            let rhs = self.binary(level + 1)?;
            let (primitive, arguments) = match operator {
                "or" => (Primitive::Or, [lhs, rhs]),
                "and" => (Primitive::And, [lhs, rhs]),
                "==" | "!=" => (Primitive::Eq, [lhs, rhs]),
                "<" => (Primitive::Less, [lhs, rhs]),
                "<=" => (Primitive::LessEq, [lhs, rhs]),
                ">" => (Primitive::Less, [rhs, lhs]),
                ">=" => (Primitive::LessEq, [rhs, lhs]),
                "+" => (Primitive::Add, [lhs, rhs]),
                "-" => (Primitive::Sub, [lhs, rhs]),
                "*" => (Primitive::Mul, [lhs, rhs]),
                _ => (Primitive::Div, [lhs, rhs]),
            };
            lhs = self.apply(primitive, operator, &arguments, origin)?;
            if operator == "!=" {
                lhs = self.not(lhs, origin)?;
            }
        }
        if is_negated { self.not(lhs, origin) } else { Ok(lhs) }
    }

    fn not(&mut self, id: Id, origin: Origin) -> Parsed {
        let ones = self.add(ValueTerm::Literal(Literal::Int(-1)), Domain::Any)?;
        self.apply(Primitive::Xor, "not", &[id, ones], origin)
    }

    fn unary(&mut self) -> Parsed {
        self.tokens.descend()?;
        let mut id = if let Some(literal) = self.tokens.literal()? {
            let domain = match literal {
                Literal::Int(_) => Domain::Any,
                Literal::Float(_) => Domain::Float,
                Literal::Min | Literal::Max => Domain::Int,
            };
            self.add(ValueTerm::Literal(literal), domain)?
        } else if self.tokens.eat("-") {
            // The expansion subtracts an integer from zero.
            let id = self.unary()?;
            self.add(ValueTerm::Apply(Primitive::Neg, (id, id), id), self.domain(id))?
        } else if self.tokens.eat("(") {
            let id = self.binary(0)?;
            self.tokens.expect(")")?;
            id
        } else if self.tokens.eat("[") {
            self.list()?
        } else {
            let (name, origin) = self.tokens.name("a value")?;
            if self.tokens.peek() == "(" { self.call(name, origin)? } else { self.named(name, origin)? }
        };
        while self.tokens.eat("[") {
            let position = self.tokens.peek().parse().map_err(|_| self.tokens.expected("a position below 256"))?;
            self.tokens.advance();
            self.tokens.expect("]")?;
            id = self.add(ValueTerm::Part(id, position), Domain::Any)?;
        }
        self.tokens.ascend();
        Ok(id)
    }

    fn list(&mut self) -> Parsed {
        let mut whole = None;
        for part in self.arguments("]")? {
            let last = self.add(ValueTerm::Combine(Combinator::List, part, part), Domain::Any)?;
            whole = Some(match whole {
                Some(before) => self.add(ValueTerm::Combine(Combinator::Concat, before, last), Domain::Any)?,
                None => last,
            });
        }
        Ok(whole.expect("there is at least one argument"))
    }

    fn arguments(&mut self, close: &str) -> Result<Vec<Id>, SpecError> {
        let mut arguments = vec![self.binary(0)?];
        while self.tokens.eat(",") {
            arguments.push(self.binary(0)?);
        }
        self.tokens.expect(close)?;
        Ok(arguments)
    }

    fn named(&mut self, name: &str, origin: Origin) -> Parsed {
        let definition = self.subject.definition;
        if let Some(&(_, id)) = self.bound.iter().rfind(|(bound, _)| *bound == name) {
            return Ok(id);
        }
        let (term, field) = if let Some(index) = self.subject.operand(name) {
            (ValueTerm::Operand(index), &definition.operands[usize::from(index)].field)
        } else if let Some(index) = self.subject.attribute(name) {
            let attribute = &definition.attributes[usize::from(index)];
            if !matches!(attribute.kind, AttrKind::Bool | AttrKind::Integer(_) | AttrKind::Float(_)) {
                let error = SpecError::new(origin, format!("`{name}` holds no number"));
                return Err(error.help(format!("test it with `has({name})` or `has({name}, Enumerant)`")));
            }
            (ValueTerm::Attribute(index), &attribute.field)
        } else if name == "result" {
            return self.add(ValueTerm::Result, self.fields.results());
        } else if let Some(&(_, scalar)) = TYPES.iter().find(|(known, _)| *known == name) {
            return self.add(ValueTerm::Type(scalar), if scalar.is_float() { Domain::Float } else { Domain::Int });
        } else {
            let names: Vec<_> = definition.operands.iter().map(|it| &*it.field.name).gather();
            let error = SpecError::new(origin, format!("there is no operand `{name}`"));
            return Err(error.help(format!("the operands are {}", names.join(", "))).suggest(name, names));
        };
        if field.quantifier != Quantifier::One {
            return Err(SpecError::new(origin, format!("`{name}` is optional or a list, so a value cannot read it")));
        }
        let domain = match term {
            ValueTerm::Operand(index) => self.fields.operand(index.into()),
            ValueTerm::Attribute(index) => match definition.attributes[usize::from(index)].kind {
                AttrKind::Float(_) => Domain::Float,
                _ => Domain::Int,
            },
            _ => Domain::Any,
        };
        self.add(term, domain)
    }

    fn call(&mut self, name: &str, origin: Origin) -> Parsed {
        if name == "has" {
            let (field, enumerant) = self.subject.read_has(&mut self.tokens)?;
            return self.add(ValueTerm::Has(field, enumerant), Domain::Int);
        }
        self.tokens.advance();
        let mut arguments = self.arguments(")")?;
        let count = |wanted: usize, given: &[Id]| match given.len() {
            given if given == wanted => Ok(()),
            given => Err(SpecError::new(origin, format!("`{name}` takes {wanted} arguments, but is given {given}"))),
        };
        if let Some(&primitive) = Primitive::ALL.iter().find(|it| it.name() == name) {
            let is_cast = matches!(primitive.signature().2, Gives::Cast(_));
            if is_cast && arguments.len() == 1 {
                arguments.push(self.add(ValueTerm::Result, self.fields.results())?);
            }
            count(primitive.arity() + usize::from(is_cast), &arguments)?;
            self.apply(primitive, name, &arguments, origin)
        } else if let Some(&(_, wanted, combinator)) = COMBINATORS.iter().find(|it| it.0 == name) {
            count(wanted, &arguments)?;
            self.add(ValueTerm::Combine(combinator, arguments[0], arguments[wanted - 1]), Domain::Any)
        } else if let Some(&(_, wanted, body)) = FUNCTIONS.iter().find(|it| it.0 == name) {
            count(wanted, &arguments)?;
            let (after, outer) = (self.tokens, self.bound.len());
            self.bound.add_all(PARAMETERS.into_iter().zip(arguments));
            self.tokens = after.standing_in(body, origin);
            let id = self.whole().map_err(|error| SpecError { origin, ..error })?;
            self.bound.truncate(outer);
            self.tokens = after;
            Ok(id)
        } else {
            let others = COMBINATORS.iter().map(|it| it.0).chain(FUNCTIONS.iter().map(|it| it.0));
            let names = Primitive::ALL.iter().map(|it| it.name()).chain(others);
            Err(SpecError::new(origin, format!("there is no function `{name}`")).suggest(name, names))
        }
    }

    fn apply(&mut self, primitive: Primitive, name: &str, arguments: &[Id], origin: Origin) -> Parsed {
        let (mut domain, arity, gives) = primitive.signature();
        let alike = match primitive {
            Primitive::Select => &arguments[1..],
            Primitive::Ldexp => &arguments[..1],
            _ => &arguments[..arity],
        };
        if domain == Domain::Any {
            domain = alike.iter().map(|&id| self.domain(id)).find(|&it| it != Domain::Any).unwrap_or(domain);
        }
        for &id in alike {
            self.require(id, domain, name, origin)?;
        }
        let domain = match gives {
            Gives::Same | Gives::Approximation => domain,
            Gives::Bool => Domain::Int,
            Gives::Cast(Domain::Any) => self.domain(arguments[1]),
            Gives::Cast(to) => match mismatch(to, self.domain(arguments[1])) {
                Some((gives, asked)) => {
                    return Err(SpecError::new(origin, format!("`{name}` gives {gives}, but is asked for {asked}")));
                }
                None => to,
            },
        };
        let argument = |position: usize| *arguments.get(position).unwrap_or(&arguments[0]);
        self.add(ValueTerm::Apply(primitive, (argument(0), argument(1)), argument(2)), domain)
    }

    /// Fails if the term is known to be otherwise. An operand is taken to be what it is first used as.
    fn require(&mut self, id: Id, wanted: Domain, user: &str, origin: Origin) -> Result<(), SpecError> {
        if self.domain(id) == Domain::Any && matches!(self.terms[usize::from(id)], ValueTerm::Operand(_)) {
            self.domains[usize::from(id)] = wanted;
        }
        let Some((wanted, found)) = mismatch(wanted, self.domain(id)) else { return Ok(()) };
        let error = SpecError::new(origin, format!("`{user}` takes {wanted} here, but is given {found}"));
        Err(error.help("integers are compared and divided by name, as in `slt(a, b)` and `udiv(a, b)`"))
    }

    fn domain(&self, id: Id) -> Domain {
        self.domains[usize::from(id)]
    }

    fn add(&mut self, term: ValueTerm, domain: Domain) -> Parsed {
        let position = self.terms.iter().position(|known| *known == term).unwrap_or_else(|| {
            self.terms.push(term);
            self.domains.push(domain);
            self.terms.len() - 1
        });
        position.try_into().map_err(|_| SpecError::new(self.tokens.origin(), "a value may have at most 256 terms"))
    }
}

/// Both in words, if nothing can be both.
fn mismatch(wanted: Domain, found: Domain) -> Option<(&'static str, &'static str)> {
    match (wanted, found) {
        (Domain::Int, Domain::Float) => Some(("integers or booleans", "a float")),
        (Domain::Float, Domain::Int) => Some(("floats", "an integer")),
        _ => None,
    }
}
