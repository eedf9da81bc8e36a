//! The driver that folds and rewrites the ops of a function until none changes.

use opsmith_ir::{Error, Ir, Op, Rewrite, Trait, Value};
use smallvec::SmallVec;

use crate::Transformer;

/// Rewrites that undo each other would never stop, so each op buys only so many.
const REWRITES_PER_OP: usize = 16;

impl Transformer<'_> {
    pub(crate) fn canonicalize(&mut self, ir: &mut Ir, function: Op) -> Result<bool, Error> {
        let mut pending = code(ir, function);
        pending.reverse();
        self.marked_ops.clear();
        pending.iter().for_each(|op| _ = self.marked_ops.insert(op.index()));
        let (mut changed, mut rewrites_left) = (false, REWRITES_PER_OP * pending.len());
        let mut touched = Vec::new();
        while let Some(op) = pending.pop().filter(|_| rewrites_left > 0) {
            self.marked_ops.remove(op.index());
            let is_branch = !ir.successors(op).is_empty();
            if is_branch || ir.is_erased(op) || ir.results(op).iter().any(|&result| ir.is_mentioned(result)) {
                continue;
            }
            let operands: SmallVec<[Value; 4]> = ir.operands(op).into();
            if !ir.results(op).iter().any(|&result| ir.is_used(result)) && self.is_removable(ir, op) {
                ir.erase(op);
            } else if self.rewrite(ir, op, &mut touched)? {
                rewrites_left -= 1;
            } else {
                continue;
            }
            changed = true;
            let unused = operands.into_iter().filter(|&operand| !ir.is_used(operand));
            touched.extend(unused.filter_map(|operand| ir.defining_op(operand)));
            let is_code = |&op: &Op| {
                let is_closed = |op| ir.has_trait(op, Trait::SymbolTable) || ir.has_trait(op, Trait::SpecConstantLike);
                ir.parent_op(op).is_some_and(|parent| !is_closed(parent))
            };
            pending.extend(touched.drain(..).filter(is_code).filter(|op| self.marked_ops.insert(op.index())));
        }
        Ok(changed)
    }

    /// Tries to simplify `op`. If that works, `touched` gains the ops to look at again, the most urgent last.
    fn rewrite(&mut self, ir: &mut Ir, op: Op, touched: &mut Vec<Op>) -> Result<bool, Error> {
        let (first_new, previous) = (ir.op_bound(), ir.previous_op(op));
        let block = ir.parent_block(op);
        let mut outcome = self.dialect.simplify(ir, op)?;
        if outcome == Rewrite::Unchanged
            && let Some(value) = self.simplifier.simplify(ir, op)?
        {
            outcome = value.into();
        }
        if outcome == Rewrite::Unchanged {
            return Ok(false);
        }
        touched.extend(ir.results(op).iter().flat_map(|&result| ir.uses(result)).map(|used| used.op));
        touched.push(op);
        let start = previous.map_or_else(|| ir.first_op(block?), |previous| ir.next_op(previous));
        let made = touched.len();
        touched.extend(std::iter::successors(start, |&op| ir.next_op(op)).take_while(|op| op.index() >= first_new));
        touched[made..].reverse();
        if let Rewrite::Replace(values) = outcome {
            if values.iter().all(|&value| ir.defining_op(value).is_some_and(|op| op.index() >= first_new)) {
                ir.replace(op, &values)?;
            } else {
                (0..values.len()).for_each(|position| ir.forward(ir.results(op)[position], values[position]));
                ir.erase(op);
            }
        }
        Ok(true)
    }
}

/// The ops of `function` in order, without those that only spell a specialization constant.
pub(crate) fn code(ir: &Ir, function: Op) -> Vec<Op> {
    let (mut ops, mut walk) = (Vec::new(), ir.walk(function).skip(1));
    while let Some(op) = walk.next() {
        ops.push(op);
        if ir.has_trait(op, Trait::SpecConstantLike) {
            ir.walk(op).skip(1).for_each(|_| _ = walk.next());
        }
    }
    ops
}
