//! Punctuation, words and strings.

use std::borrow::Cow;

use opsmith_lean::Gather;

use super::{Parsed, Parser};
use crate::text::words::{continues_suffix, continues_word, starts_word};
use crate::{Attr, AttrData, Diagnostic};

impl<'a> Parser<'a> {
    /// The byte at `position`, or zero past the end.
    #[inline]
    pub(super) fn byte(&self, position: usize) -> u8 {
        self.text.as_bytes().get(position).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The first position from `position` on whose byte `accept` refuses.
    #[inline]
    pub(super) fn scan(&self, mut position: usize, accept: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        while position < bytes.len() && accept(bytes[position]) {
            position += 1;
        }
        position
    }

    /// Takes a token that ends at `end`.
    #[inline]
    pub(super) fn advance(&mut self, end: usize) {
        self.previous_end = end;
        let next = end + usize::from(self.byte(end) == b' ');
        self.at = if matches!(self.byte(next), 0..=b' ' | b'/') { self.skip_more_space(next) } else { next };
    }

    #[inline(never)]
    fn skip_more_space(&self, position: usize) -> usize {
        self.skip_space(position)
    }

    #[inline]
    pub(super) fn skip_space(&self, mut position: usize) -> usize {
        // Indentation is most of the space in a text, so it goes eight bytes at a time.
        position += usize::from(self.byte(position) == b'\n');
        while let Some(chunk) = self.text.as_bytes()[position..].first_chunk() {
            let spaces = (u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
            position += spaces;
            if spaces < 8 {
                break;
            }
        }
        if matches!(self.byte(position), 0..=b' ' | b'/') { self.skip_rare_space(position) } else { position }
    }

    fn skip_rare_space(&self, mut position: usize) -> usize {
        loop {
            position = self.scan(position, |byte| matches!(byte, b' ' | b'\n' | b'\t' | b'\r'));
            if self.byte(position) != b'/' || self.byte(position + 1) != b'/' {
                return position;
            }
            position = self.scan(position, |byte| byte != b'\n' && byte != b'\r');
        }
    }

    /// Whether the next token touches the one before it.
    #[inline]
    pub(super) fn is_adjacent(&self) -> bool {
        self.at == self.previous_end
    }

    /// Whether the next token is the first of its line.
    #[inline]
    fn starts_line(&self) -> bool {
        self.text.as_bytes()[self.previous_end..self.at].contains(&b'\n')
    }

    /// Whether the next token could start the next op or block: it is the first of its line, and no comma or bracket
    /// leads up to it.
    #[inline]
    pub(super) fn may_start_op(&self) -> bool {
        self.starts_line() && !matches!(self.byte(self.previous_end.saturating_sub(1)), b',' | b'(' | b'[' | b'<')
    }

    /// Runs `look` and then goes back.
    pub fn look_ahead<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.at, self.previous_end);
        let seen = look(self);
        (self.at, self.previous_end) = saved;
        seen
    }

    /// Whether the next token is this keyword or punctuation.
    #[inline]
    pub fn at(&self, literal: &str) -> bool {
        match *literal.as_bytes() {
            [] => true,
            [only] if !continues_word(only) => self.peek() == only,
            [first, ..] => {
                self.peek() == first
                    && self.rest().starts_with(literal.as_bytes())
                    && !(first != b'-' && first != b'.' && continues_word(self.byte(self.at + literal.len())))
            }
        }
    }

    /// Takes the next token if it is this keyword or punctuation.
    #[inline]
    pub fn eat(&mut self, literal: &str) -> bool {
        let found = self.at(literal);
        if found {
            self.advance(self.at + literal.len());
        }
        found
    }

    /// Takes the next token, which must be this keyword or punctuation.
    #[inline]
    pub fn expect(&mut self, literal: &str) -> Result<(), Diagnostic> {
        if self.eat(literal) { Ok(()) } else { Err(self.expected_literal(literal)) }
    }

    #[cold]
    fn expected_literal(&self, literal: &str) -> Diagnostic {
        self.expected(&format!("'{literal}'"))
    }

