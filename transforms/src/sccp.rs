//! Sparse conditional constant propagation, after Wegman and Zadeck: a value is taken to be constant, and a branch
//! not to be taken, until something shows otherwise.

use std::collections::BTreeSet;

use opsmith_ir::flow::{ControlFlow, Node};
use opsmith_ir::semantics::{effects, fold};
use opsmith_ir::{Ir, Op, Region, Value, ValueDef};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Transformer;
use crate::edit::terminator;

/// How often it may look at each operand, on average, before it gives up.
const VISITS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Known {
    /// Nothing that can run has given it a value yet.
    Nothing,
    Constant(Value),
    Varies,
}

struct Solver<'a> {
    transformer: &'a Transformer<'a>,
    flow: ControlFlow,
    /// For each value that the body defines.
    known: FxHashMap<Value, Known>,
    runs: Vec<bool>,
    pending: Vec<Op>,
    /// The blocks whose branches are due. They wait for the other ops, since one may pass thousands of values.
    branches: BTreeSet<Node>,
}

impl Transformer<'_> {
    /// Gives the users of each constant value the constant. The ops and branches that this leaves dead stay.
    pub(crate) fn propagate_constants(&self, ir: &mut Ir, body: Region) -> bool {
        if !self.is_imperative() {
            return false;
        }
        let flow = ControlFlow::new(ir, body);
        let mut values = Vec::new();
        for &block in flow.blocks() {
            values.extend(ir.arguments(block).iter().chain(ir.ops(block).flat_map(|op| ir.results(op))));
        }
        let ops = flow.blocks().iter().flat_map(|&block| ir.ops(block));
        let mut work_left = VISITS * ops.map(|op| 1 + ir.operands(op).len()).sum::<usize>();
        let known = values.iter().map(|&value| (value, Known::Nothing)).collect();
        let (entry, runs) = (flow.blocks()[0], vec![false; flow.blocks().len()]);
        let mut solver =
            Solver { transformer: self, flow, known, runs, pending: Vec::new(), branches: BTreeSet::new() };
        ir.arguments(entry).iter().for_each(|&parameter| solver.learn(ir, parameter, Known::Varies));
        solver.enter(ir, 0);
        while let Some(op) = solver.next(ir) {
            let Some(rest) = work_left.checked_sub(1 + ir.operands(op).len()) else { return false };
            work_left = rest;
            solver.visit(ir, op);
        }
        let mut changed = false;
        for value in values {
            if let Known::Constant(constant) = solver.known[&value]
                && ir.is_used(value)
            {
                ir.replace_uses(value, constant);
                changed = true;
            }
        }
        changed
    }
}

impl Solver<'_> {
    fn next(&mut self, ir: &Ir) -> Option<Op> {
        self.pending.pop().or_else(|| Some(terminator(ir, self.flow.blocks()[self.branches.pop_first()?])))
    }

    fn of(&self, ir: &Ir, value: Value) -> Known {
        match ir.value_def(value) {
            ValueDef::Constant(_) => Known::Constant(value),
            _ => match self.known.get(&value) {
                Some(&known) => known,
                None if ir.constant_of(value).is_some() => Known::Constant(value),
                None => Known::Varies,
            },
        }
    }

    fn learn(&mut self, ir: &Ir, value: Value, new: Known) {
        let Some(known) = self.known.get_mut(&value).filter(|_| new != Known::Nothing) else { return };
        let met = if [Known::Nothing, new].contains(known) { new } else { Known::Varies };
        if std::mem::replace(known, met) != met {
            for user in ir.uses(value).map(|used| used.op) {
                match ir.parent_block(user).and_then(|block| self.flow.node(block)).filter(|&node| self.runs[node]) {
                    Some(node) if !ir.successors(user).is_empty() => _ = self.branches.insert(node),
                    Some(_) => self.pending.push(user),
                    None => {}
                }
            }
        }
    }

    fn enter(&mut self, ir: &Ir, node: Node) {
        if !std::mem::replace(&mut self.runs[node], true) {
            let first = self.pending.len();
            self.pending.extend(ir.ops(self.flow.blocks()[node]));
            self.pending[first..].reverse();
        }
    }

    fn visit(&mut self, ir: &mut Ir, op: Op) {
        if !ir.successors(op).is_empty() {
            self.visit_branch(ir, op);
        }
        match *ir.results(op) {
            [result] if self.known[&result] != Known::Varies => {
                let known = self.evaluate(ir, op);
                self.learn(ir, result, known);
            }
            ref results => results.iter().for_each(|&result| self.learn(ir, result, Known::Varies)),
        }
    }

    fn evaluate(&self, ir: &mut Ir, op: Op) -> Known {
        if !effects(ir, op).is_none() {
            return Known::Varies;
        }
        let mut constants = SmallVec::<[Value; 4]>::new();
        for &operand in ir.operands(op) {
            match self.of(ir, operand) {
                Known::Constant(constant) => constants.push(constant),
                other => return other,
            }
        }
        fold(ir, op, &constants, self.transformer.dialect.floats()).map_or(Known::Varies, Known::Constant)
    }

    fn visit_branch(&mut self, ir: &Ir, branch: Op) {
        let taken = match ir.field_operands(branch).first().map(|&selector| self.of(ir, selector)) {
            Some(Known::Nothing) => return,
            Some(Known::Constant(selector)) => self.transformer.taken_for(ir, branch, selector),
            _ => None,
        };
        for position in taken.map_or(0..ir.successors(branch).len(), |taken| taken..taken + 1) {
            let target = ir.successors(branch)[position];
            for (&argument, &value) in ir.arguments(target).iter().zip(ir.successor_arguments(branch, position)) {
                self.learn(ir, argument, self.of(ir, value));
            }
            self.flow.node(target).into_iter().for_each(|node| self.enter(ir, node));
        }
    }
}
