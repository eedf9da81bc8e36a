//! The one greedy driver: it visits ops until none changes, and learns from the use lists what each edit touched.

use crate::ir::Edits;
use crate::{Error, Ir, Op};

/// What a visit did to an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visited {
    /// Nothing.
    Unchanged,
    /// It was dead, and has gone.
    Erased,
    /// Anything else.
    Rewritten,
}

/// How a run ended.
pub struct Driven {
    /// Whether any visit did anything.
    pub changed: bool,
    /// The op that was being rewritten when the run gave up.
    pub runaway: Option<Op>,
}

/// It keeps its tables from one run to the next.
pub struct Driver {
    rewrites_per_op: usize,
    counts_uses: bool,
    stack: Vec<Op>,
    is_queued: Vec<bool>,
}

type Visit<'a> = dyn FnMut(&mut Ir, Op) -> Result<Visited, Error> + 'a;

impl Driver {
    /// Rewrites that undo each other would never stop, so each op that a run starts with buys only `rewrites_per_op`.
    /// An op is visited again when it loses its last use or, if the rewrites `count_uses`, any.
    pub fn new(rewrites_per_op: usize, counts_uses: bool) -> Self {
        Driver { rewrites_per_op, counts_uses, stack: Vec::new(), is_queued: Vec::new() }
    }

    /// Visits `ops` in order, and then each op in a block that an edit may have given more to do.
    pub fn run(&mut self, ir: &mut Ir, ops: &[Op], visit: &mut Visit<'_>) -> Result<Driven, Error> {
        for &op in ops.iter().rev() {
            self.queue(op);
        }
        let outer = ir.edits().replace(Edits::default());
        let outcome = self.drain(ir, self.rewrites_per_op * ops.len(), visit);
        *ir.edits() = outer;
        while self.next().is_some() {}
        outcome
    }

    fn drain(&mut self, ir: &mut Ir, mut rewrites_left: usize, visit: &mut Visit<'_>) -> Result<Driven, Error> {
        let (mut changed, mut edits) = (false, Edits::default());
        while let Some(op) = self.next() {
            let first_new = ir.op_bound();
            let outcome = if ir.parent_block(op).is_some() { visit(ir, op)? } else { Visited::Unchanged };
            if outcome == Visited::Unchanged && ir.op_bound() == first_new {
                continue;
            }
            changed |= outcome != Visited::Unchanged;
            std::mem::swap(&mut edits, ir.edits().get_or_insert_default());
            // The most urgent go on the stack last: users, the op, new ops, and then what may be dead.
            for &user in &edits.users {
                if user != op && user.index() < first_new {
                    self.queue(user);
                }
            }
            edits.users.clear();
            if outcome == Visited::Rewritten && !ir.is_erased(op) {
                for &result in ir.results(op) {
                    for used in ir.uses(result) {
                        self.queue(used.op);
                    }
                }
                self.queue(op);
            }
            let mut has_made = false;
            for index in (first_new..ir.op_bound()).rev() {
                if !ir.is_erased(Op::new(index)) {
                    self.queue(Op::new(index));
                    has_made = true;
                }
            }
            for &value in &edits.dropped {
                if outcome != Visited::Unchanged
                    && let Some(source) = ir.defining_op(value)
                    && (self.counts_uses || !ir.is_used(value))
                {
                    self.queue(source);
                }
            }
            edits.dropped.clear();
            if outcome == Visited::Rewritten || has_made {
                let Some(rest) = rewrites_left.checked_sub(1) else { return Ok(Driven { changed, runaway: Some(op) }) };
                rewrites_left = rest;
            }
        }
        Ok(Driven { changed, runaway: None })
    }

    fn queue(&mut self, op: Op) {
        if self.is_queued.len() <= op.index() {
            self.is_queued.resize(op.index() + 1, false);
        }
        if !std::mem::replace(&mut self.is_queued[op.index()], true) {
            self.stack.push(op);
        }
    }

    fn next(&mut self) -> Option<Op> {
        self.stack.pop().inspect(|op| self.is_queued[op.index()] = false)
    }
}
