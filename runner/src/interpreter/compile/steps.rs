//! The instructions for the steps of one op. What is known before the run is worked out here.

use std::ops::Range;

use opsmith_execution::{Among, Bound, Code, Does, Fact, MAX_SIZE, Register, Step};
use opsmith_ir::Value;
use opsmith_ir::semantics::{Primitive, Scalar, apply};

use super::{Compiler, Outcome, Term};
use crate::interpreter::image::{Atomic, Exchange, Instruction, Leaf, Way};
use crate::interpreter::kernels;

const BYTE: Scalar = Scalar::Int(8);
const WORD: Scalar = Scalar::Int(32);
/// What stands for a step that gives nothing, or that nothing needs.
const NOTHING: Term = Term::Constant(Scalar::BOOL, 0);

impl Compiler<'_> {
    /// Gives the leaves of the results.
    pub(super) fn code(&mut self, code: &Code, operands: &[Value]) -> Outcome<Vec<Term>> {
        let mut known = Vec::with_capacity(code.steps.len());
        for step in &code.steps {
            known.push(self.known(step, &known, operands)?);
        }
        // Most tests for an undefined result come to nothing once an operand is known.
        let mut is_needed: Vec<bool> = code.steps.iter().map(|step| !matches!(step.does, Does::Apply(..))).collect();
        code.results.iter().for_each(|&result| is_needed[result as usize] = true);
        for (at, step) in code.steps.iter().enumerate().rev() {
            if is_needed[at] && known[at].is_none() {
                step.does.visit_arguments(&mut |argument| is_needed[argument as usize] = true);
            }
        }
        let mut terms = Vec::with_capacity(code.steps.len());
        for ((step, known), is_needed) in code.steps.iter().zip(known).zip(is_needed) {
            terms.push(known.unwrap_or_else(|| if is_needed { self.step(step, &terms) } else { NOTHING }));
        }
        Ok(code.results.iter().map(|&result| terms[result as usize]).collect())
    }

    /// What a step gives, if that takes no instruction.
    fn known(&mut self, step: &Step, earlier: &[Option<Term>], operands: &[Value]) -> Outcome<Option<Term>> {
        let constant = |bits: u64| Some(Term::Constant(step.scalar, bits));
        let bits_of =
            |at: Register| if let Some(Term::Constant(_, bits)) = earlier[at as usize] { Some(bits) } else { None };
        Ok(match step.does {
            Does::Input { operand, leaf } => Some(self.terms_of(operands[operand as usize])?[leaf as usize]),
            Does::Constant(bits) => constant(bits),
            Does::Fact(Fact::GroupCount(axis)) => constant(self.job.groups[usize::from(axis)].into()),
            Does::Fact(Fact::GroupSize(axis)) => constant(self.job.group_size[usize::from(axis)].into()),
            Does::Fact(Fact::SubgroupSize) => constant(self.job.subgroup_size.into()),
            Does::Apply(primitive, arguments) => {
                match (primitive, earlier[arguments[0] as usize], arguments.map(bits_of)) {
                    (_, Some(Term::Constant(from, _)), [Some(a), Some(b), Some(c)]) => {
                        constant(apply(primitive, from, step.scalar, [a, b, c]))
                    }
                    (Primitive::And, _, [Some(0), ..] | [_, Some(0), _]) => constant(0),
                    _ => None,
                }
            }
            _ => None,
        })
    }

    fn step(&mut self, &Step { scalar, ref does }: &Step, terms: &[Term]) -> Term {
        let term = |at: Register| terms[at as usize];
        let mut leaf = |at: Register| self.leaf(term(at));
        let instruction = match *does {
            Does::Input { .. } | Does::Constant(_) => unreachable!("these are known"),
            Does::Undefined => return self.undefined(scalar),
            Does::Apply(primitive, arguments) => return self.apply(primitive, scalar, arguments.map(term)),
            Does::UndefinedIf { value, condition } if matches!(term(condition), Term::Constant(_, 0)) => {
                return term(value);
            }
            Does::UndefinedIf { value, condition } => {
                let (value, condition) = (leaf(value), leaf(condition));
                return self.define(scalar, |to| Instruction::UndefinedIf { to, value, condition });
            }
            Does::Fact(fact) => return self.fact(fact),
            Does::Allocate(size) => {
                let pointer = self.own_variable(self.op, size);
                self.allocate(pointer);
                return pointer;
            }
            Does::Offset { pointer, bytes } => return past(term(pointer), bytes),
            Does::Index { pointer, index, stride, bound } => {
                let most = (MAX_SIZE / stride.max(1)) as i32;
                let range = match bound {
                    Bound::Below(count) => 0..count as i32,
                    Bound::Forward => 0..most,
                    Bound::EitherWay => 1 - most..most,
                };
                let (pointer, bytes) = self.base(term(pointer));
                return past(Term::Rows(self.index(pointer, term(index), stride, range)), bytes);
            }
            Does::Freeze(from) | Does::Remaining(from) | Does::AddressOf(from) | Does::PointerAt(from) => {
                let from = leaf(from);
                return self.define(scalar, |to| match does {
                    Does::Freeze(_) => Instruction::Freeze(to, from),
                    Does::Remaining(_) => Instruction::Remaining(to, from),
                    Does::AddressOf(_) => Instruction::AddressOf(to, from),
                    _ => Instruction::PointerAt(to, from),
                });
            }
            Does::Load { pointer, offset } => return self.load(scalar, past(term(pointer), offset)),
            Does::Store { pointer, offset, value } => {
                self.store(past(term(pointer), offset), term(value));
                return NOTHING;
            }
            Does::Atomic { pointer, ref update, ref arguments } => {
                let (pointer, arguments) = (leaf(pointer), arguments.iter().map(|&at| leaf(at)).collect());
                return self.define(scalar, |to| {
                    Instruction::Atomic(Box::new(Atomic { to, pointer, update: update.clone(), arguments }))
                });
            }
            Does::Reduce { among, span, value, ref combine, identity } => {
                let (value, way) = (leaf(value), Way::Reduce { span, combine: combine.clone(), identity });
                return self.define(scalar, |to| Instruction::Exchange(Box::new(Exchange { to, value, among, way })));
            }
            Does::ReadLane { among, value, lane } => {
                let (value, way) = (leaf(value), Way::Read { lane: leaf(lane) });
                return self.define(scalar, |to| Instruction::Exchange(Box::new(Exchange { to, value, among, way })));
            }
            Does::Copy { to, from, size } => Instruction::Copy { to: leaf(to), from: leaf(from), size: leaf(size) },
            Does::Fence => Instruction::Fence,
            // A subgroup is always in step.
            Does::Barrier(Among::Subgroup) => return NOTHING,
            Does::Barrier(Among::Workgroup) => Instruction::Barrier,
            Does::Print { ref format, ref arguments } => {
                Instruction::Print(Box::new(format.clone()), arguments.iter().map(|&at| leaf(at)).collect())
            }
        };
        self.emit(instruction);
        NOTHING
    }

    fn apply(&mut self, primitive: Primitive, scalar: Scalar, arguments: [Term; 3]) -> Term {
        let arguments = arguments.map(|term| self.leaf(term));
        let from = arguments[0].scalar;
        // A row holds its bits zero-extended, so these change nothing.
        if primitive == Primitive::Bitcast
            || primitive == Primitive::ZExt && (from.width()..=32).contains(&scalar.width())
        {
            return Term::Rows(Leaf { scalar, ..arguments[0] });
        }
        let kernel = kernels::find(primitive, from, scalar).filter(|_| self.ir.registry().takes_shortcuts());
        self.define(scalar, |to| Instruction::Apply { to, primitive, arguments, kernel })
    }

    fn fact(&mut self, fact: Fact) -> Term {
        Term::Rows(self.facts.get(&fact).copied().unwrap_or_else(|| {
            let leaf = self.fresh(WORD);
            self.image.facts.push((leaf.low, fact));
            self.facts.insert(fact, leaf);
            leaf
        }))
    }

    /// The rows of a pointer, and the bytes that `pointer` is past that.
    fn base(&mut self, pointer: Term) -> (Leaf, u32) {
        if let Term::Past(base, bytes) = pointer { (base, bytes) } else { (self.leaf(pointer), 0) }
    }

    pub(super) fn index(&mut self, pointer: Leaf, index: Term, stride: u32, range: Range<i32>) -> Leaf {
        let mut index = self.leaf(index);
        if !index.scalar.width().is_multiple_of(32) {
            let whole = Scalar::Int(index.scalar.width().next_multiple_of(32) as u8);
            let wide = self.apply(Primitive::SExt, whole, [Term::Rows(index); 3]);
            index = self.leaf(wide);
        }
        let to = Leaf { low: self.row(), ..pointer };
        self.emit(Instruction::Index { to, pointer, index, stride, first: range.start, count: range.len() as u32 });
        to
    }

    fn load(&mut self, scalar: Scalar, pointer: Term) -> Term {
        if let Term::Into(variable, offset) = pointer
            && let Some(cell) = self.cell(variable, offset, scalar)
        {
            let held = self.held.get(&cell.low).copied();
            let value = held.unwrap_or_else(|| self.define(scalar, |to| Instruction::Move(to, cell)));
            self.held.insert(cell.low, value);
            return value;
        }
        let (pointer, offset) = self.base(pointer);
        let stored = self.define(if scalar == Scalar::BOOL { BYTE } else { scalar }, |to| Instruction::Load {
            to,
            pointer,
            offset,
        });
        let zero = Term::Constant(BYTE, 0);
        if scalar == Scalar::BOOL { self.apply(Primitive::ULess, scalar, [zero, stored, zero]) } else { stored }
    }

    fn store(&mut self, pointer: Term, term: Term) {
        let value = self.leaf(term);
        if let Term::Into(variable, offset) = pointer
            && let Some(cell) = self.cell(variable, offset, value.scalar)
        {
            self.held.insert(cell.low, term);
            return self.emit(Instruction::Move(cell, value));
        }
        let (pointer, offset) = self.base(pointer);
        self.emit(Instruction::Store { pointer, offset, value });
    }
}

fn past(pointer: Term, bytes: u32) -> Term {
    match pointer {
        _ if bytes == 0 => pointer,
        Term::Constant(scalar, bits) => {
            Term::Constant(scalar, bits >> 32 << 32 | u64::from((bits as u32).wrapping_add(bytes)))
        }
        Term::Rows(leaf) => Term::Past(leaf, bytes),
        Term::Past(leaf, before) => Term::Past(leaf, before.wrapping_add(bytes)),
        Term::Into(variable, before) => Term::Into(variable, before.wrapping_add(bytes)),
    }
}
