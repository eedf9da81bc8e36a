//! Changing, replacing and erasing ops.

use super::ERASED;
use super::ops::Slot;
use crate::{Attr, Block, Diagnostic, Error, ErrorKind, Ir, Location, Op, Trait, Value, ValueDef};

impl Ir {
    /// Sets or clears the attribute field at `field` in the op's descriptor.
    pub fn set_property(&mut self, op: Op, field: usize, value: impl Into<Option<Attr>>) {
        assert!(!self.is_erased(op), "the op has been erased");
        let slots = self.property_slots(op);
        self.slots[slots][field] = Slot::of_property(value.into());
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
        let inner: Vec<Op> = self.walk(op).skip(1).collect();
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

    /// Erases `op` if it is [`Pure`](Trait::Pure), stands in a function, and has no used result. Says whether it did.
    /// Module scope is left alone, since types and decorations may mention its values without using them.
    pub fn erase_if_unused(&mut self, op: impl Into<Op>) -> bool {
        let op = op.into();
        let is_dead = self.has_trait(op, Trait::Pure)
            && !self.has_trait(op, Trait::Terminator)
            && self.parent_op(op).is_some_and(|parent| !self.has_trait(parent, Trait::SymbolTable))
            && !self.results(op).iter().any(|&result| self.is_used(result));
        if is_dead {
            self.erase(op);
        }
        is_dead
    }

    /// Makes every use of a result of `op` a use of the matching one of `values`, and erases `op`.
    ///
    /// A new value that nothing used before takes over the old one's name, and the decorations that describe a value
    /// rather than an op. It is an error, and nothing changes, if `op` is erased or the types do not match.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) -> Result<(), Error> {
        let op = op.into();
        let results = self.results(op).to_vec();
        if let Some(fault) = self.replacement_fault(op, &results, values) {
            let message = format!("cannot replace '{}': {fault}", self.descriptor(op).name());
            return Err(Diagnostic::new(ErrorKind::Transform, message).at(self, op).into());
        }
        for (&old, &new) in results.iter().zip(values) {
            if !matches!(self.value_def(new), ValueDef::Constant(_)) && !self.is_used(new) {
                self.carry_notes(op, new);
            }
            self.replace_uses(old, new);
        }
        self.erase(op);
        Ok(())
    }

    fn replacement_fault(&self, op: Op, results: &[Value], values: &[Value]) -> Option<String> {
        if self.is_erased(op) {
            return Some("it has been erased".to_owned());
        }
        if results.len() != values.len() {
            return Some(format!("it has {} results, but {} values were given", results.len(), values.len()));
        }
        results.iter().zip(values).enumerate().find_map(|(position, (&old, &new))| {
            if self.defining_op(new).is_some_and(|source| source == op || self.is_erased(source)) {
                return Some(format!("value {position} is a result of an op that is erased"));
            }
            let (wanted, found) = (self.value_type(old), self.value_type(new));
            (wanted != found).then(|| {
                format!(
                    "result {position} has type {}, but its replacement has {}",
                    self.show_type(wanted),
                    self.show_type(found)
                )
            })
        })
    }

    fn carry_notes(&mut self, from: Op, to: Value) {
        let descriptor = self.descriptor(from);
        let follows = |name: &str| name == Ir::NAME || descriptor.follows_value(name);
        let mut entries = self.entries(self.attrs(from)).to_vec();
        entries.retain(|entry| self.as_str(entry.name).is_some_and(follows));
        if !entries.is_empty() {
            entries.extend_from_slice(self.entries(self.attrs(to)));
            let merged = self.dictionary(entries);
            self.set_attrs(to, merged);
        }
    }
}
