//! Control flow: directed graphs, their dominators, and the graph of a region's blocks.

mod dominators;
mod graph;

use opsmith_lean::{Collection, Slots};

pub use dominators::Dominators;
pub use graph::{Edge, Graph, Node, Search, Visit};

use crate::{Block, Ir, Region};

/// The branches between a region's blocks, as they were when it was built. A block's node is its position.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    blocks: Vec<Block>,
    /// The position of each, under its index.
    nodes: Slots,
    graph: Graph,
}

impl ControlFlow {
    /// That of `region`. A branch to a block of another region, which the verifier refuses, is left out.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let mut blocks = Vec::with_capacity(32);
        blocks.add_all(ir.blocks(region));
        let (mut nodes, mut graph) = (Slots::new(), Graph::for_blocks(blocks.len()));
        nodes.reserve(blocks.len());
        for (node, block) in blocks.iter().enumerate() {
            nodes.insert(block.index() as u64, node);
        }
        for &block in &blocks {
            graph.add_node(ir.block_successors(block).iter().filter_map(|&to| position(&blocks, &nodes, to)));
        }
        ControlFlow { blocks, nodes, graph }
    }

    /// The block of each node.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The node of `block`, if it is in the region.
    #[inline]
    pub fn node(&self, block: Block) -> Option<Node> {
        position(&self.blocks, &self.nodes, block)
    }

    /// The branches. An edge's position is that among the [successors](Ir::successors) of its block's last op.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }
}

#[inline]
fn position(blocks: &[Block], nodes: &Slots, block: Block) -> Option<Node> {
    nodes.candidates(block.index() as u64).find(|&node| blocks[node] == block)
}
