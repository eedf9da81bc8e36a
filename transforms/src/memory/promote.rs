//! Chooses the variables that become values, and the blocks where their values meet. `rename` does the rest.

use opsmith_ir::flow::{ControlFlow, Dominators, Node};
use opsmith_ir::semantics::{part_count, part_type};
use opsmith_ir::{Ir, Op, Region, Type, ValueDef};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::usage::{Path, Usage};
use crate::{Role, Transformer};

/// A variable that may become values.
pub(super) struct Slot {
    pub(super) variable: Op,
    pub(super) ty: Type,
    pub(super) helpers: Vec<Op>,
    /// The blocks that write it.
    writers: SmallVec<[Node; 4]>,
    /// The blocks that read what it held when they began.
    readers: SmallVec<[Node; 4]>,
    /// A debugger is told of what it holds.
    is_declared: bool,
    pub(super) is_promoted: bool,
}

pub(super) struct Plan {
    pub(super) flow: ControlFlow,
    pub(super) tree: Dominators,
    pub(super) slots: Vec<Slot>,
    /// The slot and the part of it that each load and store reaches.
    pub(super) accesses: FxHashMap<Op, (usize, Path)>,
    /// The slot of each op that says which source variable lives in one.
    pub(super) declarations: FxHashMap<Op, usize>,
    /// For each block, the slots that may need an argument there.
    pub(super) meetings: Vec<Vec<usize>>,
}

