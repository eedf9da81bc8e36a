//! Blocks, branches and calls. No function calls itself, so each has one set of rows.

use opsmith_execution::{Action, Stop};
use opsmith_ir::semantics::Scalar;
use opsmith_ir::{Block, Op};
use opsmith_spirv::ops::Func;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Compiler, Outcome, Term};
use crate::interpreter::image::{Evaluate, Instruction, Leaf, Position, ZEROS};
use crate::job::refusal;

/// The position of a position in [`Compiler::labels`].
type Label = u32;

#[derive(Clone)]
pub(super) struct Function {
    start: Label,
    parameters: Vec<Leaf>,
    results: Vec<Leaf>,
}

/// What the branches of one function can lead to.
struct Targets {
    labels: FxHashMap<Stop, Label>,
    arguments: FxHashMap<Block, Vec<Leaf>>,
    /// The blocks that have been begun. A branch to one is a branch back.
    begun: FxHashSet<Block>,
    results: Vec<Leaf>,
}

impl Compiler<'_> {
    fn label(&mut self) -> Label {
        self.labels.push(Position::MAX);
        self.labels.len() as Label - 1
    }

    fn place(&mut self, label: Label) {
        self.labels[label as usize] = self.image.instructions.len() as Position;
    }

    pub(super) fn resolve_labels(&mut self) {
        let resolve = |target: &mut u32| *target = self.labels[*target as usize];
        for instruction in &mut self.image.instructions {
            match instruction {
                Instruction::Jump(target) | Instruction::Repeat(target) | Instruction::Call(target) => resolve(target),
                Instruction::Branch { yes, no, .. } => [yes, no].into_iter().for_each(resolve),
                Instruction::Switch { cases, default, .. } => {
                    cases.iter_mut().map(|case| &mut case.1).chain([default]).for_each(resolve)
                }
                _ => {}
            }
        }
    }

    pub(super) fn function(&mut self, function: Func, body: &Body) -> Outcome {
        let ir = self.ir;
        self.op = function.into();
        let (labels, arguments, begun, results) = Default::default();
        let mut targets = Targets { labels, arguments, begun, results };
        for &(stop, _) in body {
            targets.labels.insert(stop, self.label());
            if let Stop::Block(block) = stop {
                targets.arguments.insert(block, self.declare(ir.arguments(block))?);
            }
        }
        for (stop, actions) in body {
            self.place(targets.labels[stop]);
            self.held.clear();
            match *stop {
                Stop::Block(block) => _ = targets.begun.insert(block),
                Stop::Repeat(header) => {
                    self.op = ir.last_op(header).unwrap_or(self.op);
                    self.emit(Instruction::Repeat(targets.labels[&Stop::Block(header)]));
                }
            }
            for (op, action) in actions {
                self.op = *op;
                self.action(action, &mut targets)?;
            }
        }
        let entry = ir.body_block(function).expect("an imported function has been refused");
        let (start, parameters) =
            (targets.labels[&Stop::Block(entry)], targets.arguments.remove(&entry).unwrap_or_default());
        self.functions.insert(function.into(), Function { start, parameters, results: targets.results });
        Ok(())
    }

    /// Goes to the function of an entry point, which is no call.
    pub(super) fn enter(&mut self, function: Op, arguments: Vec<Term>) {
        let Function { start, parameters, .. } = self.functions[&function].clone();
        self.assign(&parameters, arguments);
        self.emit(Instruction::Jump(start));
    }

    fn action(&mut self, action: &Action, targets: &mut Targets) -> Outcome {
        let (ir, op, operands) = (self.ir, self.op, self.ir.operands(self.op));
        match action {
            Action::Nothing => {}
            Action::Run(code) => {
                let mut results = self.code(code, operands)?.into_iter();
                for &result in ir.results(op) {
                    let count = if ir.results(op).len() == 1 {
                        usize::MAX
                    } else {
                        self.translator.leaves(ir.value_type(result))?.len()
                    };
                    self.terms.insert(result, results.by_ref().take(count).collect());
                }
            }
            &Action::Evaluate(hook) => {
                let leaves = |&value| Ok(self.all_terms(&[value])?.into_iter().map(|term| self.leaf(term)).collect());
                let operands = operands.iter().map(leaves).collect::<Outcome<_>>()?;
                let results = self.declare(ir.results(op))?;
                if results.iter().any(|leaf| leaf.scalar == Scalar::Opaque) {
                    return Err(refusal("an `evaluate` hook cannot give a pointer"));
                }
                self.emit(Instruction::Evaluate(Box::new(Evaluate { results, hook, operands })));
            }
            Action::Call => {
                let callee = ir.defining_op(ir.resolve(operands[0])).and_then(|callee| self.functions.get(&callee));
                let Function { start, parameters, results } =
                    callee.expect("a callee comes before its callers").clone();
                let arguments = self.all_terms(&operands[1..])?;
                self.assign(&parameters, arguments);
                self.emit(Instruction::Call(start));
                self.held.clear();
                let own = self.declare(ir.results(op))?;
                self.assign(&own, results.into_iter().map(Term::Rows).collect());
            }
            Action::Return => {
                let values = self.all_terms(operands)?;
                if let (Some(&value), true) = (operands.first(), targets.results.is_empty()) {
                    let scalars = self.translator.leaves(ir.value_type(value))?;
                    targets.results = scalars.into_iter().map(|scalar| self.fresh(scalar)).collect();
                }
                self.assign(&targets.results, values);
                self.emit(Instruction::Return);
            }
            Action::Unreachable => self.emit(Instruction::Unreachable),
            Action::Jump => self.leave(0, targets)?,
            Action::Branch | Action::Switch(_) => self.choose(action, targets)?,
        }
        Ok(())
    }

    /// Where the op's successor at `position` is entered.
    fn destination(&self, position: usize, targets: &Targets) -> Label {
        let block = self.ir.successors(self.op)[position];
        targets.labels[&if targets.begun.contains(&block) { Stop::Repeat(block) } else { Stop::Block(block) }]
    }

    /// Passes that successor its arguments, and goes there.
    fn leave(&mut self, position: usize, targets: &Targets) -> Outcome {
        let values = self.all_terms(self.ir.successor_arguments(self.op, position))?;
        self.assign(&targets.arguments[&self.ir.successors(self.op)[position]], values);
        self.emit(Instruction::Jump(self.destination(position, targets)));
        Ok(())
    }

    /// An edge that passes arguments gets instructions of its own, straight after the branch.
    fn choose(&mut self, action: &Action, targets: &Targets) -> Outcome {
        let (ir, op) = (self.ir, self.op);
        let choice = self.terms_of(ir.operands(op)[0])?[0];
        let (choice, passes) = (self.leaf(choice), |position| !ir.successor_arguments(op, position).is_empty());
        let edges = (0..ir.successors(op).len())
            .map(|position| if passes(position) { self.label() } else { self.destination(position, targets) });
        let edges: Vec<Label> = edges.collect();
        self.emit(if let Action::Switch(numbers) = action {
            let mut cases: Box<[_]> =
                numbers.iter().map(|bits| bits & choice.scalar.mask()).zip(edges[1..].iter().copied()).collect();
            cases.sort_unstable();
            Instruction::Switch { selector: choice, cases, default: edges[0] }
        } else {
            Instruction::Branch { condition: choice, yes: edges[0], no: edges[1] }
        });
        for position in (0..edges.len()).filter(|&position| passes(position)) {
            self.place(edges[position]);
            self.leave(position, targets)?;
        }
        Ok(())
    }

    /// Moves all of `values` at once: one that is among `places` is first set aside.
    fn assign(&mut self, places: &[Leaf], values: Vec<Term>) {
        let written: FxHashSet<_> =
            places.iter().flat_map(|place| [place.low, place.high]).filter(|&row| row != ZEROS).collect();
        let mut moves = Vec::new();
        for (&place, value) in places.iter().zip(values) {
            let mut value = self.leaf(value);
            if value != place && (written.contains(&value.low) || written.contains(&value.high)) {
                let aside = self.define(value.scalar, |to| Instruction::Move(to, value));
                value = self.leaf(aside);
            }
            moves.extend((value != place).then_some(Instruction::Move(place, value)));
        }
        moves.into_iter().for_each(|instruction| self.emit(instruction));
    }
}
