//! Parses the grid language into a tree.

use opsmith_ir::{Diagnostic, ErrorKind, Place};

pub(crate) struct Function<'s> {
    pub(crate) name: Token<'s>,
    pub(crate) parameters: Vec<Token<'s>>,
    pub(crate) body: Vec<Statement<'s>>,
}

pub(crate) enum Statement<'s> {
    /// `let name = value;`, or `let name<2, 3> = value;` to reshape.
    Let { name: Token<'s>, shape: Option<Vec<i64>>, value: Expression<'s> },
    /// `print value;` or `return value;`
    Action { keyword: Token<'s>, value: Expression<'s> },
}

pub(crate) enum Expression<'s> {
    Literal {
        start: Token<'s>,
        shape: Vec<i64>,
        numbers: Vec<f64>,
    },
    Variable(Token<'s>),
    /// A call of a function or of `transpose`, or with the token `*` a product.
    Apply(Token<'s>, Vec<Expression<'s>>),
}

/// A word, a number or one other character, and where it stands. The last token is empty.
#[derive(Clone, Copy)]
pub(crate) struct Token<'s> {
    pub(crate) text: &'s str,
    pub(crate) file: &'s str,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Token<'_> {
    pub(crate) fn error(self, message: impl Into<String>) -> Diagnostic {
        let place = Place::Text { file: self.file.to_owned(), line: self.line, column: self.column };
        Diagnostic::new(ErrorKind::Syntax, message).with_place(place)
    }
}

/// Expressions nest at most this deep, so that recursion over them is safe.
const MAX_DEPTH: usize = 100;

pub(crate) fn parse<'s>(file: &'s str, source: &'s str) -> Result<Vec<Function<'s>>, Diagnostic> {
    let mut parser = Parser { tokens: tokens(file, source), next: 0 };
    let mut functions = Vec::new();
    while !parser.peek().text.is_empty() {
        functions.push(parser.function()?);
    }
    Ok(functions)
}

fn tokens<'s>(file: &'s str, source: &'s str) -> Vec<Token<'s>> {
    let is_word = |letter: char| letter.is_alphanumeric() || "_.-".contains(letter);
    let (mut tokens, mut end) = (Vec::new(), Token { text: "", file, line: 1, column: 1 });
    for (line, text) in (1..).zip(source.trim_start_matches('\u{feff}').lines()) {
        let code = text.split('#').next().unwrap_or(text);
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = if is_word(first) {
                rest.find(|letter| !is_word(letter)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            tokens.push(Token { text: &rest[..length], file, line, column: (code.len() - rest.len()) as u32 + 1 });
            rest = rest[length..].trim_start();
        }
        (end.line, end.column) = (line, text.len() as u32 + 1);
    }
    tokens.push(end);
    tokens
}

struct Parser<'s> {
    tokens: Vec<Token<'s>>,
    next: usize,
}

impl<'s> Parser<'s> {
    fn function(&mut self) -> Result<Function<'s>, Diagnostic> {
        self.expect("fn")?;
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.list(")", Parser::name)?;
        self.expect("{")?;
        let mut body = Vec::new();
        while self.eat("}").is_none() {
            body.push(self.statement()?);
            self.expect(";")?;
        }
        Ok(Function { name, parameters, body })
    }

    fn statement(&mut self) -> Result<Statement<'s>, Diagnostic> {
        if let Some(keyword) = self.eat("print").or_else(|| self.eat("return")) {
            return Ok(Statement::Action { keyword, value: self.expression(0)? });
        }
        self.expect("let")?;
        let name = self.name()?;
        let size = |parser: &mut Self| parser.take("a size", |token| token.text.parse::<u32>().ok().map(i64::from));
        let shape = self.eat("<").map(|_| self.list(">", size)).transpose()?;
        self.expect("=")?;
        Ok(Statement::Let { name, shape, value: self.expression(0)? })
    }

    fn expression(&mut self, depth: usize) -> Result<Expression<'s>, Diagnostic> {
        let left = self.factor(depth)?;
        match self.eat("*") {
            Some(times) => Ok(Expression::Apply(times, vec![left, self.expression(depth + 1)?])),
            None => Ok(left),
        }
    }

    fn factor(&mut self, depth: usize) -> Result<Expression<'s>, Diagnostic> {
        let start = self.peek();
        if !start.text.starts_with(char::is_alphabetic) {
            let mut numbers = Vec::new();
            let shape = self.literal(&mut numbers, depth)?;
            return Ok(Expression::Literal { start, shape, numbers });
        }
        self.check_depth(depth)?;
        let name = self.name()?;
        match self.eat("(") {
            Some(_) => Ok(Expression::Apply(name, self.list(")", |parser| parser.expression(depth + 1))?)),
            None => Ok(Expression::Variable(name)),
        }
    }

    /// Appends the numbers of a literal, and returns its shape.
    fn literal(&mut self, numbers: &mut Vec<f64>, depth: usize) -> Result<Vec<i64>, Diagnostic> {
        self.check_depth(depth)?;
        let Some(open) = self.eat("[") else {
            numbers.push(self.take("a value", |token| token.text.parse().ok())?);
            return Ok(Vec::new());
        };
        match &self.list("]", |parser| parser.literal(numbers, depth + 1))?[..] {
            rows @ [first, ..] if rows.iter().all(|row| row == first) => {
                Ok([&[rows.len() as i64], &first[..]].concat())
            }
            _ => Err(open.error("a list needs at least one item, and all of one shape")),
        }
    }

    fn check_depth(&self, depth: usize) -> Result<(), Diagnostic> {
        if depth > MAX_DEPTH { Err(self.peek().error(format!("nested more than {MAX_DEPTH} deep"))) } else { Ok(()) }
    }

    /// Items between commas, up to and with `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let mut items = Vec::new();
        while self.eat(close).is_none() {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn name(&mut self) -> Result<Token<'s>, Diagnostic> {
        self.take("a name", |token| token.text.starts_with(char::is_alphabetic).then_some(token))
    }

    fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.take(&format!("`{text}`"), |token| (token.text == text).then_some(()))
    }

    fn eat(&mut self, text: &str) -> Option<Token<'s>> {
        Some(self.peek()).filter(|token| token.text == text).inspect(|_| self.next += 1)
    }

    fn take<T>(&mut self, what: &str, read: impl Fn(Token<'s>) -> Option<T>) -> Result<T, Diagnostic> {
        let token = self.peek();
        read(token).inspect(|_| self.next += 1).ok_or_else(|| token.error(format!("expected {what}")))
    }

    fn peek(&self) -> Token<'s> {
        self.tokens[self.next]
    }
}
