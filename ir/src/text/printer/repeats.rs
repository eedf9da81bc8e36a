//! Writes an op that is like an earlier one by filling in that one's text.
//!
//! An op's text, and the choice of its form, depend only on its kind, attributes and types, and on those operands
//! that have no `%name` or are constants' symbols. Its other operands and its blocks only fill gaps.

use opsmith_lean::{Collection, Gather, Slots};
use smallvec::SmallVec;

use super::names::Names;
use super::{PIECE, Printer, push_start};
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
    patterns: Vec<Pattern>,
    slots: Slots,
    key: [u32; KEY_ROOM],
    key_length: usize,
    hash: u64,
    /// The operands and the blocks that the current op has written by name, and where in the output.
    pub(super) names: Vec<(Attr, std::ops::Range<usize>)>,
}

struct Pattern {
    key: SmallVec<[u32; 8]>,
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

impl Printer<'_> {
    /// Takes the key of `op`, unless its text is unlikely to come again or depends on more than a key holds.
    #[inline(always)]
    pub(super) fn take_key(&mut self, op: Op, run: &Run<'_>, dialect: &str, implies_debug_name: bool) -> bool {
        let (ir, names, key) = (self.ir, &*self.names, &mut self.repeats.key);
        if run.slot_count > MAX_SLOTS || self.options.generic {
            return false;
        }
        // A name that stands in front of the `=` is no part of the text after it.
        let attrs = match implies_debug_name {
            true if ir.entries(run.attrs).len() > 1 => return false,
            true => 0,
            false => run.attrs.0.get(),
        };
        let (mut length, mut hash) = (0, 0);
        let mut push = |word: u32| {
            key[length % KEY_ROOM] = word;
            (length, hash) = (length + 1, mix(hash, word));
        };
        push(u32::from(run.kind_number) | (dialect.len() as u32) << 16 | (run.results.len() as u32) << 24);
        push(attrs);
        for slot in run.fixed {
            push(slot.0.get());
        }
        for &result in run.results {
            push(ir.value_type(result).0.get());
        }
        for &operand in run.operands {
            push(match ir.value_type(operand).0.get() {
                ty if names.of(operand).is_local() => ty,
                ty if is_plain_symbol(names, ir, operand) => ty | SYMBOL,
                _ => !operand.0.get(),
            });
        }
        (self.repeats.key_length, self.repeats.hash) = (length, hash);
        !(run.has_links || run.kind.names_blocks) || self.leave_out_blocks(op, run.fixed.len())
    }

    /// Makes the key say only how many blocks `op` has, and where. False if it has regions or passes arguments.
    fn leave_out_blocks(&mut self, op: Op, fixed_count: usize) -> bool {
        const HAS_BLOCKS: u32 = 1 << 23;
        let (ir, Repeats { key, key_length, hash, .. }) = (self.ir, &mut self.repeats);
        let successors = ir.successors(op).len();
        let properties = &mut key[2 + fixed_count - ir.properties(op).len()..];
        for (word, _) in
            properties.iter_mut().zip(ir.properties(op)).filter(|(_, it)| it.and_then(Attr::as_block).is_some())
        {
            // No attribute is zero.
            *word = 0;
        }
        (key[0], key[*key_length]) = (key[0] | HAS_BLOCKS, successors as u32);
        *key_length += 1;
        *hash = key[..*key_length].iter().copied().fold(0, mix);
        successors <= MAX_SLOTS && ir.regions(op).is_empty() && ir.field_operands(op).len() == ir.operands(op).len()
    }

    /// Writes `op` after the pattern of its key, if there is one.
    #[inline(always)]
    pub(super) fn repeat(&mut self, op: Op, operands: &[Value]) -> bool {
        let (key, hash) = (&self.repeats.key[..self.repeats.key_length], self.repeats.hash);
        let is_same = |other: &[u32]| other.len() == key.len() && other.iter().zip(key).all(|(a, b)| a == b);
        let Repeats { patterns, slots, .. } = &self.repeats;
        let Some(position) = slots.candidates(hash).find(|&it| is_same(&patterns[it].key)) else { return false };
        let (names, out) = (&*self.names, &mut self.out);
        for piece in &patterns[position].pieces {
            push_start(out, &piece.text, piece.length.into());
            match piece.gap {
                Gap::None => {}
                Gap::Operand(position) => {
                    let operand = operands[usize::from(position)];
                    names.write_use(out, names.of(operand), operand);
                }
                Gap::Block(position) => {
                    let block = blocks_of(self.ir, op).nth(position.into()).expect("the key says that it has one");
                    names.write_block(out, block);
                }
            }
        }
        true
    }

    /// Writes an operand that a format spells as a symbol.
    pub(super) fn symbol_operand(&mut self, value: Value) {
        let start = self.out.len();
        self.constant(value);
        if is_plain_symbol(&self.names, self.ir, value) {
            self.repeats.names.push((value.into(), start..self.out.len()));
        }
    }

    /// Makes the output from `start` on the pattern of the current key.
    pub(super) fn remember_pattern(&mut self, op: Op, start: usize) {
        let operands = self.ir.operands(op).iter().copied().zip(0..);
        let operands = operands.filter(|&(operand, _): &(Value, _)| {
            self.names.of(operand).is_local() || is_plain_symbol(&self.names, self.ir, operand)
        });
        let mut fillers: SmallVec<[(Attr, Gap); 8]> = operands.map(|(it, at)| (it.into(), Gap::Operand(at))).gather();
        fillers.add_all(blocks_of(self.ir, op).zip(0..).map(|(block, at)| (block.into(), Gap::Block(at))));
        // With one thing in two places, the text does not show which is which.
        let is_written_once = |&(filler, _): &(Attr, Gap)| {
            fillers.iter().filter(|other| other.0 == filler).count() == 1
                && self.repeats.names.iter().any(|written| written.0 == filler)
        };
        let is_clear = fillers.len() == self.repeats.names.len() && fillers.iter().all(is_written_once);
        if !is_clear || self.out.len() - start > MAX_LENGTH {
            return;
        }
        let (mut pieces, mut copied) = (Vec::with_capacity(fillers.len() + 1), start);
        for (written, place) in &self.repeats.names {
            let Some(&(_, gap)) = fillers.iter().find(|filler| filler.0 == *written) else { return };
            add_pieces(&mut pieces, &self.out[copied..place.start], gap);
            copied = place.end;
        }
        add_pieces(&mut pieces, &self.out[copied..], Gap::None);
        if self.repeats.patterns.len() == MAX_PATTERNS {
            self.repeats.patterns.clear();
            self.repeats.slots.clear();
        }
        let (key, hash) = (SmallVec::from_slice(&self.repeats.key[..self.repeats.key_length]), self.repeats.hash);
        self.repeats.slots.insert(hash, self.repeats.patterns.len());
        self.repeats.patterns.push(Pattern { key, pieces });
    }
}
