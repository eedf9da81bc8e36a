//! Writes an op that is like an earlier one by filling in that one's text.
//!
//! An op's text, and the choice of its form, depend only on its kind, attributes and types, and on those operands
//! that have no `%name`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Printer;
use crate::{Op, Value};

const MAX_PATTERNS: usize = 1 << 13;
const MAX_SLOTS: usize = 22;
const MAX_LENGTH: usize = 1024;
const PIECE: usize = 32;

#[derive(Default)]
pub(super) struct Repeats {
    patterns: FxHashMap<Box<[u32]>, Pattern>,
    key: [u32; 2 + MAX_SLOTS],
    key_length: usize,
    /// The operands that the current op has written by name, and where in the output.
    pub(super) names: Vec<(Value, std::ops::Range<usize>)>,
}

struct Pattern {
    /// The text without the operands' names, and a [`PIECE`] of padding.
    text: Box<[u8]>,
    /// Where in it a name goes, and the position of that operand.
    gaps: SmallVec<[(u16, u16); 4]>,
}

impl Pattern {
    #[inline]
    fn write(&self, part: std::ops::Range<usize>, out: &mut Vec<u8>) {
        // Copying a fixed size and cutting back is much faster than a call.
        let end = out.len() + part.len();
        match self.text[part.start..].first_chunk::<PIECE>() {
            Some(piece) if part.len() <= PIECE => out.extend_from_slice(piece),
            _ => out.extend_from_slice(&self.text[part]),
        }
        out.truncate(end);
    }
}

impl Printer<'_> {
    /// Takes the key of `op`, unless its text is unlikely to come again or depends on more than a key holds.
    #[inline]
    pub(super) fn take_key(&mut self, op: Op, dialect: &str, implies_debug_name: bool) -> bool {
        let (ir, run, key) = (self.ir, self.ir.run(op), &mut self.repeats.key);
        if run.has_links || run.slots.len() > MAX_SLOTS || self.options.generic {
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
        for (position, (word, &slot)) in words.iter_mut().zip(run.slots).enumerate() {
            *word = match position.checked_sub(run.fixed_count) {
                None => slot.0.get(),
                Some(value) if value < run.result_count || self.names.of(slot).is_local() => {
                    ir.value_type(slot).0.get()
                }
                Some(_) => !slot.0.get(),
            };
        }
        self.repeats.key_length = 2 + run.slots.len();
        true
    }

    /// Writes `op` after the pattern of its key, if there is one.
    #[inline]
    pub(super) fn repeat(&mut self, op: Op) -> bool {
        let Some(pattern) = self.repeats.patterns.get(&self.repeats.key[..self.repeats.key_length]) else {
            return false;
        };
        let (operands, mut written) = (self.ir.operands(op), 0);
        for &(offset, position) in &pattern.gaps {
            pattern.write(written..offset as usize, &mut self.out);
            let operand = operands[position as usize];
            self.names.write_use(&mut self.out, self.names.of(operand), operand);
            written = offset as usize;
        }
        pattern.write(written..pattern.text.len() - PIECE, &mut self.out);
        true
    }

    /// Makes the output from `start` on the pattern of the current key.
    pub(super) fn remember_pattern(&mut self, op: Op, start: usize) {
        let operands = self.ir.operands(op);
        let named = || operands.iter().filter(|&&operand| self.names.of(operand).is_local());
        // With one value in two places, the text does not show which is which.
        let are_distinct = named().all(|operand| operands.iter().filter(|&other| other == operand).count() == 1);
        if !are_distinct || named().count() != self.repeats.names.len() || self.out.len() - start > MAX_LENGTH {
            return;
        }
        let (mut text, mut gaps, mut copied) = (Vec::new(), SmallVec::new(), start);
        for (value, place) in &self.repeats.names {
            let Some(position) = operands.iter().position(|operand| operand == value) else { return };
            text.extend_from_slice(&self.out[copied..place.start]);
            gaps.push((text.len() as u16, position as u16));
            copied = place.end;
        }
        text.extend_from_slice(&self.out[copied..]);
        text.extend_from_slice(&[0; PIECE]);
        if self.repeats.patterns.len() == MAX_PATTERNS {
            self.repeats.patterns.clear();
        }
        self.repeats
            .patterns
            .insert(self.repeats.key[..self.repeats.key_length].into(), Pattern { text: text.into(), gaps });
    }
}
