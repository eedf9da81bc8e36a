//! The control flow of one region, with what its merge instructions declare.

pub(super) use opsmith_ir::flow::Node;
use opsmith_ir::flow::{self, ControlFlow, Dominators, Graph, Search};
use opsmith_ir::{Block, Ir, Op, Region};

use super::Obstacle;
use crate::ops::{Loop, LoopMerge, Selection, SelectionMerge};

/// One successor of a branch.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: Node,
    pub(super) branch: Op,
    pub(super) position: usize,
}

/// A `spirv.SelectionMerge`, or with a continue target a `spirv.LoopMerge`.
#[derive(Clone, Copy)]
pub(super) struct MergeInstruction {
    pub(super) op: Op,
    pub(super) merge: Node,
    pub(super) continue_target: Option<Node>,
}

#[derive(Clone, Default)]
pub(super) struct Facts {
    pub(super) incoming: Vec<Edge>,
    pub(super) instruction: Option<MergeInstruction>,
    /// The header that names it as its merge block.
    pub(super) merge_of: Option<Node>,
    /// The other block that names it as its continue target.
    pub(super) continue_of: Option<Node>,
    /// It has a part to play in the selection or loop that owns the region.
    pub(super) is_fixed: bool,
}

pub(super) struct Flow {
    pub(super) branches: ControlFlow,
    /// One for each block and one for the root.
    pub(super) facts: Vec<Facts>,
    /// Edges that no branch takes: from a header to the blocks that it names, and to blocks that nothing leads to.
    pub(super) implied: Vec<(Node, Node)>,
}

impl Flow {
    pub(super) fn new(ir: &Ir, region: Region) -> Result<Flow, Obstacle> {
        let branches = ControlFlow::new(ir, region);
        let mut flow =
            Flow { facts: vec![Facts::default(); branches.blocks().len() + 1], branches, implied: Vec::new() };
        for to in 0..flow.root() {
            let with_branch = |&flow::Edge { from, position }| {
                Some(Edge { from, branch: ir.last_op(flow.blocks()[from])?, position })
            };
            flow.facts[to].incoming = flow.branches.graph().incoming(to).iter().filter_map(with_branch).collect();
        }
        for from in 0..flow.root() {
            let Some(branch) = ir.last_op(flow.blocks()[from]) else { continue };
            ir.previous_op(branch).map_or(Ok(()), |op| flow.note_header(ir, from, op))?;
        }
        if let Some(owner) = ir.region_owner(region).filter(|&op| ir.is::<Selection>(op) || ir.is::<Loop>(op)) {
            let parts = if ir.is::<Loop>(owner) { 2 } else { 1 };
            for (front, back) in (0..parts).zip((0..flow.root()).rev()) {
                (flow.facts[front].is_fixed, flow.facts[back].is_fixed) = (true, true);
                flow.implied.push((flow.root(), back));
            }
        }
        flow.attach_dead_blocks();
        Ok(flow)
    }

    pub(super) fn blocks(&self) -> &[Block] {
        self.branches.blocks()
    }

    /// A node after the last block's, which stands for the whole region and leads to its entry block.
    pub(super) fn root(&self) -> Node {
        self.blocks().len()
    }

    pub(super) fn headers(&self) -> impl Iterator<Item = (Node, MergeInstruction)> {
        self.facts.iter().enumerate().filter_map(|(node, facts)| Some((node, facts.instruction?)))
    }

    pub(super) fn is_loop_header(&self, node: Node) -> bool {
        self.facts[node].instruction.is_some_and(|instruction| instruction.continue_target.is_some())
    }

    /// The dominators of the graph of all branches and these further edges.
    pub(super) fn dominators(&self, further: impl IntoIterator<Item = (Node, Node)>) -> Dominators {
        Dominators::new(&self.graph_with(further), self.root())
    }

    fn graph_with(&self, further: impl IntoIterator<Item = (Node, Node)>) -> Graph {
        let into = |to: Node| self.facts[to].incoming.iter().map(move |edge| (edge.from, to));
        let edges: Vec<_> = (0..self.root()).flat_map(into).chain([(self.root(), 0)]).chain(further).collect();
        Graph::from_edges(self.facts.len(), &edges)
    }

    fn number(&self, block: Block, user: Op) -> Result<Node, Obstacle> {
        self.branches.node(block).ok_or(Obstacle("a block of another region is named", user))
    }

    fn note_header(&mut self, ir: &Ir, header: Node, op: Op) -> Result<(), Obstacle> {
        let (merge, continue_target) = match (ir.cast::<SelectionMerge>(op), ir.cast::<LoopMerge>(op)) {
            (Some(it), _) => (it.merge_block(ir), None),
            (_, Some(it)) => (it.merge_block(ir), Some(self.number(it.continue_target(ir), op)?)),
            _ => return Ok(()),
        };
        let merge = self.number(merge, op)?;
        self.facts[header].instruction = Some(MergeInstruction { op, merge, continue_target });
        self.implied.push((header, merge));
        if self.facts[merge].merge_of.replace(header).is_some() {
            return Err(Obstacle("two constructs share a merge block", op));
        }
        if let Some(target) = continue_target.filter(|&target| target != header) {
            self.implied.push((header, target));
            if self.facts[target].continue_of.replace(header).is_some() {
                return Err(Obstacle("two loops share a continue target", op));
            }
        }
        Ok(())
    }

    /// Puts each block that nothing leads to in the construct whose end it branches to, or else after its neighbour.
    fn attach_dead_blocks(&mut self) {
        let graph = self.graph_with(self.implied.iter().copied());
        let mut search = Search::new(&graph);
        search.run(self.root(), &mut |_| {});
        for start in 1..self.root() {
            if !search.has_reached(start) {
                let target = self.branches.graph().successors(start).first().map(|&to| &self.facts[to]);
                let header = target.and_then(|target| target.merge_of.or(target.continue_of));
                self.implied.push((header.filter(|&header| search.has_reached(header)).unwrap_or(start - 1), start));
                search.run(start, &mut |_| {});
            }
        }
    }
}
