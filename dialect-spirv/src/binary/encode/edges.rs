//! The values that branches pass to blocks, as phis.
//!
//! A phi has one value for each block that leads to it, but one branch of the IR may pass a block several sets of
//! values. Those edges then need blocks of their own, in a shape that structured control flow allows.

use opsmith_ir::{Block, Diagnostic, ErrorKind, Op};
use opsmith_lean::{Collection, LeanMap, LeanSet};
use smallvec::SmallVec;

use super::Encoder;
use crate::binary::{MAX_WORDS, Result, fault, opcode};
use crate::ops::{BranchConditional, LoopMerge, SelectionMerge, Switch};

/// The edges of one function that pass values.
#[derive(Default)]
pub(super) struct Edges {
    by_target: LeanMap<Block, SmallVec<[Edge; 2]>>,
    /// The branches, with their targets, whose values a selection before them has chosen.
    chosen: LeanSet<(Op, Block)>,
    /// The blocks to put after the current branch, each a label and the label that it branches to.
    detours: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct Edge {
    parent: u32,
    branch: Op,
    position: usize,
    /// The first of the consecutive ids that stand for the branch's own values.
    chosen: Option<u32>,
}

impl Encoder<'_> {
    /// The label that the current op goes to for its successor at `position`.
    pub(super) fn branch_to(&mut self, position: usize) -> u32 {
        let (ir, branch) = (self.ir, self.op);
        let target = ir.successors(branch)[position];
        let label = self.label_id(target);
        if ir.arguments(target).is_empty() || self.body.edges.chosen.contains(&(branch, target)) {
            return label;
        }
        let mut edge = Edge { parent: self.body.label, branch, position, chosen: None };
        let edges = self.body.edges.by_target.entry(target).or_default();
        let arguments = ir.successor_arguments(branch, position);
        match edges.last().filter(|earlier| earlier.branch == branch) {
            Some(earlier) if ir.successor_arguments(branch, earlier.position) == arguments => edge = *earlier,
            Some(_) => {
                (edge.parent, self.next_id) = (self.next_id, self.next_id + 1);
                self.body.edges.detours.push((edge.parent, label));
                edges.push(edge);
            }
            None => edges.push(edge),
        }
        if edge.parent == self.body.label { label } else { edge.parent }
    }

    pub(super) fn write_detours(&mut self) {
        while let Some((label, target)) = self.body.edges.detours.pop() {
            self.write_jump(label, target);
        }
    }

    fn write_jump(&mut self, label: u32, target: u32) {
        self.short(opcode::LABEL, &[label]);
        self.short(opcode::BRANCH, &[target]);
    }

    /// If `op` starts the end of a block, chooses first among the values that its branch passes to one target, where a
    /// detour would not be structured. Says whether that leaves nothing of `op` to write.
    #[inline]
    pub(super) fn choose_arguments(&mut self, op: Op, is_header: bool) -> Result<bool> {
        let ir = self.ir;
        let branch = if ir.is::<SelectionMerge>(op) { ir.next_op(op).unwrap_or(op) } else { op };
        if ir.successors(branch).len() < 2 || ir.operands(branch).len() == ir.field_operands(branch).len() {
            return Ok(false);
        }
        let previous = ir.previous_op(branch);
        let is_header = is_header || previous.is_some_and(|op| ir.is::<SelectionMerge>(op) || ir.is::<LoopMerge>(op));
        let is_conditional = ir.is::<BranchConditional>(branch);
        let is_done = op == branch && previous.is_some_and(|op| ir.is::<SelectionMerge>(op));
        if is_done || !(ir.is::<Switch>(branch) || is_conditional && !is_header) {
            return Ok(false);
        }
        let mut chosen = Vec::new();
        for positions in self.conflicts(branch) {
            chosen.push((positions[0], self.write_choice(branch, &positions)?));
        }
        for &(position, first) in &chosen {
            let (target, parent) = (ir.successors(branch)[position], self.body.label);
            let edge = Edge { parent, branch, position, chosen: Some(first) };
            self.body.edges.by_target.entry(target).or_default().push(edge);
            self.body.edges.chosen.insert((branch, target));
        }
        // From SPIR-V 1.6 on, a conditional branch cannot name one block twice.
        let is_settled = is_conditional && !chosen.is_empty();
        if is_settled {
            let target = self.label_id(ir.successors(branch)[0]);
            self.short(opcode::BRANCH, &[target]);
            self.refuse_notes(branch)?;
        }
        Ok(is_settled)
    }

