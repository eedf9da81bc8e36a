//! The short cut through a block's plain instructions: a result and operands, all of them ids that are known.
//! It reports nothing. At the first doubt it leaves the instruction to the full reader.

use opsmith_ir::__private::PlainKind;
use opsmith_ir::descriptor::Quantifier;
use opsmith_ir::{Block, Ir, Trait, Value};

use super::Decoder;
use super::ids::Id;
use crate::binary::opcode;
use crate::binary::table::{Entry, Placement};

/// The opcodes, and the numbers in the first few imports, below this can take the short cut.
const NUMBERS: usize = 512;
const IMPORTS: usize = 3;
const MAX_OPERANDS: usize = 16;

/// How to read each instruction that has been met. The core set comes first, then each import.
pub(super) struct Plans(Box<[Plan; NUMBERS * (1 + IMPORTS)]>);

#[derive(Clone, Copy)]
enum Plan {
    Unknown,
    Full,
    Plain { kind: PlainKind, has_result: bool, least: u8, most: u8 },
}

impl Default for Plans {
    fn default() -> Self {
        Plans(Box::new([Plan::Unknown; _]))
    }
}

fn plan(ir: &mut Ir, entry: Option<&Entry>) -> Option<Plan> {
    let &Entry { descriptor, instruction, plain: (least, most), .. } = entry?;
    let has_result = matches!(descriptor.results(), [only] if only.quantifier == Quantifier::One);
    let is_plain = ir.registry().takes_shortcuts()
        && matches!(entry?.placement, Placement::Block | Placement::Any)
        && !entry?.is_commentary()
        && !descriptor.has(Trait::Terminator)
        && instruction.extras.decode.is_none()
        && (instruction.has_type, instruction.has_result) == (has_result, has_result)
        && least <= most;
    let (least, most) = (u8::try_from(least).ok().filter(|_| is_plain)?, most.min(MAX_OPERANDS as u16) as u8);
    Some(Plan::Plain { kind: ir.plain_kind(descriptor)?, has_result, least, most })
}

impl Decoder<'_> {
    /// Reads plain instructions into `block` from `start` on, and says where the first other one starts.
    #[inline(never)]
    pub(super) fn read_plain(&mut self, mut start: usize, block: Block) -> usize {
        let mut operands = [self.any_value; MAX_OPERANDS];
        while let Some(end) = self.read_one_plain(start, block, &mut operands) {
            start = end;
        }
        start
    }

    #[inline(always)]
    fn read_one_plain(&mut self, start: usize, block: Block, operands: &mut [Value; MAX_OPERANDS]) -> Option<usize> {
        let word = |word: &[u8; 4]| u32::from_le_bytes(*word);
        let first = word(self.words.get(start)?);
        let (opcode, end) = (first & 0xFFFF, start + (first >> 16) as usize);
        let words = self.words.get(start + 1..end)?;
        let (import, number, skipped) = match words {
            [_, _, set, number, ..] if opcode == opcode::EXT_INST => match self.ids.get(word(set)) {
                Id::Import(import) if (import as usize) < IMPORTS => (1 + import as usize, word(number), 2),
                _ => return None,
            },
            _ => (0, opcode, 0),
        };
        let slot = ((number as usize) < NUMBERS).then_some(import * NUMBERS + number as usize)?;
        let Plan::Plain { kind, has_result, least, most } = self.plans.0[slot] else {
            if let Plan::Unknown = self.plans.0[slot] {
                self.learn(slot, import, number);
            }
            return None;
        };
        let (result_type, id, words) = match words {
            [ty, id, rest @ ..] if has_result => match self.ids.get(word(ty)) {
                Id::Type(ty) if self.ids.is_fresh(word(id)) => (Some(ty), word(id), rest.get(skipped..)?),
                _ => return None,
            },
            _ if has_result || skipped != 0 => return None,
            _ => (None, 0, words),
        };
        let operands =
            operands.get_mut(..words.len()).filter(|_| (least.into()..=most.into()).contains(&words.len()))?;
        for (operand, id) in operands.iter_mut().zip(words) {
            let Id::Value(value) = self.ids.get(word(id)) else { return None };
            *operand = value;
        }
        if let Some(result) = self.ir.append_plain((kind, block, self.source.at(start)), result_type, operands) {
            self.ids.set(id, Id::Value(result));
        }
        Some(end)
    }

    #[cold]
    fn learn(&mut self, slot: usize, import: usize, number: u32) {
        let entry = match import.checked_sub(1) {
            Some(import) => self.preamble.imports[import].set.and_then(|set| self.table.extended(set, number)),
            None => self.table.core(number),
        };
        self.plans.0[slot] = plan(&mut self.ir, entry).unwrap_or(Plan::Full);
    }
}
