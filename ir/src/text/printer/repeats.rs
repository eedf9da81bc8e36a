//! Writes an op that is like an earlier one by filling in that one's text.
//!
//! An op's text, and the choice of its form, depend only on its kind, attributes and types, and on those operands
//! that have no `%name` or are constants' symbols. Its other operands and its blocks only fill gaps.

use super::names::{Name, Names};
use super::page::Page;
use super::{MAX_INDENT, PIECE, Printer};
use crate::interner::Interner;
use crate::ir::Run;
use crate::{Attr, Block, Ir, Op, Value};

const MAX_PATTERNS: usize = 1 << 13;
/// A key has a word for each slot, and up to three more.
const KEY_ROOM: usize = 32;
const MAX_SLOTS: usize = KEY_ROOM - 3;
const MAX_LENGTH: usize = 1024;
/// In a key, it marks the type of a symbol.
const SYMBOL: u32 = 1 << 30;

#[derive(Default)]
pub(super) struct Repeats {
    patterns: Interner<Pattern>,
    page: Vec<u8>,
    spare: Vec<u8>,
    /// The operands and the blocks that the current op has written by name, and where in the output.
    pub(super) names: Vec<(Attr, std::ops::Range<usize>)>,
}

/// All of a line that follows its result's name.
struct Pattern {
    key: Vec<u32>,
    pieces: Vec<Piece>,
}

/// Some of a pattern's text, and the name that follows it.
struct Piece {
    text: [u8; PIECE],
    length: u8,
    gap: Gap,
}

/// Whose name goes in a gap, by position.
#[derive(Clone, Copy)]
enum Gap {
    None,
    Operand(u8),
    Block(u8),
}

/// Keys are hashed and compared a word at a time, as they are written. Wider loads would wait for those stores.
#[inline]
fn mix(hash: u64, word: u32) -> u64 {
    (hash ^ u64::from(word)).wrapping_mul(0xF135_7AEA_2E62_A9C5).rotate_left(26)
}

/// Whether `value` is a symbol that can only be written by its name.
#[inline]
fn is_plain_symbol(names: &Names, ir: &Ir, value: Value) -> bool {
    names.of(value).is_symbol() && ir.constant_of(value).is_none()
}

/// Its successors, and then the blocks that its attribute fields hold.
fn blocks_of(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    ir.successors(op).iter().copied().chain(ir.properties(op).flatten().filter_map(Attr::as_block))
}

fn add_pieces(pieces: &mut Vec<Piece>, mut text: &[u8], gap: Gap) {
    while let Some((&whole, rest @ [_, ..])) = text.split_first_chunk() {
        pieces.push(Piece { text: whole, length: PIECE as u8, gap: Gap::None });
        text = rest;
    }
    if !text.is_empty() || !matches!(gap, Gap::None) {
        let mut last = Piece { text: [0; PIECE], length: text.len() as u8, gap };
        last.text[..text.len()].copy_from_slice(text);
        pieces.push(last);
    }
}

/// The words of a key, and their hash.
struct Key<'a> {
    words: &'a [u32],
    hash: u64,
}

impl<'a> Key<'a> {
    /// That of `op`, whose first result has `name`, unless its text is unlikely to come again or depends on more.
    #[inline(always)]
    fn of(
        (ir, names, dialect): (&Ir, &Names, &str),
        (op, run, name): (Op, &Run<'_>, Name),
        words: &'a mut [u32; KEY_ROOM],
    ) -> Option<Self> {
        if run.slot_count > MAX_SLOTS || run.results.len() > 1 || name.is_symbol() {
            return None;
        }
        // A name that stands in front of the `=` is no part of the text after it.
        let attrs = match name.implies_debug_name() {
            true if ir.entries(run.attrs).len() > 1 => return None,
            true => 0,
            false => run.attrs.0.get(),
        };
        let (mut length, mut hash) = (0, 0);
        let mut push = |word: u32| {
            words[length % KEY_ROOM] = word;
            (length, hash) = (length + 1, mix(hash, word));
        };
        push(u32::from(run.kind_number) | (dialect.len() as u32) << 16 | (run.results.len() as u32) << 24);
        push(attrs);
        for slot in run.fixed {
            push(slot.0.get());
        }
        if let &[result] = run.results {
            push(ir.value_type(result).0.get());
        }
        for &operand in run.operands {
            push(match ir.value_type(operand).0.get() {
                ty if names.of(operand).is_local() => ty,
                ty if is_plain_symbol(names, ir, operand) => ty | SYMBOL,
                _ => !operand.0.get(),
            });
        }
        if run.has_links || run.kind.names_blocks {
            return Key::without_blocks(ir, op, run.fixed.len(), &mut words[..=length]);
        }
        Some(Key { words: &words[..length], hash })
    }

    /// Makes `words`, whose last is free, say only how many blocks `op` has, and where. There is no key if it has
    /// regions or passes arguments.
    fn without_blocks(ir: &Ir, op: Op, fixed_count: usize, words: &'a mut [u32]) -> Option<Self> {
        const HAS_BLOCKS: u32 = 1 << 23;
        let successors = ir.successors(op).len();
        if successors > MAX_SLOTS || !ir.regions(op).is_empty() || ir.field_operands(op).len() != ir.operands(op).len()
        {
            return None;
        }
        let properties = &mut words[2 + fixed_count - ir.properties(op).len()..];
        for (word, property) in properties.iter_mut().zip(ir.properties(op)) {
            if property.and_then(Attr::as_block).is_some() {
                // No attribute is zero.
                *word = 0;
            }
        }
        words[0] |= HAS_BLOCKS;
        *words.last_mut()? = successors as u32;
        Some(Key { hash: words.iter().copied().fold(0, mix), words })
    }

    #[inline(always)]
    fn find<'p>(&self, patterns: &'p Interner<Pattern>) -> Option<&'p Pattern> {
        let is_same =
            |other: &[u32]| other.len() == self.words.len() && other.iter().zip(self.words).all(|(a, b)| a == b);
        patterns.find(self.hash, |pattern| is_same(&pattern.key)).map(|position| &patterns.items()[position])
    }
}

