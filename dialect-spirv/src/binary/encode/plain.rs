//! The short cut through a block's plain ops: a result and operands, all of which have ids.
//! It reports nothing. At the first doubt it leaves the op to the full writer.

use opsmith_ir::{Attr, Ir, Op, Trait, View};

use super::Encoder;
use super::operands::UNDEFINED;
use crate::binary::opcode;
use crate::binary::table::{Entry, Placement};
use crate::ops::Variable;

const MAX_OPERANDS: usize = 16;

/// How to write a kind of plain op.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    opcode: u32,
    /// The import and the number of an extended op.
    extended: Option<[u32; 2]>,
    fixed_count: u16,
    has_result: bool,
    shape: Shape,
    least: u16,
    most: u16,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Operands,
    /// A list of numbers follows its operands.
    Numbers,
    /// A variable with no initializer, which is plain only at the start of its function.
    Variable,
}

impl Encoder<'_> {
    /// Notes how to write ops like `op`, which has just been written in full.
    #[inline]
    pub(super) fn learn(&mut self, op: Op) {
        let kind = self.ir.kind_index(op);
        if self.plans[kind].is_none() {
            self.plans[kind] = Some(self.entries[kind].and_then(|entry| self.plan(entry)));
        }
    }

    #[cold]
    fn plan(&mut self, entry: Entry) -> Option<Plan> {
        let Entry { descriptor, instruction, plain: (least, most), .. } = entry;
        let (shape, least, most) = match entry.ends_in_numbers {
            _ if descriptor == Variable::DESCRIPTOR => (Shape::Variable, 0, 0),
            true => (Shape::Numbers, least, most),
            false => (Shape::Operands, least, most),
        };
        let is_plain = self.ir.registry().takes_shortcuts()
            && (entry.placement == Placement::Block || shape == Shape::Variable)
            && !descriptor.has(Trait::Terminator)
            && instruction.extras.encode.is_none()
            && instruction.has_type == instruction.has_result;
        let number = instruction.opcode.filter(|_| is_plain)?;
        let extended = instruction.set.map(|set| self.import_of(set)).transpose().ok()?.map(|import| [import, number]);
        Some(Plan {
            opcode: if extended.is_some() { opcode::EXT_INST } else { number },
            extended,
            fixed_count: u16::try_from(Ir::fixed_count(descriptor)).ok()?,
            has_result: instruction.has_result || extended.is_some(),
            shape,
            least,
            most: most.min(MAX_OPERANDS as u16),
        })
    }

    /// Writes `op` and those after it while they are plain, and gives the first that is not, or is the block's last.
    #[inline(never)]
    pub(super) fn write_plain(&mut self, mut op: Op) -> Op {
        let mut words = [0; 5 + MAX_OPERANDS];
        while let Some(next) = self.ir.next_op(op)
            && let Some(count) = self.plain_words(op, &mut words)
        {
            // Copying a fixed size and cutting back is faster than copying the right size.
            let end = self.words.len() + count;
            if count <= 8 {
                self.words.extend_from_slice(&words[..8])
            } else {
                self.words.extend_from_slice(&words)
            }
            self.words.truncate(end);
            op = next;
        }
        op
    }

    #[inline(always)]
    fn plain_words(&mut self, op: Op, words: &mut [u32; 5 + MAX_OPERANDS]) -> Option<usize> {
        let ir = self.ir;
        let (plan, notes) = (self.plans[ir.kind_index(op)]??, ir.attrs(op));
        let parts = ir.plain_parts(op, plan.fixed_count.into())?;
        if notes != Attr::EMPTY && (!plan.has_result || plan.extended.is_some()) {
            return None;
        }
        if !(plan.least.into()..=plan.most.into()).contains(&parts.operands.len()) {
            return None;
        }
        let first_operand = 1 + 2 * usize::from(plan.has_result) + 2 * usize::from(plan.extended.is_some());
        for (word, operand) in words[first_operand..].iter_mut().zip(parts.operands) {
            *word = Some(self.value_ids[operand.index()]).filter(|id| (1..UNDEFINED).contains(id))?;
        }
        let mut count = first_operand + parts.operands.len();
        match plan.shape {
            Shape::Operands => parts.has_no_properties().then_some(())?,
            Shape::Numbers => count += numbers(ir, ir.as_array(ir.property(op, 0)?)?, &mut words[count..])?,
            Shape::Variable if self.words.len() != self.body.prologue_end => return None,
            Shape::Variable => count += numbers(ir, &[ir.property(op, 0)?], &mut words[count..])?,
        }
        match *parts.results {
            [result] if plan.has_result && self.value_ids[result.index()] == 0 => {
                words[1] = Some(self.type_ids[ir.value_type(result).index()]).filter(|&id| id != 0)?;
                (words[2], self.value_ids[result.index()]) = (self.next_id, self.next_id);
                self.next_id += 1;
            }
            [] if !plan.has_result => {}
            _ => return None,
        }
        if let Some(extended) = plan.extended {
            [words[3], words[4]] = extended;
        }
        if notes != Attr::EMPTY {
            self.op = op;
            self.annotate(words[2], notes);
        }
        if plan.shape == Shape::Variable {
            self.body.prologue_end += count;
        }
        words[0] = (count as u32) << 16 | plan.opcode;
        Some(count)
    }
}

/// Writes integers or enumerants that are one word each, if there is room, and says how many.
fn numbers(ir: &Ir, items: &[Attr], words: &mut [u32]) -> Option<usize> {
    for (word, &item) in words.get_mut(..items.len())?.iter_mut().zip(items) {
        *word = ir.as_unsigned(item)?.try_into().ok()?;
    }
    Some(items.len())
}
