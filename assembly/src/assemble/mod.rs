//! From assembly to words.

mod lexer;
mod names;
mod operands;
mod places;

use std::cell::OnceCell;

use opsmith_ir::descriptor::Category;
use opsmith_ir::{Diagnostic, Error, ErrorKind, Registry};
use opsmith_spirv::__private::opcode;
use opsmith_spirv::{TargetEnv, Version};

use self::lexer::{Lexer, Token};
use self::names::Names;
pub(crate) use self::names::plain_number;
use self::places::Lines;
pub use self::places::SourceMap;
use crate::grammar::{Expected, Form, Grammar};
use crate::ids::{IdMap, Meaning, string_bytes};
use crate::{HEADER_WORDS, MAGIC};

/// Each may cost a search for the nearest name.
const MAX_ERRORS: usize = 20;

/// How to assemble.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AssembleOptions {
    /// What errors call the text.
    pub file: String,
    /// The version to write. By default, the one in a `; Version: 1.3` comment at the top, or else `default_version`.
    pub version: Option<Version>,
    /// The version of text that states none. By default, the newest.
    pub default_version: Version,
    /// Give `%7` the id 7. By default, ids are numbered as they appear.
    pub preserve_numeric_ids: bool,
}

impl Default for AssembleOptions {
    fn default() -> Self {
        let default_version = TargetEnv::default().version();
        AssembleOptions { file: "<assembly>".to_owned(), version: None, default_version, preserve_numeric_ids: false }
    }
}

/// The words that `spirv-as` makes of `text`, but for the generator's number, which is zero.
pub fn assemble(registry: &Registry, text: impl AsRef<[u8]>, options: &AssembleOptions) -> Result<Vec<u32>, Error> {
    Assembler::new(&Grammar::of(registry), text.as_ref(), options).run(options, None)
}

/// The same, with what it takes to show a later diagnostic about the words in the text.
pub fn assemble_with_map(
    registry: &Registry,
    text: impl AsRef<[u8]>,
    options: &AssembleOptions,
) -> Result<(Vec<u32>, SourceMap), Error> {
    let (grammar, mut starts) = (Grammar::of(registry), Vec::new());
    let mut assembler = Assembler::new(&grammar, text.as_ref(), options);
    let words = assembler.run(options, Some(&mut starts))?;
    Ok((words, SourceMap::new(&options.file, assembler.text, &starts, &mut assembler.names)))
}

/// Whether `text` starts as assembly does, and as MLIR's text cannot.
pub fn is_assembly(text: &[u8]) -> bool {
    let text = without_byte_order_mark(text).trim_ascii_start();
    let mut lexer = Lexer::new(text);
    if lexer.is_at_result() {
        lexer.take();
        lexer.take();
    }
    text.starts_with(b";") || matches!(lexer.token.text, [b'O', b'p', b'A'..=b'Z', ..] | [b'!', b'0'..=b'9', ..])
}

fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// A mistake at a byte of the text. `None` if it follows from one that has been reported.
struct Fault(Option<(usize, Diagnostic)>);

type Step<T = ()> = Result<T, Fault>;

#[cold]
fn fault(at: usize, message: String) -> Fault {
    Fault(Some((at, Diagnostic::new(ErrorKind::Syntax, message))))
}

#[cold]
fn expected(what: &str, found: Token) -> Fault {
    fault(found.start, format!("expected {what}, but found {}", found.quoted()))
}

/// Says that `token` is none of `names`, and which of them is nearest if one is close.
#[cold]
fn unknown(what: &str, token: Token, mut names: impl Iterator<Item = &'static str>) -> Fault {
    let nearest = opsmith_lean::nearest(token.as_str(), &mut names, token.text.len().div_ceil(3));
    let hint = nearest.map(|name| format!("; did you mean `{name}`?"));
    fault(token.start, format!("unknown {what} {}{}", token.quoted(), hint.unwrap_or_default()))
}

struct Assembler<'a> {
    grammar: &'a Grammar<'a>,
    text: &'a [u8],
    lexer: Lexer<'a>,
    names: Names<'a>,
    meanings: IdMap<Meaning>,
    expected: Expected<'a>,
    words: Vec<u32>,
    /// The first word of the instruction that is being read.
    start: usize,
    has_crlf_lines: OnceCell<bool>,
}

impl<'a> Assembler<'a> {
    fn new(grammar: &'a Grammar<'a>, text: &'a [u8], options: &AssembleOptions) -> Self {
        let text = without_byte_order_mark(text);
        Assembler {
            grammar,
            text,
            lexer: Lexer::new(text),
            names: Names::new(text, options.preserve_numeric_ids),
            meanings: IdMap::new(text.len() / 4),
            expected: Expected::default(),
            words: Vec::with_capacity(HEADER_WORDS + text.len() / 8),
            start: 0,
            has_crlf_lines: OnceCell::new(),
        }
    }

    /// `starts` gets the first word and the first byte of each instruction.
    fn run(
        &mut self,
        options: &AssembleOptions,
        mut starts: Option<&mut Vec<(u32, usize)>>,
    ) -> Result<Vec<u32>, Error> {
        let version = options.version.or_else(|| self.stated_version());
        self.words.extend([MAGIC, version.unwrap_or(options.default_version).word(), 0, 0, 0]);
        let (mut errors, mut lines) = (Vec::new(), Lines::new(self.text));
        while !self.lexer.token.text.is_empty() && errors.len() < MAX_ERRORS {
            let first = self.lexer.token;
            self.start = self.words.len();
            if let Some(starts) = &mut starts {
                starts.push((self.start as u32, first.start));
            }
            if let Err(Fault(fault)) = self.instruction() {
                errors.extend(fault.map(|(at, error)| error.with_place(lines.place(&options.file, at))));
                self.recover(first);
            }
        }
        self.words[3] = self.names.bound;
        Error::check(errors).map(|()| std::mem::take(&mut self.words))
    }

