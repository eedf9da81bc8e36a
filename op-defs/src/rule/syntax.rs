//! Parses the constraint language. Conditions, terms and constraints share one tree; names mean nothing yet.

use super::MAX_NESTING;
use crate::{Origin, Spanned, SpecError};

/// A piece of a rule, and where it was written.
#[derive(Clone, Debug)]
pub(super) struct Syntax {
    pub(super) form: Form,
    pub(super) origin: Origin,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// A name, or a Rust path.
    Name(String),
    Number(i64),
    Text(String),
    /// `name(a, b)`.
    Call(Spanned<String>, Vec<Syntax>),
    /// `Name<a, b>`.
    Generic(Spanned<String>, Vec<Syntax>),
    /// `a.name`.
    Dot(Box<Syntax>, Spanned<String>),
    /// `a[b]`.
    Index(Box<Syntax>, Box<Syntax>),
    /// `[a, b]`.
    List(Vec<Syntax>),
    /// `a | b`.
    Union(Vec<Syntax>),
    Arithmetic(&'static str, Box<Syntax>, Box<Syntax>),
    /// A comparison, `in` or `is`.
    Relation(&'static str, Box<Syntax>, Box<Syntax>),
    Not(Box<Syntax>),
    And(Vec<Syntax>),
    Or(Vec<Syntax>),
}

/// `[VUID-...] when premise then condition else "message"`.
#[derive(Clone, Debug)]
pub(super) struct RuleSyntax {
    pub(super) vuid: Option<Spanned<String>>,
    pub(super) premise: Option<Syntax>,
    pub(super) condition: Syntax,
    pub(super) message: Option<String>,
}

pub(super) fn parse_rule(source: &Spanned<String>) -> Result<RuleSyntax, SpecError> {
    let mut parser = Parser::new(source);
    let (vuid, mut premise) = (parser.vuid()?, None);
    if parser.eat("when") {
        premise = Some(parser.disjunction()?);
        parser.expect("then")?;
    }
    let condition = parser.disjunction()?;
    let mut message = None;
    if parser.eat("else") {
        if !parser.token().starts_with(['"', '\'']) {
            return Err(parser.unexpected("a message in quotes"));
        }
        message = Some(parser.text()?);
    }
    parser.finish(RuleSyntax { vuid, premise, condition, message })
}

/// Parses a term, a constraint, or a trait with its arguments.
pub(super) fn parse_term(source: &Spanned<String>) -> Result<Syntax, SpecError> {
    let mut parser = Parser::new(source);
    let term = parser.union()?;
    parser.finish(term)
}

const KEYWORDS: [&str; 8] = ["when", "then", "else", "and", "or", "not", "in", "is"];

struct Parser<'a> {
    source: &'a str,
    origin: Origin,
    /// The current token is `source[start..end]`.
    start: usize,
    end: usize,
    /// Where the token before it ended.
    previous_end: usize,
    depth: usize,
}

type Parsed = Result<Syntax, SpecError>;

impl<'a> Parser<'a> {
    fn new(source: &'a Spanned<String>) -> Self {
        let mut parser =
            Parser { source: &source.value, origin: source.origin, start: 0, end: 0, previous_end: 0, depth: 0 };
        parser.advance();
        parser
    }

    fn token(&self) -> &'a str {
        &self.source[self.start..self.end]
    }

    fn advance(&mut self) {
        self.previous_end = self.end;
        let rest = self.source[self.end..].trim_start();
        self.start = self.source.len() - rest.len();
        self.end = self.start + token_length(rest);
    }

    /// The `[VUID-...]` that a rule may start with.
    fn vuid(&mut self) -> Result<Option<Spanned<String>>, SpecError> {
        if !self.source[self.start..].starts_with("[VUID-") {
            return Ok(None);
        }
        let (start, rest) = (self.start + 1, &self.source[self.start + 1..]);
        let is_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '-' || letter == '_';
        self.end = self.source.len() - rest.trim_start_matches(is_part).len();
        let vuid =
            Spanned { value: self.source[start..self.end].to_owned(), origin: self.origin.slice(start, self.end) };
        self.advance();
        self.expect("]").map(|()| Some(vuid))
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.token() == token;
        if found {
            self.advance();
        }
        found
    }

    fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        let token = self.token();
        let found = tokens.iter().copied().find(|candidate| *candidate == token)?;
        self.advance();
        Some(found)
    }

    fn expect(&mut self, token: &str) -> Result<(), SpecError> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn error(&self, message: String) -> SpecError {
        SpecError::new(self.origin.slice(self.start, self.end), message)
    }

    fn unexpected(&self, expected: &str) -> SpecError {
        let token = self.token();
        if token.is_empty() {
            return self.error(format!("expected {expected}, but the text ends here"));
        }
        let error = self.error(format!("expected {expected}, found `{token}`"));
        match token {
            "=" => error.help("equality is written `==`"),
            "&" => error.help("conditions are joined with `and`"),
            "!" => error.help("a condition is negated with `not`"),
            _ => error,
        }
    }

    fn finish<T>(&self, parsed: T) -> Result<T, SpecError> {
        if self.token().is_empty() { Ok(parsed) } else { Err(self.unexpected("nothing more")) }
    }

    fn since(&self, start: usize, form: Form) -> Syntax {
        Syntax { form, origin: self.origin.slice(start, self.previous_end) }
    }

    /// Counts one more level of the tree. Whoever calls this restores `depth`.
    fn descend(&mut self) -> Result<(), SpecError> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.error(format!("this nests deeper than the limit of {MAX_NESTING} levels")));
        }
        Ok(())
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        self.descend()?;
        let inner = parse(self)?;
        self.depth -= 1;
        Ok(inner)
    }

    fn chain(&mut self, separator: &str, item: fn(&mut Self) -> Parsed, form: fn(Vec<Syntax>) -> Form) -> Parsed {
        let start = self.start;
        let first = item(self)?;
        if self.token() != separator {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(self.since(start, form(items)))
    }

    fn disjunction(&mut self) -> Parsed {
        self.chain("or", |parser| parser.chain("and", Self::negation, Form::And), Form::Or)
    }

    fn negation(&mut self) -> Parsed {
        let start = self.start;
        if self.eat("not") {
            let inner = self.nested(Self::negation)?;
            return Ok(self.since(start, Form::Not(Box::new(inner))));
        }
        let left = self.union()?;
        let mut negated = self.eat("not");
        if negated && self.token() != "in" {
            return Err(self.unexpected("`in`"));
        }
        let Some(relation) = self.eat_any(&["==", "is", "in", "!=", "<", "<=", ">", ">="]) else { return Ok(left) };
        negated |= relation == "is" && self.eat("not");
        let right = self.union()?;
        let related = self.since(start, Form::Relation(relation, Box::new(left), Box::new(right)));
        Ok(if negated { self.since(start, Form::Not(Box::new(related))) } else { related })
    }

    fn union(&mut self) -> Parsed {
        self.chain("|", |parser| parser.arithmetic(&["+", "-"], Self::product), Form::Union)
    }

    fn product(&mut self) -> Parsed {
        self.arithmetic(&["*", "/", "%"], Self::postfix)
    }

    fn arithmetic(&mut self, operators: &[&'static str], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let (start, depth) = (self.start, self.depth);
        let mut left = operand(self)?;
        while let Some(operator) = self.eat_any(operators) {
            self.descend()?;
            let right = operand(self)?;
            left = self.since(start, Form::Arithmetic(operator, Box::new(left), Box::new(right)));
        }
        self.depth = depth;
        Ok(left)
    }

    fn postfix(&mut self) -> Parsed {
        let (start, depth) = (self.start, self.depth);
        let mut term = self.primary()?;
        while let Some(operator) = self.eat_any(&[".", "["]) {
            self.descend()?;
            let form = if operator == "." {
                Form::Dot(Box::new(term), self.word()?)
            } else {
                let index = self.union()?;
                self.expect("]")?;
                Form::Index(Box::new(term), Box::new(index))
            };
            term = self.since(start, form);
        }
        self.depth = depth;
        Ok(term)
    }

    fn primary(&mut self) -> Parsed {
        let (start, token) = (self.start, self.token());
        let form = if self.eat("(") {
            let inner = self.nested(Self::disjunction)?;
            self.expect(")")?;
            return Ok(inner);
        } else if self.eat("[") {
            Form::List(self.arguments("]")?)
        } else if self.eat("-") {
            let magnitude = number(self.token()).ok_or_else(|| self.unexpected("a number"))?;
            self.advance();
            Form::Number(-magnitude)
        } else if token.starts_with(['"', '\'']) {
            Form::Text(self.text()?)
        } else if let Some(number) = number(token) {
            self.advance();
            Form::Number(number)
        } else if !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.error(format!("`{token}` does not fit in 64 bits")));
        } else if KEYWORDS.contains(&token) {
            return Err(self.unexpected("a name or a number"));
        } else {
            self.named()?
        };
        Ok(self.since(start, form))
    }

    fn named(&mut self) -> Result<Form, SpecError> {
        let start = self.start;
        let mut name = if self.token() == "::" { String::new() } else { self.word()?.value };
        while self.eat("::") {
            name = format!("{name}::{}", self.word()?.value);
        }
        let name = Spanned { value: name, origin: self.origin.slice(start, self.previous_end) };
        // After a field, `<` compares. Constraints are capitalised, so there it opens their arguments.
        let is_constraint = name.value.starts_with(char::is_uppercase) || name.value.contains("::");
        if self.eat("(") {
            Ok(Form::Call(name, self.arguments(")")?))
        } else if is_constraint && self.eat("<") {
            Ok(Form::Generic(name, self.arguments(">")?))
        } else {
            Ok(Form::Name(name.value))
        }
    }

    fn arguments(&mut self, close: &str) -> Result<Vec<Syntax>, SpecError> {
        let mut arguments = Vec::new();
        while !self.eat(close) {
            arguments.push(self.nested(Self::union)?);
            if self.token() != close && !self.eat(",") {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(arguments)
    }

    fn word(&mut self) -> Result<Spanned<String>, SpecError> {
        if !self.token().starts_with(is_word_character) {
            return Err(self.unexpected("a name or a number"));
        }
        let word = Spanned { value: self.token().to_owned(), origin: self.origin.slice(self.start, self.end) };
        self.advance();
        Ok(word)
    }

    fn text(&mut self) -> Result<String, SpecError> {
        let (quote, rest) = self.token().split_at(1);
        let text = rest.strip_suffix(quote).ok_or_else(|| self.error("this text has no closing quote".to_owned()))?;
        self.advance();
        Ok(text.to_owned())
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The length of the token that `text` starts with. A word may start with a digit, as the enumerant `2D` does.
fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [] => 0,
        [quote @ (b'"' | b'\''), rest @ ..] => {
            rest.iter().position(|byte| byte == quote).map_or(text.len(), |at| at + 2)
        }
        [b'>', b'=', b'=', ..] => 1,
        [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b':', b':', ..] => 2,
        _ => match text.char_indices().find(|&(_, character)| !is_word_character(character)) {
            Some((0, character)) => character.len_utf8(),
            Some((length, _)) => length,
            None => text.len(),
        },
    }
}

fn number(token: &str) -> Option<i64> {
    match token.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => token.parse().ok(),
    }
}
