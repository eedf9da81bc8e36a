//! Runs up to 64 invocations together. Lanes that branch apart wait by position, and those furthest behind go next.

use std::sync::atomic::{Ordering, fence};

use opsmith_execution::{Among, Fact};
use opsmith_ir::Op;
use opsmith_ir::semantics::{Primitive, apply};

use super::Run;
use super::datum::{Cause, Datum};
use super::exchange::exchange;
use super::faults::{Fault, Trouble, Use};
use super::image::{Evaluate, Instruction, Leaf, Position, Row, ZEROS};
use super::kernels::Kernel;
use super::memory::Scratch;
use super::registers::{CHUNK, Lanes, Registers, each};
use crate::job::coordinates;

/// How many steps a wave takes between looks at whether its workgroup still matters.
const STEPS_BETWEEN_LOOKS: u64 = 4096;

pub(super) struct Wave<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) registers: Registers<'a>,
    /// The objects of its invocations. Each word is followed by the same one of the next lane.
    pub(super) memory: Scratch,
    /// The number of its lanes, rounded up to whole chunks.
    pub(super) width: usize,
    /// The index in the workgroup of its first lane.
    pub(super) first: u32,
    pub(super) all: Lanes,
    pub(super) active: Lanes,
    /// That of the instruction after the one that it is running.
    position: Position,
    /// The lanes that are ahead, for each call from the outermost. Within a call, the nearest are last.
    waiting: Vec<(Position, Lanes)>,
    /// Where those of the innermost call start.
    base: usize,
    calls: Vec<Call>,
    group: u32,
    steps: u64,
}

struct Call {
    next: Position,
    lanes: Lanes,
    /// The caller's [`Wave::base`].
    base: usize,
}

/// Why a wave has stopped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pause {
    Ended,
    /// Its last instruction needs the whole workgroup.
    Waits,
}

impl<'a> Wave<'a> {
    pub(super) fn new(run: &'a Run<'a>, first: u32, count: u32) -> Self {
        let (width, mut registers) =
            ((count as usize).next_multiple_of(CHUNK), Registers::new(run.image, count as usize));
        for &(row, fact) in &run.image.facts {
            for (word, index) in registers.row_mut(row).iter_mut().zip(first..) {
                *word = if let Fact::LocalId(axis) = fact {
                    coordinates(index, run.job.group_size)[usize::from(axis)]
                } else {
                    index
                };
            }
        }
        let (memory, all) = (Scratch::new(run.image.invocation_words * width), Lanes::MAX >> (Lanes::BITS - count));
        Wave {
            run,
            registers,
            memory,
            width,
            first,
            all,
            active: 0,
            position: 0,
            waiting: Vec::new(),
            base: 0,
            calls: Vec::new(),
            group: 0,
            steps: 0,
        }
    }

    /// Goes to the start, as a part of the workgroup with this index.
    pub(super) fn restart(&mut self, group: u32) {
        for &(row, fact) in &self.run.image.facts {
            if let Fact::GroupId(axis) = fact {
                self.registers.row_mut(row).fill(coordinates(group, self.run.job.groups)[usize::from(axis)]);
            }
        }
        (self.active, self.position, self.group, self.steps) = (self.all, self.run.image.start, group, 0);
    }