    fn stated_version(&self) -> Option<Version> {
        let mut comments = self.text[..self.lexer.token.start].split(|&byte| byte == b'\n');
        comments.find_map(|line| {
            let version = line.trim_ascii().strip_prefix(b";")?.trim_ascii().strip_prefix(b"Version:")?;
            let (major, minor) = str::from_utf8(version).ok()?.split_whitespace().next()?.split_once('.')?;
            Some(Version(major.parse().ok()?, minor.parse().ok()?))
        })
    }

    /// Skips the rest of the faulty instruction that began with `first`.
    #[cold]
    fn recover(&mut self, first: Token<'a>) {
        if let Some(id) = first.text.strip_prefix(b"%").and_then(|name| self.names.id(name)) {
            *self.meanings.entry(id) = Meaning::Faulty;
        }
        while !self.is_at_boundary() {
            self.lexer.take();
        }
    }

    /// Whether the text ends here, or the next instruction starts.
    #[inline]
    fn is_at_boundary(&self) -> bool {
        match self.lexer.token.text {
            [b'%', ..] => self.lexer.is_at_result(),
            [] | [b'O', b'p', b'A'..=b'Z', ..] => true,
            name @ [b'O', b'p', ..] => self.grammar.core().named(name).is_some(),
            _ => false,
        }
    }

    #[inline]
    fn instruction(&mut self) -> Step {
        let result = self.lexer.is_at_result().then(|| (self.lexer.take(), self.lexer.take()).0);
        let name = self.lexer.take();
        let Some(form) = self.grammar.core().named(name.text) else { return self.formless_instruction(result, name) };
        self.words.push(form.opcode);
        match (form.encoding.has_result, result) {
            (true, None) => return Err(fault(name.start, format!("{0} needs a result: `%name = {0}`", form.name))),
            (false, Some(result)) => return Err(fault(result.start, format!("{} has no result", form.name))),
            _ => {}
        }
        self.operands(form, result)?;
        let count = self.words.len() - self.start;
        if count > usize::from(u16::MAX) {
            return Err(fault(name.start, format!("an instruction may have 65535 words, and this has {count}")));
        }
        self.words[self.start] |= (count as u32) << 16;
        if let Some(result) = result.filter(|_| !form.encoding.has_type) {
            self.check_declaration(form, result)?;
        }
        self.meanings.define(self.grammar, form, &self.words[self.start + 1..]);
        if self.is_at_boundary() || self.lexer.token.text.starts_with(b"!") || self.lexer.starts_line() {
            return Ok(());
        }
        let extra = self.lexer.token;
        Err(fault(extra.start, format!("{} has no operand left for {}", form.name, extra.quoted())))
    }

    /// Later literals depend on types and imports, so each must have one meaning.
    fn check_declaration(&self, form: &Form, result: Token) -> Step {
        let is_declaration = |meaning| matches!(meaning, Meaning::Type(_) | Meaning::Import(_));
        let is_import = form.opcode == opcode::EXT_INST_IMPORT;
        let is_type = form.descriptor.category() == Category::Type;
        if (is_type || is_import) && is_declaration(self.meanings.get(self.words[self.start + 1])) {
            return Err(fault(result.start, format!("{} is defined twice", result.quoted())));
        }
        if is_import {
            let name: Vec<u8> = string_bytes(&self.words[self.start + 2..]).collect();
            if !self.grammar.import(&name).is_known() {
                let start = self.lexer.last_end.saturating_sub(name.len() + 1).max(result.start);
                return Err(unknown("extended set", Token { text: &name, start }, self.grammar.imports()));
            }
        }
        Ok(())
    }

    /// One that starts with a raw word or with `OpUnknown(OPCODE, WORDS)`, or a mistake.
    #[cold]
    fn formless_instruction(&mut self, result: Option<Token>, name: Token<'a>) -> Step {
        match (name.text, result) {
            ([b'!', ..], None) => self.raw_word(name).and_then(|()| self.loose_operands()),
            (b"OpUnknown", None) => {
                let (opcode, count) = (self.half_word_after("(")?, self.half_word_after(",")?);
                self.mark(")")?;
                self.words.push((count << 16) | opcode);
                self.loose_operands()?;
                match self.words.len() - self.start {
                    given if given == count as usize => Ok(()),
                    given => Err(fault(name.start, format!("the instruction has {given} words, not {count}"))),
                }
            }
            ([b'!', ..] | b"OpUnknown", Some(result)) => {
                Err(fault(result.start, "a raw instruction has its result among its operands".to_owned()))
            }
            ([b'A'..=b'Z' | b'a'..=b'z', ..], _) => Err(unknown("instruction", name, self.grammar.core().names())),
            ([b'%', ..], None) => Err(fault(name.end(), format!("expected `=` after {}", name.quoted()))),
            _ => Err(expected("an instruction", name)),
        }
    }

    fn mark(&mut self, mark: &str) -> Step {
        let token = self.lexer.take();
        if token.text == mark.as_bytes() { Ok(()) } else { Err(expected(&format!("`{mark}`"), token)) }
    }

    fn half_word_after(&mut self, mark: &str) -> Step<u32> {
        self.mark(mark)?;
        let token = self.lexer.take();
        let number = operands::unsigned(token.text).and_then(|number| u16::try_from(number).ok());
        number.map(u32::from).ok_or_else(|| expected("a number below 65536", token))
    }
}
