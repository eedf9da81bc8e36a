//! The passes over variables, loads and stores.

mod forward;
mod promote;
mod rename;
mod split;
mod usage;

use opsmith_ir::{Ir, Value};

use crate::{Memory, Role, Transformer};

/// A pointer that is derived in more steps is taken to point anywhere.
const MAX_STEPS: usize = 64;

impl Transformer<'_> {
    /// The pointer that `pointer` is derived from, and the memory behind that.
    pub(crate) fn memory(&self, ir: &Ir, pointer: Value) -> (Value, Memory) {
        let base = |&pointer: &Value| {
            let part = ir.defining_op(pointer).filter(|&op| self.role(ir, op) == Role::Part)?;
            Some(ir.resolve(ir.operands(part)[0]))
        };
        let root = std::iter::successors(Some(ir.resolve(pointer)), base).take(MAX_STEPS).last().unwrap_or(pointer);
        (root, self.memory_at(ir, Some(root)))
    }

    pub(crate) fn memory_at(&self, ir: &Ir, root: Option<Value>) -> Memory {
        let Some(imperative) = self.dialect.imperative() else { return Memory::Unknown };
        *self.memories.borrow_mut().entry(root).or_insert_with(|| imperative.memory(ir, root))
    }
}
