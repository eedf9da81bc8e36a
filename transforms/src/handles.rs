//! Keeps handles, such as images, in the blocks that use them.

use opsmith_ir::semantics::effects;
use opsmith_ir::{Block, Ir, Op, Region, Value, ValueMap};
use rustc_hash::FxHashMap;

use crate::{Memory, Role, Transformer};

impl Transformer<'_> {
    /// Whether `op` is a load that gives the same wherever it stands.
    pub(crate) fn is_constant_load(&self, ir: &Ir, op: Op) -> bool {
        self.role(ir, op) == Role::Load
            && self.memory(ir, ir.operands(op)[0]).1 == Memory::Constant
            && !effects(ir, op).observable
    }

    /// Whether only its own block may use the result of `op`, and a copy gives the same.
    #[inline]
    pub(crate) fn is_block_local(&self, ir: &Ir, op: Op) -> bool {
        match (self.role(ir, op), self.dialect.imperative()) {
            (Role::Load, Some(it)) => {
                !it.is_data(ir, ir.value_type(ir.results(op)[0])) && self.is_constant_load(ir, op)
            }
            (role, _) => role == Role::BlockLocal,
        }
    }

    /// Gives each block its own copy of the block-local ops that it uses. Inlining parts them from their users, and so
    /// does the removal of a copy or a variable that stood between.
    pub(crate) fn repeat_block_locals(&self, ir: &mut Ir, body: Region) {
        let mut locals = Vec::new();
        for block in ir.blocks(body).filter(|_| ir.entry_block(body) != ir.last_block(body)) {
            locals.extend(ir.ops(block).filter(|&op| self.is_block_local(ir, op)));
        }
        // The copy of one may be a new user of an earlier one.
        for op in locals.into_iter().rev() {
            let (result, mut copies) = (ir.results(op)[0], FxHashMap::<Block, Value>::default());
            for used in ir.uses(result).collect::<Vec<_>>() {
                match ir.parent_block(used.op).filter(|&block| Some(block) != ir.parent_block(op)) {
                    Some(_) if self.is_remark(ir, used.op) => ir.erase(used.op),
                    Some(block) => {
                        let copy = *copies.entry(block).or_insert_with(|| self.copy_to_start(ir, op, block));
                        ir.set_operand(used.op, used.position, copy);
                    }
                    None => {}
                }
            }
            if !copies.is_empty() && !ir.is_used(result) && !ir.is_mentioned(result) {
                ir.erase(op);
            }
        }
    }

    fn copy_to_start(&self, ir: &mut Ir, op: Op, block: Block) -> Value {
        let (copy, first) = (ir.copy_op(op, &mut ValueMap::default()), self.first_code(ir, block));
        ir.move_op(copy, block, first);
        ir.results(copy)[0]
    }
}
