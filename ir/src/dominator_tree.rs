//! Dominance among the blocks of a region.

use crate::flow::{ControlFlow, Dominators};
use crate::{Block, Ir, Region};

/// The dominator tree of a region's blocks, as they were when it was built.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    flow: ControlFlow,
    dominators: Dominators,
}

impl DominatorTree {
    /// The tree of `region`. Blocks of other regions count as unreachable.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let flow = ControlFlow::new(ir, region);
        DominatorTree { dominators: Dominators::new(flow.graph(), 0), flow }
    }

    /// Whether any path leads from the entry block to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.dominates(block, block)
    }

    /// Whether `below` is reachable, and only through `above`. A reachable block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let nodes = self.flow.node(above).zip(self.flow.node(below));
        nodes.is_some_and(|(above, below)| self.dominators.dominates(above, below))
    }

    /// The nearest other block that dominates `block`; none for the entry block and for an unreachable one.
    pub fn parent(&self, block: Block) -> Option<Block> {
        Some(self.flow.blocks()[self.dominators.parent(self.flow.node(block)?)?])
    }

    /// `block` and all that it dominates, each directly before its own subtree.
    pub fn subtree(&self, block: Block) -> impl Iterator<Item = Block> {
        let nodes = self.flow.node(block).map_or(&[][..], |node| self.dominators.subtree(node));
        nodes.iter().map(|&node| self.flow.blocks()[node])
    }
}