    /// For each target that `branch` passes different values to: its first position, and those that differ from that.
    fn conflicts(&self, branch: Op) -> Vec<Vec<usize>> {
        let (ir, mut lists) = (self.ir, Vec::<Vec<usize>>::new());
        let mut firsts = LeanMap::<Block, (usize, Option<usize>)>::default();
        // The two targets of most branches differ, which needs no table.
        let targets = Some(ir.successors(branch)).filter(|targets| !matches!(targets, [one, other] if one != other));
        for (position, &target) in targets.unwrap_or_default().iter().enumerate() {
            let (first, list) = firsts.entry(target).or_insert((position, None));
            if ir.successor_arguments(branch, position) != ir.successor_arguments(branch, *first) {
                let list = *list.get_or_insert_with(|| {
                    lists.push(vec![*first]);
                    lists.len() - 1
                });
                lists[list].push(position);
            }
        }
        lists
    }

    /// Writes a selection on the condition of `branch`, whose phis hold what it passes at whichever of `positions` it
    /// would take, or else at the first. Gives the id of the first phi, and leaves the merge block open.
    #[cold]
    fn write_choice(&mut self, branch: Op, positions: &[usize]) -> Result<u32> {
        let (ir, join) = (self.ir, self.new_id());
        let mut parents = vec![self.body.label];
        parents.add_all(positions[1..].iter().map(|_| self.new_id()));
        self.short(opcode::SELECTION_MERGE, &[join, 0]);
        let start = self.begin(ir.cast::<Switch>(branch).map_or(opcode::BRANCH_CONDITIONAL, |_| opcode::SWITCH));
        self.value(ir.operands(branch)[0])?;
        self.word(join);
        for (&position, &label) in positions.iter().zip(&parents).skip(1) {
            ir.cast(branch).into_iter().try_for_each(|switch| self.case(switch, position))?;
            self.word(label);
        }
        self.end(start)?;
        for &label in &parents[1..] {
            self.write_jump(label, join);
        }
        self.short(opcode::LABEL, &[join]);
        self.body.label = join;

        let (first, arguments) = (self.next_id, ir.arguments(ir.successors(branch)[positions[0]]));
        self.next_id += arguments.len() as u32;
        for (index, &argument) in arguments.iter().enumerate() {
            let phi = self.begin(opcode::PHI);
            self.ty(ir.value_type(argument))?;
            self.word(first + index as u32);
            for (&position, &parent) in positions.iter().zip(&parents) {
                self.write_pair(Edge { parent, branch, position, chosen: None }, index)?;
            }
            self.end(phi)?;
        }
        Ok(first)
    }

    /// Writes the literal for the successor of `switch` at `position`.
    pub(super) fn case(&mut self, switch: Switch, position: usize) -> Result {
        let (ir, ty) = (self.ir, self.ir.value_type(switch.selector(self.ir)));
        // Text spells a wide case in a few bytes, so this cannot wait until all are written.
        let width = ir.bit_width(ty).unwrap_or(0);
        if width > 64 && position * width.div_ceil(32) as usize > MAX_WORDS {
            let message = format!("an instruction may have at most {MAX_WORDS} words, but these cases need more");
            return Err(Diagnostic::new(ErrorKind::Limit, message));
        }
        let literal = switch.literal(ir, position - 1);
        self.number_attr(ty, literal.ok_or_else(|| fault("a switch must have one literal for each case"))?)
    }

    /// Writes the phi for the argument of `block` at `index`.
    pub(super) fn write_phi(&mut self, edges: &Edges, block: Block, index: usize) -> Result {
        let (argument, phi) = (self.ir.arguments(block)[index], self.begin(opcode::PHI));
        self.ty(self.ir.value_type(argument))?;
        self.value(argument)?;
        for &edge in edges.by_target.get(&block).into_iter().flatten() {
            self.op = edge.branch;
            self.write_pair(edge, index)?;
        }
        self.end(phi)
    }

    fn write_pair(&mut self, edge: Edge, index: usize) -> Result {
        match (edge.chosen, self.ir.successor_arguments(edge.branch, edge.position).get(index)) {
            (Some(first), _) => self.word(first + index as u32),
            (None, Some(&value)) => self.value(value)?,
            (None, None) => return Err(fault("passes too few values to a block")),
        }
        self.word(edge.parent);
        Ok(())
    }
}