    /// The instruction that it is running, or has stopped at.
    pub(super) fn instruction(&self) -> &'a Instruction {
        &self.run.image.instructions[self.position as usize - 1]
    }

    pub(super) fn op(&self) -> Op {
        self.run.image.ops[self.position as usize - 1]
    }

    /// Whether both are at one instruction, and have come there through the same calls.
    pub(super) fn is_beside(&self, other: &Wave<'_>) -> bool {
        self.position == other.position
            && self.calls.iter().map(|call| call.next).eq(other.calls.iter().map(|call| call.next))
    }

    /// Whether all lanes of `row` are sure to be equal.
    #[inline]
    pub(super) fn is_constant(&self, row: Row) -> bool {
        self.run.image.is_constant[row as usize]
    }

    /// The bits of a value that must be defined.
    pub(super) fn defined(&self, leaf: Leaf, lane: usize, purpose: Use) -> Result<u64, Fault> {
        self.registers.get(leaf, lane).defined().map_err(|cause| Fault::new(lane, Trouble::Undefined(purpose, cause)))
    }

    pub(super) fn resume(&mut self, group: &mut Scratch) -> Result<Pause, Fault> {
        let image = self.run.image;
        loop {
            self.position += 1;
            match *self.instruction() {
                Instruction::Move(to, from) => self.registers.copy(to, from, self.active),
                Instruction::Apply { ref to, primitive, ref arguments, kernel } => {
                    self.apply(to, primitive, arguments, kernel)
                }
                Instruction::UndefinedIf { to, value, condition } => self.undefined_if(to, value, condition),
                Instruction::Freeze(to, from) => self.registers.copy_bits(to, from, self.active),
                Instruction::Forget(ref rows) => rows.iter().for_each(|&row| self.registers.forget(row, self.active)),
                Instruction::Allocate(object) => self.allocate(object),
                Instruction::Index { to, pointer, index, stride, first, count } => {
                    self.index(to, pointer, index, stride, first, count)
                }
                Instruction::Remaining(to, pointer) => self.convert(to, pointer, |pointer| image.remaining(pointer)),
                Instruction::AddressOf(to, pointer) => self.convert(to, pointer, |pointer| image.address_of(pointer)),
                Instruction::PointerAt(to, address) => self.convert(to, address, |address| image.pointer_at(address)),
                Instruction::Load { to, pointer, offset } => self.load(group, to, pointer, offset)?,
                Instruction::Store { pointer, offset, value } => self.store(group, pointer, offset, value)?,
                Instruction::Copy { to, from, size } => self.copy_memory(group, to, from, size)?,
                Instruction::Atomic(ref atomic) => self.atomic(group, atomic)?,
                Instruction::Fence => fence(Ordering::SeqCst),
                Instruction::Exchange(ref it) if it.among == Among::Subgroup => {
                    exchange(std::slice::from_mut(self), it)
                }
                Instruction::Exchange(_) | Instruction::Barrier => return Ok(Pause::Waits),
                Instruction::Print(ref format, ref arguments) => {
                    for lane in each(self.active) {
                        let numbers: Vec<u64> = arguments.iter().map(|&leaf| self.registers.bits(leaf, lane)).collect();
                        (self.run.job.print)(&format.render(&numbers));
                    }
                }
                Instruction::Evaluate(ref evaluate) => self.evaluate(evaluate),
                Instruction::Jump(target) => self.jump(target),
                Instruction::Repeat(target) => {
                    self.step()?;
                    self.position = target;
                }
                Instruction::Branch { condition, yes, no } => self.branch(condition, yes, no)?,
                Instruction::Switch { selector, ref cases, default } => self.switch(selector, cases, default)?,
                Instruction::Call(target) => {
                    self.step()?;
                    self.calls.push(Call { next: self.position, lanes: self.active, base: self.base });
                    (self.position, self.base) = (target, self.waiting.len());
                }
                Instruction::Return if self.waiting.len() > self.base => self.take_nearest(),
                Instruction::Return => match self.calls.pop() {
                    Some(Call { next, lanes, base }) => (self.position, self.active, self.base) = (next, lanes, base),
                    None => return Ok(Pause::Ended),
                },
                Instruction::Unreachable => return Err(self.fault(Trouble::Unreachable)),
            }
        }
    }

    pub(super) fn fault(&self, trouble: Trouble) -> Fault {
        Fault::new(self.active.trailing_zeros() as usize, trouble)
    }

    #[inline]
    fn step(&mut self) -> Result<(), Fault> {
        self.steps += 1;
        // Once an earlier workgroup has gone wrong, what stops this one is never reported.
        let is_needless =
            self.steps.is_multiple_of(STEPS_BETWEEN_LOOKS) && self.run.end.load(Ordering::Relaxed) < self.group.into();
        if self.steps > self.run.job.step_limit || is_needless { Err(self.fault(Trouble::OutOfSteps)) } else { Ok(()) }
    }

    #[inline]
    fn apply(&mut self, to: &Leaf, primitive: Primitive, arguments: &[Leaf; 3], kernel: Option<Kernel>) {
        let (registers, from) = (&mut self.registers, arguments[0].scalar);
        let undefined = arguments.iter().fold(0, |lanes, &leaf| lanes | registers.undefined(leaf)) & self.active;
        match kernel {
            Some(kernel) => kernel(registers, to, arguments, self.active),
            None => each(self.active).for_each(|lane| {
                let bits = apply(primitive, from, to.scalar, arguments.map(|leaf| registers.bits(leaf, lane)));
                registers.set_bits(*to, lane, bits);
            }),
        }
        registers.define(*to, self.active);
        for lane in each(undefined) {
            let result = Datum::apply(primitive, from, to.scalar, arguments.map(|leaf| registers.get(leaf, lane)));
            registers.set_doubt(*to, lane, result);
        }
    }

    fn undefined_if(&mut self, to: Leaf, value: Leaf, condition: Leaf) {
        self.registers.copy(to, value, self.active);
        let doubtful = self.registers.holding(condition.low, 1, self.active) | self.registers.undefined(condition);
        for lane in each(doubtful & self.active) {
            let cause = self.registers.get(condition, lane).defined().err().unwrap_or(Cause::Operands(self.op()));
            self.registers.set_doubt(to, lane, Datum::undefined(to.scalar, cause));
        }
    }

    fn evaluate(&mut self, Evaluate { results, hook, operands }: &Evaluate) {
        for lane in each(self.active) {
            let bits =
                |leaves: &Vec<Leaf>| leaves.iter().map(|&leaf| self.registers.get(leaf, lane).defined()).collect();
            let outputs = operands.iter().map(bits).collect::<Result<Vec<Vec<u64>>, Cause>>().and_then(|inputs| {
                let outputs =
                    hook(self.op(), self.run.job.module, &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>());
                outputs.filter(|outputs| outputs.len() == results.len()).ok_or(Cause::Operands(self.op()))
            });
            for (position, &leaf) in results.iter().enumerate() {
                let datum = outputs.as_ref().map(|outputs| Datum::known(outputs[position] & leaf.scalar.mask()));
                self.registers.set(leaf, lane, datum.unwrap_or_else(|&cause| Datum::undefined(leaf.scalar, cause)));
            }
        }
    }

    fn wait_at(&mut self, target: Position, lanes: Lanes) {
        match self.waiting[self.base..].binary_search_by(|(position, _)| target.cmp(position)) {
            Ok(at) => self.waiting[self.base + at].1 |= lanes,
            Err(at) => self.waiting.insert(self.base + at, (target, lanes)),
        }
    }

    fn take_nearest(&mut self) {
        (self.position, self.active) = self.waiting.pop().expect("some lanes are waiting");
    }

    #[inline]
    fn jump(&mut self, target: Position) {
        if self.waiting[self.base..].last().is_none_or(|&(nearest, _)| target < nearest) {
            self.position = target;
        } else {
            self.wait_at(target, self.active);
            self.take_nearest();
        }
    }

    #[inline]
    fn require_defined(&self, choice: Leaf) -> Result<(), Fault> {
        each(self.registers.undefined(choice) & self.active)
            .try_for_each(|lane| self.defined(choice, lane, Use::Branch).map(drop))
    }

    fn branch(&mut self, condition: Leaf, yes: Position, no: Position) -> Result<(), Fault> {
        self.require_defined(condition)?;
        match self.registers.holding(condition.low, 1, self.active) {
            0 => self.jump(no),
            taken if taken == self.active => self.jump(yes),
            taken => {
                self.wait_at(yes, taken);
                self.wait_at(no, self.active & !taken);
                self.take_nearest();
            }
        }
        Ok(())
    }

    fn switch(&mut self, selector: Leaf, cases: &[(u64, Position)], default: Position) -> Result<(), Fault> {
        self.require_defined(selector)?;
        let mut rest = self.active;
        while rest != 0 {
            let bits = self.registers.bits(selector, rest.trailing_zeros() as usize);
            let mut alike = self.registers.holding(selector.low, bits as u32, rest);
            if selector.high != ZEROS {
                alike = self.registers.holding(selector.high, (bits >> 32) as u32, alike);
            }
            self.wait_at(cases.binary_search_by_key(&bits, |case| case.0).map_or(default, |at| cases[at].1), alike);
            rest &= !alike;
        }
        self.take_nearest();
        Ok(())
    }
}
