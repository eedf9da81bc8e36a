//! Selections with little in their arms: a small one becomes choices of values, and an empty arm is passed by.

use opsmith_ir::flow::Node;
use opsmith_ir::semantics::{can_be_undefined, effects};
use opsmith_ir::{Block, Ir, Op, Value};
use rustc_hash::FxHashMap;

use super::Shape;
use super::shape::Header;
use crate::cse::notes;
use crate::edit::{edit_edges, terminator};
use crate::{Role, Transformer};

/// How many ops of an arm are cheaper to run always than to branch around.
const MAX_HOISTED: usize = 4;

impl Transformer<'_> {
    pub(super) fn flatten_selections(&self, ir: &mut Ir, shape: &Shape) -> bool {
        let mut changed = false;
        for &node in shape.reachable() {
            if let Some(header) = shape.headers[node].filter(|header| header.continue_target.is_none()) {
                changed |= self.flatten(ir, shape, node, header) || self.pass_empty_arms(ir, shape, node, header);
            }
        }
        changed
    }

    /// Whether `arm` is one block from the header to the merge block, with at most `limit` ops that can run anywhere.
    fn is_small_arm(&self, ir: &Ir, shape: &Shape, (node, header): (Node, Header), arm: Node, limit: usize) -> bool {
        let block = shape.block(arm);
        let is_plain = !shape.is_named(arm)
            && shape.headers[arm].is_none()
            && shape.successors(arm) == [header.merge]
            && shape.incoming(arm).iter().all(|edge| edge.from == node)
            && ir.arguments(block).is_empty();
        let work = ir.ops(block).filter(|&op| self.role(ir, op) != Role::Jump && !self.is_remark(ir, op));
        is_plain && work.enumerate().all(|(count, op)| count < limit && self.can_run_anywhere(ir, op))
    }

    fn can_run_anywhere(&self, ir: &Ir, op: Op) -> bool {
        let is_data = |&value: &Value| self.imperative().is_data(ir, ir.value_type(value));
        self.role(ir, op) == Role::Other
            && effects(ir, op).is_none()
            && !can_be_undefined(ir.descriptor(op))
            // A decoration may promise what holds only under the condition.
            && notes(ir, ir.attrs(op)).next().is_none()
            && ir.operands(op).iter().chain(ir.results(op)).all(is_data)
    }

    fn flatten(&self, ir: &mut Ir, shape: &Shape, node: Node, header: Header) -> bool {
        let (branch, merge) = (shape.end(ir, node), shape.block(header.merge));
        let is_small =
            |&arm: &Node| arm == header.merge || self.is_small_arm(ir, shape, (node, header), arm, MAX_HOISTED);
        let &[yes, no] = shape.successors(node) else { return false };
        if header.is_breakable
            || yes == no
            || ![yes, no].iter().all(is_small)
            || !self.imperative().may_flatten(ir, header.op)
        {
            return false;
        }
        let passed = |position: usize, arm: Node| match arm == header.merge {
            true => ir.successor_arguments(branch, position).to_vec(),
            false => ir.operands(shape.end(ir, arm)).to_vec(),
        };
        let pairs: Vec<(Value, Value)> = passed(0, yes).into_iter().zip(passed(1, no)).collect();
        if !pairs.iter().all(|&(a, b)| a == b || self.imperative().can_select(ir, ir.value_type(a))) {
            return false;
        }
        ir.erase(header.op);
        for arm in [yes, no].into_iter().filter(|&arm| arm != header.merge).map(|arm| shape.block(arm)) {
            let work: Vec<Op> = ir.ops(arm).filter(|&op| self.role(ir, op) == Role::Other).collect();
            work.into_iter().for_each(|op| ir.move_op(op, shape.block(node), Some(branch)));
            ir.erase_block(arm);
        }
        let condition = ir.operands(branch)[0];
        let choose = |(a, b)| if a == b { a } else { self.imperative().select(ir, branch, condition, [a, b]) };
        let values: Vec<Value> = pairs.into_iter().map(choose).collect();
        self.make_jump(ir, branch, merge, &values);
        true
    }

    fn pass_empty_arms(&self, ir: &mut Ir, shape: &Shape, node: Node, header: Header) -> bool {
        let (branch, merge) = (shape.end(ir, node), shape.block(header.merge));
        let mut arms = shape.successors(node).to_vec();
        // Two edges between the same blocks cannot pass different values, and a conditional has only one to a block.
        let limit = match header.is_breakable && ir.arguments(merge).is_empty() {
            true => arms.len(),
            false => usize::from(!arms.contains(&header.merge)),
        };
        arms.sort_unstable();
        arms.dedup();
        arms.retain(|&arm| self.is_small_arm(ir, shape, (node, header), arm, 0));
        arms.truncate(limit);
        if arms.is_empty() {
            return false;
        }
        let blocks = arms.iter().map(|&arm| shape.block(arm));
        let jumps: FxHashMap<Block, Op> = blocks.clone().map(|block| (block, terminator(ir, block))).collect();
        edit_edges(ir, branch, |ir, target, values| {
            if let Some(&jump) = jumps.get(target) {
                *target = merge;
                values.extend(ir.operands(jump));
            }
        });
        blocks.for_each(|block| ir.erase_block(block));
        true
    }
}
