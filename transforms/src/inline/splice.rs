//! Puts a copy of a function's body in place of one call.

use opsmith_ir::__private::Copier;
use opsmith_ir::{Block, Ir, Op, Region, Trait, ValueMap};

use super::callee::{Callee, Site};
use crate::edit::{block_after, terminator};
use crate::{Role, Transformer};

impl Transformer<'_> {
    /// Adds the calls in the copy to `sites`.
    pub(super) fn splice(&self, ir: &mut Ir, body: Region, site: Site, callee: &Callee, sites: &mut Vec<Site>) {
        let call = site.call;
        let copy = self.copy_body(ir, callee.function, callee.body);
        let blocks: Vec<Block> = ir.blocks(copy).collect();
        for (position, parameter) in ir.arguments(blocks[0]).to_vec().into_iter().enumerate() {
            ir.forward(parameter, ir.operands(call)[position + 1]);
        }
        self.move_variables(ir, body, &site, blocks[0]);
        blocks
            .iter()
            .zip(&callee.contexts)
            .for_each(|(&block, &it)| self.find_sites(ir, block, it, Some(&site), sites));

        let exit = blocks.iter().map(|&block| terminator(ir, block)).find(|&end| ir.has_trait(end, Trait::ReturnLike));
        let mut home = ir.parent_block(call).expect("the call is in a block");
        if blocks.len() == 1 && exit.is_some() {
            ir.ops(blocks[0]).collect::<Vec<_>>().into_iter().for_each(|op| ir.move_op(op, home, Some(call)));
        } else {
            if let Some(merge) = self.merge_op(ir, home).filter(|&op| self.role(ir, op) == Role::LoopMerge) {
                home = self.split_loop_header(ir, merge);
            }
            let following = ir.next_block(home);
            let rest = exit.and_then(|exit| ir.parent_block(exit)).unwrap_or_else(|| block_after(ir, home));
            ir.move_tail(call, rest);
            ir.first_op(blocks[0]).into_iter().for_each(|first| ir.move_tail(first, home));
            blocks[1..].iter().for_each(|&block| ir.move_block(block, body, following));
        }
        for (position, result) in ir.results(call).to_vec().into_iter().enumerate() {
            let value = match exit {
                Some(exit) => ir.operands(exit)[position],
                None => self.imperative().undefined(ir, ir.value_type(result)),
            };
            ir.forward(result, value);
        }
        for marker in site.markers.into_iter().flatten() {
            let again = ir.copy_op(marker, &mut ValueMap::default());
            ir.parent_block(call).into_iter().for_each(|block| ir.move_op(again, block, Some(call)));
        }
        exit.into_iter().chain([call]).for_each(|op| ir.erase(op));
    }

    /// Moves the variables of the copy to the start of the caller. Each call must still find them as new.
    fn move_variables(&self, ir: &mut Ir, body: Region, site: &Site, copied_entry: Block) {
        let entry = ir.entry_block(body).expect("the caller has a body");
        for op in ir.ops(copied_entry).filter(|&op| self.role(ir, op) == Role::Variable).collect::<Vec<_>>() {
            let pointer = ir.results(op)[0];
            let ty = self.pointee(ir, pointer);
            // Without this, its value would seem to be carried around the caller's loop.
            if !self.store_initializer(ir, op, op) && site.in_loop && self.imperative().is_data(ir, ty) {
                let undefined = self.imperative().undefined(ir, ty);
                self.store(ir, pointer, undefined, op);
            }
            ir.move_op(op, entry, ir.first_op(entry));
        }
    }

    /// A copy of `body`, without the debug instructions that say it is that of `function`.
    pub(super) fn copy_body(&self, ir: &mut Ir, function: Op, body: Region) -> Region {
        let copy = Copier::within(&ValueMap::default()).copy_region(ir, body);
        let names_function = |&op: &Op| self.is_remark(ir, op) && ir.operands(op).contains(&ir.results(function)[0]);
        let claims: Vec<Op> = ir.blocks(copy).flat_map(|block| ir.ops(block)).filter(names_function).collect();
        claims.into_iter().for_each(|op| ir.erase(op));
        copy
    }

    /// Copies each op that only its own block may use to the blocks that its users have moved to.
    pub(super) fn repeat_block_locals(&self, ir: &mut Ir, body: Region) {
        let ops = ir.blocks(body).flat_map(|block| ir.ops(block));
        for op in ops.filter(|&op| self.role(ir, op) == Role::BlockLocal).collect::<Vec<_>>() {
            for used in ir.uses(ir.results(op)[0]).collect::<Vec<_>>() {
                if let Some(block) = ir.parent_block(used.op).filter(|&block| Some(block) != ir.parent_block(op)) {
                    let again = ir.copy_op(op, &mut ValueMap::default());
                    ir.move_op(again, block, Some(self.place_before(ir, used.op)));
                    ir.set_operand(used.op, used.position, ir.results(again)[0]);
                }
            }
        }
    }
}
