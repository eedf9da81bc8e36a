//! Remembers which signatures have passed. A module has few distinct ones, so rules run on few of its ops.
//!
//! A signature is all that an op's own checks depend on: its kind, attributes and types, and some of its constants.

use opsmith_lean::LeanSet;

use crate::ir::Run;
use crate::{Ir, Op};

/// Ops such as line markers can all differ, and remembering those would only cost memory.
const MOST_SIGNATURES: usize = 1 << 14;

/// A signature of up to eight words. It is built in registers, and compared without a loop.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ShortKey([u64; 4]);

impl ShortKey {
    /// The signature of an op that has no successors or regions, and whose constants do not matter.
    #[inline]
    pub(super) fn of(ir: &Ir, run: &Run<'_>, is_in_function: bool) -> Option<ShortKey> {
        if run.has_links { None } else { ShortKey::marked(ir, run, is_in_function.into()) }
    }

    /// One that stands only for the checks of fields and rules, of an op that passes no arguments.
    #[inline]
    pub(super) fn of_fields(ir: &Ir, op: Op, run: &Run<'_>) -> Option<ShortKey> {
        let is_whole =
            run.kind.descriptor.rules.read_values.is_empty() && ir.field_operands(op).len() == run.operands.len();
        is_whole.then(|| ShortKey::marked(ir, run, 2))?
    }

    #[inline(always)]
    fn marked(ir: &Ir, run: &Run<'_>, mark: usize) -> Option<ShortKey> {
        if run.slot_count > 7 {
            return None;
        }
        let shape = 1 << 15 | mark << 13 | run.slot_count << 4 | run.results.len();
        let mut key = [u64::from(run.kind_number) << 16 | shape as u64, 0, 0, 0];
        let mut push = |word: u32| {
            let [a, b, c, d] = key;
            key = [a << 32 | u64::from(word), b << 32 | a >> 32, c << 32 | b >> 32, d << 32 | c >> 32];
        };
        for slot in run.fixed {
            push(slot.0.get());
        }
        for values in [run.results, run.operands] {
            for &value in values {
                push(ir.value_type(value).0.get());
            }
        }
        Some(ShortKey(key))
    }

    #[inline]
    fn hash(self) -> usize {
        let [a, b, c, d] = self.0;
        let mixed = a ^ b.rotate_left(17) ^ c.rotate_left(41) ^ d.rotate_left(53);
        ((mixed ^ mixed >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 44) as usize
    }
}

#[derive(Clone, Default)]
pub(super) struct Memo {
    /// A cache with one place for each hash, in front of `all`. It is empty, or a power of two long.
    recent: Vec<ShortKey>,
    all: LeanSet<Box<[u32]>>,
    /// The signature that was last looked up in `all`.
    words: Vec<u32>,
}

impl Memo {
    pub(super) fn for_ops(count: usize) -> Memo {
        Memo { recent: vec![ShortKey::default(); (count / 8).min(4096).next_power_of_two()], ..Memo::default() }
    }

    #[inline]
    pub(super) fn is_recent(&self, key: ShortKey) -> bool {
        let place = key.hash() & self.recent.len().wrapping_sub(1);
        let differs = |found: &ShortKey| (0..4).fold(0, |bits, word| bits | found.0[word] ^ key.0[word]) != 0;
        !self.recent.get(place).is_none_or(differs)
    }

    pub(super) fn make_recent(&mut self, key: ShortKey) {
        // A builder does not know how many ops are to come.
        if self.recent.is_empty() {
            self.recent.resize(256, ShortKey::default());
        }
        let place = key.hash() & (self.recent.len() - 1);
        self.recent[place] = key;
    }

    /// Whether the signature of `op` has passed.
    pub(super) fn look_up(&mut self, ir: &Ir, op: Op) -> bool {
        let (run, operands, words) = (ir.run(op), ir.field_operands(op), &mut self.words);
        words.clear();
        words.extend([u32::from(run.kind_number) << 16 | run.results.len() as u32, operands.len() as u32]);
        for slot in run.fixed {
            words.push(slot.0.get());
        }
        for &value in run.results.iter().chain(operands) {
            words.push(ir.value_type(value).0.get());
        }
        for &field in run.kind.descriptor.rules.read_values {
            for &value in ir.operand_field(op, field) {
                words.push(match ir.constant_of(value) {
                    Some(attr) => attr.0.get(),
                    None => u32::MAX - u32::from(ir.is_constant(value)),
                });
            }
        }
        self.all.contains(&words[..])
    }

    /// Records that the signature which was last looked up has passed.
    pub(super) fn insert_last(&mut self) {
        if self.all.len() == MOST_SIGNATURES {
            self.all.clear();
        }
        self.all.insert(self.words[..].into());
    }
}
