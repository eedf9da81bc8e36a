//! A binary must list each block after those that dominate it. The IR may hold them in any order.

use opsmith_ir::{Block, DominatorTree, Ir, Region};
use opsmith_lean::Gather;

#[derive(Default)]
pub(super) struct BlockOrder {
    /// By block. Each region is looked at once, so nothing needs clearing.
    marks: Vec<Mark>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mark {
    None,
    Reached,
    Passed,
}

impl BlockOrder {
    /// The first block of `region` that comes before its dominator.
    pub(super) fn misplaced(&mut self, ir: &Ir, region: Region) -> Option<Block> {
        self.marks.resize(ir.block_bound(), Mark::None);
        // A path of earlier blocks holds all of a block's dominators, and nearly every block has one.
        let is_plain = ir.blocks(region).enumerate().all(|(position, block)| {
            let is_reached = position == 0 || self.marks[block.index()] == Mark::Reached;
            for target in ir.block_successors(block) {
                self.marks[target.index()] = Mark::Reached;
            }
            is_reached
        });
        if is_plain && ir.registry().takes_shortcuts() {
            return None;
        }
        let tree = DominatorTree::new(ir, region);
        ir.blocks(region).find(|&block| {
            self.marks[block.index()] = Mark::Passed;
            tree.parent(block).is_some_and(|parent| self.marks[parent.index()] != Mark::Passed)
        })
    }

    /// The blocks of `region`, in their own order if a binary may have it.
    pub(super) fn blocks(&mut self, ir: &Ir, region: Region) -> Vec<Block> {
        let Some(entry) = ir.entry_block(region).filter(|_| self.misplaced(ir, region).is_some()) else {
            return ir.blocks(region).collect();
        };
        let tree = DominatorTree::new(ir, region);
        tree.subtree(entry).chain(ir.blocks(region).filter(|&block| !tree.is_reachable(block))).gather()
    }
}
