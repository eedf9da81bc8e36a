//! Splits a source into words, numbers and signs, and reads them one at a time.

use opsmith_spirv::ir::Place;
use opsmith_spirv::prelude::*;

/// The compiler recurses, so brackets may nest only this deep.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
struct Token<'a> {
    /// Empty at the end of the source.
    text: &'a str,
    line: u32,
    column: u32,
}

pub(crate) struct Tokens<'a> {
    file: &'a str,
    /// The next one is last, and the end of the source is first.
    rest: Vec<Token<'a>>,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(file: &'a str, source: &'a str) -> Result<Self, Error> {
        let (mut all, mut depth, mut end) = (Vec::new(), 0usize, Token { text: "", line: 1, column: 1 });
        for (whole, line) in source.trim_start_matches('\u{feff}').lines().zip(1..) {
            let mut rest = whole.trim_start();
            while !rest.is_empty() && !rest.starts_with("//") {
                let (text, after) = rest.split_at(token_length(rest));
                all.push(Token { text, line, column: (whole.len() - rest.len()) as u32 + 1 });
                depth = (depth + usize::from("([{".contains(text))).saturating_sub(")]}".contains(text).into());
                if depth > MAX_DEPTH {
                    return Err(Tokens { file, rest: all }.error("this nests too deeply"));
                }
                rest = after.trim_start();
            }
            end = Token { text: "", line, column: whole.len() as u32 + 1 };
        }
        all.push(end);
        all.reverse();
        Ok(Tokens { file, rest: all })
    }

    fn next(&self) -> Token<'a> {
        self.rest[self.rest.len() - 1]
    }

    pub(crate) fn peek(&self) -> &'a str {
        self.next().text
    }

    pub(crate) fn take(&mut self) -> &'a str {
        let text = self.peek();
        self.rest.pop_if(|token| !token.text.is_empty());
        text
    }

    pub(crate) fn eat(&mut self, text: &str) -> bool {
        self.rest.pop_if(|token| token.text == text).is_some()
    }

    pub(crate) fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.eat(text) { Ok(()) } else { Err(self.error(&format!("expected `{text}`"))) }
    }

    pub(crate) fn name(&mut self) -> Result<&'a str, Error> {
        if self.peek().starts_with(char::is_alphabetic) { Ok(self.take()) } else { Err(self.error("expected a name")) }
    }

    /// Reads a number of this type.
    pub(crate) fn number<T: std::str::FromStr>(&mut self) -> Result<T, Error> {
        let number = self.peek().parse().map_err(|_| self.error("expected a number"))?;
        self.take();
        Ok(number)
    }

    /// Where the next token is.
    pub(crate) fn location(&self, ir: &mut Ir) -> Location {
        ir.file_location(self.file, self.next().line, self.next().column)
    }

    /// An error at the next token.
    pub(crate) fn error(&self, message: &str) -> Error {
        let Token { line, column, .. } = self.next();
        let place = Place::Text { file: self.file.to_owned(), line, column };
        Diagnostic::new(ErrorKind::Syntax, message).with_place(place).into()
    }
}

fn token_length(text: &str) -> usize {
    let run = |belongs: fn(char) -> bool| text.find(|next| !belongs(next)).unwrap_or(text.len());
    match text.chars().next() {
        Some('0'..='9') => run(|next| next.is_ascii_digit() || next == '.'),
        Some(first) if first.is_alphabetic() => run(|next| next.is_alphanumeric() || next == '_'),
        _ if text.starts_with("==") => 2,
        first => first.map_or(0, char::len_utf8),
    }
}
