//! Edits functions on several threads. Each works in an arena of its own, which starts with the types, attributes and
//! values of the program and with its module's ops, less their bodies. The changed bodies are then copied back.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::copy::Common;
use super::{Copier, Ir};
use crate::workers::{Claims, LARGE, lock};
use crate::{Error, Op, Value, ValueDef};

/// A smaller function is nearly as much work to copy there and back as to edit.
const FEWEST_OPS: usize = 512;
/// A fork copies tables of the whole program, which the functions must be worth.
const MOST_VALUES_PER_OP: usize = 16;

/// One worker's share of the functions.
pub struct Share<'a> {
    program: &'a Ir,
    /// Each with its position among those that the caller gave.
    functions: &'a [(usize, Op)],
    claims: &'a Claims,
    finished: &'a Mutex<Vec<Fork>>,
}

struct Fork {
    ir: Ir,
    /// The position of each function that it has edited, and whether that changed.
    edited: Vec<(usize, bool)>,
}

impl Share<'_> {
    /// Calls `edit` on a copy of each function that no other worker has taken. It says whether it changed anything.
    pub fn edit_each(self, edit: &mut dyn FnMut(&mut Ir, Op) -> Result<bool, Error>) {
        let Some(module) = self.functions.first().and_then(|&(_, function)| self.program.parent_op(function)) else {
            return;
        };
        let (mut ir, mut edited, common) = (self.program.outline(module), Vec::new(), self.program.common());
        let member_count = |ir: &Ir| ir.root().and_then(|root| ir.body_block(root)).map(|body| ir.ops(body).count());
        let members = member_count(&ir);
        for (_, &(position, function)) in self.functions.iter().enumerate().filter(|&(at, _)| self.claims.take(at)) {
            let copy = ir.adopt_body(self.program, self.program.results(function)[0], common);
            let Ok(changed) = edit(&mut ir, copy) else { return };
            edited.push((position, changed));
        }
        if member_count(&ir) == members {
            // Nothing more is edited, and the lists are a third of its memory.
            ir.uses.take();
            lock(self.finished).push(Fork { ir, edited });
        }
    }
}

impl Ir {
    /// How many workers [`Ir::edit_in_parallel`] would have for `functions`. With fewer than two it gains nothing.
    #[doc(hidden)]
    pub fn workers_for(&self, functions: &[Op]) -> usize {
        let (count, mut ops) = (AtomicUsize::new(0), functions.iter().flat_map(|&function| self.walk(function)));
        if let Some(workers) = self.workers().filter(|_| functions.len() > 1 && ops.nth(LARGE).is_some()) {
            workers(&|| _ = count.fetch_add(1, Ordering::Relaxed));
        }
        count.into_inner()
    }

    /// Has each worker do `work` on its share of `functions`, which stand in one module, and says of each whether it
    /// changed. Those with no answer are untouched, and left for the caller: there are no workers, or too few ops, or
    /// the worker met an error or added to the module.
    #[doc(hidden)]
    pub fn edit_in_parallel(&mut self, functions: &[Op], work: &(dyn Fn(Share<'_>) + Sync)) -> Vec<Option<bool>> {
        let mut outcomes = vec![None; functions.len()];
        let Some(workers) = self.workers().filter(|_| !self.mentions_blocks) else {
            return outcomes;
        };
        let (claims, finished, shared) = (Claims::default(), Mutex::default(), self.worth_sharing(functions));
        if !shared.is_empty() {
            // To build the lists again costs less than to edit them, and their memory serves the forks meanwhile.
            self.uses.take();
            workers(&|| work(Share { program: self, functions: &shared, claims: &claims, finished: &finished }));
        }
        let common = self.common();
        for fork in std::mem::take(&mut *lock(&finished)) {
            for (position, changed) in fork.edited {
                outcomes[position] = Some(changed);
                if changed {
                    self.adopt_body(&fork.ir, self.results(functions[position])[0], common);
                }
            }
        }
        outcomes
    }

    /// The functions that a fork can hold, the largest first, or none if one thread would be as quick.
    fn worth_sharing(&self, functions: &[Op]) -> Vec<(usize, Op)> {
        let mut homes = Vec::new();
        for &value in &self.mentioned {
            let holder = match self.value_def(value) {
                ValueDef::Result(op) => self.parent_op(op),
                ValueDef::Argument(block) => self.block_owner(block),
                _ => None,
            };
            homes.extend(holder.into_iter().flat_map(|holder| self.ancestors(holder).chain([holder])));
        }
        homes.sort_unstable();
        // A type or an attribute that holds a value of a function would still hold the original in the copy.
        let is_free = |&(_, function): &(usize, Op)| {
            self.regions(function).len() == 1
                && self.result(function).is_some()
                && homes.binary_search(&function).is_err()
        };
        let free = functions.iter().copied().enumerate().filter(is_free);
        let mut sized: Vec<_> = free.map(|entry| (Reverse(self.walk(entry.1).count()), entry)).collect();
        sized.retain(|(size, _)| size.0 >= FEWEST_OPS);
        sized.sort_unstable();
        let (total, largest) =
            sized.iter().fold((0, 0), |(total, largest), (size, _)| (total + size.0, size.0.max(largest)));
        let is_worth = total >= LARGE.max(self.value_bound() / MOST_VALUES_PER_OP) && largest <= total / 2;
        sized.into_iter().filter(|_| is_worth).map(|(_, entry)| entry).collect()
    }

    fn common(&self) -> Common {
        let (types, attrs) = (self.types.items().len(), self.attrs.items().len());
        Common { values: self.values.len(), types, attrs, locations: self.locations.count() }
    }

    /// An arena with `module` and its members, whose regions are empty. Their results keep their ids.
    fn outline(&self, module: Op) -> Ir {
        let mut fork = Ir {
            values: self.values.iter().map(|value| value.unless_defined_by_code()).collect(),
            constants: self.constants.clone(),
            constant_values: self.constant_values.clone(),
            mentioned: self.mentioned.clone(),
            types: self.types.clone(),
            attrs: self.attrs.clone(),
            locations: self.locations.clone(),
            ..Ir::empty(&self.registry)
        };
        let mut draft = self.draft_of(module);
        let mut shell = |fork: &mut Ir, op: Op| {
            draft.reset(self.descriptor(op), self.location(op));
            self.fill_draft(&mut draft, op);
            draft.reserved_results.extend_from_slice(self.results(op));
            draft.regions.iter_mut().for_each(|region| *region = fork.create_region());
            fork.create_op(&draft)
        };
        let root = shell(&mut fork, module);
        let body = fork.append_block(fork.regions(root)[0]);
        for member in self.body_ops(module) {
            let copy = shell(&mut fork, member);
            fork.move_op(copy, body, None);
        }
        fork.set_root(root);
        fork
    }

    /// Gives the function that defines `symbol` a copy of the body that it has in `other`, and returns it.
    fn adopt_body(&mut self, other: &Ir, symbol: Value, common: Common) -> Op {
        let [function, model] =
            [&*self, other].map(|ir| ir.defining_op(symbol).expect("both arenas have the function"));
        let body = self.regions(function)[0];
        while let Some(block) = self.last_block(body) {
            self.erase_block(block);
        }
        let copy = Copier::from_related(other, common).copy_region(self, other.regions(model)[0]);
        while let Some(block) = self.entry_block(copy) {
            self.move_block(block, body, None);
        }
        function
    }
}
