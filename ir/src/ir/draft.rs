//! Making an op from its parts, with no checks. Readers and passes use this; people use the typed builders.

use opsmith_lean::{Collection, Gather};
use smallvec::SmallVec;

use super::ops::Slot;
use super::{Links, OpData, ValueDef};
use crate::descriptor::storage::sizes_attr;
use crate::{Attr, Block, Descriptor, Ir, Location, Op, Region, Type, Value};

/// The parts of an op that is yet to be made. [`Draft::reset`] it to make many ops with no allocation.
#[derive(Clone, Debug)]
pub struct Draft {
    descriptor: &'static Descriptor,
    /// Where the op comes from.
    pub location: Location,
    /// Its dictionary of names, decorations and other extra attributes.
    pub attrs: Attr,
    /// The type of each result: at most [`Draft::MAX_RESULTS`].
    pub result_types: Vec<Type>,
    /// Values from [`Ir::reserve_value`] that become its first results.
    pub reserved_results: Vec<Value>,
    /// Its regions, from [`Ir::create_region`].
    pub regions: Vec<Region>,
    operands: Vec<Value>,
    field_ends: Vec<u32>,
    properties: Vec<Option<Attr>>,
    successors: Vec<Block>,
    arguments: Vec<Value>,
    argument_ends: Vec<u32>,
}

impl Draft {
    /// The most results that an op can have.
    pub const MAX_RESULTS: usize = u16::MAX as usize;

    /// A draft with every field empty.
    pub fn new(descriptor: &'static Descriptor, location: Location) -> Self {
        let mut draft = Draft {
            descriptor,
            location,
            attrs: Attr::EMPTY,
            result_types: Vec::new(),
            reserved_results: Vec::new(),
            regions: Vec::new(),
            operands: Vec::new(),
            field_ends: Vec::new(),
            properties: Vec::new(),
            successors: Vec::new(),
            arguments: Vec::new(),
            argument_ends: Vec::new(),
        };
        // Zeroed memory would come from a slower part of the allocator.
        draft.reset(descriptor, location);
        draft
    }

    /// Empties it for another op.
    #[inline]
    #[doc(hidden)]
    pub fn reset(&mut self, descriptor: &'static Descriptor, location: Location) {
        (self.descriptor, self.location, self.attrs) = (descriptor, location, Attr::EMPTY);
        self.result_types.clear();
        self.reserved_results.clear();
        self.regions.clear();
        self.operands.clear();
        self.field_ends.clear();
        for _ in descriptor.operands() {
            self.field_ends.push(0);
        }
        self.properties.clear();
        for _ in descriptor.attributes() {
            self.properties.push(None);
        }
        self.clear_successors();
    }

    /// What kind of op it will be.
    #[inline]
    pub fn descriptor(&self) -> &'static Descriptor {
        self.descriptor
    }

    /// Appends a value to the operand field at `field`. Fields may be filled in any order.
    #[inline]
    pub fn add_operand(&mut self, field: usize, value: Value) {
        match self.field_ends[field] as usize {
            end if end == self.operands.len() => self.operands.push(value),
            end => self.operands.insert(end, value),
        }
        for end in &mut self.field_ends[field..] {
            *end += 1;
        }
    }

    /// Replaces the values of the operand field at `field`.
    pub fn set_operand_field(&mut self, field: usize, values: &[Value]) {
        let old = self.field_range(field);
        for end in &mut self.field_ends[field..] {
            *end = *end + values.len() as u32 - old.len() as u32;
        }
        self.operands.splice(old, values.iter().copied());
    }

    /// The values of the operand field at `field`.
    #[inline]
    pub fn operand_field(&self, field: usize) -> &[Value] {
        &self.operands[self.field_range(field)]
    }

    /// The values of all operand fields.
    #[inline]
    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    /// Every value that the op will use, successors' arguments too, to change in place.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.operands.iter_mut().chain(&mut self.arguments)
    }

    /// Its attribute fields, in the descriptor's order.
    #[inline]
    pub fn properties(&self) -> &[Option<Attr>] {
        &self.properties
    }

    /// Sets or clears the attribute field at `field`.
    #[inline]
    pub fn set_property(&mut self, field: usize, value: impl Into<Option<Attr>>) {
        self.properties[field] = value.into();
    }

    /// The blocks that it branches to.
    pub fn successors(&self) -> &[Block] {
        &self.successors
    }

    /// Appends a successor, with the values passed to it.
    pub fn add_successor(&mut self, block: Block, arguments: &[Value]) {
        self.successors.push(block);
        self.arguments.extend_from_slice(arguments);
        self.argument_ends.push(self.arguments.len() as u32);
    }

    /// Removes all successors.
    #[inline]
    pub fn clear_successors(&mut self) {
        self.successors.clear();
        self.arguments.clear();
        self.argument_ends.clear();
    }

    /// Which of its result types belong to the result field at `field`.
    pub(crate) fn result_range(&self, ir: &Ir, field: usize) -> std::ops::Range<usize> {
        self.descriptor.result_range(ir, self.properties.last().copied().flatten(), field, self.result_types.len())
    }

    /// Says how many results each result field has, if the op holds that.
    pub(crate) fn set_result_sizes(&mut self, ir: &mut Ir, size: &dyn Fn(usize) -> usize) {
        if let Some(field) = self.descriptor.result_sizes() {
            let sizes: Vec<usize> = (0..self.descriptor.results().len()).map(size).gather();
            self.set_property(field, sizes_attr(ir, &sizes));
        }
    }

    #[inline]
    fn field_range(&self, field: usize) -> std::ops::Range<usize> {
        field.checked_sub(1).map_or(0, |before| self.field_ends[before] as usize)..self.field_ends[field] as usize
    }
}

