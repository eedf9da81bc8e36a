//! The values that are defined in a new region and used after it, and so must become its results.

use opsmith_ir::flow::Dominators;
use opsmith_ir::{Draft, Ir, Op, Trait, Value, ValueDef};
use opsmith_lean::LeanMap;

use super::Obstacle;
use super::flow::Node;
use super::nest::Nest;

/// A value inside a region, and the reserved value that stands for it outside.
#[derive(Clone, Copy)]
pub(super) struct Passed {
    pub(super) inner: Value,
    pub(super) outer: Value,
}

/// Points each use after a region at a result of it, and gives those results by header. Or else it changes no op.
pub(super) fn pass_out(ir: &mut Ir, nest: &Nest<'_>) -> Result<Vec<Vec<Passed>>, Obstacle> {
    let flow = nest.flow;
    let (mut results, mut outside) = (vec![Vec::new(); flow.facts.len()], LeanMap::new());
    let (mut edits, mut hoisted) = (Vec::new(), Vec::new());
    for Crossing { op, position, user, mut construct } in crossings(ir, nest)? {
        let mut value = ir.operands(op)[position];
        // A result would hide that a value is a constant or a global, which the rules of some ops must see.
        let is_name = |&source: &Op| ir.has_trait(source, Trait::Alias) || ir.has_trait(source, Trait::ConstantLike);
        if let Some(source) = ir.defining_op(value).filter(is_name) {
            hoisted.push(source);
            continue;
        }
        while !nest.holds(construct, user) {
            value = *outside.entry(value).or_insert_with(|| {
                let outer = ir.reserve_value(ir.value_type(value));
                results[construct].push(Passed { inner: value, outer });
                outer
            });
            let merge = nest.region_at(construct).map_or(flow.blocks()[construct], |it| flow.blocks()[it.merge]);
            if results[construct].len() + ir.arguments(merge).len() > Draft::MAX_RESULTS {
                return Err(Obstacle("a region would have more than 65535 results", op));
            }
            construct = nest.homes[construct];
        }
        edits.push((op, position, value));
    }
    edits.into_iter().for_each(|(op, position, value)| ir.set_operand(op, position, value));
    let function = hoisted.first().and_then(|&op| ir.enclosing(op, Trait::FunctionLike));
    if let Some(entry) = function.and_then(|function| ir.body_block(function)) {
        for op in hoisted {
            ir.detach_op(op);
            ir.move_op(op, entry, ir.first_op(entry));
        }
    }
    Ok(results)
}

/// An operand, in the block `user`, whose value is defined in a region that ends before it.
struct Crossing {
    op: Op,
    position: usize,
    user: Node,
    construct: Node,
}

fn crossings(ir: &Ir, nest: &Nest<'_>) -> Result<Vec<Crossing>, Obstacle> {
    let (flow, tree, mut found) = (nest.flow, dominators_of_regions(nest), Vec::new());
    let ended: Vec<_> = (0..flow.root()).map(|node| nest.ended_by(node)).collect();
    for (user, &block) in flow.blocks().iter().enumerate() {
        for op in ir.ops(block).flat_map(|op| ir.walk(op)) {
            for (position, &value) in ir.operands(op).iter().enumerate() {
                let (source, is_argument) = match ir.value_def(value) {
                    ValueDef::Result(source) => (ir.parent_block(source), false),
                    ValueDef::Argument(source) => (Some(source), true),
                    _ => continue,
                };
                let Some(source) = source.and_then(|source| flow.branches.node(source)) else { continue };
                if !tree.dominates(source, user) {
                    return Err(Obstacle("code that never runs would keep a value from reaching its use", op));
                }
                // A loop's header goes into its region, and so do the arguments of a merge block, but not its ops.
                let own = nest.region_at(source).and_then(|it| it.continue_target).map(|_| source);
                let construct = own.or(ended[source].filter(|_| is_argument)).unwrap_or(nest.homes[source]);
                if !nest.holds(construct, user) {
                    found.push(Crossing { op, position, user, construct });
                }
            }
        }
    }
    Ok(found)
}

/// Dominance as it will be: what follows a region counts as reached, even if every path through the region returns.
fn dominators_of_regions(nest: &Nest<'_>) -> Dominators {
    let (flow, plain) = (nest.flow, nest.flow.dominators([]));
    flow.dominators(flow.implied.iter().copied().filter(|&(_, to)| !plain.is_reachable(to)))
}
