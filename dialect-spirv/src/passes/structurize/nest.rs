//! How the constructs of a region nest, and which of them can become regions.
//!
//! A construct goes by its header. It holds the blocks that the header dominates and the merge block does not, where
//! the [implied edges](Flow::implied) count too.

use opsmith_ir::flow::Dominators;
use opsmith_ir::{Attr, Ir, Op};

use super::Obstacle;
use super::flow::{Edge, Flow, MergeInstruction, Node};
use crate::ops::{Branch, LoopMerge};

/// SPIR-V's own limit, which text can hold too.
const MOST_LEVELS: usize = 1023;

pub(super) struct Nest<'a> {
    pub(super) flow: &'a Flow,
    tree: Dominators,
    /// By node: the innermost construct around it that it is not the header of, or the root.
    owners: Vec<Node>,
    /// By header: how many constructs hold it, its own included.
    depths: Vec<usize>,
    obstacles: Vec<Option<Obstacle>>,
    /// Like `owners`, but only of constructs that become regions.
    pub(super) homes: Vec<Node>,
    /// The branches to do away with, so that each continue construct is one block.
    pub(super) joins: Vec<Op>,
}

impl<'a> Nest<'a> {
    pub(super) fn new(ir: &Ir, flow: &'a Flow) -> Result<Self, Obstacle> {
        let (count, root) = (flow.facts.len(), flow.root());
        let mut nest = Nest {
            flow,
            tree: flow.dominators(flow.implied.iter().copied()),
            owners: vec![root; count],
            depths: vec![0; count],
            obstacles: vec![None; count],
            homes: vec![root; count],
            joins: Vec::new(),
        };
        let order: Vec<Node> = nest.top_down().collect();
        for &node in &order {
            let above = nest.tree.parent(node).unwrap_or(root);
            let is_inside = flow.facts[above].instruction.is_some_and(|instruction| instruction.merge != node);
            nest.owners[node] = if is_inside { above } else { nest.owners[above] };
            nest.depths[node] = nest.depths[nest.owners[node]] + 1;
        }
        let mut exits = nest.exits()?;
        for &header in order.iter().rev() {
            let Some(instruction) = flow.facts[header].instruction else { continue };
            let exit = exits[header].filter(|&(depth, _)| depth < nest.depths[header]);
            let outer = &mut exits[nest.owners[header]];
            *outer = farther(*outer, exit);
            nest.obstacles[header] = match exit {
                Some((_, branch)) => {
                    Some(Obstacle("a branch leaves it for a block other than its merge block", branch))
                }
                None => nest.check(ir, header, instruction).err(),
            };
        }
        for &node in &order {
            let owner = nest.owners[node];
            nest.homes[node] = if nest.region_at(owner).is_some() { owner } else { nest.homes[owner] };
        }
        Ok(nest)
    }

    /// Every block, after those that dominate it.
    pub(super) fn top_down(&self) -> impl Iterator<Item = Node> {
        self.tree.subtree(self.flow.root())[1..].iter().copied()
    }

    pub(super) fn obstacle(&self, header: Node) -> Option<Obstacle> {
        self.obstacles[header]
    }

    /// The merge instruction of `node`, if it heads a construct that becomes a region.
    pub(super) fn region_at(&self, node: Node) -> Option<MergeInstruction> {
        self.flow.facts[node].instruction.filter(|_| self.obstacles[node].is_none())
    }

    /// Whether `node` is in the construct of `header`. The root holds everything.
    pub(super) fn holds(&self, header: Node, node: Node) -> bool {
        let is_past = |it: MergeInstruction| self.dominates(header, it.merge) && self.dominates(it.merge, node);
        self.dominates(header, node) && !self.flow.facts[header].instruction.is_some_and(is_past)
    }

    /// The construct whose region `node` can end as it is, since only that construct leads to it.
    pub(super) fn ended_by(&self, node: Node) -> Option<Node> {
        let facts = &self.flow.facts[node];
        let is_free = facts.continue_of.is_none() && !self.flow.is_loop_header(node);
        let header = facts.merge_of.filter(|&header| is_free && self.region_at(header).is_some())?;
        facts.incoming.iter().all(|edge| self.holds(header, edge.from)).then_some(header)
    }

    /// Whether the loop or the ops of `node` may take the place of the branch `edge`, if that is the only way to them.
    pub(super) fn can_join(&self, ir: &Ir, edge: Edge, node: Node) -> bool {
        let (source, target) = (&self.flow.facts[edge.from], &self.flow.facts[node]);
        let is_named = target.continue_of.is_some() || target.merge_of.is_some_and(|it| self.region_at(it).is_none());
        ir.is::<Branch>(edge.branch) && source.instruction.is_none() && !source.is_fixed && !is_named
    }