impl Ir {
    /// Makes the op that `draft` describes. It is in no block yet, and nothing has been checked.
    ///
    /// # Panics
    /// If the draft has more than [`Draft::MAX_RESULTS`] results.
    pub fn create_op(&mut self, draft: &Draft) -> Op {
        let op = Op::new(self.ops.len());
        let result_count = u16::try_from(draft.result_types.len()).expect("too many results for one op");
        self.push_properties(draft);
        for (position, &ty) in draft.result_types.iter().enumerate() {
            let result = self.define_value(draft.reserved_results.get(position).copied(), ty, ValueDef::Result(op));
            self.slots.push(result);
        }
        let (operands, operand_count) = self.push_operands(draft);
        let (kind, links) = (self.kind_number(draft.descriptor), self.store_links(op, 0, draft));
        let (attrs, location) = (draft.attrs, draft.location);
        let (block, previous, next) = (None, None, None);
        self.ops.push(OpData {
            kind,
            result_count,
            operands,
            operand_count,
            links,
            block,
            previous,
            next,
            attrs,
            location,
        });
        self.link_uses(op);
        op
    }

    /// Another op like `model`, which has no regions or successors, with as many other operands.
    #[doc(hidden)]
    #[inline]
    pub fn repeat_op(&mut self, model: Op, operands: &[Value], location: Location) -> Op {
        let (op, data) = (Op::new(self.ops.len()), self.ops[model.index()].clone());
        for slot in self.fixed_slots(model) {
            self.slots.push(self.slots[slot]);
        }
        for slot in data.result_slots() {
            let result = self.define_value(None, self.value_type(self.slots[slot]), ValueDef::Result(op));
            self.slots.push(result);
        }
        let first = self.slots.len() as u32;
        for &operand in operands {
            self.slots.push(operand);
        }
        self.ops.push(OpData { operands: first, block: None, previous: None, next: None, location, ..data });
        self.link_uses(op);
        op
    }

    /// The parts of `op`, to change and give to [`Ir::update_op`].
    pub fn draft_of(&self, op: Op) -> Draft {
        let mut draft = Draft::new(self.descriptor(op), self.location(op));
        self.fill_draft(&mut draft, op);
        draft
    }

    /// Gives an empty draft for its kind the parts of `op`.
    pub(super) fn fill_draft(&self, draft: &mut Draft, op: Op) {
        draft.attrs = self.attrs(op);
        draft.result_types.add_all(self.types_of(self.results(op)));
        draft.regions.extend_from_slice(self.regions(op));
        draft.operands.extend_from_slice(self.field_operands(op));
        for (field, end) in draft.field_ends.iter_mut().enumerate() {
            *end = self.operand_range(op, field).end as u32;
        }
        for (field, property) in draft.properties.iter_mut().zip(self.properties(op)) {
            *field = property;
        }
        for (position, &block) in self.successors(op).iter().enumerate() {
            draft.add_successor(block, self.successor_arguments(op, position));
        }
    }

    /// Turns `op` into what `draft` describes. It keeps its id, its place and its result values, which are retyped.
    ///
    /// # Panics
    /// If the draft has another number of results.
    pub fn update_op(&mut self, op: Op, draft: &Draft) {
        let old = self.ops[op.index()].clone();
        assert_eq!(draft.result_types.len(), old.result_count as usize, "an update cannot add or remove results");
        self.unlink_uses(op);
        self.push_properties(draft);
        for (slot, &ty) in old.result_slots().zip(&draft.result_types) {
            let result = self.slots[slot];
            self.set_value_type(result, ty);
            self.slots.push(result);
        }
        let (operands, operand_count) = self.push_operands(draft);
        let (kind, links) = (self.kind_number(draft.descriptor), self.store_links(op, old.links, draft));
        let (attrs, location) = (draft.attrs, draft.location);
        self.ops[op.index()] = OpData { kind, operands, operand_count, links, attrs, location, ..old };
        self.link_uses(op);
    }

    #[inline(always)]
    fn push_properties(&mut self, draft: &Draft) {
        let ends = &draft.field_ends[..draft.descriptor.shape.stored_ends];
        for &end in ends {
            self.slots.push(Value::new(end as usize));
        }
        for &property in &draft.properties {
            self.slots.push(Slot::of_property(property));
            if let Some(value) = property.and_then(Attr::as_value) {
                self.mentioned.insert(value);
            }
        }
    }

    #[inline]
    fn push_operands(&mut self, draft: &Draft) -> (u32, u32) {
        let start = self.slots.len();
        // Runs are a few slots long, which a loop copies faster than a call does.
        for &operand in &draft.operands {
            self.slots.push(operand);
        }
        for &argument in &draft.arguments {
            self.slots.push(argument);
        }
        (start as u32, (self.slots.len() - start) as u32)
    }

    #[inline(always)]
    fn store_links(&mut self, op: Op, index: u32, draft: &Draft) -> u32 {
        if draft.successors.is_empty() && draft.regions.is_empty() {
            0
        } else {
            self.store_some_links(op, index, draft)
        }
    }

    fn store_some_links(&mut self, op: Op, mut index: u32, draft: &Draft) -> u32 {
        if index == 0 {
            index = self.links.len() as u32;
            self.links.push(Links::default());
        }
        let ends = if draft.arguments.is_empty() { &[][..] } else { &draft.argument_ends };
        self.links[index as usize] = Links {
            successors: SmallVec::from_slice(&draft.successors),
            argument_ends: SmallVec::from_slice(ends),
            regions: SmallVec::from_slice(&draft.regions),
        };
        for &region in &draft.regions {
            self.regions[region.index()].owner = Some(op);
        }
        index
    }
}
