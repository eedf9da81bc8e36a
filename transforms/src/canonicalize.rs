//! Folds and rewrites the ops of a function until none changes.

use opsmith_ir::__private::{Driver, Visited};
use opsmith_ir::{Error, Ir, Op, Rewrite, Trait};

use crate::Transformer;

const REWRITES_PER_OP: usize = 16;

impl Transformer<'_> {
    pub(crate) fn canonicalize(&mut self, ir: &mut Ir, function: Op) -> Result<bool, Error> {
        let mut driver = self.driver.take().unwrap_or_else(|| Driver::new(REWRITES_PER_OP, self.patterns.is_some()));
        let driven = driver.run(ir, &code(ir, function), &mut |ir, op| self.visit(ir, op));
        self.driver = Some(driver);
        Ok(driven?.changed)
    }

    fn visit(&mut self, ir: &mut Ir, op: Op) -> Result<Visited, Error> {
        let is_closed = |op| ir.has_trait(op, Trait::SymbolTable) || ir.has_trait(op, Trait::SpecConstantLike);
        if ir.parent_op(op).is_none_or(is_closed) || ir.results(op).iter().any(|&result| ir.is_mentioned(result)) {
            return Ok(Visited::Unchanged);
        }
        if !ir.results(op).iter().any(|&result| ir.is_used(result)) && self.is_removable(ir, op) {
            ir.erase(op);
            return Ok(Visited::Erased);
        }
        match self.patterns.map_or(Ok(Visited::Unchanged), |patterns| patterns.visit(ir, op))? {
            Visited::Unchanged if ir.successors(op).is_empty() => self.rewrite(ir, op),
            outcome => Ok(outcome),
        }
    }

    fn rewrite(&mut self, ir: &mut Ir, op: Op) -> Result<Visited, Error> {
        let first_new = ir.op_bound();
        let outcome = match self.dialect.simplify(ir, op)? {
            Rewrite::Unchanged => self.simplifier.simplify(ir, op)?.map_or(Rewrite::Unchanged, Rewrite::from),
            outcome => outcome,
        };
        let is_new = |&value: &_| ir.defining_op(value).is_some_and(|op| op.index() >= first_new);
        match outcome {
            Rewrite::Unchanged => return Ok(Visited::Unchanged),
            Rewrite::Replace(values) if values.iter().all(is_new) => ir.replace(op, &values)?,
            Rewrite::Replace(values) => {
                (0..values.len()).for_each(|position| ir.forward(ir.results(op)[position], values[position]));
                ir.erase(op);
            }
            _ => {}
        }
        Ok(Visited::Rewritten)
    }
}

/// The ops of `function` in order, without those that only spell a specialization constant.
pub(crate) fn code(ir: &Ir, function: Op) -> Vec<Op> {
    let (mut ops, mut walk) = (Vec::new(), ir.walk(function));
    walk.next();
    while let Some(op) = walk.next() {
        ops.push(op);
        if ir.has_trait(op, Trait::SpecConstantLike) {
            ir.walk(op).skip(1).for_each(|_| _ = walk.next());
        }
    }
    ops
}