/// The name of an op's first result. With none, it is one that has no flags.
#[inline(always)]
fn result_name(names: &Names, run: &Run<'_>) -> Name {
    run.results.first().map_or(Name::NONE, |&first| names.of(first))
}

impl Printer<'_> {
    /// Writes `first` and the ops after it while each has a pattern, and gives the next one. It stops at `end`, and
    /// when the output is full.
    #[inline]
    pub(super) fn repeat_lines(&mut self, first: Op, end: Option<Op>, dialect: &str) -> Option<Op> {
        if self.repeats.patterns.items().is_empty() {
            return Some(first);
        } else if !self.options.locations {
            return self.fill_patterns(first, end, dialect);
        }
        let mut next = Some(first);
        while let Some(op) = next.filter(|&op| Some(op) != end && self.out.len() < self.flush_at) {
            next = self.fill_patterns(op, self.ir.next_op(op), dialect);
            if next == Some(op) {
                break;
            }
            // The location goes before the newline.
            self.out.pop();
            self.op_location(op);
            self.out.push(b'\n');
        }
        next
    }

    #[inline(never)]
    fn fill_patterns(&mut self, first: Op, end: Option<Op>, dialect: &str) -> Option<Op> {
        let (ir, names, indent) = (self.ir, &*self.names, self.indent.min(MAX_INDENT));
        let Repeats { patterns, page, spare, .. } = &mut self.repeats;
        let (mut next, mut page, mut words) = (Some(first), Page::on(page), [0; KEY_ROOM]);
        while let Some(op) = next.filter(|&op| Some(op) != end) {
            let run = ir.run(op);
            let (name, start) = (result_name(names, &run), page.length);
            let Some(key) = Key::of((ir, names, dialect), (op, &run, name), &mut words) else { break };
            let Some(pattern) = key.find(patterns) else { break };
            page.pad(indent);
            if let &[result] = run.results {
                page.name(names, name, result, spare);
            }
            for piece in &pattern.pieces {
                page.push(&piece.text, piece.length.into());
                match piece.gap {
                    Gap::None => {}
                    Gap::Operand(position) => {
                        let operand = run.operands[usize::from(position)];
                        page.name(names, names.of(operand), operand, spare);
                    }
                    Gap::Block(position) => page.spell(spare, &move |out| {
                        let block = blocks_of(ir, op).nth(position.into()).expect("the key says that it has one");
                        names.write_block(out, block);
                    }),
                }
            }
            if page.has_overflowed() {
                page.length = start;
                break;
            }
            next = run.next;
            if page.is_half_full() {
                page.empty_into(&mut self.out);
                if self.out.len() >= self.flush_at {
                    break;
                }
            }
        }
        page.empty_into(&mut self.out);
        next
    }

    /// Writes an operand that a format spells as a symbol.
    pub(super) fn symbol_operand(&mut self, value: Value) {
        let start = self.out.len();
        self.constant(value);
        if is_plain_symbol(&self.names, self.ir, value) {
            self.repeats.names.push((value.into(), start..self.out.len()));
        }
    }

    /// Makes the output from `start` on the pattern for the ops that are like `op`.
    pub(super) fn remember_pattern(&mut self, op: Op, dialect: &str, start: usize) {
        let (run, mut words) = (self.ir.run(op), [0; KEY_ROOM]);
        let key = Key::of((self.ir, &self.names, dialect), (op, &run, result_name(&self.names, &run)), &mut words);
        let is_new = |key: &Key<'_>| key.find(&self.repeats.patterns).is_none();
        let Some(key) = key.filter(|key| self.ir.registry().takes_shortcuts() && is_new(key)) else { return };
        let mut fillers: Vec<(Attr, Gap)> = Vec::new();
        for (position, &operand) in self.ir.operands(op).iter().enumerate() {
            if self.names.of(operand).is_local() || is_plain_symbol(&self.names, self.ir, operand) {
                fillers.push((operand.into(), Gap::Operand(position as u8)));
            }
        }
        for (position, block) in blocks_of(self.ir, op).enumerate() {
            fillers.push((block.into(), Gap::Block(position as u8)));
        }
        // With one thing in two places, the text does not show which is which.
        let is_written_once = |at: usize| {
            fillers[..at].iter().all(|other| other.0 != fillers[at].0)
                && self.repeats.names.iter().any(|written| written.0 == fillers[at].0)
        };
        let is_clear = fillers.len() == self.repeats.names.len() && (0..fillers.len()).all(is_written_once);
        if !is_clear || self.out.len() - start > MAX_LENGTH {
            return;
        }
        let (mut pieces, mut copied) = (Vec::with_capacity(fillers.len() + 1), start);
        for (written, place) in &self.repeats.names {
            let Some(&(_, gap)) = fillers.iter().find(|filler| filler.0 == *written) else { return };
            add_pieces(&mut pieces, &self.out[copied..place.start], gap);
            copied = place.end;
        }
        self.out.push(b'\n');
        add_pieces(&mut pieces, &self.out[copied..], Gap::None);
        self.out.pop();
        if self.repeats.patterns.items().len() == MAX_PATTERNS {
            self.repeats.patterns.clear();
        }
        self.repeats.patterns.insert(key.hash, Pattern { key: key.words.to_vec(), pieces });
    }
}
