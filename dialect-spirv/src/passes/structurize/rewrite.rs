//! Moves the blocks of each construct into its region.

use opsmith_ir::{Attr, Block, Draft, Ir, Op, Region, Value, View};

use super::flow::{Edge, MergeInstruction, Node};
use super::nest::Nest;
use super::values::Passed;
use crate::ops::{Branch, Loop, Merge, Selection};

struct Rewriter<'a> {
    ir: &'a mut Ir,
    nest: &'a Nest<'a>,
    /// By node, the branches that lead to it now. Those that were added come from the root.
    incoming: Vec<Vec<Edge>>,
}

/// `results` has, by header, what each region must give.
pub(super) fn make_regions(ir: &mut Ir, nest: &Nest<'_>, results: Vec<Vec<Passed>>) {
    let mut members = vec![Vec::new(); nest.homes.len()];
    (0..nest.flow.root()).for_each(|node| members[nest.homes[node]].push(node));
    let incoming = nest.flow.facts.iter().map(|facts| facts.incoming.clone()).collect();
    let mut rewriter = Rewriter { ir, nest, incoming };
    // Each region takes the headers and merge blocks of those inside it, which then take their own blocks from there.
    for header in nest.top_down() {
        if let Some(instruction) = nest.region_at(header) {
            rewriter.make_region(header, instruction, &members[header], &results[header]);
        }
    }
    nest.joins.iter().for_each(|&branch| rewriter.join(branch));
}

