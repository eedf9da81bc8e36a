//! The order and the depth that structured control flow gives a function's blocks.

use opsmith_spirv::__private::opcode;
use rustc_hash::FxHashMap;

use crate::listing::{Instruction, Listing, Operands, Spelling};

/// Past this, blocks are indented no further, so that the text grows only as the module does.
const DEEPEST: usize = 1024;

/// Each block of `body` with its depth, in structured order if `reorder`. Blocks that nothing reaches then come last.
pub(super) fn arrange<'b, 'a>(
    listing: &Listing<'a>,
    body: &'b [Instruction<'a>],
    reorder: bool,
) -> Vec<(&'b [Instruction<'a>], usize)> {
    let blocks: Vec<_> = body.chunk_by(|_, next| next.opcode() != opcode::LABEL).collect();
    let by_label: FxHashMap<u32, usize> =
        blocks.iter().enumerate().filter_map(|(index, block)| Some((block[0].result()?, index))).collect();
    let (mut depths, mut is_seen) = (vec![None; blocks.len()], vec![false; blocks.len()]);
    let (mut order, mut operands) = (Vec::new(), Operands::default());
    // A block comes off the stack once to be entered and once to be left.
    let mut stack = Vec::from_iter((!blocks.is_empty()).then_some((0, false)));
    while let Some((block, is_leaving)) = stack.pop() {
        if is_leaving {
            order.push(block);
        } else if !std::mem::replace(&mut is_seen[block], true) {
            stack.push((block, true));
            let (depth, first) = (*depths[block].get_or_insert(0), stack.len());
            let targets = targets(listing, blocks[block], &mut operands);
            let known = targets.iter().filter_map(|(label, deeper)| Some((*by_label.get(label)?, deeper)));
            for (target, deeper) in known.rev() {
                depths[target].get_or_insert((depth + deeper).min(DEEPEST));
                stack.push((target, false));
            }
            stack[first..].reverse();
        }
    }
    order.reverse();
    order.extend((0..blocks.len()).filter(|&block| !is_seen[block]));
    if !reorder {
        order.sort_unstable();
    }
    order.into_iter().map(|block| (blocks[block], depths[block].unwrap_or(0))).collect()
}

/// The labels that a block leads to, in the order to show them, each with how much deeper it lies.
fn targets<'a>(listing: &Listing<'a>, block: &[Instruction<'a>], operands: &mut Operands<'a>) -> Vec<(u32, usize)> {
    let [.., before, last] = block else { return Vec::new() };
    let merges = match (before.opcode(), before.words) {
        (opcode::LOOP_MERGE, &[_, merge, continuing, ..]) => vec![(continuing, 1), (merge, 0)],
        (opcode::SELECTION_MERGE, &[_, merge, ..]) => vec![(merge, 0)],
        _ => Vec::new(),
    };
    let (skipped, deeper) = match last.opcode() {
        opcode::BRANCH => (0, if merges.is_empty() { 0 } else { 2 }),
        opcode::BRANCH_CONDITIONAL | opcode::SWITCH => (1, 2),
        _ => return merges,
    };
    if listing.read(last, operands).is_err() {
        return merges;
    }
    let labels = operands.list.iter().skip(skipped).filter(|operand| matches!(operand.spelling, Spelling::Id));
    labels.map(|label| (last.words[label.at.start], deeper)).chain(merges).collect()
}
