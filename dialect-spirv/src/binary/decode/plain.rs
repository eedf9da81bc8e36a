//! The short cut through a block's plain instructions: a result and operands, all of them ids that are known.
//! It reports nothing. At the first doubt it leaves the instruction to the full reader.

use opsmith_ir::__private::PlainKind;
use opsmith_ir::descriptor::{Argument, Quantifier};
use opsmith_ir::{Attr, Block, Ir, Trait, Type, Value, View};
use opsmith_lean::Gather;
use smallvec::SmallVec;

use super::ids::Id;
use super::{Decoder, Word};
use crate::binary::opcode;
use crate::binary::table::{Entry, Placement};
use crate::enums::StorageClass;
use crate::ops::Variable;

/// The opcodes, and the numbers in the first few imports, below this can take the short cut.
const NUMBERS: usize = 512;
const IMPORTS: usize = 3;
const MAX_OPERANDS: usize = 16;
/// The most values, and the most labels, of a terminator.
const MOST_AT_EXIT: usize = 2;

/// How to read each instruction that has been met. The core set comes first, then each import.
pub(super) struct Plans(Box<[Plan; NUMBERS * (1 + IMPORTS)]>);

#[derive(Clone, Copy)]
enum Plan {
    Unknown,
    Full,
    Plain {
        kind: PlainKind,
        gives: Gives,
        least: u8,
        most: u8,
        ends_in_numbers: bool,
    },
    /// `OpVariable`, with the attribute of a function's own storage class.
    Variable(PlainKind, Attr),
    /// A terminator that takes so many values and then so many labels.
    Exit(PlainKind, [u8; 2]),
}

#[derive(Clone, Copy, PartialEq)]
enum Gives {
    Nothing,
    Value,
    ValueUnlessVoid,
}

#[derive(Clone, Copy)]
struct NewResult {
    ty: Type,
    id: u32,
    notes: Attr,
}

impl Default for Plans {
    fn default() -> Self {
        Plans(Box::new([Plan::Unknown; _]))
    }
}

fn plan(ir: &mut Ir, entry: Option<&Entry>) -> Option<Plan> {
    let &Entry { descriptor, instruction, plain: (least, most), ends_in_numbers, .. } = entry?;
    ir.registry().takes_shortcuts().then_some(())?;
    if descriptor == Variable::DESCRIPTOR {
        return Some(Plan::Variable(ir.plain_kind(descriptor)?, ir.enum_attr(StorageClass::Function)));
    }
    if descriptor.has(Trait::Terminator) {
        return Some(Plan::Exit(ir.plain_kind(descriptor)?, exit_counts(entry?)?));
    }
    let gives = match descriptor.results() {
        [only] if only.quantifier == Quantifier::One => Gives::Value,
        [only] if only.quantifier == Quantifier::Optional => Gives::ValueUnlessVoid,
        _ => Gives::Nothing,
    };
    let has_result = gives != Gives::Nothing;
    let is_plain = matches!(entry?.placement, Placement::Block | Placement::Any)
        && !entry?.is_commentary()
        && instruction.extras.decode.is_none()
        && (instruction.has_type, instruction.has_result) == (has_result, has_result)
        && least <= most;
    let (least, most) = (u8::try_from(least).ok().filter(|_| is_plain)?, most.min(MAX_OPERANDS as u16) as u8);
    Some(Plan::Plain { kind: ir.plain_kind(descriptor)?, gives, least, most, ends_in_numbers })
}

/// How many values and labels a terminator takes, if all that can follow those may be left out.
fn exit_counts(&Entry { descriptor, instruction, placement, .. }: &Entry) -> Option<[u8; 2]> {
    let (values, labels) = (descriptor.operands(), descriptor.successors());
    let mut due: Vec<Argument> = (0..values.len()).map(Argument::Operand).gather();
    for label in 0..labels.len() {
        due.push(Argument::Successor(label));
    }
    for attribute in 0..descriptor.attributes().len() {
        due.push(Argument::Attribute(attribute));
    }
    let is_plain = placement == Placement::Block
        && instruction.extras.decode.is_none()
        && !(instruction.has_type || instruction.has_result || instruction.set.is_some())
        && descriptor.arguments() == due
        && values.iter().all(|field| field.quantifier == Quantifier::One)
        && labels.iter().all(|field| field.quantifier == Quantifier::One)
        && descriptor.attributes().iter().all(|field| field.quantifier != Quantifier::One);
    (is_plain && values.len() <= MOST_AT_EXIT && labels.len() <= MOST_AT_EXIT)
        .then_some([values.len() as u8, labels.len() as u8])
}

