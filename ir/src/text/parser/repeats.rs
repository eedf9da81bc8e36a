//! Reads a line that has been read before without parsing it again.
//!
//! Real programs say the same few things over and over, with other names. What an op's line means depends only on its
//! text around the `%names` and on their types, so those are the key to an earlier op that can be copied.

use opsmith_lean::{LeanMap, sort_by_key};
use smallvec::SmallVec;

use super::names::Key;
use super::{Operand, Parser};
use crate::text::words::{continues_suffix, first_of};
use crate::{Op, Trait, Value, ValueDef};

/// Longer lines are seldom repeated, and a text may be all on one line.
const MAX_KEY_WORDS: usize = 64;
const MAX_MODELS: usize = 1 << 13;

#[derive(Default)]
pub(super) struct Repeats {
    models: LeanMap<Box<[u64]>, Model>,
    /// The current line: its text eight bytes at a time, with a type in place of each name.
    key: Vec<u64>,
    /// Its `%names`, in order.
    named: Vec<Operand>,
    operands: Vec<Value>,
}

struct Model {
    op: Op,
    /// For each operand, which `%name` of the line it is, unless the text around the names gives it.
    sources: SmallVec<[Option<u8>; 8]>,
}

/// A line whose key has been taken.
#[derive(Clone, Copy)]
pub(super) struct Line {
    end: usize,
    other_reads: usize,
}

impl Repeats {
    /// Symbols are part of a line's text, so no model outlives its symbol table.
    pub(super) fn forget(&mut self) {
        self.models = LeanMap::new();
    }
}

impl Parser<'_> {
    /// Takes the key of the rest of the line, if all its names are defined.
    #[inline]
    pub(super) fn scan_line(&mut self) -> Option<Line> {
        let (text, mut at) = (self.text.as_bytes(), self.at);
        let Repeats { key, named, .. } = &mut self.repeats;
        key.clear();
        named.clear();
        while key.len() < MAX_KEY_WORDS {
            let word = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
            let stops = first_of(b'%', word) | first_of(b'\n', word);
            if stops == 0 {
                key.push(word);
                at += 8;
                continue;
            }
            key.push(word & (stops ^ (stops - 1)));
            at += stops.trailing_zeros() as usize / 8;
            if text[at] == b'\n' {
                return Some(Line { end: at, other_reads: self.context_reads - self.symbol_reads });
            }
            let (name, end) = Key::after_sign(self.text, at)?;
            let value = self.names.value(name)?;
            key.push(self.ir.value_type(value).index() as u64);
            named.push(Operand { value, position: at });
            at = end;
        }
        None
    }

    /// Takes the line by copying its model, if it has one with `results` results.
    #[inline]
    pub(super) fn repeat_line(&mut self, line: Line, results: usize) -> Option<Op> {
        let model = self.repeats.models.get(&self.repeats.key[..])?;
        let next = self.skip_space(line.end);
        if self.ir.results(model.op).len() != results || !self.surely_ends_op(next) {
            return None;
        }
        let (named, operands) = (&self.repeats.named, &mut self.repeats.operands);
        operands.clear();
        for (source, &given) in model.sources.iter().zip(self.ir.operands(model.op)) {
            operands.push(source.map_or(given, |index| named[index as usize].value));
        }
        let op = self.ir.repeat_op(model.op, operands, self.source.at(self.at));
        (self.at, self.previous_end) = (next, line.end);
        Some(op)
    }

    /// Whether the token at `position`, the first of its line, cannot be an optional part of the op before it.
    #[inline]
    fn surely_ends_op(&self, position: usize) -> bool {
        match self.byte(position) {
            b'}' | b'^' => true,
            b'%' => self.text.as_bytes()[self.scan(position + 1, continues_suffix)..].starts_with(b" ="),
            _ => self.byte(self.scan(position, |byte| byte.is_ascii_lowercase())) == b'.',
        }
    }

    /// Makes `op`, which has just been parsed, the model of its line, if it is all of the line and no more.
    pub(super) fn remember_line(&mut self, line: Line, op: Op) {
        let (ir, named) = (&*self.ir, &self.repeats.named);
        let stands_alone = ir.regions(op).is_empty()
            && ir.successors(op).is_empty()
            && !ir.has_trait(op, Trait::Symbol)
            && line.other_reads == self.context_reads - self.symbol_reads
            && self.previous_end <= line.end
            && self.at > line.end
            && self.frame.uses.len() == ir.operands(op).len();
        if !stands_alone {
            return;
        }
        sort_by_key(&mut self.frame.uses, |used| used.field);
        let mut sources = SmallVec::new();
        for used in &self.frame.uses {
            let source = named.iter().position(|name| name.position == used.operand.position);
            let is_given = match ir.value_def(used.operand.value) {
                ValueDef::Constant(_) => true,
                _ => self.text.as_bytes()[used.operand.position] == b'@',
            };
            match source {
                Some(index) if named[index].value == used.operand.value => sources.push(Some(index as u8)),
                None if is_given => sources.push(None),
                _ => return,
            }
        }
        // A `%` in a string or a comment names nothing.
        if (0..named.len()).all(|index| sources.contains(&Some(index as u8))) {
            if self.repeats.models.len() == MAX_MODELS {
                self.repeats.models.clear();
            }
            self.repeats.models.insert(self.repeats.key[..].into(), Model { op, sources });
        }
    }
}
