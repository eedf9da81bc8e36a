//! Reading an op's fields.

use std::ops::Range;

use super::{ERASED, Kind, Links, OpData};
use crate::descriptor::Field;
use crate::{Attr, Block, Descriptor, Ir, Location, Op, Region, Trait, Value};

/// Packs properties and counts as values, so that one vector holds all of an op's run and lends out its operands.
pub(super) struct Slot;

impl Slot {
    const ABSENT: Value = Value::new(u32::MAX as usize - 1);

    #[inline]
    pub(super) fn of_property(property: Option<Attr>) -> Value {
        property.map_or(Slot::ABSENT, |attr| Value(attr.0))
    }

    #[inline]
    fn property(slot: Value) -> Option<Attr> {
        (slot != Slot::ABSENT).then_some(Attr(slot.0))
    }
}

/// An op's slots as they are stored, for the innermost loops of the verifier and the printer.
pub(crate) struct Run<'a> {
    pub(crate) kind: &'a Kind,
    /// A small number that stands for its kind in this arena.
    pub(crate) kind_number: u16,
    /// The ends of its operand fields, if they are stored, and its properties: words to compare, not values.
    pub(crate) fixed: &'a [Value],
    pub(crate) results: &'a [Value],
    pub(crate) operands: &'a [Value],
    /// How many those three are together.
    pub(crate) slot_count: usize,
    pub(crate) attrs: Attr,
    pub(crate) next: Option<Op>,
    /// It has successors or regions.
    pub(crate) has_links: bool,
}

impl Run<'_> {
    /// False only if every attribute field is absent.
    #[inline]
    pub(crate) fn has_properties(&self) -> bool {
        self.fixed.iter().any(|&slot| slot != Slot::ABSENT)
    }
}

impl OpData {
    #[inline]
    pub(super) fn operand_slots(&self) -> Range<usize> {
        self.operands as usize..(self.operands + self.operand_count) as usize
    }

    #[inline]
    pub(super) fn result_slots(&self) -> Range<usize> {
        self.operands as usize - self.result_count as usize..self.operands as usize
    }
}

