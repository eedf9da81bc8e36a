//! Short cuts for plain ops: those with operands, at most one result, and nothing else. Nearly all ops are such, so
//! readers and writers of large programs spend their time here.

use super::ops::Slot;
use super::{Links, OpData, ValueDef};
use crate::{Attr, Block, Descriptor, Ir, Location, Op, Type, Value};

/// A kind of op, as one [`Ir`] knows it.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct PlainKind {
    number: u16,
    property_count: u16,
}

/// The parts of an op that has no successors or regions.
#[doc(hidden)]
pub struct PlainParts<'a> {
    /// The ends of its operand fields, if they are stored, and its properties: words to compare, not values.
    pub(crate) fixed: &'a [Value],
    pub results: &'a [Value],
    pub operands: &'a [Value],
}

impl PlainParts<'_> {
    #[inline]
    pub fn has_no_properties(&self) -> bool {
        self.fixed.iter().all(|&slot| slot == Slot::of_property(None))
    }
}

impl Ir {
    /// `None` if a list of operands does not say which field each is in.
    #[doc(hidden)]
    pub fn plain_kind(&mut self, descriptor: &'static Descriptor) -> Option<PlainKind> {
        let property_count = u16::try_from(descriptor.attributes().len()).ok()?;
        (descriptor.shape.stored_ends == 0).then(|| PlainKind { number: self.kind_number(descriptor), property_count })
    }

    /// Makes an op whose properties are all absent, at the end of `block`, and gives its result.
    #[doc(hidden)]
    #[inline(always)]
    pub fn append_plain(
        &mut self,
        (kind, block, location): (PlainKind, Block, Location),
        result_type: Option<Type>,
        operands: &[Value],
    ) -> Option<Value> {
        let op = Op::new(self.ops.len());
        let result = result_type.map(|ty| self.define_value(None, ty, ValueDef::Result(op)));
        // The runs are too short for a call to `memcpy` to pay.
        for _ in 0..kind.property_count {
            self.slots.push(Slot::of_property(None));
        }
        if let Some(result) = result {
            self.slots.push(result);
        }
        let start = self.slots.len() as u32;
        for &operand in operands {
            self.slots.push(operand);
        }
        let data = &mut self.blocks[block.index()];
        let previous = data.last.replace(op);
        match previous {
            Some(previous) => self.ops[previous.index()].next = Some(op),
            None => data.first = Some(op),
        }
        self.ops.push(OpData {
            kind: kind.number,
            result_count: result.is_some().into(),
            operands: start,
            operand_count: operands.len() as u32,
            links: 0,
            block: Some(block),
            previous,
            next: None,
            attrs: Attr::EMPTY,
            location,
        });
        self.link_uses(op);
        result
    }

    /// Gives a plain op successors, to which it passes nothing.
    #[doc(hidden)]
    #[inline]
    pub fn give_successors(&mut self, op: Op, blocks: &[Block]) {
        self.ops[op.index()].links = self.links.len() as u32;
        self.links.push(Links { successors: smallvec::SmallVec::from_slice(blocks), ..Links::default() });
    }

    /// How many slots come before the results in each op of a kind.
    #[doc(hidden)]
    pub fn fixed_count(descriptor: &Descriptor) -> usize {
        descriptor.shape.stored_ends + descriptor.attributes().len()
    }

    /// The parts of `op`, if it has no others. `fixed_count` is that of its descriptor.
    #[doc(hidden)]
    #[inline(always)]
    pub fn plain_parts(&self, op: Op, fixed_count: usize) -> Option<PlainParts<'_>> {
        let data = &self.ops[op.index()];
        if data.links != 0 {
            return None;
        }
        let run = &self.slots[data.result_slots().start - fixed_count..data.operand_slots().end];
        let (fixed, values) = run.split_at(fixed_count);
        let (results, operands) = values.split_at(data.result_count.into());
        Some(PlainParts { fixed, results, operands })
    }
}
