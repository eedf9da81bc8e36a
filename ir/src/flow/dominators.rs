//! Dominator trees.

use super::{Graph, Node, Search, Visit};

const NONE: usize = usize::MAX;

/// Which nodes of a directed graph lie on every path from its entry to which others.
///
/// Reverse the edges for post-dominators. Building takes O(E log N) time and does not recurse;
/// each query takes constant time.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<TreeNode>,
    /// The reachable nodes, each directly before all that it dominates.
    preorder: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
struct TreeNode {
    parent: usize,
    /// Its subtree is `preorder[start..start + size]`. An unreachable node's is empty.
    start: usize,
    size: usize,
}

impl Dominators {
    /// The dominators of `graph`, if it starts at `entry`.
    pub fn new(graph: &Graph, entry: Node) -> Self {
        let count = graph.node_count();
        if count == 0 {
            return Dominators { nodes: Vec::new(), preorder: Vec::new() };
        }
        let search = Numbering::new(graph, entry);
        let parents = immediate_dominators(graph, &search);

        // A node's dominator comes before it in the search, so one sweep each way sizes and places the subtrees.
        let mut nodes = vec![TreeNode { parent: NONE, start: NONE, size: 0 }; count];
        let mut sizes = vec![1; parents.len()];
        for number in (1..parents.len()).rev() {
            sizes[parents[number]] += sizes[number];
        }
        let (mut preorder, mut next_start) = (vec![entry; parents.len()], vec![1; parents.len()]);
        nodes[entry] = TreeNode { parent: NONE, start: 0, size: sizes[0] };
        for (number, &node) in search.order.iter().enumerate().skip(1) {
            let parent = parents[number];
            let start = next_start[parent];
            next_start[parent] += sizes[number];
            next_start[number] = start + 1;
            preorder[start] = node;
            nodes[node] = TreeNode { parent: search.order[parent], start, size: sizes[number] };
        }
        Dominators { nodes, preorder }
    }

    /// Whether any path leads from the entry to `node`.
    #[inline]
    pub fn is_reachable(&self, node: Node) -> bool {
        self.nodes[node].size > 0
    }

    /// Whether `below` is reachable, and only through `above`. A reachable node dominates itself.
    #[inline]
    pub fn dominates(&self, above: Node, below: Node) -> bool {
        let (above, below) = (self.nodes[above], self.nodes[below]);
        below.start.wrapping_sub(above.start) < above.size
    }

    /// The nearest other node that dominates `node`; none for the entry and for an unreachable node.
    pub fn parent(&self, node: Node) -> Option<Node> {
        Some(self.nodes[node].parent).filter(|&parent| parent != NONE)
    }

    /// `node` and all that it dominates, each directly before its own subtree.
    pub fn subtree(&self, node: Node) -> &[Node] {
        let TreeNode { start, size, .. } = self.nodes[node];
        if size == 0 { &[] } else { &self.preorder[start..][..size] }
    }
}

/// The nodes that the entry leads to, numbered in the order that a depth-first search meets them.
struct Numbering {
    /// The node of each number.
    order: Vec<Node>,
    /// The number of each node.
    number: Vec<usize>,
    /// For each number, that of the node which the search came from.
    parent: Vec<usize>,
}

impl Numbering {
    fn new(graph: &Graph, entry: Node) -> Self {
        let count = graph.node_count();
        let (mut order, mut number, mut parent) =
            (Vec::with_capacity(count), vec![NONE; count], Vec::with_capacity(count));
        Search::new(graph).run(entry, &mut |visit| {
            if let Visit::Enter(node, from) = visit {
                number[node] = order.len();
                order.push(node);
                parent.push(from.map_or(NONE, |from| number[from]));
            }
        });
        Numbering { order, number, parent }
    }
}

/// What Lengauer and Tarjan's algorithm keeps for a node. All nodes are given by their numbers in the search.
#[derive(Clone, Copy)]
struct Work {
    semidominator: usize,
    /// A node above it in the forest of those that are done; paths to these are compressed.
    ancestor: usize,
    /// The node with the least semidominator on the way to `ancestor`.
    best: usize,
    /// The nodes whose semidominator it is form a list.
    first_waiting: usize,
    next_waiting: usize,
}

/// Lengauer and Tarjan's algorithm with path compression. The iterative ones are quadratic on deep graphs.
fn immediate_dominators(graph: &Graph, search: &Numbering) -> Vec<usize> {
    let parents = &search.parent;
    let start =
        |node| Work { semidominator: node, ancestor: NONE, best: node, first_waiting: NONE, next_waiting: NONE };
    let mut work: Vec<Work> = (0..parents.len()).map(start).collect();
    let (mut dominators, mut path) = (vec![0; parents.len()], Vec::new());
    for node in (1..parents.len()).rev() {
        let mut semidominator = node;
        let predecessors = graph.incoming(search.order[node]).iter().map(|edge| search.number[edge.from]);
        for from in predecessors.filter(|&from| from != NONE) {
            let best = best_above(&mut work, from, &mut path);
            semidominator = semidominator.min(work[best].semidominator);
        }
        let parent = parents[node];
        let next_waiting = std::mem::replace(&mut work[semidominator].first_waiting, node);
        work[node] = Work { semidominator, ancestor: parent, next_waiting, ..work[node] };
        let mut waiting = std::mem::replace(&mut work[parent].first_waiting, NONE);
        while waiting != NONE {
            let best = best_above(&mut work, waiting, &mut path);
            dominators[waiting] = if work[best].semidominator < parent { best } else { parent };
            waiting = work[waiting].next_waiting;
        }
    }
    for node in 1..parents.len() {
        if dominators[node] != work[node].semidominator {
            dominators[node] = dominators[dominators[node]];
        }
    }
    dominators
}

/// The node with the least semidominator between `node` and its root in the forest, the root left out.
fn best_above(work: &mut [Work], node: usize, path: &mut Vec<usize>) -> usize {
    let mut top = node;
    while work.get(work[top].ancestor).is_some_and(|above| above.ancestor != NONE) {
        path.push(top);
        top = work[top].ancestor;
    }
    while let Some(below) = path.pop() {
        let Work { best, ancestor, .. } = work[top];
        if work[best].semidominator < work[work[below].best].semidominator {
            work[below].best = best;
        }
        work[below].ancestor = ancestor;
        top = below;
    }
    work[node].best
}

#[cfg(test)]
mod tests {
    use super::{Dominators, Graph};

    /// The nodes that can be reached from node 0 without passing `removed`.
    fn reachable(count: usize, edges: &[(usize, usize)], removed: usize) -> Vec<bool> {
        let (mut seen, mut pending) = (vec![false; count], vec![0]);
        while let Some(node) = pending.pop() {
            if node != removed && !std::mem::replace(&mut seen[node], true) {
                pending.extend(edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1));
            }
        }
        seen
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let count = random.usize(1..14);
            let edges: Vec<_> =
                (0..random.usize(..2 * count + 2)).map(|_| (random.usize(..count), random.usize(..count))).collect();
            let (tree, at_all) =
                (Dominators::new(&Graph::from_edges(count, &edges), 0), reachable(count, &edges, count));
            for above in 0..count {
                let without = reachable(count, &edges, above);
                for below in 0..count {
                    let expected = at_all[below] && !without[below];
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
        let tree = Dominators::new(&Graph::from_edges(count, &edges), 0);
        assert_eq!(tree.parent(count - 1), Some(count - 2));
        assert!(tree.dominates(1, count - 1));
    }
}
