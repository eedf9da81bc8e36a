//! Dominator trees, of a region's blocks or of any graph.

use rustc_hash::FxHashMap;

use crate::{Block, Ir, Region};

const NONE: u32 = u32::MAX;

/// Which nodes of a directed graph lie on every path from its entry to which others.
///
/// Nodes are numbers. Reverse the edges for post-dominators. Building takes O(E log N) time and does not recurse;
/// each query takes constant time.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<TreeNode>,
    /// The reachable nodes, each directly before all that it dominates.
    preorder: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct TreeNode {
    parent: u32,
    /// Its subtree is `preorder[start..start + size]`. An unreachable node's is empty.
    start: u32,
    size: u32,
}

impl Dominators {
    /// The dominators of the graph whose nodes are `0..count` and whose edges are the pairs `(from, to)`.
    ///
    /// # Panics
    /// If `entry` or an end of an edge is not below `count`.
    pub fn new(count: usize, entry: u32, edges: &[(u32, u32)]) -> Self {
        let search = Search::new(&Adjacency::new(count, edges.iter().copied()), count, entry);
        let numbered = edges.iter().map(|&(from, to)| (search.number[to as usize], search.number[from as usize]));
        let predecessors =
            Adjacency::new(search.order.len(), numbered.filter(|&(to, from)| to != NONE && from != NONE));
        let parents = immediate_dominators(&search.parent, &predecessors);

        // A node's dominator comes before it in the search, so one sweep each way sizes and places the subtrees.
        let mut nodes = vec![TreeNode { parent: NONE, start: NONE, size: 0 }; count];
        let mut sizes = vec![1; parents.len()];
        (1..parents.len()).rev().for_each(|number| sizes[parents[number] as usize] += sizes[number]);
        let (mut preorder, mut next_start) = (vec![entry; parents.len()], vec![1; parents.len()]);
        nodes[entry as usize] = TreeNode { parent: NONE, start: 0, size: sizes[0] };
        for (number, &node) in search.order.iter().enumerate().skip(1) {
            let parent = parents[number] as usize;
            let start = next_start[parent];
            next_start[parent] += sizes[number];
            next_start[number] = start + 1;
            preorder[start as usize] = node;
            nodes[node as usize] = TreeNode { parent: search.order[parent], start, size: sizes[number] };
        }
        Dominators { nodes, preorder }
    }

    /// Whether any path leads from the entry to `node`.
    #[inline]
    pub fn is_reachable(&self, node: u32) -> bool {
        self.nodes[node as usize].size > 0
    }

    /// Whether `below` is reachable, and only through `above`. A reachable node dominates itself.
    #[inline]
    pub fn dominates(&self, above: u32, below: u32) -> bool {
        let (above, below) = (self.nodes[above as usize], self.nodes[below as usize]);
        below.start.wrapping_sub(above.start) < above.size
    }

    /// The nearest other node that dominates `node`; none for the entry and for an unreachable node.
    pub fn parent(&self, node: u32) -> Option<u32> {
        Some(self.nodes[node as usize].parent).filter(|&parent| parent != NONE)
    }

    /// `node` and all that it dominates, each directly before its own subtree.
    pub fn subtree(&self, node: u32) -> &[u32] {
        let TreeNode { start, size, .. } = self.nodes[node as usize];
        if size == 0 { &[] } else { &self.preorder[start as usize..][..size as usize] }
    }
}

/// The dominator tree of a region's blocks, as they were when it was built.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    blocks: Vec<Block>,
    numbers: FxHashMap<Block, u32>,
    dominators: Dominators,
}

impl DominatorTree {
    /// The tree of `region`. Blocks of other regions count as unreachable.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let blocks: Vec<Block> = ir.blocks(region).collect();
        let numbers: FxHashMap<Block, u32> = blocks.iter().copied().zip(0..).collect();
        let mut edges = Vec::new();
        for (from, &block) in (0..).zip(&blocks) {
            edges.extend(ir.block_successors(block).iter().filter_map(|to| Some((from, *numbers.get(to)?))));
        }
        DominatorTree { dominators: Dominators::new(blocks.len().max(1), 0, &edges), blocks, numbers }
    }

    /// Whether any path leads from the entry block to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.dominates(block, block)
    }

    /// Whether `below` is reachable, and only through `above`. A reachable block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let numbers = self.numbers.get(&above).zip(self.numbers.get(&below));
        numbers.is_some_and(|(&above, &below)| self.dominators.dominates(above, below))
    }

    /// The nearest other block that dominates `block`; none for the entry block and for an unreachable one.
    pub fn parent(&self, block: Block) -> Option<Block> {
        Some(self.blocks[self.dominators.parent(*self.numbers.get(&block)?)? as usize])
    }

    /// `block` and all that it dominates, each directly before its own subtree.
    pub fn subtree(&self, block: Block) -> impl Iterator<Item = Block> {
        let numbers = self.numbers.get(&block).map_or(&[][..], |&number| self.dominators.subtree(number));
        numbers.iter().map(|&number| self.blocks[number as usize])
    }
}

/// Each node's neighbours, in one vector.
struct Adjacency {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Adjacency {
    fn new(count: usize, pairs: impl DoubleEndedIterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(node, _)| starts[node as usize] += 1);
        (1..=count).for_each(|node| starts[node] += starts[node - 1]);
        let mut neighbours = vec![0; starts[count] as usize];
        for (node, neighbour) in pairs.rev() {
            starts[node as usize] -= 1;
            neighbours[starts[node as usize] as usize] = neighbour;
        }
        Adjacency { starts, neighbours }
    }