    /// The error "expected `what`, found" the next token.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.text[self.at..].chars().next() {
            None => "the end of the text".to_owned(),
            Some('"') => "a string".to_owned(),
            Some(first) => {
                let is_name = first.is_ascii_alphanumeric() || "_%^!#@-".contains(first);
                let end = self.at + first.len_utf8();
                let end = if is_name { self.scan(end, continues_word).min(end + 60) } else { end };
                format!("'{}'", self.text[self.at..end].escape_debug())
            }
        };
        // What is missing at the end of a line is best shown there, not at the start of the next op.
        let at_line_end = self.previous_end > 0 && (self.starts_line() || self.at == self.text.len());
        self.error_at(if at_line_end { self.previous_end } else { self.at }, format!("expected {what}, found {found}"))
    }

    /// The next token, if it is a word such as `stride` or `spirv.IAdd`.
    #[inline]
    pub fn peek_word(&self) -> Option<&'a str> {
        starts_word(self.peek()).then(|| &self.text[self.at..self.scan(self.at, continues_word)])
    }

    /// Takes a word.
    #[inline]
    pub fn word(&mut self) -> Result<&'a str, Diagnostic> {
        let word = self.peek_word().ok_or_else(|| self.expected("a keyword"))?;
        self.advance(self.at + word.len());
        Ok(word)
    }

    /// Takes `%name`, `^name`, `!name` or `#name`, and gives what follows the sign.
    #[inline]
    pub(super) fn prefixed_name(&mut self) -> Parsed<&'a str> {
        let start = self.at + 1;
        let end = if self.byte(start).is_ascii_digit() {
            self.scan(start, |byte| byte.is_ascii_digit())
        } else {
            self.scan(start, continues_suffix)
        };
        if end == start {
            return Err(self.error(format!("expected a name after '{}'", self.peek() as char)));
        }
        self.advance(end);
        Ok(&self.text[start..end])
    }

    /// Whether the next token is a string.
    pub fn at_string(&self) -> bool {
        self.peek() == b'"'
    }

    /// Takes a string, which escapes may make something other than UTF-8.
    pub(super) fn bytes(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if !self.at_string() {
            return Err(self.expected("a string"));
        }
        let (text, mut start, mut unescaped) = (self.text.as_bytes(), self.at + 1, Vec::new());
        loop {
            let end = self.scan(start, |byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match self.byte(end) {
                b'"' => {
                    self.advance(end + 1);
                    if unescaped.is_empty() {
                        return Ok(Cow::Borrowed(&text[start..end]));
                    }
                    unescaped.extend(&text[start..end]);
                    return Ok(Cow::Owned(unescaped));
                }
                b'\\' => unescaped.extend(&text[start..end]),
                _ => return Err(self.error("this string has no closing '\"' on its line")),
            }
            let (byte, length) = match self.byte(end + 1) {
                byte @ (b'"' | b'\\') => (byte, 2),
                b'n' => (b'\n', 2),
                b't' => (b'\t', 2),
                high => match hex_byte(high, self.byte(end + 2)) {
                    Some(byte) => (byte, 3),
                    None => return Err(self.error_at(end, r#"expected \", \\, \n, \t or two hexadecimal digits"#)),
                },
            };
            unescaped.push(byte);
            start = end + length;
        }
    }

    /// Takes a string.
    pub fn string(&mut self) -> Result<Cow<'a, str>, Diagnostic> {
        let start = self.at;
        let text = match self.bytes()? {
            Cow::Borrowed(bytes) => Some(Cow::Borrowed(&self.text[start + 1..][..bytes.len()])),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
        };
        text.ok_or_else(|| self.error_at(start, "this string must be UTF-8"))
    }

    /// Takes a string of any bytes, as an attribute.
    pub fn string_attr(&mut self) -> Result<Attr, Diagnostic> {
        let bytes = self.bytes()?;
        Ok(self.ir.intern_attr(std::str::from_utf8(&bytes).map_or(AttrData::Bytes(&bytes), AttrData::String)))
    }

    /// Takes a word or a string, as an attribute.
    pub fn word_or_string(&mut self) -> Result<Attr, Diagnostic> {
        if self.at_string() {
            return self.string_attr();
        }
        let word = self.word().map_err(|_| self.expected("a name or a string"))?;
        Ok(self.ir.string_attr(word))
    }

    /// Takes `@name` or `@"name"`, as a string attribute.
    pub(super) fn at_name(&mut self) -> Parsed<Attr> {
        let next = self.byte(self.at + 1);
        if self.peek() != b'@' || !(starts_word(next) || next == b'"') {
            return Err(self.expected("a symbol's name such as '@name'"));
        }
        self.at += 1;
        self.word_or_string()
    }

    /// Takes `open`, any number of items with commas between, and `close`.
    pub fn list(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.list_of(open, close, &mut item)
    }

    fn list_of(&mut self, open: &str, close: &str, item: &mut dyn FnMut(&mut Self) -> Parsed) -> Parsed {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(",") {
                return Err(self.expected(&format!("',' or '{close}'")));
            }
        }
    }

    /// Takes `<...>` without understanding it: brackets must balance, and strings and arrows do not count.
    pub(super) fn skip_angle_brackets(&mut self) -> Parsed {
        let (start, mut closers) = (self.at, Vec::new());
        loop {
            match self.peek() {
                b'"' => {
                    self.bytes()?;
                    continue;
                }
                b'-' if self.at("->") => self.at += 1,
                // A comparison in an integer set.
                b'<' | b'>' if self.byte(self.at + 1) == b'=' && closers.last() == Some(&b')') => self.at += 1,
                b'<' => closers.push(b'>'),
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                closer @ (b'>' | b')' | b']' | b'}') if closers.pop() != Some(closer) => {
                    return Err(self.error(format!("this '{}' closes no bracket of its kind", closer as char)));
                }
                _ if self.at >= self.text.len() => return Err(self.error_at(start, "this '<' is never closed")),
                _ => {}
            }
            self.at += 1;
            if closers.is_empty() {
                self.advance(self.at);
                return Ok(());
            }
        }
    }
}

/// The bytes that `0x0102` spells.
pub(super) fn hex_bytes(text: &[u8]) -> Option<Vec<u8>> {
    text.strip_prefix(b"0x")?.chunks(2).map(|pair| hex_byte(pair[0], *pair.get(1)?)).gather()
}

fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some(((high as char).to_digit(16)? * 16 + (low as char).to_digit(16)?) as u8)
}

/// `error` with a note that names the candidate that `name` is most likely a misspelling of, if any is close.
#[cold]
pub(super) fn suggest(error: Diagnostic, name: &str, candidates: &mut dyn Iterator<Item = &str>) -> Diagnostic {
    let most_edits = name.rsplit('.').next().map_or(0, str::len).div_ceil(3).min(8);
    match opsmith_lean::nearest(name, candidates, most_edits) {
        Some(nearest) => error.with_note(format!("did you mean '{nearest}'?")),
        None => error,
    }
}
