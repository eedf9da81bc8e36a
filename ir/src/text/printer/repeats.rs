//! Writes an op that is like an earlier one by filling in that one's text.
//!
//! An op's text, and the choice of its form, depend only on its kind, attributes and types, and on those operands
//! that have no `%name`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Printer;
use crate::{Op, Value};

const MAX_PATTERNS: usize = 1 << 13;
const MAX_OPERANDS: usize = 16;
const MAX_LENGTH: usize = 1024;

#[derive(Default)]
pub(super) struct Repeats {
    patterns: FxHashMap<Box<[u32]>, Pattern>,
    key: Vec<u32>,
    /// The operands that the current op has written by name, and where in the output.
    pub(super) names: Vec<(Value, std::ops::Range<usize>)>,
}

struct Pattern {
    /// The text without the operands' names.
    text: Box<[u8]>,
    /// Where in it a name goes, and the position of that operand.
    gaps: SmallVec<[(u16, u16); 4]>,
}

impl Printer<'_> {
    /// Takes the key of `op`, unless its text is unlikely to come again or depends on more than a key holds.
    #[inline]
    pub(super) fn take_key(&mut self, op: Op, dialect: &str, implies_debug_name: bool) -> bool {
        let (ir, descriptor, key) = (self.ir, self.ir.descriptor(op), &mut self.repeats.key);
        let operands = ir.operands(op);
        let has_links = !descriptor.regions().is_empty() || !descriptor.successors().is_empty();
        if has_links || operands.len() > MAX_OPERANDS || self.options.generic {
            return false;
        }
        // A name that stands in front of the `=` is no part of the text after it.
        let attrs = match implies_debug_name {
            true if ir.entries(ir.attrs(op)).len() > 1 => return false,
            true => 0,
            false => ir.attrs(op).0.get(),
        };
        key.clear();
        key.extend([ir.kind_of(op) | (dialect.len() as u32) << 16, attrs, operands.len() as u32]);
        key.extend(ir.fixed_part(op).iter().map(|slot| slot.0.get()));
        for &result in ir.results(op) {
            key.push(ir.value_type(result).0.get());
        }
        for &operand in operands {
            key.push(if self.names.of(operand).is_local() { ir.value_type(operand).0.get() } else { !operand.0.get() });
        }
        true
    }

    /// Writes `op` after the pattern of its key, if there is one.
    #[inline]
    pub(super) fn repeat(&mut self, op: Op) -> bool {
        let Some(pattern) = self.repeats.patterns.get(&self.repeats.key[..]) else { return false };
        let (operands, mut written) = (self.ir.operands(op), 0);
        for &(offset, position) in &pattern.gaps {
            self.out.extend_from_slice(&pattern.text[written..offset as usize]);
            let operand = operands[position as usize];
            self.names.write_use(&mut self.out, self.names.of(operand), operand);
            written = offset as usize;
        }
        self.out.extend_from_slice(&pattern.text[written..]);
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
        if self.repeats.patterns.len() == MAX_PATTERNS {
            self.repeats.patterns.clear();
        }
        self.repeats.patterns.insert(self.repeats.key[..].into(), Pattern { text: text.into(), gaps });
    }
}