impl Transformer<'_> {
    pub(crate) fn promote_variables(&self, ir: &mut Ir, body: Region, max_parts: usize) -> bool {
        self.promote(ir, body, self.variables(ir, body), max_parts)
    }

    /// The same for some of them, none of which is accessed in a block that cannot run.
    pub(crate) fn promote(&self, ir: &mut Ir, body: Region, variables: Vec<Op>, max_parts: usize) -> bool {
        let (mut slots, mut accesses, mut changed) = (Vec::new(), FxHashMap::default(), false);
        let mut declarations = FxHashMap::default();
        accesses.reserve(6 * variables.len());
        for variable in variables {
            let Some(usage) = self.usage(ir, body, variable) else { continue };
            let ty = self.pointee(ir, ir.results(variable)[0]);
            let can_be_values = self.can_be_values(ir, ty, &usage, max_parts);
            let is_declared = can_be_values && self.declarations(ir, ir.results(variable)[0]).next().is_some();
            if !is_declared && usage.accesses.iter().all(|&(op, _)| self.role(ir, op) == Role::Store) {
                usage
                    .accesses
                    .iter()
                    .map(|&(op, _)| op)
                    .chain(usage.helpers)
                    .chain([variable])
                    .for_each(|op| ir.erase(op));
                changed = true;
            } else if can_be_values {
                if is_declared {
                    declarations.extend(self.declarations(ir, ir.results(variable)[0]).map(|op| (op, slots.len())));
                }
                accesses
                    .extend(usage.accesses.into_iter().map(|(op, path)| (op, (slots.len(), path.unwrap_or_default()))));
                let writers = SmallVec::from_iter(ir.operands(variable).first().map(|_| 0));
                slots.push(Slot {
                    variable,
                    ty,
                    helpers: usage.helpers,
                    writers,
                    readers: SmallVec::new(),
                    is_declared,
                    is_promoted: true,
                });
            } else {
                changed |= self.initialize(ir, variable, &usage);
            }
        }
        if slots.is_empty() {
            return changed;
        }
        let flow = ControlFlow::new(ir, body);
        let (tree, meetings) = (Dominators::new(flow.graph(), 0), vec![Vec::new(); flow.blocks().len()]);
        let mut plan = Plan { flow, tree, slots, accesses, declarations, meetings };
        self.find_readers_and_writers(ir, &mut plan);
        self.place_meetings(ir, &mut plan);
        self.rename(ir, &plan);
        changed || plan.slots.iter().any(|slot| slot.is_promoted)
    }

    fn can_be_values(&self, ir: &Ir, ty: Type, usage: &Usage, max_parts: usize) -> bool {
        // A store to a part becomes a copy of all around it, which must be small.
        let is_small = |path: &Path| {
            let step = |whole, &index: &u32| {
                part_type(ir, whole, index.into()).filter(|_| part_count(ir, whole) <= Some(max_parts as u64))
            };
            path.iter().try_fold(ty, step).is_some()
        };
        usage.accesses.iter().all(|(op, path)| match path {
            Some(path) if path.is_empty() => true,
            Some(path) => self.imperative().is_data(ir, ty) && (self.role(ir, *op) == Role::Load || is_small(path)),
            None => false,
        })
    }

    /// For a variable that stays: drops the stores of undefined values, and makes an only store of a constant its
    /// initializer. A load before that store could have given anything.
    fn initialize(&self, ir: &mut Ir, variable: Op, usage: &Usage) -> bool {
        let stores = usage.accesses.iter().map(|&(op, _)| op).filter(|&op| self.role(ir, op) == Role::Store);
        let (idle, stores): (Vec<Op>, Vec<Op>) =
            stores.partition(|&op| self.imperative().is_undefined(ir, ir.operands(op)[1]));
        idle.iter().for_each(|&op| ir.erase(op));
        let &[store] = &stores[..] else { return !idle.is_empty() };
        let (pointer, value) = (ir.operands(store)[0], ir.operands(store)[1]);
        let is_constant = matches!(ir.value_def(value), ValueDef::Constant(_));
        if ir.results(variable) != [pointer] || !ir.operands(variable).is_empty() || !is_constant {
            return !idle.is_empty();
        }
        let mut draft = ir.draft_of(variable);
        draft.add_operand(0, value);
        ir.update_op(variable, &draft);
        ir.erase(store);
        true
    }

    fn find_readers_and_writers(&self, ir: &Ir, plan: &mut Plan) {
        for (node, &block) in plan.flow.blocks().iter().enumerate() {
            let accesses = ir.ops(block).filter(|&op| matches!(self.role(ir, op), Role::Load | Role::Store));
            for (op, (slot, path)) in accesses.filter_map(|op| Some((op, plan.accesses.get(&op)?))) {
                let (slot, is_store) = (&mut plan.slots[*slot], self.role(ir, op) == Role::Store);
                if slot.writers.last() == Some(&node) {
                    continue;
                }
                if (!is_store || !path.is_empty()) && slot.readers.last() != Some(&node) {
                    slot.readers.push(node);
                }
                slot.writers.extend(is_store.then_some(node));
            }
        }
    }

    /// Values of a slot meet on the iterated dominance frontier of its writers.
    fn place_meetings(&self, ir: &Ir, plan: &mut Plan) {
        let (tree, mut frontiers) = (&plan.tree, None);
        for (number, slot) in plan.slots.iter_mut().enumerate() {
            let follows = |writer: Node| slot.readers.iter().all(|&it| it != writer && tree.dominates(writer, it));
            let is_settled = slot.readers.is_empty() || matches!(slot.writers[..], [only] if follows(only));
            let is_data = || self.imperative().is_data(ir, slot.ty);
            if is_settled && !(slot.is_declared && is_data()) {
                continue;
            }
            slot.is_promoted = is_data();
            let frontiers = frontiers.get_or_insert_with(|| dominance_frontiers(&plan.flow, tree));
            while let Some(writer) = slot.writers.pop().filter(|_| slot.is_promoted) {
                for &node in &frontiers[writer] {
                    if plan.meetings[node].last() != Some(&number) {
                        plan.meetings[node].push(number);
                        slot.writers.push(node);
                    }
                }
            }
        }
    }
}

/// Cooper, Harvey and Kennedy's method.
fn dominance_frontiers(flow: &ControlFlow, tree: &Dominators) -> Vec<SmallVec<[Node; 2]>> {
    let mut frontiers = vec![SmallVec::new(); flow.blocks().len()];
    for &join in tree.subtree(0) {
        for edge in flow.graph().incoming(join) {
            let mut next = Some(edge.from).filter(|&from| tree.is_reachable(from));
            while let Some(node) =
                next.filter(|&node| next != tree.parent(join) && frontiers[node].last() != Some(&join))
            {
                frontiers[node].push(join);
                next = tree.parent(node);
            }
        }
    }
    frontiers
}
