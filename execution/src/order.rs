//! The order of a function's blocks in which invocations that have parted meet again.

use std::collections::BTreeSet;

use opsmith_ir::flow::{ControlFlow, Graph, Node, Search, Visit};
use opsmith_ir::{Block, Ir, Region, Trait};

const MERGES_LOOP: Trait = Trait::named("MergesLoop");
const MERGES_SELECTION: Trait = Trait::named("MergesSelection");

/// A place where invocations wait for those that are behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    /// The start of a block.
    Block(Block),
    /// The end of an iteration of the loop that this block heads. A branch back to the block goes here first.
    Repeat(Block),
}

/// The blocks that can be reached, and the ends of loops. Every branch leads forward, but for the one from a
/// [`Stop::Repeat`]. If the invocations that are furthest behind always go next, they meet at each merge block.
pub fn convergence_order(ir: &Ir, body: Region) -> Vec<Stop> {
    let flow = ControlFlow::new(ir, body);
    let (blocks, branches, count) = (flow.blocks(), flow.graph(), flow.blocks().len());
    if count == 0 {
        return Vec::new();
    }
    // A node is below another in the search if its span of times is inside the other's.
    let (mut latches, mut spans, mut time) = (vec![Vec::new(); count], vec![0..0; count], 1);
    Search::new(branches).run(0, &mut |visit| {
        time += 1;
        match visit {
            Visit::Enter(node, _) => spans[node].start = time,
            Visit::Leave(node) => spans[node].end = time,
            Visit::Back(edge, header) => latches[header].push(edge.from),
        }
    });
    // What a search enters first comes last. So a header leads to its exits, then to its end, and then to its body.
    let (mut graph, mut owners) = (Graph::default(), vec![Node::MAX; count]);
    for (node, &block) in blocks.iter().enumerate() {
        let mut next: Vec<Node> = declared_ends(ir, block).filter_map(|end| flow.node(end)).collect();
        let mut exit_count = 1;
        if next.len() < 2 && !latches[node].is_empty() {
            next =
                exits(branches, node, &latches[node], &|other| spans[node].contains(&spans[other].start), &mut owners);
            exit_count = next.len();
        }
        if !latches[node].is_empty() {
            next.insert(exit_count, count + node);
        }
        next.retain(|&to| to >= count || !spans[to].is_empty());
        graph.add_node(next.into_iter().chain(branches.successors(node).iter().rev().copied()));
    }
    (0..count).for_each(|_| graph.add_node([]));
    let mut order = Vec::new();
    Search::new(&graph).run(0, &mut |visit| {
        if let Visit::Leave(node) = visit {
            order.push(node);
        }
    });
    order.reverse();
    let stop = |node: Node| if node < count { Stop::Block(blocks[node]) } else { Stop::Repeat(blocks[node - count]) };
    with_every_end(&order, branches).into_iter().map(stop).collect()
}

/// `order`, in which `count + node` is the end of the loop that `node` heads, with such an end after every branch back.
/// In a cycle with two ways in, the branch that leads back in this order need not be the one that the first search found.
fn with_every_end(order: &[Node], branches: &Graph) -> Vec<Node> {
    let count = branches.node_count();
    // For each header, the last node with a branch back to it, if its end does not come later.
    let (mut is_placed, mut unended) = (vec![false; count], vec![None; count]);
    for &node in order {
        if node >= count {
            unended[node - count] = None;
            continue;
        }
        is_placed[node] = true;
        for &header in branches.successors(node).iter().filter(|&&to| is_placed[to]) {
            unended[header] = Some(node);
        }
    }
    let mut all: Vec<Node> = Vec::new();
    for &node in order {
        if node < count {
            all.push(node);
            let ended = branches.successors(node).iter().filter(|&&to| unended[to] == Some(node));
            all.extend(ended.map(|&header| count + header).collect::<BTreeSet<_>>());
        } else if unended[node - count].is_none() {
            all.push(node);
        }
    }
    all
}

/// The merge block that `block` names, and then the continue target.
fn declared_ends(ir: &Ir, block: Block) -> impl Iterator<Item = Block> {
    let merges = ir.ops(block).filter(|&op| ir.has_trait(op, MERGES_LOOP) || ir.has_trait(op, MERGES_SELECTION));
    merges.flat_map(|op| ir.properties(op)).filter_map(|attr| attr?.as_block())
}

/// Where control leaves a loop that declares nothing. `owners` has the header of the last loop to hold each node.
fn exits(
    branches: &Graph,
    header: Node,
    latches: &[Node],
    is_below: &dyn Fn(Node) -> bool,
    owners: &mut [Node],
) -> Vec<Node> {
    let (mut members, mut pending) = (vec![header], latches.to_vec());
    owners[header] = header;
    while let Some(node) = pending.pop() {
        if is_below(node) && std::mem::replace(&mut owners[node], header) != header {
            members.push(node);
            pending.extend(branches.incoming(node).iter().map(|edge| edge.from));
        }
    }
    let targets = members.into_iter().flat_map(|member| branches.successors(member));
    targets.copied().filter(|&target| owners[target] != header).collect()
}
