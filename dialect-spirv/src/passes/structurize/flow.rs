//! The blocks of one region as a graph of numbers.

use opsmith_ir::__private::Dominators;
use opsmith_ir::{Block, Ir, Op, Region};
use rustc_hash::FxHashMap;

use super::Obstacle;
use crate::ops::{Loop, LoopMerge, Selection, SelectionMerge};

/// A block's position in its region. The number after the last block's is the [root](Flow::root).
pub(super) type Node = usize;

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
    pub(super) blocks: Vec<Block>,
    pub(super) numbers: FxHashMap<Block, Node>,
    /// One for each block and one for the root.
    pub(super) facts: Vec<Facts>,
    /// Edges that no branch takes: from a header to the blocks that it names, and to blocks that nothing leads to.
    pub(super) implied: Vec<(Node, Node)>,
}

impl Flow {
    pub(super) fn new(ir: &Ir, region: Region) -> Result<Flow, Obstacle> {
        let blocks: Vec<Block> = ir.blocks(region).collect();
        let (numbers, facts) = (blocks.iter().copied().zip(0..).collect(), vec![Facts::default(); blocks.len() + 1]);
        let mut flow = Flow { blocks, numbers, facts, implied: Vec::new() };
        for from in 0..flow.root() {
            let Some(branch) = ir.last_op(flow.blocks[from]) else { continue };
            for (position, &target) in ir.successors(branch).iter().enumerate() {
                let target = flow.number(target, branch)?;
                flow.facts[target].incoming.push(Edge { from, branch, position });
            }
            ir.previous_op(branch).map_or(Ok(()), |op| flow.note_header(ir, from, op))?;
        }
        if let Some(owner) = ir.region_owner(region).filter(|&op| ir.is::<Selection>(op) || ir.is::<Loop>(op)) {
            let parts = if ir.is::<Loop>(owner) { 2 } else { 1 };
            for (front, back) in (0..parts).zip((0..flow.root()).rev()) {
                (flow.facts[front].is_fixed, flow.facts[back].is_fixed) = (true, true);
                flow.implied.push((flow.root(), back));
            }
        }
        flow.attach_dead_blocks(ir);
        Ok(flow)
    }

    /// A node that stands for the whole region, and leads to its entry block.
    pub(super) fn root(&self) -> Node {
        self.blocks.len()
    }

    pub(super) fn headers(&self) -> impl Iterator<Item = (Node, MergeInstruction)> {
        self.facts.iter().enumerate().filter_map(|(node, facts)| Some((node, facts.instruction?)))
    }

    pub(super) fn is_loop_header(&self, node: Node) -> bool {
        self.facts[node].instruction.is_some_and(|instruction| instruction.continue_target.is_some())
    }

    /// The dominators of the graph of all branches and these further edges.
    pub(super) fn dominators(&self, further: impl IntoIterator<Item = (Node, Node)>) -> Dominators {
        let edges = self.branches().chain(further).map(|(from, to)| (from as u32, to as u32));
        Dominators::new(self.facts.len(), self.root() as u32, &edges.collect::<Vec<_>>())
    }

    fn branches(&self) -> impl Iterator<Item = (Node, Node)> {
        let into = |to: Node| self.facts[to].incoming.iter().map(move |edge| (edge.from, to));
        (0..self.root()).flat_map(into).chain([(self.root(), 0)])
    }

    fn number(&self, block: Block, user: Op) -> Result<Node, Obstacle> {
        self.numbers.get(&block).copied().ok_or(Obstacle("a block of another region is named", user))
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
    fn attach_dead_blocks(&mut self, ir: &Ir) {
        let (mut successors, mut is_reached) = (vec![Vec::new(); self.facts.len()], vec![false; self.facts.len()]);
        self.branches().chain(self.implied.iter().copied()).for_each(|(from, to)| successors[from].push(to));
        for start in [self.root()].into_iter().chain(1..self.root()) {
            if is_reached[start] {
                continue;
            }
            if start != self.root() {
                let target = ir.block_successors(self.blocks[start]).first().map(|to| &self.facts[self.numbers[to]]);
                let header = target.and_then(|target| target.merge_of.or(target.continue_of));
                self.implied.push((header.filter(|&header| is_reached[header]).unwrap_or(start - 1), start));
            }
            let mut pending = vec![start];
            while let Some(node) = pending.pop() {
                if !std::mem::replace(&mut is_reached[node], true) {
                    pending.extend_from_slice(&successors[node]);
                }
            }
        }
    }
}
