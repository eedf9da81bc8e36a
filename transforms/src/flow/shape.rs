//! A function's branches, its dominators, and the constructs that its merge ops declare.

use opsmith_ir::flow::{ControlFlow, Dominators, Edge, Graph, Node};
use opsmith_ir::{Attr, Block, Ir, Op, Region};

use crate::edit::terminator;
use crate::{Role, Transformer};

/// What the header of a selection or a loop declares.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(crate) op: Op,
    pub(crate) merge: Node,
    pub(crate) continue_target: Option<Node>,
    /// It is a loop or a switch, so code at any depth in it may branch to its merge block.
    pub(crate) is_breakable: bool,
}

/// Where a block stands among the constructs. A header stands outside its own.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// The header of the innermost construct.
    pub(crate) construct: Option<Node>,
    /// The header of the innermost loop or switch.
    pub(crate) breakable: Option<Node>,
    pub(crate) in_loop: bool,
    pub(crate) in_continue: bool,
    pub(crate) depth: usize,
}

/// It describes the function as it was when this was made.
pub(crate) struct Shape {
    pub(crate) flow: ControlFlow,
    pub(crate) tree: Dominators,
    /// The dominators with an edge from each header to the blocks that it names, by which constructs are defined.
    pub(crate) structure: Dominators,
    pub(crate) headers: Vec<Option<Header>>,
    /// For a merge block, its header.
    pub(crate) merge_of: Vec<Option<Node>>,
    /// For a continue target, its header.
    pub(crate) continue_of: Vec<Option<Node>>,
    pub(crate) places: Vec<Place>,
}

impl Shape {
    pub(crate) fn new(transformer: &Transformer<'_>, ir: &Ir, body: Region) -> Shape {
        Shape::of(transformer, ir, ControlFlow::new(ir, body))
    }

    pub(super) fn of(transformer: &Transformer<'_>, ir: &Ir, flow: ControlFlow) -> Shape {
        let count = flow.blocks().len();
        let header = |&block: &Block| {
            let op = transformer.merge_op(ir, block)?;
            let named = |field| flow.node(ir.property(op, field).and_then(Attr::as_block)?);
            let continue_target = if transformer.role(ir, op) == Role::LoopMerge { named(1) } else { None };
            let is_switch = transformer.role(ir, terminator(ir, block)) == Role::Switch;
            Some(Header { op, merge: named(0)?, continue_target, is_breakable: is_switch || continue_target.is_some() })
        };
        let headers: Vec<Option<Header>> = flow.blocks().iter().map(header).collect();
        let mut graph = Graph::for_blocks(count);
        for (node, header) in headers.iter().enumerate() {
            let successors = flow.graph().successors(node).iter().copied();
            match *header {
                None => graph.add_node(successors),
                Some(header) => graph.add_node(successors.chain([header.merge]).chain(header.continue_target)),
            }
        }
        let (tree, structure) = (Dominators::new(flow.graph(), 0), Dominators::new(&graph, 0));
        let (merge_of, continue_of, places) = (vec![None; count], vec![None; count], vec![Place::default(); count]);
        let mut shape = Shape { flow, tree, structure, headers, merge_of, continue_of, places };
        shape.place_blocks();
        shape
    }

    fn place_blocks(&mut self) {
        for &node in self.structure.subtree(0) {
            if let Some(parent) = self.structure.parent(node) {
                let outer = self.places[parent];
                self.places[node] = match self.headers[parent].filter(|header| header.merge != node) {
                    None => outer,
                    Some(header) => Place {
                        construct: Some(parent),
                        breakable: if header.is_breakable { Some(parent) } else { outer.breakable },
                        in_loop: outer.in_loop || header.continue_target.is_some(),
                        in_continue: outer.in_continue || header.continue_target == Some(node),
                        depth: outer.depth + 1,
                    },
                };
            }
            if let Some(header) = self.headers[node].filter(|_| self.tree.is_reachable(node)) {
                self.merge_of[header.merge] = Some(node);
                header.continue_target.into_iter().for_each(|target| self.continue_of[target] = Some(node));
            }
        }
    }

    pub(crate) fn block(&self, node: Node) -> Block {
        self.flow.blocks()[node]
    }

    pub(crate) fn end(&self, ir: &Ir, node: Node) -> Op {
        terminator(ir, self.block(node))
    }

    pub(crate) fn incoming(&self, node: Node) -> &[Edge] {
        self.flow.graph().incoming(node)
    }

    pub(crate) fn successors(&self, node: Node) -> &[Node] {
        self.flow.graph().successors(node)
    }

    /// The blocks that can run, each after those that dominate it.
    pub(crate) fn reachable(&self) -> &[Node] {
        self.tree.subtree(0)
    }

    /// Whether a header names it, so that it must stay a block of its own.
    pub(crate) fn is_named(&self, node: Node) -> bool {
        self.merge_of[node].is_some() || self.continue_of[node].is_some()
    }

    /// Whether `node` is in the construct of `header` and in no other inside that.
    pub(crate) fn is_directly_in(&self, node: Node, header: Node) -> bool {
        let is_loop = self.headers[header].is_some_and(|header| header.continue_target.is_some());
        self.places[node].construct == Some(header) && !(is_loop && self.places[node].in_continue)
    }
}
