//! Structured control flow.
//!
//! The specification defines constructs by dominance in the graph that also has an edge from each header to its merge
//! block and continue target. One pass down that dominator tree puts each block in its innermost construct. Each
//! branch is then judged by the constructs at its two ends, so that the whole check takes linear time.

mod branches;
mod constructs;
mod graph;

use opsmith_ir::flow::{self, Dominators, Node, Visit};

use self::constructs::Constructs;
pub(super) use self::graph::FlatFunction;
use self::graph::Header;
use super::Checker;
use crate::enums::Capability;

/// The checks of one function.
struct Flow<'a> {
    checker: &'a Checker<'a>,
    graph: &'a FlatFunction,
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
    pub(super) fn check_control_flow(&self, graph: &mut FlatFunction) {
        let (ir, survey) = (self.ir, self.survey);
        for (position, function) in survey.functions.iter().enumerate() {
            graph.fill(ir, ir.regions(function.op)[0]);
            if graph.nodes.len() > 1 {
                let flow = Flow { checker: self, graph };
                flow.check(self.features.has(Capability::Shader));
                if self.entries.reaching(position).any(|entry| entry.stage.reconverges) {
                    flow.check_joins();
                }
            }
        }
    }
}

impl Flow<'_> {
    /// Each stage relies on what the ones before it check, so the first to find a fault is the last to run.
    fn check(&self, must_be_structured: bool) -> Option<()> {
        let merged_by = self.stage(|| self.merge_blocks())?;
        if !must_be_structured {
            return None;
        }
        let search = self.stage(|| self.search())?;
        let dominators = Dominators::new(&self.graph.structure, 0);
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
            if let Some(other) = merged_by[header.merge].replace(node) {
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
        let mut depth_first = flow::Search::new(&graph.structure);
        for root in 0..count {
            depth_first.run(root, &mut |visit| match visit {
                Visit::Back(edge, to) if edge.position < graph.successors(edge.from).len() => {
                    self.add_back_edge(&mut search, edge.from, to, root == 0);
                }
                Visit::Leave(node) if root == 0 => search.postorder.push(node),
                _ => {}
            });
        }
        for &node in &search.postorder {
            if search.latches[node].is_none()
                && let Some(header) = graph.header(node).filter(|header| header.continue_target.is_some())
            {
                self.checker
                    .fault(header.op, format!("{} heads a loop, but nothing branches back to it", self.name(node)));
            }
        }
        search
    }

    fn add_back_edge(&self, search: &mut Search, from: Node, to: Node, is_reachable: bool) {
        if self.graph.header(to).is_none_or(|header| header.continue_target.is_none()) {
            self.fault(from, format!("branches back to {}, which is not the header of a loop", self.name(to)));
        } else if let Some(other) = search.latches[to].replace(from).filter(|&other| other != from && is_reachable) {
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
            for declared in header.into_iter().flat_map(Header::blocks) {
                is_accounted[declared] = true;
            }
            let is_switch = ir.is::<crate::ops::Switch>(graph.nodes[node].end);
            if targets.len() > 1 || is_switch {
                let mut choices = 0;
                for &to in targets {
                    choices += usize::from(!std::mem::replace(&mut is_accounted[to], true));
                }
                if (choices > 1 || is_switch) && header.is_none_or(|header| header.continue_target.is_some()) {
                    self.fault(node, "chooses between blocks, so it needs a selection's merge block".to_owned());
                }
            }
        }
    }

    /// Under maximal reconvergence, paths meet only at blocks that a header or a switch declares.
    fn check_joins(&self) {
        let (ir, graph) = (self.checker.ir, self.graph);
        let (mut is_declared, mut reached_from) = (vec![false; graph.nodes.len()], vec![None; graph.nodes.len()]);
        for (node, data) in graph.nodes.iter().enumerate() {
            if let Some(header) = data.header {
                for block in header.blocks() {
                    is_declared[block] = true;
                }
                is_declared[node] |= header.continue_target.is_some();
            }
            if ir.is::<crate::ops::Switch>(data.end) {
                for &case in graph.successors(node) {
                    is_declared[case] = true;
                }
            }
        }
        for node in 0..graph.nodes.len() {
            for &to in graph.successors(node) {
                if is_declared[to] {
                    continue;
                }
                if let Some(other) = reached_from[to].replace(node).filter(|&other| other != node) {
                    let (to, other) = (self.name(to), self.name(other));
                    let rule = "under maximal reconvergence, paths meet only where a construct declares it";
                    self.fault(node, format!("branches to {to}, as {other} does; {rule}"));
                }
            }
        }
    }

    /// "block ^then", or for one with no name its position in the function.
    fn name(&self, node: Node) -> String {
        match self.checker.ir.name(self.graph.nodes[node].block).filter(|name| !name.is_empty()) {
            Some(name) => format!("block ^{}", name.escape_debug()),
            None => format!("block {node}"),
        }
    }

    /// Reports what the branch that ends `node` does wrong.
    fn fault(&self, node: Node, what: String) {
        self.checker.fault(self.graph.nodes[node].end, format!("{} {what}", self.name(node)));
    }
}
