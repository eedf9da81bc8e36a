//! Structured control flow.
//!
//! The specification defines constructs by dominance in the graph that also has an edge from each header to its merge
//! block and continue target. One pass down that dominator tree puts each block in its innermost construct. Each
//! branch is then judged by the constructs at its two ends, so that the whole check takes linear time.

mod branches;
mod constructs;
mod graph;

use opsmith_ir::__private::Dominators;
use opsmith_ir::View;

use self::constructs::Constructs;
pub(super) use self::graph::Graph;
use self::graph::Node;
use super::Checker;
use crate::enums::Capability;
use crate::ops::{Loop, Selection};

/// The checks of one function.
struct Flow<'a> {
    checker: &'a Checker<'a>,
    graph: &'a Graph,
}

/// What a depth-first search of the graph finds.
#[derive(Default)]
struct Search {
    /// The blocks that the entry leads to, each after those that it leads to but for back edges.
    postorder: Vec<Node>,
    /// For each loop's header, the one block that branches back to it.
    latches: Vec<Option<Node>>,
}

impl Checker<'_> {
    pub(super) fn check_control_flow(&self, graph: &mut Graph) {
        let (ir, survey) = (self.ir, self.survey);
        let is_flat =
            survey.all::<Selection>().map(View::id).chain(survey.all::<Loop>().map(View::id)).next().is_none();
        for function in &survey.functions {
            graph.fill(ir, ir.regions(function.op)[0], is_flat);
            if graph.nodes.len() > 1 {
                Flow { checker: self, graph }.check(self.features.has(Capability::Shader));
            }
        }
    }
}

impl Flow<'_> {
    /// Each stage relies on what the ones before it check, so the first to find a fault is the last to run.
    fn check(&self, must_be_structured: bool) -> Option<()> {
        let (graph, nodes) = (self.graph, 0..self.graph.nodes.len() as Node);
        let merged_by = self.stage(|| self.merge_blocks())?;
        if !must_be_structured {
            return None;
        }
        let search = self.stage(|| self.search())?;
        let edges: Vec<(Node, Node)> =
            nodes.flat_map(|from| graph.structural_successors(from).map(move |to| (from, to))).collect();
        let dominators = Dominators::new(graph.nodes.len(), 0, &edges);
        let constructs = self.stage(|| Constructs::new(self, &dominators, &merged_by))?;
        self.stage(|| self.check_branches(&constructs, &search, &merged_by))?;
        self.check_selections(&search);
        Some(())
    }

    fn stage<T>(&self, run: impl FnOnce() -> T) -> Option<T> {
        let before = self.checker.found.borrow().len();
        let outcome = run();
        (self.checker.found.borrow().len() == before).then_some(outcome)
    }

    /// For each merge block, its header.
    fn merge_blocks(&self) -> Vec<Option<Node>> {
        let mut merged_by = vec![None; self.graph.nodes.len()];
        for (node, header) in (0..).zip(&self.graph.nodes).filter_map(|(node, data)| Some((node, data.header?))) {
            if let Some(other) = merged_by[header.merge as usize].replace(node) {
                let (merge, other) = (self.name(header.merge), self.name(other));
                self.checker.fault(header.op, format!("{merge} is already the merge block of {other}"));
            }
        }
        merged_by
    }

    /// Finds the back edges, in unreachable code too, and checks that each loop has one.
    fn search(&self) -> Search {
        let (graph, count) = (self.graph, self.graph.nodes.len());
        let mut search = Search { postorder: Vec::with_capacity(count), latches: vec![None; count] };
        let (mut is_seen, mut is_open, mut path) = (vec![false; count], vec![false; count], Vec::new());
        for root in 0..count as Node {
            let mut next = Some(root).filter(|&root| !is_seen[root as usize]);
            loop {
                if let Some(node) = next.take() {
                    (is_seen[node as usize], is_open[node as usize]) = (true, true);
                    path.push((node, graph.structural_successors(node).enumerate()));
                }
                let Some((from, successors)) = path.last_mut() else { break };
                match successors.next() {
                    Some((_, to)) if !is_seen[to as usize] => next = Some(to),
                    Some((at, to)) if is_open[to as usize] && at < graph.successors(*from).len() => {
                        self.add_back_edge(&mut search, *from, to, root == 0);
                    }
                    Some(_) => {}
                    None => {
                        is_open[*from as usize] = false;
                        search.postorder.extend((root == 0).then_some(*from));
                        path.pop();
                    }
                }
            }
        }
        for &node in search.postorder.iter().filter(|&&node| search.latches[node as usize].is_none()) {
            if let Some(header) = graph.header(node).filter(|header| header.continue_target.is_some()) {
                self.checker
                    .fault(header.op, format!("{} heads a loop, but nothing branches back to it", self.name(node)));
            }
        }
        search
    }

    fn add_back_edge(&self, search: &mut Search, from: Node, to: Node, is_reachable: bool) {
        if self.graph.header(to).is_none_or(|header| header.continue_target.is_none()) {
            self.fault(from, format!("branches back to {}, which is not the header of a loop", self.name(to)));
        } else if let Some(other) =
            search.latches[to as usize].replace(from).filter(|&other| other != from && is_reachable)
        {
            self.fault(
                from,
                format!("branches back to {}, as {} does; a loop has one back edge", self.name(to), self.name(other)),
            );
        }
    }

    /// A branch that has a real choice must declare where its arms meet.
    fn check_selections(&self, search: &Search) {
        let (ir, graph) = (self.checker.ir, self.graph);
        let mut is_accounted = vec![false; graph.nodes.len()];
        for &node in search.postorder.iter().rev() {
            let (header, targets) = (graph.header(node), graph.successors(node));
            graph
                .structural_successors(node)
                .skip(targets.len())
                .for_each(|declared| is_accounted[declared as usize] = true);
            let is_switch = ir.is::<crate::ops::Switch>(graph.nodes[node as usize].end);
            if targets.len() > 1 || is_switch {
                let choices =
                    targets.iter().filter(|&&to| !std::mem::replace(&mut is_accounted[to as usize], true)).count();
                if (choices > 1 || is_switch) && header.is_none_or(|header| header.continue_target.is_some()) {
                    self.fault(node, "chooses between blocks, so it needs a selection's merge block".to_owned());
                }
            }
        }
    }

    /// "block ^then", or for one with no name its position in the function.
    fn name(&self, node: Node) -> String {
        match self.checker.ir.name(self.graph.nodes[node as usize].block).filter(|name| !name.is_empty()) {
            Some(name) => format!("block ^{}", name.escape_debug()),
            None => format!("block {node}"),
        }
    }

    /// Reports what the branch that ends `node` does wrong.
    fn fault(&self, node: Node, what: String) {
        self.checker.fault(self.graph.nodes[node as usize].end, format!("{} {what}", self.name(node)));
    }
}
