//! Changing and erasing ops.

use opsmith_lean::{Collection, Gather};

use super::ERASED;
use super::ops::Slot;
use crate::{Attr, Block, Ir, Location, Op};

impl Ir {
    /// Sets or clears the attribute field at `field` in the op's descriptor.
    pub fn set_property(&mut self, op: Op, field: usize, value: impl Into<Option<Attr>>) {
        assert!(!self.is_erased(op), "the op has been erased");
        let slots = self.property_slots(op);
        let property = value.into();
        self.slots[slots][field] = Slot::of_property(property);
        self.mentioned.add_all(property.and_then(Attr::as_value));
    }

    /// Makes `op` branch to `block` in place of its successor at `position`, with the same arguments.
    pub fn set_successor(&mut self, op: Op, position: usize, block: Block) {
        self.links[self.ops[op.index()].links as usize].successors[position] = block;
    }

    /// Says where `op` came from.
    pub fn set_location(&mut self, op: Op, location: Location) {
        self.ops[op.index()].location = location;
    }

    /// Removes `op` and all that it holds, with their names and decorations. Erasing it again does nothing.
    /// The verifier reports any use of its results that is left.
    pub fn erase(&mut self, op: impl Into<Op>) {
        let op = op.into();
        if self.is_erased(op) {
            return;
        }
        self.detach_op(op);
        let inner: Vec<Op> = if self.regions(op).is_empty() { Vec::new() } else { self.walk(op).skip(1).gather() };
        for op in inner.into_iter().chain([op]) {
            self.unlink_uses(op);
            self.ops[op.index()].block = ERASED;
        }
    }

    /// Removes `block` and erases its ops.
    pub fn erase_block(&mut self, block: Block) {
        self.detach_block(block);
        while let Some(op) = self.last_op(block) {
            self.erase(op);
        }
    }
}
