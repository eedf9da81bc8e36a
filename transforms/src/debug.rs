//! Keeps debug instructions true while the code that they tell of changes. They keep none of it alive.

use opsmith_ir::{Block, Ir, Op, Value, ValueDef, ValueMap};

use crate::edit::insert;
use crate::{Role, Transformer};

/// The position of the variable or the value in a declaration or an assignment.
const SUBJECT: usize = 1;

/// The scope and the line that hold at some place.
pub(crate) type Markers = [Option<Op>; 2];

impl Transformer<'_> {
    /// Whether `op` is a debug instruction that nothing else needs.
    pub(crate) fn is_remark(&self, ir: &Ir, op: Op) -> bool {
        self.role(ir, op).is_debug() && !ir.results(op).iter().any(|&result| ir.is_used(result))
    }

    /// Rids `value`, which is going, of its debug instructions. A source variable that held it becomes unknown, since it
    /// would else seem to keep its earlier value.
    pub(crate) fn drop_debug_users(&self, ir: &mut Ir, value: Value) {
        let mut pending: Vec<_> = ir.uses(value).collect();
        let data = self.dialect.imperative().filter(|it| !pending.is_empty() && it.is_data(ir, ir.value_type(value)));
        while let Some(used) = pending.pop() {
            let role = self.role(ir, used.op);
            if ir.is_erased(used.op) || !role.is_debug() {
                continue;
            }
            let is_assigned = role == Role::Assignment && used.position == SUBJECT;
            if let Some(imperative) = data.filter(|_| is_assigned && ir.operands(used.op)[SUBJECT] == value) {
                let unknown = imperative.undefined(ir, ir.value_type(value));
                ir.set_operand(used.op, SUBJECT, unknown);
            } else {
                pending.extend(ir.results(used.op).iter().flat_map(|&result| ir.uses(result)));
                ir.erase(used.op);
            }
        }
    }

    /// The ops that say which source variable lives in `variable`.
    pub(crate) fn declarations(&self, ir: &Ir, variable: Value) -> impl Iterator<Item = Op> {
        let users = ir.uses(variable).filter(|used| used.position == SUBJECT).map(|used| used.op);
        users.filter(move |&op| self.role(ir, op) == Role::Declaration)
    }

    /// Says in front of `before` that the source variable of `declaration` holds `value`.
    pub(crate) fn assign(&self, ir: &mut Ir, declaration: Op, value: Value, before: Op) {
        if let Some(draft) = self.dialect.debug_info().and_then(|it| it.assignment(ir, declaration, value)) {
            insert(ir, draft, before);
        }
    }

    /// The first op of `block` after the markers that start it.
    pub(crate) fn first_code(&self, ir: &Ir, block: Block) -> Option<Op> {
        ir.ops(block).find(|&op| !matches!(self.role(ir, op), Role::Line | Role::Scope))
    }

    /// Updates `markers` to what holds after `op`.
    pub(crate) fn follow(&self, ir: &Ir, markers: &mut Markers, op: Op) {
        match self.role(ir, op) {
            Role::Scope => markers[0] = Some(op),
            Role::Line => markers[1] = Some(op),
            _ => {}
        }
    }

    /// Mends the debug instructions in `blocks`, a copy of a function that has been given the arguments of a call.
    pub(crate) fn describe_inlining(&self, ir: &mut Ir, blocks: &[Block], caller_entry: Block, [scope, line]: Markers) {
        let ops = blocks.iter().flat_map(|&block| ir.ops(block));
        let (scopes, declarations): (Vec<Op>, Vec<Op>) = ops
            .filter(|&op| matches!(self.role(ir, op), Role::Scope | Role::Declaration))
            .partition(|&op| self.role(ir, op) == Role::Scope);
        if let Some((debug_info, scope)) = self.dialect.debug_info().zip(scope) {
            debug_info.mark_inlined(ir, &scopes, scope, line);
        }
        // Only a variable or a parameter can be declared, and an argument may be neither.
        for declaration in declarations {
            let subject = ir.operands(declaration)[SUBJECT];
            match ir.value_def(subject) {
                ValueDef::Argument(block) if block == caller_entry => continue,
                ValueDef::Result(op) if self.role(ir, op) == Role::Variable => continue,
                _ if self.dialect.imperative().is_some_and(|it| it.pointee(ir, ir.value_type(subject)).is_some()) => {}
                _ => self.assign(ir, declaration, subject, declaration),
            }
            ir.erase(declaration);
        }
    }

    /// Brings back the `wanted` markers in front of `before`, where the `found` ones hold.
    pub(crate) fn restore_markers(&self, ir: &mut Ir, wanted: Markers, found: Markers, before: Op) {
        for (wanted, found) in wanted.into_iter().zip(found) {
            if let Some((marker, block)) = wanted.zip(ir.parent_block(before)) {
                let again = ir.copy_op(marker, &mut ValueMap::default());
                ir.move_op(again, block, Some(before));
            } else if let Some(draft) = self.dialect.debug_info().and_then(|it| it.ending(ir, found?)) {
                insert(ir, draft, before);
            }
        }
    }
}