    fn of(&self, node: u32) -> &[u32] {
        &self.neighbours[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

/// A depth-first search, which numbers the nodes in the order that it meets them.
struct Search {
    /// The node of each number.
    order: Vec<u32>,
    /// The number of each node.
    number: Vec<u32>,
    /// For each number, that of the node which the search came from.
    parent: Vec<u32>,
}

impl Search {
    fn new(successors: &Adjacency, count: usize, entry: u32) -> Self {
        let (order, parent) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut search = Search { order, number: vec![NONE; count], parent };
        let mut pending = vec![(entry, NONE)];
        while let Some((node, from)) = pending.pop() {
            if search.number[node as usize] == NONE {
                let number = search.order.len() as u32;
                search.number[node as usize] = number;
                search.order.push(node);
                search.parent.push(from);
                pending.extend(successors.of(node).iter().rev().map(|&next| (next, number)));
            }
        }
        search
    }
}

/// What Lengauer and Tarjan's algorithm keeps for a node. All nodes are given by their numbers in the search.
#[derive(Clone, Copy)]
struct Work {
    semidominator: u32,
    /// A node above it in the forest of those that are done; paths to these are compressed.
    ancestor: u32,
    /// The node with the least semidominator on the way to `ancestor`.
    best: u32,
    /// The nodes whose semidominator it is form a list.
    first_waiting: u32,
    next_waiting: u32,
}

/// Lengauer and Tarjan's algorithm with path compression. The iterative ones are quadratic on deep graphs.
fn immediate_dominators(parents: &[u32], predecessors: &Adjacency) -> Vec<u32> {
    let start =
        |node| Work { semidominator: node, ancestor: NONE, best: node, first_waiting: NONE, next_waiting: NONE };
    let mut work: Vec<Work> = (0..parents.len() as u32).map(start).collect();
    let (mut dominators, mut path) = (vec![0; parents.len()], Vec::new());
    for node in (1..parents.len()).rev() {
        let mut semidominator = node as u32;
        for &from in predecessors.of(node as u32) {
            let best = best_above(&mut work, from, &mut path);
            semidominator = semidominator.min(work[best as usize].semidominator);
        }
        let parent = parents[node];
        let next_waiting = std::mem::replace(&mut work[semidominator as usize].first_waiting, node as u32);
        work[node] = Work { semidominator, ancestor: parent, next_waiting, ..work[node] };
        let mut waiting = std::mem::replace(&mut work[parent as usize].first_waiting, NONE);
        while waiting != NONE {
            let best = best_above(&mut work, waiting, &mut path);
            dominators[waiting as usize] = if work[best as usize].semidominator < parent { best } else { parent };
            waiting = work[waiting as usize].next_waiting;
        }
    }
    for node in 1..parents.len() {
        if dominators[node] != work[node].semidominator {
            dominators[node] = dominators[dominators[node] as usize];
        }
    }
    dominators
}

/// The node with the least semidominator between `node` and its root in the forest, the root left out.
fn best_above(work: &mut [Work], node: u32, path: &mut Vec<u32>) -> u32 {
    let mut top = node;
    while work.get(work[top as usize].ancestor as usize).is_some_and(|above| above.ancestor != NONE) {
        path.push(top);
        top = work[top as usize].ancestor;
    }
    while let Some(below) = path.pop() {
        let Work { best, ancestor, .. } = work[top as usize];
        if work[best as usize].semidominator < work[work[below as usize].best as usize].semidominator {
            work[below as usize].best = best;
        }
        work[below as usize].ancestor = ancestor;
        top = below;
    }
    work[node as usize].best
}

#[cfg(test)]
mod tests {
    use super::Dominators;

    /// The nodes that can be reached from node 0 without passing `removed`.
    fn reachable(count: u32, edges: &[(u32, u32)], removed: u32) -> Vec<bool> {
        let (mut seen, mut pending) = (vec![false; count as usize], vec![0]);
        while let Some(node) = pending.pop() {
            if node != removed && !std::mem::replace(&mut seen[node as usize], true) {
                pending.extend(edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1));
            }
        }
        seen
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let count = random.u32(1..14);
            let edges: Vec<_> =
                (0..random.u32(..2 * count + 2)).map(|_| (random.u32(..count), random.u32(..count))).collect();
            let (tree, at_all) = (Dominators::new(count as usize, 0, &edges), reachable(count, &edges, count));
            for above in 0..count {
                let without = reachable(count, &edges, above);
                for below in 0..count {
                    let expected = at_all[below as usize] && !without[below as usize];
                    assert_eq!(tree.dominates(above, below), expected, "{above} over {below} in {edges:?}");
                    assert_eq!(tree.subtree(above).contains(&below), expected);
                }
                assert!(tree.parent(above).is_none_or(|parent| parent != above && tree.dominates(parent, above)));
            }
        }
    }

    #[test]
    fn handles_a_deep_nest_of_loops() {
        let count = 400_000;
        let chain = (1..count).map(|node| (node - 1, node));
        let edges: Vec<_> = chain.chain((1..count / 2).map(|node| (count - node, node))).collect();
        let tree = Dominators::new(count as usize, 0, &edges);
        assert_eq!(tree.parent(count - 1), Some(count - 2));
        assert!(tree.dominates(1, count - 1));
    }
}
