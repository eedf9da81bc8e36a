//! Works out constants, taking each specialization constant at its default.

use opsmith_ir::semantics::{Program, leaves, literal_leaves};
use opsmith_ir::{Ir, Op, Value};
use opsmith_lean::{Collection, Gather, LeanMap};

use crate::ops::{SpecConstant, SpecConstantComposite, SpecConstantOperation};

/// The default values that have been asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpecDefaults {
    /// The bits of each leaf that is defined.
    known: LeanMap<Value, Vec<Option<u64>>>,
}

impl SpecDefaults {
    /// The bits of the scalar `value`, unless they are undefined or come from an op that declares no value.
    pub(crate) fn of(&mut self, ir: &Ir, value: Value) -> Option<u64> {
        let root = ir.resolve(value);
        // Chains are too long for recursion.
        let mut pending = vec![(root, false)];
        while let Some((value, has_inputs)) = pending.pop() {
            if has_inputs {
                let bits = self.compute(ir, value).unwrap_or_default();
                self.known.insert(value, bits);
            } else if !self.known.contains_key(&value) {
                self.known.insert(value, Vec::new());
                pending.push((value, true));
                pending.add_all(inputs(ir, value).iter().map(|&input| (ir.resolve(input), false)));
            }
        }
        *self.known[&root].first()?
    }

    fn compute(&self, ir: &Ir, value: Value) -> Option<Vec<Option<u64>>> {
        let default = || Some(ir.defined_by::<SpecConstant>(value)?.default_value(ir));
        if let Some(held) = ir.constant_of(value).or_else(default) {
            return Some(literal_leaves(ir, held, ir.value_type(value))?.into_iter().map(Some).gather());
        }
        let inputs = inputs(ir, value);
        let leaf = |input: usize, leaf: usize| *self.known[&ir.resolve(inputs[input])].get(leaf)?;
        if let Some(op) = wrapped_op(ir, value) {
            let (program, mut registers) = (Program::of(ir, op)?, Vec::new());
            program.fill(&mut registers, &leaf);
            return Some(program.outputs(&registers).gather());
        }
        let mut all = Vec::with_capacity(leaves(ir, ir.value_type(value))?.len());
        for (position, &input) in inputs.iter().enumerate() {
            all.add_all((0..leaves(ir, ir.value_type(input))?.len()).map(|at| leaf(position, at)));
        }
        Some(all)
    }
}

/// What a value is computed from.
fn inputs(ir: &Ir, value: Value) -> &[Value] {
    match ir.defined_by::<SpecConstantComposite>(value) {
        Some(whole) => whole.constituents(ir),
        None => wrapped_op(ir, value).map_or(&[], |op| ir.operands(op)),
    }
}

fn wrapped_op(ir: &Ir, value: Value) -> Option<Op> {
    ir.first_op(ir.body_block(ir.defined_by::<SpecConstantOperation>(value)?)?)
}
