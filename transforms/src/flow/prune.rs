//! Removes the blocks that cannot run. One that a header names stays, with nothing in it but an end.

use opsmith_ir::flow::{ControlFlow, Node, Search};
use opsmith_ir::{Ir, Region};

use super::Shape;
use crate::edit::append;
use crate::{Role, Transformer};

impl Transformer<'_> {
    /// Says whether anything changed. Gives none, and changes nothing, for blocks that must stay as they are.
    pub(crate) fn prune(&self, ir: &mut Ir, body: Region) -> Option<bool> {
        if ir.entry_block(body) == ir.last_block(body) {
            return Some(false);
        }
        let may_have_notes = self.has_role(ir, Role::BranchNote);
        let has_note = |block| may_have_notes && ir.ops(block).any(|op| self.role(ir, op) == Role::BranchNote);
        let is_closed = |block| ir.last_op(block).is_some() && !has_note(block);
        if !ir.blocks(body).all(is_closed) {
            return None;
        }
        let flow = ControlFlow::new(ir, body);
        let mut search = Search::new(flow.graph());
        search.run(0, &mut |_| {});
        let dead: Vec<Node> = (0..flow.blocks().len()).filter(|&node| !search.has_reached(node)).collect();
        if dead.is_empty() {
            return Some(false);
        }
        let shape = Shape::of(self, ir, flow);
        let needs_new_ends = dead.iter().any(|&node| shape.is_named(node));
        if !can_prune(&shape, &dead) || needs_new_ends && !self.is_imperative() {
            return None;
        }
        let mut changed = false;
        for node in dead {
            if shape.is_named(node) {
                changed |= self.hollow_out(ir, &shape, node);
            } else {
                ir.erase_block(shape.block(node));
                changed = true;
            }
        }
        Some(changed)
    }

    fn hollow_out(&self, ir: &mut Ir, shape: &Shape, node: Node) -> bool {
        let (block, end) = (shape.block(node), shape.end(ir, node));
        let header = shape.continue_of[node].map(|header| shape.block(header));
        let has_right_end = match header {
            Some(header) => ir.successors(end) == [header] && ir.operands(end) == ir.arguments(header),
            None => self.role(ir, end) == Role::Unreachable,
        };
        if has_right_end && ir.first_op(block) == Some(end) && ir.arguments(block).is_empty() {
            return false;
        }
        while let Some(op) = ir.last_op(block) {
            ir.erase(op);
        }
        ir.take_arguments(block);
        let mut draft = match header {
            // The header's own arguments add no value to those that it can get.
            Some(header) => {
                let arguments = ir.arguments(header).to_vec();
                self.jump(ir, header, &arguments)
            }
            None => self.imperative().draft(ir, Role::Unreachable),
        };
        draft.location = ir.location(end);
        append(ir, &draft, block);
        true
    }
}

/// Every path through a continue construct must lead to the back edge, even one that cannot be taken.
fn can_prune(shape: &Shape, dead: &[Node]) -> bool {
    let keeps_back_edge = |&node: &Node| match shape.headers[node].and_then(|header| header.continue_target) {
        Some(target) if shape.tree.is_reachable(target) => {
            shape.incoming(node).iter().any(|edge| shape.tree.dominates(node, edge.from))
        }
        _ => true,
    };
    let ends_path =
        |&node: &Node| shape.continue_of[node].is_none() && shape.is_named(node) && shape.places[node].in_continue;
    shape.reachable().iter().all(keeps_back_edge) && !dead.iter().any(ends_path)
}
