//! A function's blocks as they are in a binary, with `spirv.mlir.selection` and `spirv.mlir.loop` laid flat.

use opsmith_ir::flow::{Graph, Node};
use opsmith_ir::{Block, Ir, Op, Region};
use opsmith_lean::Collection;

use crate::ops::{Branch, Loop, LoopMerge, Merge, Selection, SelectionMerge};

/// One block of the binary.
pub(super) struct NodeData {
    /// The block of the IR that it is, or is a stretch of.
    pub(super) block: Block,
    /// The op that ends it.
    pub(super) end: Op,
    pub(super) header: Option<Header>,
}

/// What a block declares as the header of a construct.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) op: Op,
    pub(super) merge: Node,
    /// For a loop.
    pub(super) continue_target: Option<Node>,
}

impl Header {
    /// Its merge block and its continue target.
    pub(super) fn blocks(self) -> impl Iterator<Item = Node> {
        [self.merge].into_iter().chain(self.continue_target)
    }
}

/// It is refilled for each function, so that its tables are allocated once.
#[derive(Default)]
pub(in crate::verify) struct FlatFunction {
    pub(super) nodes: Vec<NodeData>,
    /// Each node leads to its successors, and then to the merge block and the continue target that it declares.
    pub(super) structure: Graph,
    /// The first node of each block, by [`Block::index`].
    first_node: Vec<Node>,
    /// For each node, the blocks of the IR that stand for its merge block and continue target.
    declared: Vec<Option<(Op, Block, Option<Block>)>>,
}

impl FlatFunction {
    pub(super) fn successors(&self, node: Node) -> &[Node] {
        let (all, declared) = (self.structure.successors(node), self.header(node).into_iter().flat_map(Header::blocks));
        &all[..all.len() - declared.count()]
    }

    pub(super) fn header(&self, node: Node) -> Option<Header> {
        self.nodes[node].header
    }

    /// Makes it the graph of a function's body.
    pub(super) fn fill(&mut self, ir: &Ir, body: Region) {
        self.first_node.resize(ir.block_bound(), 0);
        self.nodes.clear();
        self.structure = Graph::default();
        self.declared.clear();
        // Each is a block, and the op in it to go on from.
        let mut pending: Vec<(Block, Option<Op>)> = Vec::from_iter(ir.entry_block(body).map(|entry| (entry, None)));
        while let Some((block, resume)) = pending.pop() {
            if resume.is_none() {
                self.first_node[block.index()] = self.nodes.len();
            }
            let mut rest = std::iter::successors(resume.or(ir.first_op(block)), |&op| ir.next_op(op));
            let construct = rest.find_map(|op| Some((op, construct_entry(ir, op)?)));
            let Some(end) = construct.map(|(op, _)| op).or(ir.last_op(block)) else { continue };
            match construct {
                Some((op, entry)) => pending.extend([(block, ir.next_op(op)), (entry, None)]),
                None => pending.add_all(ir.next_block(block).map(|next| (next, None))),
            }
            let by_region = || declared_by_region(ir, block, end, resume.is_none(), construct.is_none());
            let by_op = if construct.is_none() { declared_by_op(ir, end) } else { None };
            self.declared.push(by_op.or_else(by_region));
            self.nodes.push(NodeData { block, end, header: None });
        }
        self.link(ir);
    }

    fn link(&mut self, ir: &Ir) {
        let node_of = |block: Block| self.first_node[block.index()];
        for (position, (node, declared)) in self.nodes.iter_mut().zip(&self.declared).enumerate() {
            node.header = declared.map(|(op, merge, continued)| Header {
                op,
                merge: node_of(merge),
                continue_target: continued.map(node_of),
            });
            let branches = ir.successors(node.end).iter().map(|&block| node_of(block));
            // The way into a region, and out of it, is to the next node.
            let next = (ir.is::<Merge>(node.end) || construct_entry(ir, node.end).is_some()).then_some(position + 1);
            self.structure.add_node(branches.chain(next).chain(node.header.into_iter().flat_map(Header::blocks)));
        }
    }
}

/// The first block of `op`, if it is a selection or a loop that has any.
fn construct_entry(ir: &Ir, op: Op) -> Option<Block> {
    (ir.is::<Selection>(op) || ir.is::<Loop>(op)).then(|| ir.body_block(op)).flatten()
}

/// The merge op in front of `end`, with its merge block and continue target.
fn declared_by_op(ir: &Ir, end: Op) -> Option<(Op, Block, Option<Block>)> {
    let op = ir.previous_op(end)?;
    match ir.cast::<SelectionMerge>(op) {
        Some(merge) => Some((op, merge.merge_block(ir), None)),
        None => ir.cast::<LoopMerge>(op).map(|merge| (op, merge.merge_block(ir), Some(merge.continue_target(ir)))),
    }
}

/// The same for a selection or a loop whose header is the stretch of `block` up to `end`.
fn declared_by_region(
    ir: &Ir,
    block: Block,
    end: Op,
    is_first: bool,
    is_last: bool,
) -> Option<(Op, Block, Option<Block>)> {
    let region = ir.parent_region(block)?;
    let (owner, entry, merge) = (ir.region_owner(region)?, ir.entry_block(region)?, ir.last_block(region)?);
    if ir.is::<Selection>(owner) && block == entry && is_last && !ir.is::<Branch>(end) {
        Some((owner, merge, None))
    } else if ir.is::<Loop>(owner) && Some(block) == ir.next_block(entry) && is_first {
        Some((owner, merge, ir.previous_block(merge)))
    } else {
        None
    }
}
