//! Dead code: all that no effect depends on, cycles through block arguments included.

use opsmith_ir::flow::ControlFlow;
use opsmith_ir::semantics::{Reach, effects};
use opsmith_ir::{Ir, Op, Trait, Value, ValueDef};
use rustc_hash::FxHashMap;

use crate::canonicalize::code;
use crate::edit::{remove_arguments, terminator};
use crate::{Memory, Role, Transformer};

impl Transformer<'_> {
    /// Whether `op` can go once its results are unused.
    pub(crate) fn is_removable(&self, ir: &Ir, op: Op) -> bool {
        let effects = effects(ir, op);
        let role = self.role(ir, op);
        if !effects.is_removable() || role.is_debug() || role.is_merge() || ir.has_trait(op, Trait::Terminator) {
            return false;
        }
        match effects.reads {
            Reach::Nothing => true,
            Reach::Through(pointer) => self.memory(ir, pointer).1 != Memory::Volatile,
            Reach::Anything => self.memory_at(ir, None) != Memory::Volatile,
        }
    }

    pub(crate) fn remove_dead_code(&mut self, ir: &mut Ir, function: Op) -> bool {
        let (body, ops) = (ir.regions(function)[0], code(ir, function));
        let flow = ControlFlow::new(ir, body);
        self.mark_live(ir, function, &ops, &flow);
        let is_dead = |value: Value| !self.marked_values.contains(value.index());
        let arguments = flow.blocks()[1..].iter().flat_map(|&block| ir.arguments(block));
        let mut dead: Vec<Value> = arguments.copied().filter(|&argument| is_dead(argument)).collect();
        let mut changed = !dead.is_empty();
        if changed {
            remove_arguments(ir, body, is_dead);
        }
        for &op in &ops {
            if !self.marked_ops.contains(op.index()) && !self.role(ir, op).is_debug() {
                dead.extend(ir.results(op));
                ir.erase(op);
                changed = true;
            }
        }
        dead.into_iter().for_each(|value| self.drop_debug_users(ir, value));
        if !self.has_role(ir, Role::Line) && !self.has_role(ir, Role::Scope) {
            return changed;
        }
        ops.into_iter().fold(changed, |changed, op| self.remove_idle_marker(ir, op) | changed)
    }

    fn mark_live(&mut self, ir: &Ir, function: Op, ops: &[Op], flow: &ControlFlow) {
        self.marked_ops.clear();
        self.marked_values.clear();
        let mut pending: Vec<Value> = Vec::new();
        // What a branch of the body passes is needed only if the argument is.
        let needs = |op: Op, pending: &mut Vec<Value>| match ir.regions(op) {
            [] if ir.parent_op(op) == Some(function) => pending.extend(ir.field_operands(op)),
            [] => pending.extend(ir.operands(op)),
            _ if ir.has_trait(op, Trait::SpecConstantLike) => {
                pending.extend(ir.walk(op).flat_map(|op| ir.operands(op)))
            }
            _ => pending.extend(ir.operands(op)),
        };
        for &op in ops {
            let is_named = ir.results(op).iter().any(|&result| ir.is_mentioned(result));
            if is_named || !self.role(ir, op).is_debug() && !self.is_removable(ir, op) {
                self.marked_ops.insert(op.index());
                needs(op, &mut pending);
            }
        }
        pending.extend(flow.blocks().iter().flat_map(|&block| ir.arguments(block)).filter(|&&it| ir.is_mentioned(it)));
        // A branch may feed a block's arguments in a way of its own, such as from its operand fields.
        for end in flow.blocks().iter().map(|&block| terminator(ir, block)) {
            for (position, &target) in ir.successors(end).iter().enumerate() {
                if ir.successor_arguments(end, position).len() != ir.arguments(target).len() {
                    pending.extend(ir.arguments(target));
                }
            }
        }
        // The position of an argument in its block, without a search for each.
        let numbered = flow.blocks()[1..].iter().flat_map(|&block| ir.arguments(block).iter().copied().zip(0..));
        let positions: FxHashMap<Value, usize> = numbered.collect();
        while let Some(value) = pending.pop() {
            if !self.marked_values.insert(value.index()) {
                continue;
            }
            match ir.value_def(value) {
                ValueDef::Result(op) if !ir.has_trait(op, Trait::Symbol) && self.marked_ops.insert(op.index()) => {
                    needs(op, &mut pending);
                }
                ValueDef::Argument(block) => {
                    let Some((node, &position)) = flow.node(block).zip(positions.get(&value)) else { continue };
                    pending.extend(flow.graph().incoming(node).iter().filter_map(|edge| {
                        ir.successor_arguments(terminator(ir, flow.blocks()[edge.from]), edge.position).get(position)
                    }));
                }
                _ => {}
            }
        }
    }

    /// Removes a line or a scope that the next op replaces.
    fn remove_idle_marker(&self, ir: &mut Ir, op: Op) -> bool {
        let role = self.role(ir, op);
        if !matches!(role, Role::Line | Role::Scope) || ir.is_erased(op) || !self.is_remark(ir, op) {
            return false;
        }
        let following = std::iter::successors(ir.next_op(op), |&op| ir.next_op(op));
        let mut markers = following.take_while(|&op| matches!(self.role(ir, op), Role::Line | Role::Scope));
        let is_idle = markers.any(|next| ir.kind_index(next) == ir.kind_index(op));
        if is_idle {
            ir.erase(op);
        }
        is_idle
    }
}
