//! Guesses which id of one module stands for which of the other. A bad guess makes a diff longer, and never wrong.

use std::collections::VecDeque;
use std::ops::Range;

use opsmith_spirv::__private::opcode;
use rustc_hash::FxHashMap;

use super::hunks::hunks;
use super::side::{Side, hash};

/// What two units must share to be paired, from the most to the least.
#[derive(Clone, Copy)]
enum Likeness {
    /// All that they are, their users, and the ids in them that are paired.
    Context,
    Content,
    Name,
    /// All but names and decorations.
    Bare,
    Decorations,
    /// For what has no result, such as an entry point, its literals.
    Literals,
    /// Both are functions.
    Body,
}

/// How many twins are tried for one that agrees with the pairs so far.
const MOST_CANDIDATES: usize = 64;

struct Pairing<'s, 'a> {
    sides: &'s mut [Side<'a>; 2],
    is_paired: [Vec<bool>; 2],
    /// Pairs of units whose ids have yet to be paired.
    pending: VecDeque<[usize; 2]>,
}

/// Sets the partners of nodes.
pub(super) fn pair(sides: &mut [Side; 2]) {
    use Likeness::{Bare, Body, Content, Context, Decorations, Literals, Name};

    let is_paired = [0, 1].map(|side| vec![false; sides[side].units.len()]);
    let mut pairing = Pairing { sides, is_paired, pending: VecDeque::new() };
    for likeness in [Context, Context, Content, Name, Bare, Literals, Decorations, Context] {
        pairing.pair_unique(likeness);
    }
    for likeness in [Context, Content, Bare, Body] {
        pairing.pair_twins(likeness);
    }
}

impl Pairing<'_, '_> {
    /// The same number for a paired node and its partner.
    fn identity(&self, side: usize, node: usize) -> Option<usize> {
        self.sides[side].nodes[node].partner.map(|partner| if side == 0 { node } else { partner })
    }

    /// The units that are not paired yet, with their keys.
    fn keys(&self, side: usize, likeness: Likeness) -> Vec<(u64, usize)> {
        let of = &self.sides[side];
        let key = |unit: usize| {
            let (own, head) = (&of.units[unit], of.head(unit));
            let (node, code) = (head.result.map(|node| &of.nodes[node]), head.instruction.opcode());
            match likeness {
                Likeness::Context => {
                    let paired = of.used_by(unit).fold(0, |sum, node| hash((sum, self.identity(side, node))));
                    Some(hash((own.full, node.map(|node| node.users), paired)))
                }
                Likeness::Content => Some(own.full),
                Likeness::Name => node.filter(|node| node.name != 0).map(|node| hash((code, node.name))),
                Likeness::Bare => node.map(|_| own.bare),
                Likeness::Decorations => node.filter(|node| node.notes != 0).map(|node| hash((code, node.notes))),
                Likeness::Literals => Some(head.literals).filter(|_| head.instruction.section() == Some("entry_point")),
                Likeness::Body => own.is_body.then_some(code.into()),
            }
        };
        (0..of.units.len())
            .filter(|&unit| !self.is_paired[side][unit])
            .filter_map(|unit| Some((key(unit)?, unit)))
            .collect()
    }

    fn by_key(keys: &[(u64, usize)]) -> FxHashMap<u64, Vec<usize>> {
        let mut groups: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        keys.iter().for_each(|&(key, unit)| groups.entry(key).or_default().push(unit));
        groups
    }

    /// Pairs the units that are alone with their key on both sides.
    fn pair_unique(&mut self, likeness: Likeness) {
        let keys = [0, 1].map(|side| self.keys(side, likeness));
        let [left, right] = keys.each_ref().map(|keys| Self::by_key(keys));
        for &(key, unit) in &keys[0] {
            if let (1, Some(&[other])) = (left[&key].len(), right.get(&key).map(Vec::as_slice)) {
                self.pair_units([unit, other]);
            }
        }
        self.settle();
    }

    /// Pairs those that share a key in any way, users before what they use.
    fn pair_twins(&mut self, likeness: Likeness) {
        let mut right = Self::by_key(&self.keys(1, likeness));
        for (key, unit) in self.keys(0, likeness).into_iter().rev() {
            let Some(twins) = right.get_mut(&key).filter(|_| !self.is_paired[0][unit]) else { continue };
            while twins.pop_if(|other| self.is_paired[1][*other]).is_some() {}
            let agrees = |&other: &usize| {
                let mut pairs = self.sides[0].used_by(unit).zip(self.sides[1].used_by(other));
                !self.is_paired[1][other] && pairs.all(|(a, b)| self.identity(0, a) == self.identity(1, b))
            };
            if let Some(other) =
                twins.iter().rev().take(MOST_CANDIDATES).copied().find(agrees).or(twins.last().copied())
            {
                self.pair_units([unit, other]);
                self.settle();
            }
        }
    }