    fn dominates(&self, above: Node, below: Node) -> bool {
        self.tree.dominates(above, below)
    }

    /// By header: of the ops directly in its construct, the one that leads farthest out, and the depth that it reaches.
    fn exits(&self) -> Result<Vec<Option<(usize, Op)>>, Obstacle> {
        let mut exits = vec![None; self.owners.len()];
        let mut note = |from: Node, construct: Node, kept: Node, op: Op| {
            exits[construct] = farther(exits[construct], Some((self.depths[kept], op)));
            if self.holds(kept, from) { Ok(()) } else { Err(Obstacle("a construct is entered past its header", op)) }
        };
        for (to, facts) in self.flow.facts.iter().enumerate() {
            // A construct's own merge block and, for a loop, its header are within its reach.
            let own = [facts.merge_of, self.flow.is_loop_header(to).then_some(to)];
            for &Edge { from, branch, .. } in &facts.incoming {
                let kept = own.into_iter().flatten().find(|&header| self.holds(header, from));
                let construct = if self.flow.facts[from].instruction.is_some() { from } else { self.owners[from] };
                note(from, construct, kept.unwrap_or(self.owners[to]), branch)?;
            }
            if let Some(MergeInstruction { op, merge, continue_target }) = facts.instruction {
                for named in [merge].into_iter().chain(continue_target) {
                    note(to, self.owners[to], self.owners[named], op)?;
                }
            }
        }
        Ok(exits)
    }

    /// Whether a construct that no branch leaves has the shape of a region. All that it dominates are settled.
    fn check(&mut self, ir: &Ir, header: Node, instruction: MergeInstruction) -> Result<(), Obstacle> {
        let require = |holds: bool, reason| if holds { Ok(()) } else { Err(Obstacle(reason, instruction.op)) };
        let facts = &self.flow.facts[header];
        require(self.dominates(header, instruction.merge), "its merge block is also reached from outside")?;
        require(!facts.is_fixed, "its header belongs to the region around it")?;
        require(self.depths[header] <= MOST_LEVELS, "it is nested more than 1023 deep")?;
        let Some(target) = instruction.continue_target else { return Ok(()) };
        let has_ids = ir.cast::<LoopMerge>(instruction.op).is_some() && !ir.operands(instruction.op).is_empty();
        require(!has_ids, "its control has parameters that are ids")?;
        require(header != 0, "its header is the entry block")?;
        let latches: Vec<Node> = facts.incoming.iter().map(|it| it.from).filter(|&it| self.holds(header, it)).collect();
        require(!latches.is_empty(), "no branch goes back to its header")?;
        if target == header {
            return Ok(());
        }
        require(self.owners[target] == header, "its continue target is outside it")?;
        require(latches.iter().all(|&it| it == latches[0]), "several blocks go back to its header")?;
        let joins = self.straight_line(ir, target, latches[0]);
        require(joins.is_some(), "its continue construct does not fit in one block")?;
        self.joins.extend(joins.into_iter().flatten());
        Ok(())
    }

    /// If the way from `node` to `last` can be one block, with regions in it, the branches that have to go for that.
    fn straight_line(&self, ir: &Ir, mut node: Node, last: Node) -> Option<Vec<Op>> {
        let mut joins = Vec::new();
        while node != last || self.flow.facts[node].instruction.is_some() {
            let next = match self.flow.facts[node].instruction {
                Some(_) => self.region_at(node)?.merge,
                None => *self.flow.branches.graph().successors(node).first()?,
            };
            let (facts, is_loop) = (&self.flow.facts[next], self.flow.is_loop_header(next));
            let mut entries = facts.incoming.iter().filter(|edge| !(is_loop && self.holds(next, edge.from)));
            if facts.continue_of.is_some() || next == node || !self.dominates(node, next) {
                return None;
            }
            if self.region_at(node).is_some() {
                entries.all(|edge| self.holds(node, edge.from)).then_some(())?;
            } else {
                let only = entries.next().filter(|&&edge| entries.next().is_none() && self.can_join(ir, edge, next))?;
                if !is_loop {
                    // Joining would lose the names and decorations of the block and its arguments.
                    let block = self.flow.blocks()[next];
                    let mut notes = ir.arguments(block).iter().map(|&it| ir.attrs(it)).chain([ir.attrs(block)]);
                    joins.push(notes.all(|notes| notes == Attr::EMPTY).then_some(only.branch)?);
                }
            }
            node = next;
        }
        Some(joins)
    }
}

fn farther(first: Option<(usize, Op)>, second: Option<(usize, Op)>) -> Option<(usize, Op)> {
    first.into_iter().chain(second).min_by_key(|&(depth, _)| depth)
}
