//! Writes an op that is like an earlier one by filling in that one's text.
//!
//! An op's text, and the choice of its form, depend only on its kind, attributes and types, and on those operands
//! that have no `%name` or are constants' symbols. Its other operands and its blocks only fill gaps.

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::names::Names;
use super::{PIECE, Printer, push_part};
use crate::ir::Run;
use crate::{Attr, Block, Ir, Op, Value};

const MAX_PATTERNS: usize = 1 << 13;
const MAX_SLOTS: usize = 22;
const MAX_LENGTH: usize = 1024;
/// In a key, it marks the type of a symbol.
const SYMBOL: u32 = 1 << 30;

#[derive(Default)]
pub(super) struct Repeats {
    patterns: HashTable<Pattern>,
    key: [u32; 3 + MAX_SLOTS],
    key_length: usize,
    hash: u64,
    /// The operands and the blocks that the current op has written by name, and where in the output.
    pub(super) names: Vec<(Attr, std::ops::Range<usize>)>,
}

struct Pattern {
    key: SmallVec<[u32; 8]>,
    hash: u64,
    /// The text without those names, and a [`PIECE`] of padding.
    text: Vec<u8>,
    /// Where in it each name goes.
    gaps: SmallVec<[(u16, Gap); 4]>,
}

/// Whose name goes in a gap, by position.
#[derive(Clone, Copy)]
enum Gap {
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

impl Printer<'_> {
    /// Takes the key of `op`, unless its text is unlikely to come again or depends on more than a key holds.
    #[inline]
    pub(super) fn take_key(&mut self, op: Op, dialect: &str, implies_debug_name: bool) -> bool {
        let (ir, run, key) = (self.ir, self.ir.run(op), &mut self.repeats.key);
        if run.slots.len() > MAX_SLOTS || self.options.generic {
            return false;
        }
        // A name that stands in front of the `=` is no part of the text after it.
        let attrs = match implies_debug_name {
            true if ir.entries(ir.attrs(op)).len() > 1 => return false,
            true => 0,
            false => ir.attrs(op).0.get(),
        };
        let (head, words) = key.split_at_mut(2);
        head[0] = u32::from(run.kind) | (dialect.len() as u32) << 16 | (run.result_count as u32) << 24;
        head[1] = attrs;
        let mut hash = mix(mix(0, head[0]), attrs);
        for (position, (word, &slot)) in words.iter_mut().zip(run.slots).enumerate() {
            *word = match position.checked_sub(run.fixed_count) {
                None => slot.0.get(),
                Some(value) if value < run.result_count || self.names.of(slot).is_local() => {
                    ir.value_type(slot).0.get()
                }
                Some(_) if is_plain_symbol(&self.names, ir, slot) => ir.value_type(slot).0.get() | SYMBOL,
                Some(_) => !slot.0.get(),
            };
            hash = mix(hash, *word);
        }
        (self.repeats.key_length, self.repeats.hash) = (2 + run.slots.len(), hash);
        !(run.has_links || run.names_blocks) || self.leave_out_blocks(op, &run)
    }

    /// Makes the key say only how many blocks `op` has, and where. False if it has regions or passes arguments.
    fn leave_out_blocks(&mut self, op: Op, run: &Run<'_>) -> bool {
        const HAS_BLOCKS: u32 = 1 << 23;
        let (ir, Repeats { key, key_length, hash, .. }) = (self.ir, &mut self.repeats);
        let successors = ir.successors(op).len();
        let properties = &mut key[2 + run.fixed_count - ir.properties(op).len()..];
        for (word, _) in
            properties.iter_mut().zip(ir.properties(op)).filter(|(_, it)| it.and_then(Attr::as_block).is_some())
        {
            // No attribute is zero.
            *word = 0;
        }
        (key[0], key[*key_length]) = (key[0] | HAS_BLOCKS, successors as u32);
        *key_length += 1;
        *hash = key[..*key_length].iter().copied().fold(0, mix);
        successors <= MAX_SLOTS && ir.regions(op).is_empty() && ir.field_operands(op).len() == run.operands().len()
    }

    /// Writes `op` after the pattern of its key, if there is one.
    #[inline]
    pub(super) fn repeat(&mut self, op: Op) -> bool {
        let (key, hash) = (&self.repeats.key[..self.repeats.key_length], self.repeats.hash);
        let is_same = |other: &[u32]| other.len() == key.len() && other.iter().zip(key).all(|(a, b)| a == b);
        let Some(pattern) = self.repeats.patterns.find(hash, |pattern| is_same(&pattern.key)) else { return false };
        let (operands, mut written) = (self.ir.operands(op), 0);
        for &(offset, gap) in &pattern.gaps {
            push_part(&mut self.out, &pattern.text, written..offset as usize);
            match gap {
                Gap::Operand(position) => {
                    let operand = operands[usize::from(position)];
                    self.names.write_use(&mut self.out, self.names.of(operand), operand);
                }
                Gap::Block(position) => {
                    let block = blocks_of(self.ir, op).nth(position.into()).expect("the key says that it has one");
                    self.names.write_block(&mut self.out, block);
                }
            }
            written = offset as usize;
        }
        push_part(&mut self.out, &pattern.text, written..pattern.text.len() - PIECE);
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
        let mut fillers: SmallVec<[(Attr, Gap); 8]> = operands.map(|(it, at)| (it.into(), Gap::Operand(at))).collect();
        fillers.extend(blocks_of(self.ir, op).zip(0..).map(|(block, at)| (block.into(), Gap::Block(at))));
        // With one thing in two places, the text does not show which is which.
        let is_written_once = |&(filler, _): &(Attr, Gap)| {
            fillers.iter().filter(|other| other.0 == filler).count() == 1
                && self.repeats.names.iter().any(|written| written.0 == filler)
        };
        let is_clear = fillers.len() == self.repeats.names.len() && fillers.iter().all(is_written_once);
        if !is_clear || self.out.len() - start > MAX_LENGTH {
            return;
        }
        let (mut text, mut gaps, mut copied) =
            (Vec::with_capacity(self.out.len() - start + PIECE), SmallVec::new(), start);
        for (written, place) in &self.repeats.names {
            let Some(&(_, gap)) = fillers.iter().find(|filler| filler.0 == *written) else { return };
            text.extend_from_slice(&self.out[copied..place.start]);
            gaps.push((text.len() as u16, gap));
            copied = place.end;
        }
        text.extend_from_slice(&self.out[copied..]);
        text.extend_from_slice(&[0; PIECE]);
        if self.repeats.patterns.len() == MAX_PATTERNS {
            self.repeats.patterns.clear();
        }
        let (key, hash) = (SmallVec::from_slice(&self.repeats.key[..self.repeats.key_length]), self.repeats.hash);
        self.repeats.patterns.insert_unique(hash, Pattern { key, hash, text, gaps }, |pattern| pattern.hash);
    }
}
