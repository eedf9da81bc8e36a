//! Joins a block that ends in a jump with its target, where nothing else leads there.

use opsmith_ir::flow::Node;
use opsmith_ir::semantics::effects;
use opsmith_ir::{Block, Ir, Op};

use super::Shape;
use crate::edit::terminator;
use crate::{Role, Transformer};

impl Transformer<'_> {
    pub(super) fn join_blocks(&self, ir: &mut Ir, shape: &Shape) -> bool {
        let mut changed = false;
        for &node in shape.reachable() {
            let (block, mut is_named) = (shape.block(node), shape.is_named(node));
            // Each chain is joined from its first block, so that every op moves once.
            while let Some(next) = self.only_successor(ir, shape, block) {
                let own_loop = self.merge_op(ir, block);
                let renamed = match own_loop {
                    Some(merge) if self.fits_in_header(ir, shape, node, next) => {
                        shape.is_named(next).then_some((merge, 1))
                    }
                    None if !shape.is_named(next) => None,
                    None if !is_named && let Some(field) = self.can_stand_for(ir, shape, node, next) => Some(field),
                    _ => break,
                };
                if let Some((merge, field)) = renamed {
                    ir.set_property(merge, field, Some(block.into()));
                    is_named = true;
                }
                absorb(ir, block, shape.block(next));
                own_loop.into_iter().for_each(|merge| ir.move_op(merge, block, ir.last_op(block)));
                changed = true;
            }
        }
        changed
    }

    fn only_successor(&self, ir: &Ir, shape: &Shape, block: Block) -> Option<Node> {
        let end = ir.last_op(block).filter(|&end| self.role(ir, end) == Role::Jump)?;
        let target = ir.successors(end)[0];
        let is_free = target != block && !ir.arguments(target).iter().any(|&argument| ir.is_mentioned(argument));
        shape.flow.node(target).filter(|&next| is_free && shape.incoming(next).len() == 1)
    }

    /// Whether the header of a loop can take in `next`.
    fn fits_in_header(&self, ir: &Ir, shape: &Shape, header: Node, next: Node) -> bool {
        let is_whole_continue = shape.continue_of[next] == Some(header) && shape.successors(next).contains(&header);
        matches!(self.role(ir, shape.end(ir, next)), Role::Jump | Role::Conditional)
            && shape.headers[next].is_none()
            && shape.merge_of[next].is_none()
            && (shape.continue_of[next].is_none() || is_whole_continue && !shape.is_named(header))
    }

    /// The merge op and its field that name `next`, if they may name `node` in its place.
    fn can_stand_for(&self, ir: &Ir, shape: &Shape, node: Node, next: Node) -> Option<(Op, usize)> {
        let (header, field) = match (shape.merge_of[next], shape.continue_of[next]) {
            (Some(header), None) => (header, 0),
            (None, Some(header)) => (header, 1),
            _ => return None,
        };
        let declared = shape.headers[header]?;
        // A block directly in a switch may be a case.
        let is_case = declared.is_breakable && declared.continue_target.is_none();
        // Invocations meet again at a merge block, which an op that involves the others would notice.
        let block = shape.block(node);
        let is_convergent =
            |op: Op| Some(op) != ir.last_op(block) && !self.role(ir, op).is_debug() && effects(ir, op).convergent;
        let can_move =
            shape.is_directly_in(node, header) && !is_case && (field == 1 || !ir.ops(block).any(is_convergent));
        can_move.then_some((declared.op, field))
    }
}

fn absorb(ir: &mut Ir, block: Block, next: Block) {
    let jump = terminator(ir, block);
    for (position, argument) in ir.arguments(next).to_vec().into_iter().enumerate() {
        ir.forward(argument, ir.operands(jump)[position]);
    }
    ir.erase(jump);
    ir.first_op(next).into_iter().for_each(|first| ir.move_tail(first, block));
    ir.detach_block(next);
}