impl Decoder<'_> {
    /// Reads plain instructions into `block` from `start` on, and says where the first other one starts.
    #[inline(never)]
    pub(super) fn read_plain(&mut self, mut start: usize, block: Block) -> usize {
        let mut operands = [self.any_value; MAX_OPERANDS];
        while self.block.is_some()
            && let Some(end) = self.read_one_plain(start, block, &mut operands)
        {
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
        let (kind, gives, least, most, ends_in_numbers) = match self.plans.0[slot] {
            Plan::Plain { kind, gives, least, most, ends_in_numbers } => (kind, gives, least, most, ends_in_numbers),
            Plan::Variable(kind, class) => return self.read_variable((kind, block, class), start, words).map(|()| end),
            Plan::Exit(kind, counts) => return self.read_exit((kind, block, counts), start, words).map(|()| end),
            Plan::Unknown => return self.learn(slot, import, number),
            Plan::Full => return None,
        };
        let (result, words) = match words {
            [ty, id, rest @ ..] if gives != Gives::Nothing => {
                (Some(self.new_result(word(ty), word(id))?), rest.get(skipped..)?)
            }
            _ if gives != Gives::Nothing || skipped != 0 => return None,
            _ => (None, words),
        };
        let (words, numbers) = if ends_in_numbers { words.split_at_checked(least.into())? } else { (words, &[][..]) };
        let operands =
            operands.get_mut(..words.len()).filter(|_| (least.into()..=most.into()).contains(&words.len()))?;
        for (operand, id) in operands.iter_mut().zip(words) {
            let Id::Value(value) = self.ids.get(word(id)) else { return None };
            *operand = value;
        }
        let ty = result.map(|result| result.ty).filter(|&ty| gives == Gives::Value || ty != self.void);
        let value = self.ir.append_plain((kind, block, self.source.at(start)), ty, operands);
        if !numbers.is_empty() {
            self.give_numbers(block, numbers);
        }
        if let Some(result) = result {
            self.define_result(result, value, block);
        }
        Some(end)
    }

    /// Fills the one attribute field of the last op of `block`.
    fn give_numbers(&mut self, block: Block, words: &[Word]) {
        let numbers: SmallVec<[Attr; 8]> =
            words.iter().map(|&word| self.ir.i32_attr(u32::from_le_bytes(word))).gather();
        let list = self.ir.array_attr(&numbers);
        if let Some(op) = self.ir.last_op(block) {
            self.ir.set_property(op, 0, list);
        }
    }

    /// One at the start of its function, with no initializer.
    fn read_variable(
        &mut self,
        (kind, block, class): (PlainKind, Block, Attr),
        start: usize,
        words: &[Word],
    ) -> Option<()> {
        let [ty, id, written] = <[Word; 3]>::try_from(words).ok()?.map(u32::from_le_bytes);
        let (result, function) = (self.new_result(ty, id)?, &mut self.function);
        let is_local = written == StorageClass::Function.value() && function.block_count == 1;
        (is_local && function.extend_prologue(start, start + 4)).then_some(())?;
        let value = self.ir.append_plain((kind, block, self.source.at(start)), Some(result.ty), &[]);
        self.ir.set_property(self.ir.last_op(block)?, 0, class);
        self.define_result(result, value, block);
        Some(())
    }

    /// Ends the block. A label that this reserves before it gives up is one that the full reader would reserve.
    #[inline(never)]
    fn read_exit(
        &mut self,
        (kind, block, counts): (PlainKind, Block, [u8; 2]),
        start: usize,
        words: &[Word],
    ) -> Option<()> {
        let (ids, labels) =
            words.split_at_checked(counts[0].into()).filter(|(_, rest)| rest.len() == counts[1].into())?;
        let (mut values, mut targets) = ([self.any_value; MOST_AT_EXIT], [block; MOST_AT_EXIT]);
        for (value, &id) in values.iter_mut().zip(ids) {
            let Id::Value(known) = self.ids.get(u32::from_le_bytes(id)) else { return None };
            *value = known;
        }
        self.start = start;
        for (target, &id) in targets.iter_mut().zip(labels) {
            *target = self.ids.admit(u32::from_le_bytes(id)).and_then(|id| self.label_of(id)).ok()?;
        }
        self.ir.append_plain((kind, block, self.source.at(start)), None, &values[..ids.len()]);
        if !labels.is_empty() {
            self.ir.give_successors(self.ir.last_op(block)?, &targets[..labels.len()]);
        }
        self.block = None;
        Some(())
    }

    #[inline(always)]
    fn new_result(&self, ty: u32, id: u32) -> Option<NewResult> {
        let Id::Type(ty) = self.ids.get(ty) else { return None };
        let notes = match self.ids.is_fresh(id) {
            true => Attr::EMPTY,
            false => self.known_name(id).filter(|_| self.ids.get(id) == Id::Noted)?,
        };
        Some(NewResult { ty, id, notes })
    }

    /// Gives its id and its notes to the last op of `block`.
    #[inline(always)]
    fn define_result(&mut self, NewResult { id, notes, .. }: NewResult, value: Option<Value>, block: Block) {
        self.ids.set(id, value.map_or(Id::Void, Id::Value));
        if notes != Attr::EMPTY {
            self.notes.forget(id);
            if let Some(op) = self.ir.last_op(block) {
                self.ir.set_attrs(op, notes);
            }
        }
    }

    /// The first instruction of each kind is left to the full reader.
    #[cold]
    fn learn(&mut self, slot: usize, import: usize, number: u32) -> Option<usize> {
        let entry = match import.checked_sub(1) {
            Some(import) => self.preamble.imports[import].set.and_then(|set| self.table.extended(set, number)),
            None => self.table.core(number),
        };
        self.plans.0[slot] = plan(&mut self.ir, entry).unwrap_or(Plan::Full);
        None
    }
}
