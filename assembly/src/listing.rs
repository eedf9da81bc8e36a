//! A binary as a list of instructions, and each of those as operands.

use std::ops::Range;

use opsmith_ir::descriptor::EnumDescriptor;
use opsmith_ir::{Diagnostic, Error, ErrorKind, Place};

use crate::grammar::{Expected, Form, Grammar, Kind};
use crate::ids::{IdMap, Meaning, Number};
use crate::{HEADER_WORDS, MAGIC};

/// The words of a binary of either byte order. Errors call it `file`.
pub fn words_of(file: &str, bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let (words, []) = bytes.as_chunks() else {
        return Err(fault(file, bytes.len() / 4, None, "the binary ends in the middle of a word".into()).into());
    };
    Ok(match words.first() == Some(&MAGIC.to_be_bytes()) {
        true => words.iter().map(|&word| u32::from_be_bytes(word)).collect(),
        false => words.iter().map(|&word| u32::from_le_bytes(word)).collect(),
    })
}

#[cold]
fn fault(file: &str, word: usize, form: Option<&Form>, message: String) -> Diagnostic {
    let instruction = form.map(|form| form.name.to_owned());
    let place = Place::Binary { file: file.to_owned(), word: word as u32, instruction };
    Diagnostic::new(ErrorKind::Binary, message).with_place(place)
}

/// A module whose instructions have sound lengths.
pub(crate) struct Listing<'a> {
    pub(crate) grammar: &'a Grammar<'a>,
    pub(crate) words: &'a [u32],
    file: &'a str,
    meanings: IdMap<Meaning>,
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    /// The position of its first word in the module.
    pub(crate) start: usize,
    pub(crate) words: &'a [u32],
    pub(crate) form: Option<&'a Form>,
}

impl Instruction<'_> {
    #[inline]
    pub(crate) fn opcode(&self) -> u32 {
        self.words[0] & 0xffff
    }

    #[inline]
    pub(crate) fn result(&self) -> Option<u32> {
        let encoding = self.form?.encoding;
        self.words.get(1 + usize::from(encoding.has_type)).copied().filter(|_| encoding.has_result)
    }

    pub(crate) fn section(&self) -> Option<&'static str> {
        self.form?.encoding.section
    }
}

/// How an operand is spelled.
#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    Id,
    Number(Number),
    String,
    Enum(&'static EnumDescriptor),
    Name(&'static str),
    Raw,
}

pub(crate) struct Operand {
    pub(crate) spelling: Spelling,
    /// Its words in the instruction.
    pub(crate) at: Range<usize>,
}

/// One instruction's operands, with its type but without its result. It is reused for each.
#[derive(Default)]
pub(crate) struct Operands<'a> {
    pub(crate) list: Vec<Operand>,
    expected: Expected<'a>,
}

/// Why an instruction has no spelling.
pub(crate) enum Unreadable {
    /// The specs lack it, or an enumerant that it has.
    Unknown(String),
    Malformed(String),
}

impl<'a> Listing<'a> {
    pub(crate) fn new(grammar: &'a Grammar<'a>, file: &'a str, words: &'a [u32]) -> Result<Self, Diagnostic> {
        if words.first() != Some(&MAGIC) {
            return Err(fault(file, 0, None, "this does not start with SPIR-V's magic number".into()));
        }
        if words.len() < HEADER_WORDS {
            return Err(fault(file, words.len(), None, "the binary ends in its header".into()));
        }
        let (mut meanings, mut start) = (IdMap::new(words.len()), HEADER_WORDS);
        while let Some(first) = words.get(start) {
            let (count, form) = ((first >> 16) as usize, grammar.core().numbered(first & 0xffff));
            let Some(rest) = words.get(start + 1..start + count) else {
                let message = format!("the instruction claims {count} words, and {} are left", words.len() - start);
                return Err(fault(file, start, form, message));
            };
            if let Some(form) = form {
                meanings.define(grammar, form, rest);
            }
            start += count;
        }
        Ok(Listing { grammar, words, file, meanings })
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let (all, core, mut start) = (self.words, self.grammar.core(), HEADER_WORDS);
        std::iter::from_fn(move || {
            let first = *all.get(start)?;
            let words = &all[start..][..(first >> 16) as usize];
            start += words.len();
            Some(Instruction { start: start - words.len(), words, form: core.numbered(first & 0xffff) })
        })
    }

