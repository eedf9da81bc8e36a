//! The words, numbers and signs of values, effects and rewrites.

use opsmith_tables::Literal;

use crate::{Origin, Spanned, SpecError};

const PAIRS: [&str; 5] = ["->", "==", "!=", "<=", ">="];
const MAX_DEPTH: usize = 64;

/// A place in one text.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    origin: Origin,
    at: usize,
    depth: usize,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a Spanned<String>) -> Self {
        Tokens { text: &source.value, origin: source.origin, at: 0, depth: 0 }
    }

    /// The tokens of a text that stands in for the call at `origin`.
    pub(super) fn standing_in(self, text: &'a str, origin: Origin) -> Self {
        Tokens { text, origin, at: 0, depth: self.depth }
    }

    /// The next token, which is empty at the end, and where it starts.
    fn find(&self) -> (&'a str, usize) {
        let rest = self.text[self.at..].trim_start();
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let ends_word = |&(at, c): &(usize, char)| {
            let signs_exponent = is_number && c == '-' && rest[..at].ends_with('e') && !rest.starts_with("0x");
            !(c.is_ascii_alphanumeric() || c == '_' || c == '.' || signs_exponent)
        };
        let length = match rest.char_indices().find(ends_word) {
            Some((0, _)) if PAIRS.iter().any(|pair| rest.starts_with(pair)) => 2,
            Some((0, sign)) => sign.len_utf8(),
            Some((end, _)) => end,
            None => rest.len(),
        };
        (&rest[..length], self.text.len() - rest.len())
    }

    pub(super) fn peek(&self) -> &'a str {
        self.find().0
    }

    pub(super) fn origin(&self) -> Origin {
        let (token, start) = self.find();
        if token.is_empty() { self.origin } else { self.origin.slice(start, start + token.len()) }
    }

    pub(super) fn advance(&mut self) {
        let (token, start) = self.find();
        self.at = start + token.len();
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.advance();
        }
        is_next
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<(), SpecError> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub(super) fn expect_end(&self) -> Result<(), SpecError> {
        if self.peek().is_empty() { Ok(()) } else { Err(self.expected("the end")) }
    }

    pub(super) fn expected(&self, what: &str) -> SpecError {
        let found = if self.peek().is_empty() { "the end".to_owned() } else { format!("`{}`", self.peek()) };
        SpecError::new(self.origin(), format!("expected {what}, but found {found}"))
    }

    pub(super) fn name(&mut self, what: &str) -> Result<(&'a str, Origin), SpecError> {
        let (token, origin) = (self.peek(), self.origin());
        if !token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            return Err(self.expected(what));
        }
        self.advance();
        Ok((token, origin))
    }

    /// Reads a number or a named constant, with its sign, if that is next.
    pub(super) fn literal(&mut self) -> Result<Option<Literal>, SpecError> {
        let mut ahead = *self;
        let sign: i8 = if ahead.eat("-") { -1 } else { 1 };
        let float = |value: f64| Literal::Float((value * f64::from(sign)).to_bits());
        let literal = match ahead.peek() {
            "MIN" if sign == 1 => Literal::Min,
            "MAX" if sign == 1 => Literal::Max,
            "false" if sign == 1 => Literal::Int(0),
            "true" if sign == 1 => Literal::Int(1),
            "INF" => float(f64::INFINITY),
            "NAN" => float(f64::NAN),
            "PI" => float(std::f64::consts::PI),
            token if token.starts_with(|c: char| c.is_ascii_digit()) => {
                let whole = token.strip_prefix("0x").map_or_else(|| token.parse(), |it| i64::from_str_radix(it, 16));
                match (whole, token.parse()) {
                    (Ok(whole), _) => Literal::Int(whole * i64::from(sign)),
                    (_, Ok(value)) if token.contains(['.', 'e']) => float(value),
                    _ => return Err(ahead.expected("a float or an integer of at most 63 bits")),
                }
            }
            _ => return Ok(None),
        };
        ahead.advance();
        *self = ahead;
        Ok(Some(literal))
    }

    /// Starts on something nested. The parsers recurse, so depth has a limit.
    pub(super) fn descend(&mut self) -> Result<(), SpecError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(SpecError::new(self.origin(), format!("an expression may nest at most {MAX_DEPTH} deep")));
        }
        Ok(())
    }

    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }
}
