//! Valid code that MLIR 22 wrongly rejects, or serializes to an invalid binary with no message.

use opsmith_ir::{AttrData, Block, Diagnostic, Draft, ErrorKind, Ir, Op, Trait, Type, Value, ValueMap, View};
use rustc_hash::FxHashSet;

use super::report::Report;
use crate::binary::undecorated_block;
use crate::enums::ImageOperandsKind;
use crate::ops::{Bitcast, Branch, ImageFetch, Loop, Selection, Unreachable};
use crate::types::PointerType;

/// Steers `op` around these faults where it can, and reports the rest.
pub(super) fn avoid(ir: &mut Ir, op: Op, report: &mut Report) {
    if let Some(construct) = ir.cast::<Loop>(op) {
        drop_loop_parameters(ir, op, report);
        relay_region_results(ir, construct, report);
    }
    if ir.is::<Unreachable>(op) {
        leave_entry_block(ir, op);
    }
    let is_pointer = |value: Value| ir.cast_type::<PointerType>(ir.value_type(value)).is_some();
    if ir.is::<Bitcast>(op) && is_pointer(ir.operands(op)[0]) != is_pointer(ir.results(op)[0]) {
        report.lacks(ir, op, "'spirv.Bitcast' between a pointer and a number");
    }
    let has_lod = |mask| ir.as_unsigned(mask).is_some_and(|mask| mask & u64::from(ImageOperandsKind::Lod.value()) != 0);
    if ir.is::<ImageFetch>(op) && ir.properties(op).flatten().next().is_some_and(has_lod) {
        report.lacks(ir, op, "'spirv.ImageFetch' with a level of detail");
    }
}

/// MLIR gives `Block` to each struct that a pointer into a buffer points to, though a member may not have it.
pub(super) fn warn_of_nested_blocks(ir: &Ir, ops: &[Op], report: &mut Report) {
    let block_of = |&op: &Op| undecorated_block(ir, ir.value_type(ir.result(op)?));
    let variables = ops.iter().filter(|&&op| ir.has_trait(op, Trait::Symbol));
    let meant: FxHashSet<Type> = variables.filter_map(block_of).collect();
    if let Some(&op) = ops.iter().find(|op| block_of(op).is_some_and(|block| !meant.contains(&block))) {
        let message =
            "MLIR 22 will decorate the struct that this points to as a Block, which is invalid inside another";
        report.warn(Diagnostic::new(ErrorKind::Transform, message).at(ir, op));
    }
}

/// MLIR takes all of an entry block for reachable, even what follows a region that never ends.
fn leave_entry_block(ir: &mut Ir, op: Op) {
    let Some(entry) = ir.parent_block(op).filter(|&block| ir.previous_block(block).is_none()) else { return };
    let Some(region) = ir.parent_region(entry) else { return };
    let (rest, mut branch) = (ir.create_block(), Draft::new(Branch::DESCRIPTOR, ir.location(op)));
    ir.move_block(rest, region, ir.next_block(entry));
    ir.move_op(op, rest, None);
    branch.add_successor(rest, &[]);
    let branch = ir.create_op(&branch);
    ir.move_op(branch, entry, None);
}

/// MLIR would write the bits of a loop's control without their parameters.
fn drop_loop_parameters(ir: &mut Ir, op: Op, report: &mut Report) {
    let Some(AttrData::Enum { descriptor, value }) = ir.property(op, 0).map(|it| ir.attr_data(it)) else { return };
    let is_plain = |&bit: &u32| ir.registry().enumerant(descriptor, bit).is_some_and(|it| it.parameters().is_empty());
    let kept = descriptor.parts(value).filter(is_plain).fold(0, |all, bit| all | bit);
    if kept != value {
        report.dropped(op, "loop controls that have parameters");
        let control = ir.intern_attr(AttrData::Enum { descriptor, value: kept });
        ir.set_property(op, 0, control);
        ir.set_property(op, 1, None);
    }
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
        let mut draft = ir.draft_of(branch);
        draft.clear_successors();
        for (edge, &target) in ir.successors(branch).iter().enumerate() {
            let more = if target == latch { &relayed[..] } else { &[] };
            draft.add_successor(target, &[ir.successor_arguments(branch, edge), more].concat());
        }
        ir.update_op(branch, &draft);
    }
}
