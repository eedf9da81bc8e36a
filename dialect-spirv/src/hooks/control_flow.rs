//! Checks on branches, merge instructions, and the regions of `spirv.mlir.selection` and `spirv.mlir.loop`.

use opsmith_ir::{Attr, AttrData, Block, Diagnostic, Ir, Op, Region, Type};
use opsmith_lean::Gather;

use super::function::check_values;
use crate::ops::{Branch, BranchConditional, Loop, LoopMerge, Merge, Selection, SelectionMerge, Switch};

fn require(holds: bool, message: &str) -> Result<(), Diagnostic> {
    if holds { Ok(()) } else { Err(Diagnostic::error(message)) }
}

pub(crate) fn branch_conditional(op: BranchConditional, ir: &Ir) -> Result<(), Diagnostic> {
    match op.branch_weights(ir)[..] {
        [] => Ok(()),
        [first, second] => require(first != 0 || second != 0, "the branch weights cannot both be zero"),
        _ => Err(Diagnostic::error("must have two branch weights or none")),
    }
}

pub(crate) fn switch(op: Switch, ir: &Ir) -> Result<(), Diagnostic> {
    let targets = op.targets(ir).len();
    let Some(literals) = op.literals(ir) else { return require(targets == 0, "must have a literal for each target") };
    let selector = ir.value_type(op.selector(ir));
    let (is_typed, has_each) = match ir.attr_data(literals) {
        AttrData::Dense { ty, .. } => (ir.element_type(ty) == selector, ir.shape(ty) == Some(&[targets as i64])),
        AttrData::Array(cases) if ir.bit_width(selector) > Some(64) => {
            let is_typed = |&case: &Attr| case.as_value().is_none() && ir.attr_type(case) == Some(selector);
            (cases.iter().all(is_typed), cases.len() == targets)
        }
        _ => return Err(Diagnostic::error("the literals must be a dense vector")),
    };
    require(is_typed, "the literals must have the selector's type")?;
    // Cases may repeat: spirv-val lets them, and MLIR's deserializer makes such switches of narrow negative cases.
    require(has_each, "must have a literal for each target")
}

pub(crate) fn selection_merge(op: SelectionMerge, ir: &Ir) -> Result<(), Diagnostic> {
    // While a block is being built, nothing follows yet.
    let is_followed =
        ir.next_op(op.into()).is_none_or(|next| ir.is::<BranchConditional>(next) || ir.is::<Switch>(next));
    require(is_followed, "must stand right before a 'spirv.BranchConditional' or a 'spirv.Switch'")?;
    require(Some(op.merge_block(ir)) != ir.parent_block(op.into()), "cannot merge at its own block")
}

pub(crate) fn loop_merge(op: LoopMerge, ir: &Ir) -> Result<(), Diagnostic> {
    let is_followed =
        ir.next_op(op.into()).is_none_or(|next| ir.is::<Branch>(next) || ir.is::<BranchConditional>(next));
    require(is_followed, "must stand right before a 'spirv.Branch' or a 'spirv.BranchConditional'")?;
    require(Some(op.merge_block(ir)) != ir.parent_block(op.into()), "cannot merge at its own block")?;
    require(op.merge_block(ir) != op.continue_target(ir), "the merge block and the continue target must differ")
}

pub(crate) fn selection(op: Selection, ir: &Ir) -> Result<(), Diagnostic> {
    check_merge_block(ir, op.into(), op.body(ir))
}

pub(crate) fn loop_blocks(op: Loop, ir: &Ir) -> Result<(), Diagnostic> {
    check_merge_block(ir, op.into(), op.body(ir))?;
    let blocks: Vec<Block> = ir.blocks(op.body(ir)).collect();
    let [entry, header, .., _] = blocks[..] else {
        return require(blocks.is_empty(), "must have an entry block, a header block and a merge block");
    };
    let enters = ir.last_op(entry).is_some_and(|last| ir.is::<Branch>(last)) && ir.block_successors(entry) == [header];
    require(enters, "the first block must end in a 'spirv.Branch' to the second, which is the header")?;
    let mut latches = blocks[1..].iter().filter(|&&block| ir.block_successors(block).contains(&header));
    let continue_block = blocks[blocks.len() - 2];
    match latches.next() {
        Some(&first) => {
            require(first == continue_block, "only the block before the merge block may go back to the header")
        }
        None => Err(Diagnostic::error("the block before the merge block must branch to the header")),
    }
}

fn check_merge_block(ir: &Ir, op: Op, body: Region) -> Result<(), Diagnostic> {
    let Some(last) = ir.last_block(body) else {
        return require(ir.results(op).is_empty(), "has results, but no blocks to give them");
    };
    let merge = ir.last_op(last).filter(|&merge| ir.is::<Merge>(merge));
    require(merge.is_some(), "the last block must end in a 'spirv.mlir.merge'")?;
    require(ir.entry_block(body) != Some(last), "must have a header block before the merge block")
}

pub(crate) fn merge(op: Merge, ir: &Ir) -> Result<(), Diagnostic> {
    let (Some(block), Some(parent)) = (ir.parent_block(op.into()), ir.parent_op(op.into())) else { return Ok(()) };
    require(ir.next_block(block).is_none(), "may only end the last block of its region")?;
    let wanted: Vec<Type> = ir.types_of(ir.results(parent)).gather();
    check_values(ir, "value", "the op around it gives", &wanted, op.values(ir))
}
