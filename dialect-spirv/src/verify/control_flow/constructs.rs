//! The tree of a function's constructs, and the place of each block in it.

use opsmith_ir::flow::{Dominators, Node};

use super::Flow;
use crate::Limit;
use crate::ops::Switch;

/// The position of a construct in [`Constructs::list`].
pub(super) type Id = usize;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

#[derive(Clone, Copy)]
pub(super) struct Construct {
    pub(super) kind: Kind,
    /// The block that it starts with.
    pub(super) entry: Node,
    /// The block that declares it. For a case or a continue construct, that is not its entry.
    pub(super) header: Node,
    /// The header of the innermost loop whose body it is, or is in, unless a continue construct is nearer.
    pub(super) in_loop: Option<Node>,
    /// The header of the innermost switch that it is or is in, unless a loop is nearer.
    pub(super) in_switch: Option<Node>,
    /// The header of the innermost loop whose continue construct it is or is in.
    pub(super) in_continue: Option<Node>,
    depth: u32,
}

pub(super) struct Constructs {
    pub(super) list: Vec<Construct>,
    /// For each reachable block, the innermost construct that holds it and that it does not start.
    pub(super) outer: Vec<Id>,
    /// The case or continue construct that it starts, or else the same as `outer`.
    pub(super) started: Vec<Id>,
    /// The construct that it is the header of, or else the same as `started`.
    pub(super) inner: Vec<Id>,
}

impl Constructs {
    /// `merged_by` gives each merge block's header.
    pub(super) fn new(flow: &Flow<'_>, dominators: &Dominators, merged_by: &[Option<Node>]) -> Self {
        let (graph, count) = (flow.graph, flow.graph.nodes.len());
        let whole = Construct {
            kind: Kind::Function,
            entry: 0,
            header: 0,
            in_loop: None,
            in_switch: None,
            in_continue: None,
            depth: 0,
        };
        let mut tree =
            Constructs { list: vec![whole], outer: vec![0; count], started: vec![0; count], inner: vec![0; count] };
        let mut is_case = vec![false; count];
        for &node in dominators.subtree(0) {
            let at = node;
            if let Some(parent) = dominators.parent(node) {
                let is_merge = merged_by[at] == Some(parent);
                let outer = if is_merge { tree.started[parent] } else { tree.inner[parent] };
                tree.outer[at] = outer;
                tree.started[at] = match graph.header(parent).and_then(|header| header.continue_target) {
                    Some(target) if target == node => tree.add(Kind::Continue, node, parent, outer),
                    _ if is_case[at] && !is_merge => tree.add(Kind::Case, node, parent, outer),
                    _ => outer,
                };
            }
            tree.inner[at] = tree.started[at];
            let Some(header) = graph.header(node) else { continue };
            let is_switch = flow.checker.ir.is::<Switch>(graph.nodes[at].end);
            let kind = if header.continue_target.is_some() {
                Kind::Loop
            } else if is_switch {
                Kind::Switch
            } else {
                Kind::Selection
            };
            tree.inner[at] = tree.add(kind, node, node, tree.started[at]);

            let mut owned = vec![(header.merge, "merge block")];
            if let Some(target) = header.continue_target
                && target != node
            {
                owned.push((target, "continue target"));
            }
            for &case in graph.successors(node) {
                if is_switch && case != header.merge {
                    is_case[case] = true;
                    owned.push((case, "case"));
                }
            }
            if let Some(&(stray, role)) = owned.iter().find(|&&(block, _)| dominators.parent(block) != Some(node)) {
                let (own, stray) = (flow.name(node), flow.name(stray));
                flow.checker.fault(
                    header.op,
                    format!("{stray} is the {role} of {own}, but can be reached without passing through it"),
                );
            } else if tree.list[tree.inner[at]].depth as usize - 1 == flow.checker.env.limit(Limit::ControlFlowDepth) {
                let most = flow.checker.env.limit(Limit::ControlFlowDepth);
                flow.checker.fault(header.op, format!("control flow is nested more than {most} deep"));
            }
        }
        tree
    }

    fn add(&mut self, kind: Kind, entry: Node, header: Node, parent: Id) -> Id {
        let mut construct = Construct { kind, entry, header, ..self.list[parent] };
        match kind {
            Kind::Loop => (construct.in_loop, construct.in_switch) = (Some(header), None),
            Kind::Continue => (construct.in_loop, construct.in_continue) = (None, Some(header)),
            Kind::Switch => construct.in_switch = Some(header),
            _ => {}
        }
        construct.depth += u32::from(entry == header);
        self.list.push(construct);
        self.list.len() - 1
    }
}

impl Construct {
    pub(super) fn in_words(&self, flow: &Flow<'_>) -> String {
        let noun = match self.kind {
            Kind::Function => return "the function's outermost blocks".to_owned(),
            Kind::Selection => "selection",
            Kind::Switch => "switch",
            Kind::Case => "case",
            Kind::Loop => "loop",
            Kind::Continue => "continue construct",
        };
        format!("the {noun} that starts at {}", flow.name(self.entry))
    }
}
