//! A directed graph of numbered nodes, and the depth-first search of one.

use std::sync::OnceLock;

use opsmith_lean::Gather;

/// A node of a [`Graph`]. They are numbered from zero.
pub type Node = usize;

/// One way out of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edge {
    /// The node that it leaves.
    pub from: Node,
    /// Its position among the successors of that node.
    pub position: usize,
}

/// A directed graph. Two nodes may have several edges between them.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    successors: Lists<Node>,
    incoming: OnceLock<Lists<Edge>>,
}

impl Graph {
    /// The graph of the nodes `0..count` and the edges `(from, to)`.
    pub fn from_edges(count: usize, edges: &[(Node, Node)]) -> Graph {
        let mut successors = Lists::with_room_for(count, &edges.iter().map(|&(from, _)| from).gather::<Vec<_>>());
        for &(from, to) in edges {
            successors.fill(from, to);
        }
        Graph { successors, incoming: OnceLock::new() }
    }

    /// An empty one with room for about `count` blocks of a function.
    #[doc(hidden)]
    pub fn for_blocks(count: usize) -> Graph {
        let successors = Lists { ends: Vec::with_capacity(count), items: Vec::with_capacity(2 * count) };
        Graph { successors, incoming: OnceLock::new() }
    }

    /// Adds the next node. Its successors may be nodes that are yet to be added.
    pub fn add_node(&mut self, successors: impl IntoIterator<Item = Node>) {
        for to in successors {
            self.successors.items.push(to);
        }
        self.successors.ends.push(self.successors.items.len());
        if self.incoming.get_mut().is_some() {
            self.incoming.take();
        }
    }

    /// How many nodes it has.
    pub fn node_count(&self) -> usize {
        self.successors.ends.len()
    }

    /// Where the edges of `node` lead.
    #[inline]
    pub fn successors(&self, node: Node) -> &[Node] {
        self.successors.of(node)
    }

    /// The edges that lead to `node`, in the order of the nodes that they leave.
    #[inline]
    pub fn incoming(&self, node: Node) -> &[Edge] {
        self.incoming.get_or_init(|| self.reversed()).of(node)
    }

    fn reversed(&self) -> Lists<Edge> {
        let mut lists = Lists::with_room_for(self.node_count(), &self.successors.items);
        for from in 0..self.node_count() {
            for (position, &to) in self.successors(from).iter().enumerate() {
                lists.fill(to, Edge { from, position });
            }
        }
        lists
    }
}

/// A list for each node, all in one vector.
#[derive(Clone, Debug, Default)]
struct Lists<T> {
    ends: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Room for one item each time that a node is among the `owners`. All of it must be filled before any is read.
    fn with_room_for(count: usize, owners: &[Node]) -> Self {
        let (mut ends, mut start) = (vec![0; count], 0);
        for &node in owners {
            ends[node] += 1;
        }
        // Each list is empty at its start, and grows to its end.
        for end in &mut ends {
            start += std::mem::replace(end, start);
        }
        Lists { ends, items: vec![T::default(); owners.len()] }
    }

    fn fill(&mut self, node: Node, item: T) {
        self.items[self.ends[node]] = item;
        self.ends[node] += 1;
    }

    #[inline]
    fn of(&self, node: Node) -> &[T] {
        &self.items[node.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[node]]
    }
}

/// What a [`Search`] has come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// It reaches this node for the first time, from the other unless it is a root.
    Enter(Node, Option<Node>),
    /// This edge leads back to a node that has not been left.
    Back(Edge, Node),
    /// It is done with all that this node leads to.
    Leave(Node),
}

/// A depth-first search, which enters each node once however many roots it is given. It does not recurse.
pub struct Search<'a> {
    graph: &'a Graph,
    states: Vec<State>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    Left,
}

impl<'a> Search<'a> {
    /// One that has reached nothing yet.
    pub fn new(graph: &'a Graph) -> Self {
        Search { graph, states: vec![State::Unseen; graph.node_count()] }
    }

    /// Whether it has entered `node`.
    pub fn has_reached(&self, node: Node) -> bool {
        self.states[node] != State::Unseen
    }

    /// Goes through all that `root` leads to and that it has not reached yet.
    #[inline]
    pub fn run(&mut self, root: Node, visit: &mut dyn FnMut(Visit)) {
        if self.has_reached(root) {
            return;
        }
        self.states[root] = State::Open;
        visit(Visit::Enter(root, None));
        let (mut edge, mut path) = (Edge { from: root, position: 0 }, Vec::new());
        loop {
            let Some(&to) = self.graph.successors(edge.from).get(edge.position) else {
                self.states[edge.from] = State::Left;
                visit(Visit::Leave(edge.from));
                let Some(outer) = path.pop() else { return };
                edge = outer;
                continue;
            };
            if self.states[to] == State::Open {
                visit(Visit::Back(edge, to));
            }
            edge.position += 1;
            if self.states[to] == State::Unseen {
                self.states[to] = State::Open;
                visit(Visit::Enter(to, Some(edge.from)));
                path.push(std::mem::replace(&mut edge, Edge { from: to, position: 0 }));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Edge, Graph, Search, Visit};

    #[test]
    fn two_edges_between_the_same_nodes_stay_apart() {
        let graph = Graph::from_edges(3, &[(1, 2), (0, 2), (0, 1), (0, 2)]);
        assert_eq!((graph.successors(0), graph.successors(2)), (&[2, 1, 2][..], &[][..]));
        assert_eq!(graph.incoming(2), [(0, 0), (0, 2), (1, 0)].map(|(from, position)| Edge { from, position }));
    }

    #[test]
    fn only_an_edge_to_an_open_node_leads_back() {
        let (graph, mut visits) = (Graph::from_edges(3, &[(0, 1), (0, 1), (1, 0), (2, 1)]), Vec::new());
        let mut search = Search::new(&graph);
        (0..3).for_each(|root| search.run(root, &mut |visit| visits.push(visit)));
        let (back, [zero, one, two]) = (Visit::Back(Edge { from: 1, position: 0 }, 0), [0, 1, 2].map(Visit::Leave));
        assert_eq!(
            visits,
            [Visit::Enter(0, None), Visit::Enter(1, Some(0)), back, one, zero, Visit::Enter(2, None), two]
        );
    }
}
