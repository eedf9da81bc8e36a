//! Turns the branches that have no real choice into jumps, and drops the constructs that this leaves pointless.

use opsmith_ir::flow::Node;
use opsmith_ir::semantics::constant_leaves;
use opsmith_ir::{Ir, Op, Value};

use super::Shape;
use super::shape::Header;
use crate::{Role, Transformer};

impl Transformer<'_> {
    /// The position of the successor that `branch` takes if its operand is `selector`.
    pub(crate) fn taken_for(&self, ir: &Ir, branch: Op, selector: Value) -> Option<usize> {
        ir.constant_of(selector)?;
        let bits = ir.constant_bits(selector).or_else(|| constant_leaves(ir, selector)?.first().copied())?;
        match self.role(ir, branch) {
            Role::Conditional => Some(usize::from(bits == 0)),
            Role::Switch => self.imperative().taken_case(ir, branch, bits),
            _ => None,
        }
    }

    fn taken(&self, ir: &Ir, branch: Op) -> Option<usize> {
        if !matches!(self.role(ir, branch), Role::Conditional | Role::Switch) {
            return None;
        }
        let edge = |position| (ir.successors(branch)[position], ir.successor_arguments(branch, position));
        let is_moot = (1..ir.successors(branch).len()).all(|position| edge(position) == edge(0));
        if is_moot { Some(0) } else { self.taken_for(ir, branch, ir.operands(branch)[0]) }
    }

    /// Leaves blocks that cannot run behind.
    pub(super) fn fold_branches(&self, ir: &mut Ir, shape: &Shape) -> bool {
        // A break in a continue construct could become the only way on, and cut a merge block off from the back edge.
        let breaks =
            |&node: &Node| shape.places[node].in_continue && shape.headers[node].is_some_and(|it| it.is_breakable);
        let spares_continues = shape.reachable().iter().any(breaks);
        let mut changed = false;
        for &node in shape.reachable().iter().filter(|&&node| !(spares_continues && shape.places[node].in_continue)) {
            let taken = self.taken(ir, shape.end(ir, node));
            changed |= match (shape.headers[node], taken) {
                (Some(header @ Header { continue_target: None, .. }), Some(taken)) => {
                    self.fold_selection(ir, shape, node, header, taken)
                }
                (_, Some(taken)) => self.fold_exit(ir, shape, node, taken),
                (Some(header), None) => self.drop_loop_without_repeat(ir, shape, node, header),
                (None, None) => false,
            };
        }
        changed
    }

    fn take(&self, ir: &mut Ir, branch: Op, taken: usize) {
        let (target, values) = (ir.successors(branch)[taken], ir.successor_arguments(branch, taken).to_vec());
        self.make_jump(ir, branch, target, &values);
    }

    fn fold_selection(&self, ir: &mut Ir, shape: &Shape, node: Node, header: Header, taken: usize) -> bool {
        let branch = shape.end(ir, node);
        // A branch with a choice may fall through to a case only while that is one.
        let may_fall =
            |case, from| from != node && shape.successors(from).len() > 1 && !shape.tree.dominates(case, from);
        let mut cases = shape.successors(node).to_vec();
        cases.retain(|&case| header.is_breakable && case != header.merge);
        cases.sort_unstable();
        cases.dedup();
        if cases.into_iter().any(|case| shape.incoming(case).iter().any(|edge| may_fall(case, edge.from))) {
            return false;
        }
        if is_only_run_into(shape, node, header.merge) {
            ir.erase(header.op);
            self.take(ir, branch, taken);
        } else if header.is_breakable && ir.successors(branch).len() > 1 {
            let (target, values) = (ir.successors(branch)[taken], ir.successor_arguments(branch, taken).to_vec());
            let mut draft = self.only_default(ir, target, &values);
            draft.location = ir.location(branch);
            ir.update_op(branch, &draft);
        } else {
            return false;
        }
        true
    }

    /// Folds a branch that heads no selection: a break, a continue, a back edge, or the test of a loop.
    fn fold_exit(&self, ir: &mut Ir, shape: &Shape, node: Node, taken: usize) -> bool {
        let targets = shape.successors(node);
        let is_back_edge = |&to: &Node| {
            shape.headers[to].is_some_and(|it| it.continue_target.is_some()) && shape.tree.dominates(to, node)
        };
        if let Some(start) = targets.iter().copied().find(is_back_edge).filter(|&start| start != targets[taken]) {
            // A loop must have a back edge, so this one goes only with its loop.
            let Some(Header { op, merge, continue_target: Some(target), .. }) = shape.headers[start] else {
                return false;
            };
            let is_straight =
                start == node || shape.successors(start).len() == 1 && is_only_run_into(shape, start, target);
            if !is_straight || shape.incoming(merge).len() > 1 {
                return false;
            }
            ir.erase(op);
        }
        self.take(ir, shape.end(ir, node), taken);
        true
    }

    fn drop_loop_without_repeat(&self, ir: &mut Ir, shape: &Shape, node: Node, header: Header) -> bool {
        let is_pointless = header.continue_target.is_some_and(|target| !shape.tree.is_reachable(target))
            && shape.successors(node).len() == 1
            && is_only_run_into(shape, node, header.merge);
        if is_pointless {
            ir.erase(header.op);
        }
        is_pointless
    }
}

/// Whether all that the construct of `header` branches to `target` with would be plain jumps without it.
fn is_only_run_into(shape: &Shape, header: Node, target: Node) -> bool {
    let is_plain = |from: Node| {
        shape.is_directly_in(from, header) && shape.successors(from).len() == 1 && shape.headers[from].is_none()
    };
    let is_back_edge = |from: Node| shape.structure.dominates(target, from);
    shape.incoming(target).iter().all(|edge| edge.from == header || is_plain(edge.from) || is_back_edge(edge.from))
}