impl Ir {
    /// What kind of op it is.
    #[inline]
    pub fn descriptor(&self, op: Op) -> &'static Descriptor {
        self.kind(op).descriptor
    }

    /// Whether `op` has a trait.
    #[inline]
    pub fn has_trait(&self, op: Op, wanted: Trait) -> bool {
        self.kind(op).traits.contains(wanted)
    }

    /// `op` as the trait object `I`, if its spec lists that trait among its interfaces.
    pub fn interface<I: ?Sized + 'static>(&self, op: Op) -> Option<Box<I>> {
        self.descriptor(op).interface(op)
    }

    /// Whether `op` has been erased. It can still be read, but is in no block and uses nothing.
    #[inline]
    pub fn is_erased(&self, op: impl Into<Op>) -> bool {
        self.ops[op.into().index()].block == ERASED
    }

    /// Where `op` came from.
    #[inline]
    pub fn location(&self, op: Op) -> Location {
        self.ops[op.index()].location
    }

    /// Every value that `op` uses: those of its operand fields, then its successors' arguments.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.slots[self.ops[op.index()].operand_slots()]
    }

    /// The values of all its operand fields, without its successors' arguments.
    #[inline]
    pub fn field_operands(&self, op: Op) -> &[Value] {
        let operands = self.operands(op);
        let arguments = self.links(op).and_then(|links| links.argument_ends.last());
        arguments.map_or(operands, |&count| &operands[..operands.len() - count as usize])
    }

    /// The values of the operand field at `field` in the op's descriptor.
    #[inline]
    pub fn operand_field(&self, op: Op, field: usize) -> &[Value] {
        let (kind, all) = (self.kind(op), self.operands(op));
        match all.get(field..).filter(|_| self.links(op).is_none()) {
            Some(rest @ [_, ..]) if field < kind.single_operands => &rest[..1],
            Some(rest) if field == kind.single_operands && kind.ends_in_list => rest,
            _ => &all[self.operand_range(op, field)],
        }
    }

    /// Which of [`Ir::operands`] belong to the operand field at `field`.
    #[inline]
    pub fn operand_range(&self, op: Op, field: usize) -> Range<usize> {
        let kind = self.kind(op);
        if kind.stored_ends == 0 {
            return Field::range(kind.operands, field, self.field_operands(op).len());
        }
        let ends = &self.slots[self.property_slots(op).start - kind.stored_ends..];
        field.checked_sub(1).map_or(0, |before| ends[before].index())..ends[field].index()
    }

    /// Its results.
    #[inline]
    pub fn results(&self, op: Op) -> &[Value] {
        &self.slots[self.ops[op.index()].result_slots()]
    }

    /// Its first result.
    #[inline]
    pub fn result(&self, op: Op) -> Option<Value> {
        self.results(op).first().copied()
    }

    /// The values of the result field at `field` in the op's descriptor.
    pub fn result_field(&self, op: Op, field: usize) -> &[Value] {
        let (descriptor, results) = (self.descriptor(op), self.results(op));
        if let ([_], [_], 0) = (descriptor.results(), results, field)
            && !descriptor.divides_results()
        {
            return results;
        }
        let sizes = descriptor.result_sizes().and_then(|sizes| self.property(op, sizes));
        &results[descriptor.result_range(self, sizes, field, results.len())]
    }

    /// The attribute field at `field` in the op's descriptor.
    #[inline]
    pub fn property(&self, op: Op, field: usize) -> Option<Attr> {
        Slot::property(self.slots[self.property_slots(op)][field])
    }

    /// All its attribute fields, in the descriptor's order.
    #[inline]
    pub fn properties(&self, op: Op) -> impl ExactSizeIterator<Item = Option<Attr>> {
        self.slots[self.property_slots(op)].iter().map(|&slot| Slot::property(slot))
    }

    /// The blocks that it branches to.
    #[inline]
    pub fn successors(&self, op: Op) -> &[Block] {
        self.links(op).map_or(&[], |links| &links.successors)
    }

    /// Which of [`Ir::successors`] belong to the successor field at `field`.
    pub fn successor_range(&self, op: Op, field: usize) -> Range<usize> {
        Field::range(self.descriptor(op).successors(), field, self.successors(op).len())
    }

    /// The values that it passes to its successor at `position`.
    #[inline]
    pub fn successor_arguments(&self, op: Op, position: usize) -> &[Value] {
        let ends = self.links(op).map_or(&[][..], |links| &links.argument_ends);
        let Some(&end) = ends.get(position) else { return &[] };
        let start = position.checked_sub(1).map_or(0, |before| ends[before]);
        &self.operands(op)[self.field_operands(op).len()..][start as usize..end as usize]
    }

    /// Its regions.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        self.links(op).map_or(&[], |links| &links.regions)
    }

    #[inline]
    pub(crate) fn run(&self, op: Op) -> Run<'_> {
        let (data, kind) = (&self.ops[op.index()], self.kind(op));
        let (fixed_count, result_count) = (usize::from(kind.fixed_count), usize::from(data.result_count));
        let slot_count = fixed_count + result_count + data.operand_count as usize;
        let slots = &self.slots[data.operands as usize - result_count - fixed_count..][..slot_count];
        let (fixed, values) = slots.split_at(fixed_count);
        let (results, operands) = values.split_at(result_count);
        let (kind_number, attrs, next, has_links) = (data.kind, data.attrs, data.next, data.links != 0);
        Run { kind, kind_number, fixed, results, operands, slot_count, attrs, next, has_links }
    }

    #[inline]
    pub(super) fn fixed_slots(&self, op: Op) -> Range<usize> {
        let properties = self.property_slots(op);
        properties.start - self.kind(op).stored_ends..properties.end
    }

    #[inline]
    fn links(&self, op: Op) -> Option<&Links> {
        let index = self.ops[op.index()].links as usize;
        (index != 0).then(|| &self.links[index])
    }

    #[inline]
    pub(super) fn property_slots(&self, op: Op) -> Range<usize> {
        let end = self.ops[op.index()].result_slots().start;
        end - self.kind(op).property_count..end
    }
}
