//! Puts a copy of a function's body in place of one call.

use opsmith_ir::{Block, Ir, Op, Region, Trait};

use super::callee::{Callee, Site};
use crate::edit::{block_after, terminator};
use crate::{Memory, Role, Transformer};

impl Transformer<'_> {
    /// Takes the blocks of `copy`, which has the callee's code, and adds the calls in them to `sites`.
    pub(super) fn splice(
        &self,
        ir: &mut Ir,
        body: Region,
        site: Site,
        (callee, copy): (&Callee, Region),
        sites: &mut Vec<Site>,
    ) {
        let call = site.call;
        let blocks: Vec<Block> = ir.blocks(copy).collect();
        for (position, parameter) in ir.arguments(blocks[0]).to_vec().into_iter().enumerate() {
            ir.forward(parameter, ir.operands(call)[position + 1]);
        }
        let entry = ir.entry_block(body).expect("the caller has a body");
        if callee.has_remarks {
            self.disown(ir, callee.function, copy);
            self.describe_inlining(ir, &blocks, entry, site.markers);
        }
        self.move_variables(ir, entry, &site, blocks[0]);
        blocks
            .iter()
            .zip(&callee.contexts)
            .for_each(|(&block, &it)| self.find_sites(ir, block, it, Some(&site), sites));

        let exit = blocks.iter().map(|&block| terminator(ir, block)).find(|&end| ir.has_trait(end, Trait::ReturnLike));
        let mut at_exit = [None; 2];
        let last = exit.filter(|_| callee.has_remarks).and_then(|exit| ir.parent_block(exit));
        last.into_iter().flat_map(|block| ir.ops(block)).for_each(|op| self.follow(ir, &mut at_exit, op));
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
        self.restore_markers(ir, site.markers, at_exit, call);
        exit.into_iter().chain([call]).for_each(|op| ir.erase(op));
    }

    /// Moves the variables of the copy to the start of the caller. Each call must still find them as new.
    fn move_variables(&self, ir: &mut Ir, entry: Block, site: &Site, copied_entry: Block) {
        for op in ir.ops(copied_entry).filter(|&op| self.role(ir, op) == Role::Variable).collect::<Vec<_>>() {
            let pointer = ir.results(op)[0];
            let ty = self.pointee(ir, pointer);
            let may_reset = |ir: &Ir| self.imperative().is_data(ir, ty) && self.memory(ir, pointer).1 == Memory::Own;
            // Without this, its value would seem to be carried around the caller's loop.
            if !self.store_initializer(ir, op, op) && site.in_loop && may_reset(ir) {
                let undefined = self.imperative().undefined(ir, ty);
                self.store(ir, pointer, undefined, op);
            }
            ir.move_op(op, entry, ir.first_op(entry));
        }
    }

    /// Erases the debug instructions which say that `copy` is the body of `function`.
    pub(super) fn disown(&self, ir: &mut Ir, function: Op, copy: Region) {
        let names_function = |&op: &Op| self.is_remark(ir, op) && ir.operands(op).contains(&ir.results(function)[0]);
        let claims: Vec<Op> = ir.blocks(copy).flat_map(|block| ir.ops(block)).filter(names_function).collect();
        claims.into_iter().for_each(|op| ir.erase(op));
    }
}