    #[cold]
    pub(crate) fn refuse(&self, instruction: &Instruction, why: Unreadable) -> Diagnostic {
        let at = |message| fault(self.file, instruction.start, instruction.form, message);
        match why {
            Unreadable::Unknown(what) => at(format!("unknown {what}")).with_note("load its specs to read it"),
            Unreadable::Malformed(message) => at(message),
        }
    }

    /// Divides an instruction into `operands`.
    pub(crate) fn read(&self, instruction: &Instruction<'a>, operands: &mut Operands<'a>) -> Result<(), Unreadable> {
        let form = instruction.form.ok_or_else(|| Unreadable::Unknown(format!("opcode {}", instruction.opcode())))?;
        let (Operands { list, expected }, words) = (operands, instruction.words);
        list.clear();
        if form.encoding.has_type {
            list.push(Operand { spelling: Spelling::Id, at: 1..2 });
        }
        let mut at = 1 + usize::from(form.encoding.has_type) + usize::from(form.encoding.has_result);
        expected.start(self.grammar, form);
        while at < words.len() {
            let (spelling, count) = match expected.next() {
                Some((Kind::Id, _)) => (Spelling::Id, 1),
                Some((kind, _)) => self.read_literal(kind, words, at, expected)?,
                None => {
                    let message = format!("the operands end after {at} of the instruction's {} words", words.len());
                    return Err(Unreadable::Malformed(message));
                }
            };
            list.push(Operand { spelling, at: at..at + count });
            at += count;
        }
        if at > words.len() || matches!(expected.next(), Some((kind, true)) if kind != Kind::Unknown) {
            return Err(Unreadable::Malformed("the instruction ends before all its operands".into()));
        }
        Ok(())
    }

    /// The spelling and the length of the operand at `at`.
    fn read_literal(
        &self,
        kind: Kind,
        words: &[u32],
        at: usize,
        expected: &mut Expected,
    ) -> Result<(Spelling, usize), Unreadable> {
        let (grammar, word) = (self.grammar, words[at]);
        let number = |number: Number| (Spelling::Number(number), number.words());
        let typed = |ty, what| {
            let found = self.meanings.number(ty).filter(|number| number.words() > 0);
            found.map(number).ok_or_else(|| Unreadable::Malformed(format!("{what} is no integer or float type")))
        };
        Ok(match kind {
            Kind::Id => (Spelling::Id, 1),
            Kind::Integer(width) => number(Number::integer(width, false)),
            Kind::Float(width) => number(Number::float(width, None)),
            Kind::Unknown => (Spelling::Raw, words.len() - at),
            Kind::TypedNumber => typed(words[1], "the result's type")?,
            Kind::String => {
                let last = words[at..].iter().position(|word| word.to_le_bytes().contains(&0));
                (Spelling::String, last.ok_or_else(|| Unreadable::Malformed("a string has no end".into()))? + 1)
            }
            Kind::Enum(of) => {
                let unknown = |part| Unreadable::Unknown(format!("{} {part}", of.name()));
                expected.insert_parameters(grammar, of, word).map_err(unknown)?;
                (Spelling::Enum(of), 1)
            }
            Kind::Case => {
                expected.insert(Kind::Id);
                typed(self.meanings.type_of(words[1]), "the selector's type")?
            }
            Kind::Member => {
                expected.insert(Kind::Integer(32));
                (Spelling::Id, 1)
            }
            Kind::Operation => {
                let form =
                    grammar.core().numbered(word).ok_or_else(|| Unreadable::Unknown(format!("opcode {word}")))?;
                expected.insert_operands(grammar, form, false);
                (Spelling::Name(form.name.strip_prefix("Op").unwrap_or(form.name)), 1)
            }
            Kind::Extended => {
                let Meaning::Import(import) = self.meanings.get(words[at - 1]) else {
                    return Err(Unreadable::Malformed(format!("%{} is no imported set", words[at - 1])));
                };
                match grammar.sets(import).find_map(|set| set.numbered(word)) {
                    Some(form) => {
                        expected.insert_operands(grammar, form, import.is_non_semantic);
                        (Spelling::Name(form.name), 1)
                    }
                    None if import.is_non_semantic => number(Number::integer(32, false)),
                    None => {
                        return Err(Unreadable::Unknown(format!("instruction {word} of the set %{}", words[at - 1])));
                    }
                }
            }
        })
    }
}