    fn pair_units(&mut self, units @ [left, right]: [usize; 2]) {
        if !self.is_paired[0][left] && !self.is_paired[1][right] {
            (self.is_paired[0][left], self.is_paired[1][right]) = (true, true);
            self.pending.push_back(units);
            self.pair_results([self.sides[0].units[left].lines.start, self.sides[1].units[right].lines.start]);
        }
    }

    fn pair_results(&mut self, [left, right]: [usize; 2]) {
        if let (Some(a), Some(b)) = (self.sides[0].lines[left].result, self.sides[1].lines[right].result) {
            self.pair_nodes(a, b);
        }
    }

    fn pair_nodes(&mut self, a: usize, b: usize) {
        let [left, right] = &mut *self.sides;
        if left.nodes[a].partner.is_none() && right.nodes[b].partner.is_none() {
            (left.nodes[a].partner, right.nodes[b].partner) = (Some(b), Some(a));
            if let (Some(left), Some(right)) = (left.unit_of(a), right.unit_of(b)) {
                self.pair_units([left, right]);
            }
        }
    }

    /// Pairs the ids of the units that have been paired, and so on down.
    fn settle(&mut self) {
        while let Some(units) = self.pending.pop_front() {
            let lines = self.align(units);
            lines.iter().for_each(|&lines| self.pair_results(lines));
            lines.iter().for_each(|&lines| self.pair_operands(lines));
        }
    }

    fn pair_operands(&mut self, [left, right]: [usize; 2]) {
        for position in 0..self.sides[0].uses(left).len().min(self.sides[1].uses(right).len()) {
            let nodes = [self.sides[0].uses(left)[position].1, self.sides[1].uses(right)[position].1];
            let [code, other_code] = [0, 1].map(|side| self.sides[side].opcode_of(nodes[side]));
            let [bare, other_bare] =
                [0, 1].map(|side| self.sides[side].unit_of(nodes[side]).map(|unit| self.sides[side].units[unit].bare));
            // Another number reads better as another operand than as the same one with a new value.
            let is_value =
                matches!(code, Some(opcode::CONSTANT | opcode::TYPE_INT | opcode::TYPE_FLOAT | opcode::TYPE_VECTOR));
            let is_local = code.is_some() && bare.is_none();
            if code == other_code && !is_local && (bare == other_bare || !is_value) {
                self.pair_nodes(nodes[0], nodes[1]);
            }
        }
    }

    /// The lines of two units that stand for each other.
    fn align(&self, units: [usize; 2]) -> Vec<[usize; 2]> {
        let [left, right] = [0, 1].map(|side| &self.sides[side].units[units[side]]);
        let zip = |a: Range<usize>, b: Range<usize>| a.zip(b).map(|(a, b)| [a, b]);
        if left.bare == right.bare || !left.is_body {
            return zip(left.lines.clone(), right.lines.clone()).collect();
        }
        // First by all that is known of each line, and what is left between those by its opcode.
        let mut pairs = Vec::new();
        let gaps =
            common_lines([left.lines.clone(), right.lines.clone()], &mut pairs, |side, line| self.line_key(side, line));
        for gap in gaps {
            common_lines(gap, &mut pairs, |side, line| self.sides[side].lines[line].instruction.opcode().into());
        }
        pairs
    }

    fn line_key(&self, side: usize, line: usize) -> u64 {
        let of = &self.sides[side];
        let operand = |sum, &(_, node): &(usize, usize)| match (of.unit_of(node), self.identity(side, node)) {
            (Some(_), Some(identity)) => hash((sum, identity)),
            (Some(unit), None) => hash((sum, of.units[unit].bare)),
            (None, _) => hash((sum, of.opcode_of(node), of.nodes[node].name)),
        };
        let name = of.lines[line].result.map(|node| of.nodes[node].name);
        of.uses(line).iter().fold(hash((of.lines[line].literals, name)), operand)
    }
}

/// Adds to `pairs` the lines that two ranges have in common, and gives the gaps between them.
fn common_lines(
    ranges: [Range<usize>; 2],
    pairs: &mut Vec<[usize; 2]>,
    key: impl Fn(usize, usize) -> u64,
) -> Vec<[Range<usize>; 2]> {
    let gaps = hunks(ranges.clone(), key);
    let mut at = ranges.each_ref().map(|range| range.start);
    for [left, right] in gaps.iter().cloned().chain([ranges.map(|range| range.end..range.end)]) {
        pairs.extend((at[0]..left.start).zip(at[1]..).map(|(a, b)| [a, b]));
        at = [left.end, right.end];
    }
    gaps
}
