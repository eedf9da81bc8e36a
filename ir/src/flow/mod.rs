//! Control flow: directed graphs, their dominators, and the graph of a region's blocks.

mod dominators;
mod graph;

pub use dominators::Dominators;
pub use graph::{Edge, Graph, Node, Search, Visit};
use rustc_hash::FxHashMap;

use crate::{Block, Ir, Region};

/// The branches between a region's blocks, as they were when it was built. A block's node is its position.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    blocks: Vec<Block>,
    nodes: FxHashMap<Block, Node>,
    graph: Graph,
}

impl ControlFlow {
    /// That of `region`. A branch to a block of another region, which the verifier refuses, is left out.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let blocks: Vec<Block> = ir.blocks(region).collect();
        let (nodes, mut graph): (FxHashMap<Block, Node>, _) =
            (blocks.iter().copied().zip(0..).collect(), Graph::default());
        for &block in &blocks {
            graph.add_node(ir.block_successors(block).iter().filter_map(|to| nodes.get(to).copied()));
        }
        ControlFlow { blocks, nodes, graph }
    }

    /// The block of each node.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The node of `block`, if it is in the region.
    pub fn node(&self, block: Block) -> Option<Node> {
        self.nodes.get(&block).copied()
    }

    /// The branches. An edge's position is that among the [successors](Ir::successors) of its block's last op.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }
}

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
        DominatorTree { dominators: Dominators::new(&flow.graph, 0), flow }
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
        Some(self.flow.blocks[self.dominators.parent(self.flow.node(block)?)?])
    }

    /// `block` and all that it dominates, each directly before its own subtree.
    pub fn subtree(&self, block: Block) -> impl Iterator<Item = Block> {
        let nodes = self.flow.node(block).map_or(&[][..], |node| self.dominators.subtree(node));
        nodes.iter().map(|&node| self.flow.blocks[node])
    }
}
