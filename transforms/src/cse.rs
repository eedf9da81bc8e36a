//! Common subexpressions: an op gives way to an equal one that dominates it.

use std::hash::{Hash, Hasher};

use opsmith_ir::flow::{ControlFlow, Dominators, Node};
use opsmith_ir::semantics::effects;
use opsmith_ir::{Attr, Ir, NamedAttr, Op, Region, Trait, Value};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use crate::{Role, Transformer};

/// How far away the twin of an op may be.
#[derive(PartialEq)]
enum Range {
    Block,
    Dominated,
}

impl Transformer<'_> {
    pub(crate) fn cse(&self, ir: &mut Ir, function: Op) -> bool {
        let (mut regions, mut changed) = (ir.regions(function).to_vec(), false);
        while let Some(region) = regions.pop() {
            changed |= self.cse_region(ir, region, &mut regions);
        }
        changed
    }

    fn cse_region(&self, ir: &mut Ir, region: Region, inner: &mut Vec<Region>) -> bool {
        let flow = ControlFlow::new(ir, region);
        if flow.blocks().is_empty() {
            return false;
        }
        let tree = Dominators::new(flow.graph(), 0);
        // In this order, a block that does not dominate the current one dominates no later one. So one op for each
        // hash is enough, and nothing needs removing.
        let (mut latest, mut changed) = (FxHashMap::<u64, (Op, Node)>::default(), false);
        latest.reserve(2 * flow.blocks().len());
        for &node in tree.subtree(0) {
            let mut next = ir.first_op(flow.blocks()[node]);
            while let Some(op) = next {
                next = ir.next_op(op);
                inner.extend(ir.regions(op));
                let Some(range) = self.range(ir, op) else { continue };
                let (twin, home) = latest.entry(hash(ir, op)).or_insert((op, node));
                let is_near = *home == node || range == Range::Dominated && tree.dominates(*home, node);
                if *twin == op || !is_near || !is_same(ir, *twin, op) {
                    (*twin, *home) = (op, node);
                } else if !ir.results(op).iter().any(|&result| ir.is_mentioned(result)) {
                    (0..ir.results(op).len()).for_each(|at| ir.replace_uses(ir.results(op)[at], ir.results(*twin)[at]));
                    ir.erase(op);
                    changed = true;
                }
            }
        }
        changed
    }

    fn range(&self, ir: &Ir, op: Op) -> Option<Range> {
        ir.result(op).filter(|_| ir.regions(op).is_empty())?;
        match self.role(ir, op) {
            _ if self.is_block_local(ir, op) => Some(Range::Block),
            Role::Load => self.is_constant_load(ir, op).then_some(Range::Dominated),
            role => (!role.is_debug() && effects(ir, op).is_none()).then_some(Range::Dominated),
        }
    }
}

fn operands(ir: &Ir, op: Op) -> SmallVec<[Value; 4]> {
    let mut operands: SmallVec<[Value; 4]> = ir.operands(op).into();
    if operands.len() == 2 && ir.has_trait(op, Trait::Commutative) {
        operands.sort_unstable();
    }
    operands
}

/// The entries of a dictionary that mean something.
pub(crate) fn notes(ir: &Ir, dictionary: Attr) -> impl Iterator<Item = &NamedAttr> {
    ir.entries(dictionary).iter().filter(|entry| ir.as_str(entry.name) != Some(Ir::NAME))
}

fn hash(ir: &Ir, op: Op) -> u64 {
    let mut hasher = FxHasher::default();
    (ir.kind_index(op), ir.value_type(ir.results(op)[0]), operands(ir, op)).hash(&mut hasher);
    ir.properties(op).for_each(|property| property.hash(&mut hasher));
    notes(ir, ir.attrs(op)).for_each(|entry| entry.hash(&mut hasher));
    hasher.finish()
}

fn is_same(ir: &Ir, a: Op, b: Op) -> bool {
    let types = |op| ir.results(op).iter().map(|&result| ir.value_type(result));
    ir.kind_index(a) == ir.kind_index(b)
        && operands(ir, a) == operands(ir, b)
        && (0..ir.descriptor(a).operands().len()).all(|field| ir.operand_range(a, field) == ir.operand_range(b, field))
        && types(a).eq(types(b))
        && ir.properties(a).eq(ir.properties(b))
        && notes(ir, ir.attrs(a)).eq(notes(ir, ir.attrs(b)))
}
