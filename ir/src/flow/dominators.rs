//! Dominator trees.

use std::ops::{Index, IndexMut};

use super::{Graph, Node};

const NONE: u32 = u32::MAX;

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
    parent: u32,
    /// Its subtree is `preorder[start..start + size]`. An unreachable node's is empty.
    start: u32,
    size: u32,
}

impl Dominators {
    /// The dominators of `graph`, if it starts at `entry`.
    pub fn new(graph: &Graph, entry: Node) -> Self {
        let count = graph.node_count();
        if count == 0 {
            return Dominators { nodes: Vec::new(), preorder: Vec::new() };
        }
        let mut forest = Forest::search(graph, entry);
        forest.find_dominators();
        let mut work = forest.work;

        // A node's dominator comes before it in the search, so one sweep each way sizes and places the subtrees.
        let mut nodes = vec![TreeNode { parent: NONE, start: NONE, size: 0 }; count];
        for number in (1..work.len()).rev() {
            let (node, parent) = (work[number].node, work[work[number].dominator as usize].node);
            let size = nodes[node as usize].size + 1;
            nodes[node as usize] = TreeNode { parent, start: NONE, size };
            nodes[parent as usize].size += size;
        }
        nodes[entry] = TreeNode { parent: NONE, start: 0, size: work.len() as u32 };
        let mut preorder = vec![entry; work.len()];
        for number in 1..work.len() {
            let Work { node, dominator, .. } = work[number];
            let start = work[dominator as usize].next_start;
            work[dominator as usize].next_start += nodes[node as usize].size;
            (work[number].next_start, nodes[node as usize].start) = (start + 1, start);
            preorder[start as usize] = node as Node;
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
    #[inline]
    pub fn parent(&self, node: Node) -> Option<Node> {
        let parent = self.nodes[node].parent;
        (parent != NONE).then_some(parent as Node)
    }

    /// `node` and all that it dominates, each directly before its own subtree.
    pub fn subtree(&self, node: Node) -> &[Node] {
        let TreeNode { start, size, .. } = self.nodes[node];
        if size == 0 { &[] } else { &self.preorder[start as usize..][..size as usize] }
    }
}

/// What Lengauer and Tarjan's algorithm keeps for a node. Other nodes are given by their numbers in the search.
#[derive(Clone, Copy)]
struct Work {
    node: u32,
    /// The node that the search came from, and later one further up: paths through those that are done are compressed.
    ancestor: u32,
    semidominator: u32,
    /// The node with the least semidominator on the way to `ancestor`.
    best: u32,
    dominator: u32,
    /// The edges into it that the search did not take form a list in [`Forest::edges`].
    first_edge: u32,
    /// The nodes whose semidominator it is form a list.
    first_waiting: u32,
    next_waiting: u32,
    /// Where the subtree of its next child starts in the preorder.
    next_start: u32,
}

impl Work {
    fn new(node: Node, number: u32, parent: u32) -> Work {
        let (first_edge, first_waiting, next_waiting) = (NONE, NONE, NONE);
        let (node, ancestor, dominator, semidominator, best) = (node as u32, parent, parent, parent, number);
        Work { node, ancestor, semidominator, best, dominator, first_edge, first_waiting, next_waiting, next_start: 1 }
    }
}

/// Lengauer and Tarjan's algorithm with path compression. The iterative ones are quadratic on deep graphs.
struct Forest {
    /// The nodes that the entry leads to, in the order that a depth-first search meets them.
    work: Vec<Work>,
    /// Where each edge comes from, and the next of its list.
    edges: Vec<(u32, u32)>,
    path: Vec<u32>,
}

impl Forest {
    /// Most blocks have one edge into them. This search finds the others as it goes, so the graph is never reversed.
    fn search(graph: &Graph, entry: Node) -> Forest {
        let count = graph.node_count();
        let (mut work, mut edges) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut numbers, mut open) = (vec![NONE; count], Vec::with_capacity(count));
        let (mut from, mut rest) = (0, graph.successors(entry));
        numbers[entry] = 0;
        work.push(Work::new(entry, 0, 0));
        loop {
            let [to, others @ ..] = rest else {
                let Some(outer) = open.pop() else { return Forest { work, edges, path: Vec::new() } };
                (from, rest) = outer;
                continue;
            };
            rest = others;
            if let Some(target) = work.get_mut(numbers[*to] as usize) {
                edges.push((from, std::mem::replace(&mut target.first_edge, edges.len() as u32)));
                continue;
            }
            if !rest.is_empty() {
                open.push((from, rest));
            }
            numbers[*to] = work.len() as u32;
            work.push(Work::new(*to, numbers[*to], from));
            (from, rest) = (numbers[*to], graph.successors(*to));
        }
    }

    fn find_dominators(&mut self) {
        for node in (0..self.work.len() as u32).rev() {
            let Work { ancestor: parent, first_edge: mut edge, first_waiting: mut waiting, .. } = self[node];
            while waiting != NONE {
                let best = self.best_below(node, waiting);
                self[waiting].dominator = if self[best].semidominator < node { best } else { node };
                waiting = self[waiting].next_waiting;
            }
            let mut semidominator = parent;
            while let Some(&(from, next)) = self.edges.get(edge as usize) {
                let best = (from > node).then(|| self.best_below(node, from));
                (semidominator, edge) = (semidominator.min(best.map_or(from, |it| self[it].semidominator)), next);
            }
            // Otherwise the parent is its dominator.
            if semidominator != parent {
                let next_waiting = std::mem::replace(&mut self[semidominator].first_waiting, node);
                self[node] = Work { semidominator, next_waiting, ..self[node] };
            }
        }
        for node in 1..self.work.len() as u32 {
            let Work { dominator, semidominator, .. } = self[node];
            if dominator != semidominator {
                self[node].dominator = self[dominator].dominator;
            }
        }
    }

    /// The node with the least semidominator among `node` and those above it that are done, as all after `current` are.
    fn best_below(&mut self, current: u32, node: u32) -> u32 {
        let mut top = node;
        while self[top].ancestor > current {
            self.path.push(top);
            top = self[top].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let Work { best, ancestor, .. } = self[top];
            if self[best].semidominator < self[self[below].best].semidominator {
                self[below].best = best;
            }
            self[below].ancestor = ancestor;
            top = below;
        }
        self[node].best
    }
}

impl Index<u32> for Forest {
    type Output = Work;

    #[inline]
    fn index(&self, number: u32) -> &Work {
        &self.work[number as usize]
    }
}

impl IndexMut<u32> for Forest {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut Work {
        &mut self.work[number as usize]
    }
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
