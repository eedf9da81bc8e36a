//! Reads the operands of one instruction.

use opsmith_ir::descriptor::EnumDescriptor;

use super::lexer::{Token, has_crlf_lines, string_length};
use super::{Assembler, Fault, Step, expected, fault, unknown};
use crate::grammar::{Form, Kind};
use crate::ids::{Meaning, Number};

impl<'a> Assembler<'a> {
    #[inline]
    pub(super) fn operands(&mut self, form: &'a Form, result: Option<Token<'a>>) -> Step {
        let mut is_loose = false;
        if form.encoding.has_type {
            if self.is_at_boundary() {
                return Err(fault(self.lexer.last_end, format!("{} needs a result type", form.name)));
            }
            let ty = self.lexer.take();
            is_loose = ty.text.starts_with(b"!");
            if is_loose { self.raw_word(ty)? } else { self.id(ty)? }
        }
        result.map_or(Ok(()), |result| self.id(result))?;
        if is_loose {
            return self.loose_operands();
        }
        self.expected.start(self.grammar, form);
        while let Some((kind, is_required)) = self.expected.next() {
            match (kind, self.lexer.token.text) {
                (Kind::Id, [b'%', ..]) if !self.lexer.is_at_result() => {
                    let token = self.lexer.take();
                    self.id(token)?;
                }
                // After a raw word, nothing says what the operands are.
                (Kind::Unknown, _) | (_, [b'!', ..]) => return self.loose_operands(),
                _ if self.is_at_boundary() && !self.is_at_extended_name(kind) => {
                    let missing = || fault(self.lexer.last_end, format!("{} needs {} here", form.name, noun(kind)));
                    return if is_required { Err(missing()) } else { Ok(()) };
                }
                _ => {
                    let token = self.lexer.take();
                    self.operand(kind, token)?;
                }
            }
        }
        Ok(())
    }

    /// A set may have names that look like those of the core.
    fn is_at_extended_name(&self, kind: Kind) -> bool {
        kind == Kind::Extended
            && matches!(self.last_meaning(), Meaning::Import(import)
                if self.grammar.sets(import).any(|set| set.named(self.lexer.token.text).is_some()))
    }

    fn last_meaning(&self) -> Meaning {
        self.meanings.get(self.words[self.words.len() - 1])
    }

    fn operand(&mut self, kind: Kind, token: Token<'a>) -> Step {
        let first = self.words.get(self.start + 1).copied().unwrap_or(0);
        match kind {
            Kind::Id | Kind::Unknown => self.id(token),
            Kind::Integer(width) => self.number(Number::integer(width, false), token),
            Kind::Float(width) => self.number(Number::float(width, None), token),
            Kind::String => self.string(token),
            Kind::Enum(of) => self.enumerant(of, token),
            Kind::TypedNumber => self.typed_number(first, token, "the result's type"),
            Kind::Extended => self.extended(token),
            Kind::Case => {
                self.expected.insert(Kind::Id);
                let is_faulty = matches!(self.meanings.get(first), Meaning::Faulty);
                self.typed_number(
                    if is_faulty { first } else { self.meanings.type_of(first) },
                    token,
                    "the selector's type",
                )
            }
            Kind::Member => {
                self.expected.insert(Kind::Integer(32));
                self.id(token)
            }
            Kind::Operation => {
                let core = self.grammar.core();
                let names = || core.names().filter_map(|name| name.strip_prefix("Op"));
                let form =
                    core.named(&[b"Op", token.text].concat()).ok_or_else(|| unknown("operation", token, names()))?;
                self.words.push(form.opcode);
                self.expected.insert_operands(self.grammar, form, false);
                Ok(())
            }
        }
    }

    /// Reads ids, strings, raw words and 32-bit numbers, up to the next instruction.
    pub(super) fn loose_operands(&mut self) -> Step {
        while !self.is_at_boundary() {
            let token = self.lexer.take();
            match token.text {
                [b'%', ..] => self.id(token),
                [b'!', ..] => self.raw_word(token),
                [b'"', ..] => self.string(token),
                text if text.contains(&b'.') => self.number(Number::float(32, None), token),
                text => self.number(Number::integer(32, text.starts_with(b"-")), token),
            }?;
        }
        Ok(())
    }

    pub(super) fn raw_word(&mut self, token: Token) -> Step {
        let word = unsigned(&token.text[1..]).and_then(|word| u32::try_from(word).ok());
        self.words.push(word.ok_or_else(|| expected("an unsigned 32-bit number after `!`", token))?);
        Ok(())
    }

    #[inline(always)]
    fn id(&mut self, token: Token<'a>) -> Step {
        let [b'%', name @ ..] = token.text else { return Err(expected("an id such as `%name`", token)) };
        let id = self.names.id(name);
        self.words.push(id.ok_or_else(|| expected("an id of letters, digits and `_`, or below 4294967295", token))?);
        Ok(())
    }

