//! The block arguments for which MLIR 22 writes a wrong phi, or none.

use opsmith_ir::{Block, Error, Ir, Op, Region, Trait, Value, ValueMap, View};
use opsmith_lean::LeanSet;

use super::constants;
use super::report::Report;
use crate::SpirvTypes;
use crate::enums::StorageClass;
use crate::layout::storage_of;
use crate::ops::{Load, Loop, Selection, Store, Variable};

/// Refuses the edges in the regions of `op` that MLIR would list in a phi twice, or though it leaves their block out.
pub(super) fn check_predecessors(ir: &Ir, op: Op, report: &mut Report) {
    for &region in ir.regions(op) {
        let written = written_blocks(ir, op, region);
        for (block, branch) in ir.blocks(region).filter_map(|block| Some((block, ir.last_op(block)?))) {
            let mut seen = LeanSet::new();
            for &target in
                ir.successors(branch).iter().filter(|&&it| !ir.arguments(it).is_empty() && written.contains(&it))
            {
                if !written.contains(&block) {
                    report.lacks(ir, branch, "phi with a value from a block that is never reached");
                } else if !seen.insert(target) {
                    report.lacks(ir, branch, "phi with two values from one block");
                }
            }
        }
    }
}

/// Those that can be reached, and the ones that a construct names.
fn written_blocks(ir: &Ir, owner: Op, region: Region) -> LeanSet<Block> {
    let named = if ir.is::<Loop>(owner) { 2 } else { usize::from(ir.is::<Selection>(owner)) };
    let last = std::iter::successors(ir.last_block(region), |&block| ir.previous_block(block)).take(named);
    let (mut pending, mut written) = (Vec::from_iter(last.chain(ir.entry_block(region))), LeanSet::new());
    while let Some(block) = pending.pop() {
        if written.insert(block) {
            pending.extend(ir.block_successors(block));
        }
    }
    written
}

pub(super) fn avoid_in_loop(ir: &mut Ir, construct: Loop, report: &mut Report) {
    if replace_merge_arguments(ir, construct).is_none() {
        report.lacks(ir, construct.id(), "phi after a loop, and a variable cannot stand for this one");
    }
    relay_region_results(ir, construct, report);
}

/// MLIR writes no phis for a loop's merge block. Where there are several ways out, a variable carries each value.
fn replace_merge_arguments(ir: &mut Ir, construct: Loop) -> Option<()> {
    let region = construct.body(ir);
    let Some(merge) = ir.last_block(region).filter(|&merge| !ir.arguments(merge).is_empty()) else { return Some(()) };
    let exit_of = |block| {
        let branch = ir.last_op(block)?;
        let edge = ir.successors(branch).iter().position(|&target| target == merge)?;
        Some((branch, ir.successor_arguments(branch, edge).to_vec()))
    };
    let exits: Vec<(Op, Vec<Value>)> = ir.blocks(region).filter_map(exit_of).collect();
    for (position, argument) in ir.take_arguments(merge).into_iter().enumerate() {
        let same = if let [(_, passed)] = &exits[..] {
            passed[position]
        } else if storage_of(ir, ir.value_type(argument)).is_none() {
            let stores: Vec<(Op, Value)> = exits.iter().map(|(branch, passed)| (*branch, passed[position])).collect();
            carry_in_variable(ir, construct, argument, &stores).ok()?;
            constants::undefined(ir, ir.value_type(argument))
        } else {
            return None;
        };
        ir.replace_uses(argument, same);
    }
    for (branch, _) in exits {
        change_arguments(ir, branch, merge, |_| Vec::new());
    }
    Some(())
}

/// Stores each value before its branch, and gives the users of each result that `argument` leaves by what was stored.
fn carry_in_variable(ir: &mut Ir, construct: Loop, argument: Value, stores: &[(Op, Value)]) -> Result<(), Error> {
    let entry = ir.enclosing(construct.id(), Trait::FunctionLike).and_then(|function| ir.body_block(function));
    let Some(entry) = entry else { return Ok(()) };
    let pointer = ir.pointer(StorageClass::Function, ir.value_type(argument));
    let variable = Variable::build_as(&mut ir.at_start(entry), pointer, StorageClass::Function)?;
    for &(branch, value) in stores {
        Store::build(&mut ir.before(branch), variable, value)?;
    }
    let loaded = Load::build(&mut ir.after(construct), variable)?;
    for position in ir.uses(argument).map(|used| used.position).collect::<Vec<_>>() {
        ir.replace_uses(ir.results(construct.id())[position], loaded);
    }
    Ok(())
}

/// Changes what `branch` passes to `target`.
fn change_arguments(ir: &mut Ir, branch: Op, target: Block, change: impl Fn(&[Value]) -> Vec<Value>) {
    let mut draft = ir.draft_of(branch);
    draft.clear_successors();
    for (edge, &successor) in ir.successors(branch).iter().enumerate() {
        let passed = ir.successor_arguments(branch, edge);
        draft.add_successor(successor, &if successor == target { change(passed) } else { passed.to_vec() });
    }
    ir.update_op(branch, &draft);
}

/// MLIR writes the id 0 where a loop's back edge passes the result of a region inside the loop. Such a value goes
/// through an argument of the continue block instead.
fn relay_region_results(ir: &mut Ir, construct: Loop, report: &mut Report) {
    let blocks: Vec<Block> = ir.blocks(construct.body(ir)).collect();
    let [_, header, .., latch, _] = blocks[..] else { return };
    let Some(back) = ir.last_op(latch) else { return };
    let mut relayed = Vec::new();
    let passed = ir.successors(back).iter().zip(0..).filter(|&(&target, _)| target == header);
    for value in passed.flat_map(|(_, edge)| ir.successor_arguments(back, edge)).copied() {
        let source = ir.defining_op(value).filter(|&op| ir.is::<Selection>(op) || ir.is::<Loop>(op));
        match source.and_then(|source| ir.parent_block(source)) {
            Some(block) if block == latch => {
                report.lacks(ir, back, "way to pass the result of a region in a continue block to the loop's header")
            }
            Some(block) if ir.parent_region(block) == ir.parent_region(latch) => relayed.push(value),
            _ => {}
        }
    }
    if relayed.is_empty() {
        return;
    }
    let mut arguments = ValueMap::default();
    relayed.iter().for_each(|&value| arguments.insert(value, ir.add_argument(latch, ir.value_type(value))));
    for position in 0..ir.operands(back).len() {
        ir.set_operand(back, position, arguments.get(ir.operands(back)[position]));
    }
    for block in blocks {
        let Some(branch) = ir.last_op(block).filter(|&op| ir.successors(op).contains(&latch)) else { continue };
        change_arguments(ir, branch, latch, |passed| [passed, &relayed].concat());
    }
}
