//! Reads a format's text into a tree, without looking at the definition.

use crate::check::names::is_path;
use crate::{Origin, Spanned, SpecError};

/// How deeply groups and directives may nest.
const MAX_DEPTH: usize = 32;

const PUNCTUATION: [&str; 17] =
    ["->", "...", ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "*", "|"];

/// One element as written.
#[derive(Debug)]
pub(super) struct Node<'a> {
    pub(super) kind: Written<'a>,
    pub(super) origin: Origin,
    /// It is followed by `^`.
    pub(super) anchor: bool,
}

#[derive(Debug)]
pub(super) enum Written<'a> {
    Literal(&'a str),
    Whitespace(&'static str),
    Variable(&'a str),
    Directive(&'a str, Vec<Node<'a>>),
    Custom(Spanned<String>, Vec<Node<'a>>),
    Optional(Vec<Node<'a>>, Vec<Node<'a>>),
    Oilist(Vec<Vec<Node<'a>>>),
}

/// Each directive, and whether it takes arguments.
const DIRECTIVES: [(&str, bool); 22] = [
    ("attr-dict", false),
    ("attr-dict-with-keyword", false),
    ("bare", true),
    ("custom", true),
    ("functional-type", true),
    ("mixed", true),
    ("oilist", true),
    ("operands", false),
    ("params", false),
    ("prop-dict", false),
    ("qualified", true),
    ("quoted", true),
    ("ref", true),
    ("regions", false),
    ("results", false),
    ("stripped", true),
    ("struct", true),
    ("successors", false),
    ("symbol", true),
    ("symbol-name", false),
    ("type", true),
    ("verbatim", true),
];

pub(super) fn parse(source: &Spanned<String>) -> Result<Vec<Node<'_>>, SpecError> {
    let mut reader = Reader { text: &source.value, origin: source.origin, position: 0, depth: 0 };
    let nodes = reader.sequence()?;
    match reader.peek() {
        None => Ok(nodes),
        Some(_) => Err(reader.expected("a literal, a variable, a directive or an optional group")),
    }
}

struct Reader<'a> {
    text: &'a str,
    origin: Origin,
    position: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn peek(&mut self) -> Option<u8> {
        self.take_while(|byte| byte.is_ascii_whitespace());
        self.text.as_bytes().get(self.position).copied()
    }

    fn take_while(&mut self, accept: fn(u8) -> bool) -> &'a str {
        let (start, bytes) = (self.position, self.text.as_bytes());
        while self.position < bytes.len() && accept(bytes[self.position]) {
            self.position += 1;
        }
        &self.text[start..self.position]
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, byte: u8, what: &str) -> Result<(), SpecError> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn since(&self, start: usize) -> Origin {
        self.origin.slice(start, self.position)
    }

    fn expected(&mut self, what: &str) -> SpecError {
        self.peek();
        let Some(found) = self.text[self.position..].chars().next() else {
            let last = self.origin.slice(self.position.saturating_sub(1), self.position);
            return SpecError::new(last, format!("expected {what}, but the format ends"));
        };
        let origin = self.origin.slice(self.position, self.position + found.len_utf8());
        let error = SpecError::new(origin, format!("expected {what}, found '{found}'"));
        match PUNCTUATION.iter().find(|literal| self.text[self.position..].starts_with(**literal)) {
            Some(literal) => error.help(format!("to print it, put it in backquotes: `{literal}`")),
            None => error,
        }
    }

    fn sequence(&mut self) -> Result<Vec<Node<'a>>, SpecError> {
        let mut nodes = Vec::new();
        while self.peek().is_some_and(|byte| matches!(byte, b'`' | b'$' | b'(') || byte.is_ascii_alphabetic()) {
            nodes.push(self.node()?);
        }
        Ok(nodes)
    }

    fn node(&mut self) -> Result<Node<'a>, SpecError> {
        let first = self.peek();
        let start = self.position;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let message = format!("the format nests more than {MAX_DEPTH} deep");
            return Err(SpecError::new(self.since(start), message));
        }
        let kind = match first {
            Some(b'`') => self.literal()?,
            Some(b'$') => self.variable()?,
            Some(b'(') => self.optional()?,
            Some(byte) if byte.is_ascii_alphabetic() => self.directive()?,
            _ => return Err(self.expected("a variable or a directive")),
        };
        self.depth -= 1;
        Ok(Node { kind, origin: self.since(start), anchor: self.eat(b'^') })
    }

    fn literal(&mut self) -> Result<Written<'a>, SpecError> {
        let start = self.position;
        self.position += 1;
        let text = self.take_while(|byte| byte != b'`');
        if !self.eat(b'`') {
            return Err(SpecError::new(self.since(start), "this literal has no closing backquote"));
        }
        let is_keyword = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.'));
        match text {
            "" => Ok(Written::Whitespace("")),
            " " => Ok(Written::Whitespace(" ")),
            "\\n" | "\n" => Ok(Written::Whitespace("\n")),
            _ if is_keyword || PUNCTUATION.contains(&text) => Ok(Written::Literal(text)),
            _ => Err(SpecError::new(self.since(start), format!("`{text}` is not one keyword or punctuation mark"))
                .help(format!("write each token as its own literal; the marks are {}", PUNCTUATION.join(" ")))),
        }
    }

    fn variable(&mut self) -> Result<Written<'a>, SpecError> {
        self.position += 1;
        match self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            "" => Err(self.expected("a field's name after `$`")),
            name => Ok(Written::Variable(name)),
        }
    }

    fn optional(&mut self) -> Result<Written<'a>, SpecError> {
        let start = self.position;
        let then = self.parenthesized()?;
        let otherwise = if self.eat(b':') { self.parenthesized()? } else { Vec::new() };
        let origin = self.since(start);
        if !self.eat(b'?') {
            return Err(SpecError::new(origin, "an optional group ends with `?`")
                .help("add `?`, or to print parentheses write them in backquotes: `(` and `)`"));
        }
        Ok(Written::Optional(then, otherwise))
    }

    fn parenthesized(&mut self) -> Result<Vec<Node<'a>>, SpecError> {
        self.expect(b'(', "'('")?;
        let nodes = self.sequence()?;
        self.expect(b')', "an element or ')'")?;
        Ok(nodes)
    }

    fn directive(&mut self) -> Result<Written<'a>, SpecError> {
        let start = self.position;
        let name = self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        match DIRECTIVES.iter().find(|(known, _)| *known == name) {
            None => Err(SpecError::new(self.since(start), format!("`{name}` is not a directive"))
                .help(format!("a field is written ${name}, and a keyword goes in backquotes"))
                .suggest(name, DIRECTIVES.map(|(known, _)| known))),
            Some(("custom", _)) => Ok(Written::Custom(self.rust_path()?, self.arguments()?)),
            Some(("oilist", _)) => self.oilist(),
            Some((_, true)) => Ok(Written::Directive(name, self.arguments()?)),
            Some((_, false)) => Ok(Written::Directive(name, Vec::new())),
        }
    }

    fn rust_path(&mut self) -> Result<Spanned<String>, SpecError> {
        self.expect(b'<', "'<' and the path of a Rust type")?;
        self.peek();
        let start = self.position;
        let path = self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':'));
        let origin = self.since(start);
        if !is_path(path) {
            return Err(SpecError::new(origin, "expected the path of a Rust type, such as `crate::syntax::Cases`"));
        }
        self.expect(b'>', "'>'")?;
        Ok(Spanned { value: path.to_owned(), origin })
    }

    fn arguments(&mut self) -> Result<Vec<Node<'a>>, SpecError> {
        self.expect(b'(', "'(' and the directive's arguments")?;
        let mut arguments = Vec::new();
        while !self.eat(b')') {
            if !arguments.is_empty() {
                self.expect(b',', "',' or ')'")?;
            }
            arguments.push(self.node()?);
        }
        Ok(arguments)
    }

    fn oilist(&mut self) -> Result<Written<'a>, SpecError> {
        self.expect(b'(', "'(' and the clauses")?;
        let mut clauses = vec![self.sequence()?];
        while self.eat(b'|') {
            clauses.push(self.sequence()?);
        }
        self.expect(b')', "an element, '|' or ')'")?;
        Ok(Written::Oilist(clauses))
    }
}
