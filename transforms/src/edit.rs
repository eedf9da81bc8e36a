//! The small edits that the passes share.

use opsmith_ir::{Block, Draft, Ir, Op, Region, Type, Value};

use crate::{Role, Transformer};

/// Makes the op of `draft` in front of `before`, with its location.
pub(crate) fn insert(ir: &mut Ir, mut draft: Draft, before: Op) -> Op {
    draft.location = ir.location(before);
    let op = ir.create_op(&draft);
    ir.move_op(op, ir.parent_block(before).expect("the op is in a block"), Some(before));
    op
}

/// The same, for its result.
pub(crate) fn compute(ir: &mut Ir, draft: Draft, before: Op) -> Value {
    let op = insert(ir, draft, before);
    ir.results(op)[0]
}

pub(crate) fn append(ir: &mut Ir, draft: &Draft, block: Block) -> Op {
    let op = ir.create_op(draft);
    ir.move_op(op, block, None);
    op
}

pub(crate) fn terminator(ir: &Ir, block: Block) -> Op {
    ir.last_op(block).expect("a function's block has a terminator")
}

/// Visits the ops of `block` and all that they hold, in order.
pub(crate) fn for_each_op(ir: &Ir, block: Block, mut visit: impl FnMut(Op)) {
    for op in ir.ops(block) {
        if ir.regions(op).is_empty() { visit(op) } else { ir.walk(op).for_each(&mut visit) }
    }
}

/// A new empty block that follows `block`.
pub(crate) fn block_after(ir: &mut Ir, block: Block) -> Block {
    let new = ir.create_block();
    ir.move_block(new, ir.parent_region(block).expect("the block is in a region"), ir.next_block(block));
    new
}

/// Lets `change` alter the target and the values of each edge that leaves by `branch`.
pub(crate) fn edit_edges(ir: &mut Ir, branch: Op, mut change: impl FnMut(&Ir, &mut Block, &mut Vec<Value>)) {
    let (mut draft, mut values) = (ir.draft_of(branch), Vec::new());
    draft.clear_successors();
    for (position, mut target) in ir.successors(branch).iter().copied().enumerate() {
        values.clear();
        values.extend_from_slice(ir.successor_arguments(branch, position));
        change(ir, &mut target, &mut values);
        draft.add_successor(target, &values);
    }
    ir.update_op(branch, &draft);
}

/// Removes some arguments of the blocks of `body`, but for the entry's, and what the branches pass for them.
pub(crate) fn remove_arguments(ir: &mut Ir, body: Region, is_dead: impl Fn(Value) -> bool) {
    let blocks: Vec<Block> = ir.blocks(body).collect();
    let loses_any = |ir: &Ir, block: Block| ir.arguments(block).iter().any(|&argument| is_dead(argument));
    for &block in &blocks {
        if ir.block_successors(block).iter().any(|&target| loses_any(ir, target)) {
            edit_edges(ir, terminator(ir, block), |ir, target, values| {
                let mut arguments = ir.arguments(*target).iter();
                values.retain(|_| arguments.next().is_some_and(|&argument| !is_dead(argument)));
            });
        }
    }
    for &block in &blocks[1..] {
        if loses_any(ir, block) {
            for argument in ir.take_arguments(block).into_iter().filter(|&argument| !is_dead(argument)) {
                ir.add_reserved_argument(block, argument, ir.value_type(argument));
            }
        }
    }
}

impl Transformer<'_> {
    pub(crate) fn jump(&self, ir: &mut Ir, target: Block, values: &[Value]) -> Draft {
        let mut draft = self.imperative().draft(ir, Role::Jump);
        draft.add_successor(target, values);
        draft
    }

    /// Turns the terminator `end` into a jump.
    pub(crate) fn make_jump(&self, ir: &mut Ir, end: Op, target: Block, values: &[Value]) {
        let mut draft = self.jump(ir, target, values);
        draft.location = ir.location(end);
        ir.update_op(end, &draft);
    }

    /// A switch that always goes to `target`. It is there so that the code inside can break out of it.
    pub(crate) fn only_default(&self, ir: &mut Ir, target: Block, values: &[Value]) -> Draft {
        let mut draft = self.imperative().draft(ir, Role::Switch);
        draft.add_operand(0, ir.splat(Type::I32, 0));
        draft.add_successor(target, values);
        draft
    }

    pub(crate) fn variable(&self, ir: &mut Ir, ty: Type, before: Op) -> Value {
        let draft = self.imperative().variable(ir, ty);
        compute(ir, draft, before)
    }

    pub(crate) fn load(&self, ir: &mut Ir, pointer: Value, before: Op) -> Value {
        let mut draft = self.imperative().draft(ir, Role::Load);
        draft.add_operand(0, pointer);
        draft.result_types.push(self.pointee(ir, pointer));
        compute(ir, draft, before)
    }

    pub(crate) fn store(&self, ir: &mut Ir, pointer: Value, value: Value, before: Op) {
        let mut draft = self.imperative().draft(ir, Role::Store);
        draft.add_operand(0, pointer);
        draft.add_operand(1, value);
        insert(ir, draft, before);
    }

    /// Gives `variable` its first value by a store in front of `before`, if it has one of its own.
    pub(crate) fn store_initializer(&self, ir: &mut Ir, variable: Op, before: Op) -> bool {
        let Some(&value) = ir.operands(variable).first() else { return false };
        let mut draft = ir.draft_of(variable);
        draft.set_operand_field(0, &[]);
        ir.update_op(variable, &draft);
        self.store(ir, ir.results(variable)[0], value, before);
        true
    }

    /// What a variable, or a pointer into one, holds.
    pub(crate) fn pointee(&self, ir: &Ir, pointer: Value) -> Type {
        self.imperative().pointee(ir, ir.value_type(pointer)).expect("a variable is a typed pointer")
    }

    /// The op that declares the construct which `block` heads.
    pub(crate) fn merge_op(&self, ir: &Ir, block: Block) -> Option<Op> {
        ir.previous_op(ir.last_op(block)?).filter(|&op| self.role(ir, op).is_merge())
    }

    /// `op`, or the merge op that nothing may part from it.
    pub(crate) fn place_before(&self, ir: &Ir, op: Op) -> Op {
        ir.previous_op(op).filter(|&previous| self.role(ir, previous).is_merge()).unwrap_or(op)
    }

    /// Leaves only `merge` and a jump in the header of its loop. Gives the new block that has the other ops.
    #[doc(hidden)]
    pub fn split_loop_header(&self, ir: &mut Ir, merge: Op) -> Block {
        let header = ir.parent_block(merge).expect("the op is in a block");
        let rest = block_after(ir, header);
        ir.move_tail(ir.first_op(header).unwrap_or(merge), rest);
        ir.move_op(merge, header, None);
        if ir.property(merge, 1) == Some(header.into()) {
            ir.set_property(merge, 1, Some(rest.into()));
        }
        let jump = self.jump(ir, rest, &[]);
        append(ir, &jump, header);
        rest
    }
}