    fn string(&mut self, token: Token) -> Step {
        let [b'"', ..] = token.text else { return Err(expected("a string in double quotes", token)) };
        let length =
            string_length(token.text).ok_or_else(|| fault(token.start, "this string has no end".to_owned()))?;
        let (mut bytes, mut word, mut shift) = (token.text[1..length - 1].iter(), 0, 0);
        while let Some(&byte) = bytes.next() {
            let byte = if byte == b'\\' { bytes.next().copied().unwrap_or(byte) } else { byte };
            // Where every line ends in CRLF, an editor has put it in the strings too.
            let ends_line = byte == b'\r' && bytes.as_slice().starts_with(b"\n");
            if ends_line && *self.has_crlf_lines.get_or_init(|| has_crlf_lines(self.text)) {
                continue;
            }
            if byte == 0 {
                return Err(fault(token.start, "a string cannot hold a zero byte".to_owned()));
            }
            (word, shift) = (word | (u32::from(byte) << shift), (shift + 8) % 32);
            if shift == 0 {
                self.words.push(std::mem::take(&mut word));
            }
        }
        self.words.push(word);
        Ok(())
    }

    fn enumerant(&mut self, of: &'static EnumDescriptor, token: Token) -> Step {
        let (registry, mut value, mut start) = (self.grammar.registry, 0, token.start);
        for text in token.text.split(|&byte| byte == b'|' && of.is_mask()) {
            let part = Token { text, start };
            let names = || registry.enumerants(of).map(|enumerant| enumerant.name());
            value |= registry
                .find_enumerant(of, part.as_str())
                .ok_or_else(|| match text {
                    [] => expected("a name on each side of `|`", token),
                    _ => unknown(of.name(), part, names()),
                })?
                .value();
            start = part.end() + 1;
        }
        self.words.push(value);
        let unnamed = |bit| fault(token.start, format!("{} has no bit {bit:#x}", of.name()));
        self.expected.insert_parameters(self.grammar, of, value).map_err(unnamed)
    }

    fn extended(&mut self, token: Token) -> Step {
        let import = match self.last_meaning() {
            Meaning::Import(import) => import,
            Meaning::Faulty => return Err(Fault(None)),
            _ => return Err(fault(token.start, "the id before this is no earlier OpExtInstImport".to_owned())),
        };
        let grammar = self.grammar;
        match grammar.sets(import).find_map(|set| set.named(token.text)) {
            Some(form) => {
                self.words.push(form.opcode);
                self.expected.insert_operands(grammar, form, import.is_non_semantic);
                Ok(())
            }
            None if import.is_non_semantic && token.text[0].is_ascii_digit() => {
                self.number(Number::integer(32, false), token)
            }
            None => Err(unknown("extended instruction", token, grammar.sets(import).flat_map(|set| set.names()))),
        }
    }

    fn typed_number(&mut self, ty: u32, token: Token, what: &str) -> Step {
        match self.meanings.get(ty) {
            Meaning::Type(Some(number)) => self.number(number, token),
            Meaning::Faulty => Err(Fault(None)),
            _ => Err(fault(token.start, format!("{what} must be an integer or a float type that is declared earlier"))),
        }
    }

    fn number(&mut self, number: Number, token: Token) -> Step {
        let bits = match number {
            Number::Integer { width, is_signed } => integer(token.text, width, is_signed).ok_or_else(|| {
                expected(&format!("{} {width}-bit integer", if is_signed { "a signed" } else { "an unsigned" }), token)
            }),
            Number::Float(format) => format
                .parse(token.as_str())
                .ok_or_else(|| expected(&format!("a number that this {}-bit float can hold", format.width()), token)),
            Number::Opaque { width } => {
                Err(expected(&format!("raw words such as `!0x1` for this {width}-bit type"), token))
            }
        }?;
        self.words.extend(&[bits as u32, (bits >> 32) as u32][..number.words()]);
        Ok(())
    }
}

fn noun(kind: Kind) -> String {
    match kind {
        Kind::Id | Kind::Member | Kind::Unknown => "an id".to_owned(),
        Kind::Integer(_) | Kind::Float(_) | Kind::TypedNumber | Kind::Case => "a number".to_owned(),
        Kind::String => "a string".to_owned(),
        Kind::Extended | Kind::Operation => "the name of an instruction".to_owned(),
        Kind::Enum(of) => format!("its {}", of.name()),
    }
}

/// A number as C writes it: decimal, hexadecimal after `0x`, or octal after `0`.
#[inline]
pub(super) fn unsigned(text: &[u8]) -> Option<u64> {
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let append = |number: u64, &digit: &u8| {
        number.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

/// The bits of an integer, extended to 64. Hexadecimal may set the sign bit of a signed one.
fn integer(text: &[u8], width: u32, is_signed: bool) -> Option<u64> {
    let (spare, highest) = (64 - width, u64::MAX >> (64 - width));
    if let Some(digits) = text.strip_prefix(b"-") {
        return unsigned(digits).filter(|&magnitude| is_signed && magnitude <= highest / 2 + 1).map(u64::wrapping_neg);
    }
    let is_hex = matches!(text, [b'0', b'x' | b'X', ..]);
    let limit = if is_signed && !is_hex { highest / 2 } else { highest };
    let bits = unsigned(text.strip_prefix(b"+").unwrap_or(text)).filter(|&bits| bits <= limit)?;
    Some(if is_signed { ((bits << spare) as i64 >> spare) as u64 } else { bits })
}
