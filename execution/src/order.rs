//! The order of a function's blocks in which invocations that have parted meet again.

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
    Search::new(&graph).run(0, &mut |visit| match visit {
        Visit::Leave(node) if node < count => order.push(Stop::Block(blocks[node])),
        Visit::Leave(node) => order.push(Stop::Repeat(blocks[node - count])),
        _ => {}
    });
    order.reverse();
    order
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
