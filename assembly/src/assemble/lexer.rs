//! Cuts assembly into tokens.

/// Whether each byte ends a word.
static ENDS_WORD: [bool; 256] = {
    let (mut table, ends, mut index) = ([false; 256], b" \t\r\n;=,()\"", 0);
    while index < ends.len() {
        table[ends[index] as usize] = true;
        index += 1;
    }
    table
};

/// A word, a string with its quotes, or a mark. It is empty at the end of the text.
#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub(super) text: &'t [u8],
    pub(super) start: usize,
}

impl<'t> Token<'t> {
    pub(super) fn end(self) -> usize {
        self.start + self.text.len()
    }

    /// Its text, or nothing if that is not UTF-8.
    pub(super) fn as_str(self) -> &'t str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    /// Its text for a message.
    pub(super) fn quoted(self) -> String {
        const MOST_BYTES: usize = 60;
        let shown = String::from_utf8_lossy(&self.text[..self.text.len().min(MOST_BYTES)]);
        match self.text.len() {
            0 => "the end of the text".to_owned(),
            length => {
                format!("`{}{}`", shown.replace(char::is_control, " "), if length > MOST_BYTES { "..." } else { "" })
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Lexer<'t> {
    text: &'t [u8],
    /// The token that has not been taken yet.
    pub(super) token: Token<'t>,
    /// The end of the one before it.
    pub(super) last_end: usize,
    /// The start of the one after it.
    next: usize,
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t [u8]) -> Self {
        let mut lexer = Lexer { text, token: Token { text: &[], start: 0 }, last_end: 0, next: skip_blanks(text, 0) };
        lexer.take();
        lexer
    }

    #[inline(always)]
    pub(super) fn take(&mut self) -> Token<'t> {
        let (taken, start) = (self.token, self.next);
        let rest = &self.text[start..];
        let length = match rest.iter().position(|&byte| ENDS_WORD[usize::from(byte)]) {
            Some(0) if rest[0] == b'"' => string_length(rest).unwrap_or(rest.len()),
            Some(length) => length.max(1),
            None => rest.len(),
        };
        self.token = Token { text: &rest[..length], start };
        (self.last_end, self.next) = (taken.end(), skip_blanks(self.text, start + length));
        taken
    }

    /// Whether `=` follows the token.
    #[inline]
    pub(super) fn is_at_result(&self) -> bool {
        self.text.get(self.next) == Some(&b'=')
    }

    /// Whether a line ends between the last token and this one.
    pub(super) fn starts_line(&self) -> bool {
        self.text[self.last_end..self.token.start].contains(&b'\n')
    }
}

#[inline(always)]
fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(b' ' | b'\t' | b'\r') => at += 1,
            Some(b'\n') => {
                at += 1;
                // A quarter of a disassembly is indentation.
                if let Some(&next) = text[at..].first_chunk() {
                    at += (u128::from_le_bytes(next) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() as usize / 8;
                }
            }
            Some(b';') => at += text[at..].iter().position(|&byte| byte == b'\n').unwrap_or(text.len() - at),
            _ => return at,
        }
    }
}

/// The length of the string that `text` starts with, unless it has no closing quote.
pub(super) fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += text.get(at..)?.iter().position(|byte| matches!(byte, b'"' | b'\\'))? + 1;
        if text[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

/// Whether the first line that ends outside a string ends in CRLF.
pub(super) fn has_crlf_lines(text: &[u8]) -> bool {
    let mut lexer = Lexer::new(text);
    while !lexer.starts_line() && !lexer.take().text.is_empty() {}
    let gap = &text[lexer.last_end..lexer.token.start];
    gap.split_inclusive(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r\n"))
}
