//! Inlining: which calls are replaced, and in what order.
//!
//! A function with several callers is finished first, so that its improved body is what gets copied. One with a single
//! caller is moved there as it is, and its own calls are dealt with then, so that a long chain of them takes linear time.
//! Functions that do not need each other are finished together, so that workers can share them.

mod callee;
mod returns;
mod splice;

use opsmith_ir::__private::Copier;
use opsmith_ir::flow::{Graph, Search, Visit};
use opsmith_ir::{Error, Ir, Op, Region, Trait, ValueMap};
use rustc_hash::{FxHashMap, FxHashSet};

use self::callee::{Callee, Site};
use crate::Transformer;
use crate::flow::Shape;
use crate::transformer::functions;

const BASE_BUDGET: usize = 50_000;
const BUDGET_PER_OP: usize = 10;
/// Half of the nesting that SPIR-V allows.
const MAX_DEPTH: usize = 512;
/// That of the functions that are copied as they are, or not at all.
const LAST_WAVE: usize = usize::MAX;

/// What to do with functions once their calls are inlined. It says whether it changed anything.
pub(crate) type Finish<'a, 'b> = dyn FnMut(&mut Transformer<'a>, &mut Ir, &[Op]) -> Result<bool, Error> + 'b;

struct Inliner {
    /// None for a function that cannot be inlined.
    callees: FxHashMap<Op, Option<Callee>>,
    /// The functions that go with their last call.
    discardable: FxHashSet<Op>,
    budget: usize,
    changed: bool,
}

impl Inliner {
    /// A function that cannot be inlined stays known as such.
    fn forget(&mut self, ir: &mut Ir, function: Op) {
        if let Some(Some(_)) = self.callees.get(&function) {
            self.callees.remove(&function).flatten().into_iter().for_each(|callee| callee.release(ir));
        }
    }
}

impl<'a> Transformer<'a> {
    /// Says whether anything changed, and gives the functions that it has not finished since no copy waited for them.
    pub(crate) fn inline(
        &mut self,
        ir: &mut Ir,
        module: Op,
        budget: Option<usize>,
        finish: &mut Finish<'a, '_>,
    ) -> Result<(bool, Vec<Op>), Error> {
        let (order, recursive) = callees_first(ir, &functions(ir, module));
        if order.is_empty() {
            return Ok((false, Vec::new()));
        }
        let named = self.names_in_attributes(ir, module);
        let mut inliner = Inliner {
            callees: recursive.into_iter().map(|function| (function, None)).collect(),
            discardable: order.iter().map(|&(op, _)| op).filter(|&op| self.can_discard(ir, op, &named)).collect(),
            budget: budget.unwrap_or_else(|| BASE_BUDGET + BUDGET_PER_OP * ir.walk(module).count()),
            changed: false,
        };
        let has_one_caller = |&(function, _): &(Op, usize)| {
            inliner.discardable.contains(&function) && self.outside_uses(ir, function).take(2).count() == 1
        };
        let (postponed, mut first): (Vec<_>, Vec<_>) = order.into_iter().partition(has_one_caller);
        first.sort_by_key(|&(_, wave)| wave);
        first.extend(postponed.into_iter().rev().map(|(function, _)| (function, LAST_WAVE)));
        let mut unfinished = Vec::new();
        for wave in first.chunk_by(|a, b| a.1 == b.1) {
            let mut functions: Vec<Op> = wave.iter().map(|&(function, _)| function).collect();
            for &function in &functions {
                if !ir.is_erased(function) {
                    self.inline_calls(ir, function, &mut inliner);
                    // What was known of its body no longer holds.
                    inliner.forget(ir, function);
                }
            }
            functions.retain(|&function| !ir.is_erased(function));
            functions.iter().for_each(|&function| inliner.forget(ir, function));
            match wave[0].1 {
                LAST_WAVE => unfinished = functions,
                _ => inliner.changed |= finish(self, ir, &functions)?,
            }
        }
        inliner.callees.into_values().flatten().for_each(|callee| callee.release(ir));
        unfinished.retain(|&function| !ir.is_erased(function));
        Ok((inliner.changed, unfinished))
    }

    /// The ops that use `function`, but for its own debug instructions.
    fn outside_uses(&self, ir: &Ir, function: Op) -> impl Iterator<Item = Op> {
        let users = ir.result(function).into_iter().flat_map(|value| ir.uses(value)).map(|used| used.op);
        users.filter(move |&op| !(self.role(ir, op).is_debug() && ir.parent_op(op) == Some(function)))
    }

    fn inline_calls(&self, ir: &mut Ir, function: Op, inliner: &mut Inliner) {
        if !ir.walk(function).any(|op| callee_of(ir, op).is_some()) {
            return;
        }
        let Some((body, pruned)) = self.open(ir, function) else { return };
        let (mut sites, mut has_inlined) = (self.sites_in(ir, body), false);
        // The last call of a block goes first, so that no op is moved twice.
        while let Some(site) = sites.pop() {
            let Some(target) = callee_of(ir, site.call).filter(|&target| target != function) else { continue };
            if ir.parent_op(target) != ir.parent_op(function) || !self.dialect.may_inline(ir, site.call, target) {
                continue;
            }
            let is_last = inliner.discardable.contains(&target) && self.outside_uses(ir, target).nth(1).is_none();
            // What is sure to be moved here need not be copied to change its returns, which adds a few ops for each.
            let (is_welcome, budget) = (is_last && self.takes_any_body(ir, body, &site), inliner.budget);
            let is_sure =
                |size: usize, depth: usize| is_welcome && 16 * size <= budget && site.depth + depth < MAX_DEPTH / 2;
            let callee =
                inliner.callees.entry(target).or_insert_with(|| self.study(ir, target, &is_sure, &mut inliner.changed));
            let fits = |callee: &&Callee| {
                callee.size <= inliner.budget
                    && site.depth + callee.depth <= MAX_DEPTH
                    && self.can_splice(ir, body, &site, callee)
            };
            let Some(callee) = callee.as_ref().filter(fits) else { continue };
            inliner.budget -= callee.size;
            // The last call of a function that then goes can have the body itself.
            let code = match is_last {
                true => callee.body,
                false => Copier::within(&ValueMap::default()).copy_region(ir, callee.body),
            };
            self.splice(ir, body, site, (callee, code), &mut sites);
            has_inlined = true;
            if is_last {
                inliner.forget(ir, target);
                self.erase_symbol(ir, target);
            }
        }
        if has_inlined {
            self.repeat_block_locals(ir, body);
            self.prune(ir, body);
        }
        inliner.changed |= pruned || has_inlined;
    }

    fn sites_in(&self, ir: &Ir, body: Region) -> Vec<Site> {
        let (shape, mut sites) = (Shape::new(self, ir, body), Vec::new());
        for &node in shape.reachable() {
            self.find_sites(ir, shape.block(node), Site::context(&shape, node), None, &mut sites);
        }
        sites
    }
}

fn callee_of(ir: &Ir, call: Op) -> Option<Op> {
    let callee = *ir.operands(call).first().filter(|_| ir.has_trait(call, Trait::CallLike))?;
    ir.defining_op(callee).filter(|&callee| ir.has_trait(callee, Trait::FunctionLike))
}

/// The functions, each after those that it calls but for cycles, and one function of every cycle. Each of the first
/// has a wave, which comes after those of its callees.
fn callees_first(ir: &Ir, functions: &[Op]) -> (Vec<(Op, usize)>, Vec<Op>) {
    let nodes: FxHashMap<Op, usize> = functions.iter().copied().zip(0..).collect();
    let mut graph = Graph::default();
    for &function in functions {
        graph.add_node(ir.walk(function).filter_map(|op| nodes.get(&callee_of(ir, op)?).copied()));
    }
    let (mut search, mut order, mut recursive) = (Search::new(&graph), Vec::new(), Vec::new());
    let mut heights = vec![0; functions.len()];
    for root in 0..functions.len() {
        search.run(root, &mut |visit| match visit {
            Visit::Leave(node) => {
                heights[node] = graph.successors(node).iter().map(|&callee| heights[callee] + 1).max().unwrap_or(0);
                order.push((functions[node], if graph.incoming(node).is_empty() { LAST_WAVE } else { heights[node] }));
            }
            Visit::Back(_, node) => recursive.push(functions[node]),
            Visit::Enter(..) => {}
        });
    }
    (order, recursive)
}
