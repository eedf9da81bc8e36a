//! Replaces the loads and stores of the promoted variables with values, on a walk down the dominator tree.

use opsmith_ir::flow::Node;
use opsmith_ir::{Attr, Ir, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::promote::Plan;
use super::split::value_notes;
use crate::edit::{compute, edit_edges, terminator};
use crate::{Role, Transformer};

struct Renamer<'a> {
    transformer: &'a Transformer<'a>,
    plan: &'a Plan,
    /// What each slot holds, unless nothing has written it.
    current: Vec<Option<Value>>,
    /// The slots that have been written on the way here, with what they held before.
    undo: Vec<(usize, Option<Value>)>,
    /// For each of the plan's meetings, a value that becomes an argument of the block only if it is needed.
    candidates: Vec<Vec<Value>>,
    /// By candidate and the block that branches to its own.
    passed: FxHashMap<(Value, Node), Value>,
    /// For a slot, the first and the latest of its declarations on the way here, with their blocks. One that is passed
    /// to many inlined calls has more, and to tell them all of each store would take quadratic space.
    declared: FxHashMap<usize, Vec<(Op, Node)>>,
}

impl Transformer<'_> {
    pub(super) fn rename(&self, ir: &mut Ir, plan: &Plan) {
        let reserve = |slots: &Vec<usize>| slots.iter().map(|&slot| ir.reserve_value(plan.slots[slot].ty)).collect();
        let candidates = plan.meetings.iter().map(reserve).collect();
        let current = plan.slots.iter().map(|slot| ir.operands(slot.variable).first().copied()).collect();
        let (undo, passed, declared) = Default::default();
        let mut renamer = Renamer { transformer: self, plan, current, undo, candidates, passed, declared };
        let mut open: Vec<(Node, usize)> = Vec::new();
        for &node in plan.tree.subtree(0) {
            while let Some((_, length)) = open.pop_if(|&mut (above, _)| !plan.tree.dominates(above, node)) {
                renamer.undo.drain(length..).rev().for_each(|(slot, value)| renamer.current[slot] = value);
            }
            open.push((node, renamer.undo.len()));
            renamer.visit_block(ir, node);
        }
        for slot in plan.slots.iter().filter(|slot| slot.is_promoted) {
            slot.helpers.iter().chain([&slot.variable]).for_each(|&op| ir.erase(op));
        }
        renamer.add_arguments(ir);
    }
}

impl Renamer<'_> {
    fn read(&self, ir: &mut Ir, slot: usize) -> Value {
        self.current[slot].unwrap_or_else(|| self.transformer.imperative().undefined(ir, self.plan.slots[slot].ty))
    }

    /// A debugger is told in front of `place`, which is in the block `node`.
    fn write(&mut self, ir: &mut Ir, slot: usize, value: Value, (node, place): (Node, Op)) {
        self.undo.push((slot, self.current[slot].replace(value)));
        for &(declaration, home) in self.declared.get(&slot).into_iter().flatten() {
            if self.plan.tree.dominates(home, node) {
                self.transformer.assign(ir, declaration, value, place);
            }
        }
    }

    fn declare(&mut self, ir: &mut Ir, slot: usize, declaration: Op, node: Node) {
        let declared = self.declared.entry(slot).or_default();
        declared.retain(|&(_, home)| self.plan.tree.dominates(home, node));
        declared.truncate(1);
        declared.push((declaration, node));
        self.current[slot].into_iter().for_each(|value| self.transformer.assign(ir, declaration, value, declaration));
    }

    fn visit_block(&mut self, ir: &mut Ir, node: Node) {
        let plan = self.plan;
        let mut next = self.transformer.first_code(ir, plan.flow.blocks()[node]);
        for (position, (&slot, first)) in plan.meetings[node].iter().zip(next.into_iter().cycle()).enumerate() {
            self.write(ir, slot, self.candidates[node][position], (node, first));
        }
        while let Some(op) = next {
            next = ir.next_op(op);
            if let Some((slot, path)) = plan.accesses.get(&op).filter(|(slot, _)| plan.slots[*slot].is_promoted) {
                self.visit_access(ir, (node, op), *slot, path);
                ir.erase(op);
            } else if let Some(&slot) = plan.declarations.get(&op).filter(|&&slot| plan.slots[slot].is_promoted) {
                self.declare(ir, slot, op, node);
            }
        }
        for &target in plan.flow.graph().successors(node) {
            for (&slot, &candidate) in plan.meetings[target].iter().zip(&self.candidates[target]) {
                let value = self.read(ir, slot);
                self.passed.insert((candidate, node), value);
            }
        }
    }

    fn visit_access(&mut self, ir: &mut Ir, (node, op): (Node, Op), slot: usize, path: &[u32]) {
        let imperative = self.transformer.imperative();
        if self.transformer.role(ir, op) == Role::Load {
            let (result, mut value) = (ir.results(op)[0], self.read(ir, slot));
            if !path.is_empty() {
                let draft = imperative.extract(ir, value, path, ir.value_type(result));
                value = compute(ir, draft, op);
            }
            ir.forward(result, value);
        } else {
            let mut value = ir.operands(op)[1];
            if !path.is_empty() {
                let whole = self.read(ir, slot);
                let draft = imperative.insert(ir, whole, path, value);
                value = compute(ir, draft, op);
            }
            self.write(ir, slot, value, (node, op));
        }
    }

    /// The candidates that an op uses, and those that they get their values from.
    fn needed(&self, ir: &Ir) -> FxHashSet<Value> {
        let all =
            self.candidates.iter().enumerate().flat_map(|(node, values)| values.iter().map(move |&it| (it, node)));
        let homes: FxHashMap<Value, Node> = all.collect();
        let is_used = |&it: &Value| ir.uses(it).any(|used| !self.transformer.role(ir, used.op).is_debug());
        let mut pending: Vec<Value> = homes.keys().copied().filter(is_used).collect();
        let mut needed = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if let Some(&home) = homes.get(&value).filter(|_| needed.insert(value)) {
                let edges = self.plan.flow.graph().incoming(home).iter();
                pending.extend(edges.filter_map(|edge| self.passed.get(&(value, edge.from))));
            }
        }
        needed
    }

    fn add_arguments(mut self, ir: &mut Ir) {
        let (plan, needed) = (self.plan, self.needed(ir));
        for (node, &block) in plan.flow.blocks().iter().enumerate() {
            let meetings = plan.meetings[node].iter().zip(&self.candidates[node]);
            for (&slot, &argument) in meetings.filter(|(_, candidate)| needed.contains(candidate)) {
                ir.add_reserved_argument(block, argument, plan.slots[slot].ty);
                let notes = value_notes(ir, plan.slots[slot].variable);
                if notes != Attr::EMPTY && ir.attrs(argument) == Attr::EMPTY {
                    ir.set_attrs(argument, notes);
                }
            }
            for candidate in self.candidates[node].extract_if(.., |candidate| !needed.contains(candidate)) {
                self.transformer.drop_debug_users(ir, candidate);
            }
        }
        for (node, &block) in plan.flow.blocks().iter().enumerate() {
            if plan.flow.graph().successors(node).iter().any(|&target| !self.candidates[target].is_empty()) {
                edit_edges(ir, terminator(ir, block), |_, target, values| {
                    let added = plan.flow.node(*target).into_iter().flat_map(|target| &self.candidates[target]);
                    // A block that cannot run passes the argument itself.
                    values.extend(added.map(|argument| self.passed.get(&(*argument, node)).unwrap_or(argument)));
                });
            }
        }
    }
}