impl Rewriter<'_> {
    fn make_region(&mut self, header: Node, instruction: MergeInstruction, members: &[Node], results: &[Passed]) {
        let (blocks, op) = (self.nest.flow.blocks(), instruction.op);
        let kind = if instruction.continue_target.is_some() { Loop::DESCRIPTOR } else { Selection::DESCRIPTOR };
        let (mut draft, region) = (Draft::new(kind, self.ir.location(op)), self.ir.create_region());
        draft.regions.push(region);
        draft.attrs = self.ir.attrs(op);
        for (field, attribute) in kind.attributes().iter().enumerate() {
            let source = self.ir.descriptor(op).attribute_index(attribute.name);
            draft.set_property(field, source.and_then(|source| self.ir.property(op, source)));
        }

        let first = match instruction.continue_target {
            Some(_) => self.loop_entry(header, op),
            None => self.ir.next_op(op).expect("a merge instruction stands before a branch"),
        };
        let holder = self.ir.parent_block(first).expect("the branch is in a block");
        let entry = self.ir.append_block(region);
        self.ir.move_op(first, entry, None);
        let inner = instruction.continue_target.map(|_| header).into_iter().chain(members.iter().copied());
        inner.for_each(|node| self.ir.move_block(blocks[node], region, None));
        if let Some(target) = instruction.continue_target {
            // MLIR wants a continue block that is not the header.
            let latch = if target == header { self.latch(header, region, op) } else { blocks[target] };
            self.ir.move_block(latch, region, None);
        }
        self.finish(header, instruction, draft, holder, results);
        self.ir.erase(op);
    }

    /// The one branch into the loop at `header`, which ends the block where the loop is to stand.
    fn loop_entry(&mut self, header: Node, near: Op) -> Op {
        let (flow, entries) = (self.nest.flow, self.edges_to(header, header, false));
        if let [only] = entries[..]
            && self.nest.can_join(self.ir, only, header)
        {
            return only.branch;
        }
        let (block, facts) = (flow.blocks()[header], &flow.facts[header]);
        let front = self.intercept(block, &entries);
        let region = self.ir.parent_region(block).expect("the header is in a region");
        self.ir.move_block(front, region, Some(block));
        for (namer, field) in [(facts.merge_of, "merge_block"), (facts.continue_of, "continue_target")] {
            let flat = namer.filter(|&it| self.nest.region_at(it).is_none()).and_then(|it| flow.facts[it].instruction);
            if let Some((op, field)) =
                flat.and_then(|it| Some(it.op).zip(self.ir.descriptor(it.op).attribute_index(field)))
            {
                self.ir.set_property(op, field, Attr::from(front));
            }
        }
        let passed = self.ir.arguments(front).to_vec();
        self.branch(front, block, &passed, near)
    }

    /// A new block through which every branch back to `header` goes.
    fn latch(&mut self, header: Node, region: Region, near: Op) -> Block {
        let block = self.nest.flow.blocks()[header];
        let latch = self.intercept(block, &self.edges_to(header, header, true));
        self.ir.move_block(latch, region, None);
        let passed = self.ir.arguments(latch).to_vec();
        self.branch(latch, block, &passed, near);
        latch
    }

    /// Ends the region, puts its op at the end of `holder`, and lets the code of the merge block follow.
    fn finish(
        &mut self,
        header: Node,
        instruction: MergeInstruction,
        mut draft: Draft,
        holder: Block,
        given: &[Passed],
    ) {
        let (merge, block) = (instruction.merge, self.nest.flow.blocks()[instruction.merge]);
        let is_shared = self.nest.ended_by(merge).is_none();
        let last = if is_shared { self.intercept(block, &self.edges_to(merge, header, true)) } else { block };
        self.ir.move_block(last, draft.regions[0], None);

        let mut end = Draft::new(Merge::DESCRIPTOR, draft.location);
        let forwarded = if is_shared { self.ir.arguments(last) } else { &[] };
        let values: Vec<Value> = given.iter().map(|passed| passed.inner).chain(forwarded.iter().copied()).collect();
        end.set_operand_field(0, &values);
        draft.result_types.extend(values.iter().map(|&value| self.ir.value_type(value)));
        draft.reserved_results.extend(given.iter().map(|passed| passed.outer));
        let (construct, end) = (self.ir.create_op(&draft), self.ir.create_op(&end));
        self.ir.move_op(construct, holder, None);
        if is_shared {
            let arguments = self.ir.results(construct)[given.len()..].to_vec();
            let branch = self.branch(holder, block, &arguments, construct);
            self.incoming[merge] = self.edges_to(merge, header, false);
            self.incoming[merge].push(Edge { from: self.nest.flow.root(), branch, position: 0 });
        } else if let Some(first) = self.ir.first_op(block) {
            self.ir.move_tail(first, holder);
        }
        self.ir.move_op(end, last, None);
    }

    /// Puts the ops of the block that `branch` alone leads to in its place.
    fn join(&mut self, branch: Op) {
        let (target, ir) = (self.ir.successors(branch)[0], &mut *self.ir);
        let (Some(holder), Some(first)) = (ir.parent_block(branch), ir.first_op(target)) else { return };
        for position in 0..ir.arguments(target).len() {
            ir.replace_uses(ir.arguments(target)[position], ir.successor_arguments(branch, 0)[position]);
        }
        ir.erase(branch);
        ir.move_tail(first, holder);
        ir.erase_block(target);
    }

    /// The branches to `node` from inside the construct of `header`, or from outside it.
    fn edges_to(&self, node: Node, header: Node, inside: bool) -> Vec<Edge> {
        self.incoming[node].iter().copied().filter(|edge| self.nest.holds(header, edge.from) == inside).collect()
    }

    /// A new block with arguments like those of `target`, which `edges` now lead to.
    fn intercept(&mut self, target: Block, edges: &[Edge]) -> Block {
        let block = self.ir.create_block();
        for argument in self.ir.arguments(target).to_vec() {
            self.ir.add_argument(block, self.ir.value_type(argument));
        }
        edges.iter().for_each(|edge| self.ir.set_successor(edge.branch, edge.position, block));
        block
    }

    fn branch(&mut self, from: Block, to: Block, arguments: &[Value], near: Op) -> Op {
        let mut draft = Draft::new(Branch::DESCRIPTOR, self.ir.location(near));
        draft.add_successor(to, arguments);
        let branch = self.ir.create_op(&draft);
        self.ir.move_op(branch, from, None);
        branch
    }
}
