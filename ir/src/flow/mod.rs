//! Control flow: directed graphs, their dominators, and the graph of a region's blocks.

mod dominators;
mod graph;

use opsmith_lean::{Gather, LeanMap};

pub use dominators::Dominators;
pub use graph::{Edge, Graph, Node, Search, Visit};

use crate::{Block, Ir, Region};

/// The branches between a region's blocks, as they were when it was built. A block's node is its position.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    blocks: Vec<Block>,
    nodes: LeanMap<Block, Node>,
    graph: Graph,
}

impl ControlFlow {
    /// That of `region`. A branch to a block of another region, which the verifier refuses, is left out.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let blocks: Vec<Block> = ir.blocks(region).gather();
        let (mut nodes, mut graph) = (LeanMap::new(), Graph::for_blocks(blocks.len()));
        nodes.reserve(blocks.len());
        for (node, &block) in (0..).zip(&blocks) {
            nodes.insert(block, node);
        }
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
