//! Writes the steps of an op as LLVM.

use opsmith_execution::{Among, Code, Does, Fact, Format};
use opsmith_ir::semantics::Scalar;
use opsmith_ir::{Block, Op, Type, Value, View};

use super::accesses::Accesses;
use super::plan::Plan;
use super::pointers::pointer_type;
use crate::abi::{FAULT, Failure, Field, Interface, PRINT};
use crate::emitter::{Emitter, number_type};
use crate::enums::Ordering;
use crate::ops::Fence;

/// The lowering of one op.
pub(super) struct Lowering<'a> {
    pub(super) out: Emitter<'a>,
    pub(super) plan: &'a Plan,
    pub(super) interface: &'a mut Interface,
    pub(super) op: Op,
}

impl Lowering<'_> {
    pub(super) fn elsewhere(&mut self, block: Block, before: Option<Op>) -> Lowering<'_> {
        Lowering { out: self.out.elsewhere(block, before), plan: self.plan, interface: self.interface, op: self.op }
    }

    /// In front of the jump that ends the block `entry`.
    pub(super) fn in_prologue(&mut self, entry: Block) -> Lowering<'_> {
        self.elsewhere(entry, self.out.ir.last_op(entry))
    }

    /// [`Emitter::repeat`], for a body with steps of its own.
    pub(super) fn repeat(
        &mut self,
        initial: &[Value],
        body: impl FnOnce(&mut Lowering<'_>, &[Value]) -> (Value, Vec<Value>),
    ) -> Vec<Value> {
        let (plan, interface, op) = (self.plan, &mut *self.interface, self.op);
        self.out.repeat(initial, |out, carried| body(&mut Lowering { out: out.here(), plan, interface, op }, carried))
    }

    /// The number by which the runner learns that the op has failed in this way.
    pub(super) fn site(&mut self, failure: Failure) -> Value {
        self.interface.sites.push((failure, self.op));
        self.out.word(self.interface.sites.len() as u64 - 1)
    }

    /// Ends the run unless `condition` holds.
    pub(super) fn require(&mut self, condition: Value, failure: Failure) {
        if self.out.known(condition) == Some(1) {
            return;
        }
        let arguments = [condition, self.site(failure), self.out.record()];
        self.out.call_helper("require", &arguments, None, |out, parameters| {
            out.unless(parameters[0], |out| out.call_final(FAULT, &[parameters[2], parameters[1]]));
            None
        });
    }

    /// Gives the leaves of the results of `code`. What it leaves undefined is zero, or what the primitives give.
    pub(super) fn run(&mut self, code: &Code, operands: &[Value]) -> Vec<Value> {
        let (mut inputs, mut registers) = (vec![None; operands.len()], Vec::<Value>::with_capacity(code.steps.len()));
        let (mut accesses, nothing) = (Accesses::of(code), self.out.ir.constant(false));
        for step in &code.steps {
            let ty = if step.scalar == Scalar::Opaque {
                pointer_type(self.out.ir)
            } else {
                number_type(self.out.ir, step.scalar)
            };
            let get = |register: &u32| registers[*register as usize];
            if !matches!(step.does, Does::Store { .. } | Does::Constant(_) | Does::Input { .. }) {
                accesses.flush(self);
            }
            let mut value = nothing;
            match &step.does {
                &Does::Input { operand, leaf } => {
                    let leaves =
                        inputs[operand as usize].get_or_insert_with(|| self.out.leaves(operands[operand as usize]));
                    value = leaves[leaf as usize];
                }
                Does::Constant(0) | Does::Undefined => value = self.out.zero(ty),
                &Does::Constant(_) if step.scalar == Scalar::Opaque => value = self.out.zero(ty),
                &Does::Constant(bits) => value = self.out.ir.splat(ty, bits),
                Does::Apply(primitive, arguments) => {
                    let from = code.steps[arguments[0] as usize].scalar;
                    value = self.out.apply(*primitive, from, step.scalar, arguments.each_ref().map(get));
                }
                Does::UndefinedIf { value: same, .. } | Does::Freeze(same) => value = get(same),
                &Does::Fact(fact) => value = self.fact(fact),
                &Does::Allocate(size) => value = self.allocate(size),
                Does::Offset { pointer, bytes } => value = self.advance(get(pointer), *bytes),
                Does::Index { pointer, index, stride, bound } => {
                    value = self.index(get(pointer), get(index), *stride, *bound);
                }
                Does::Remaining(pointer) => value = self.remaining(get(pointer)),
                Does::AddressOf(pointer) => value = self.address_of(get(pointer), ty),
                Does::PointerAt(address) => value = self.pointer_at(get(address)),
                Does::Load { pointer, offset } => value = accesses.load(self, (*pointer, get(pointer)), *offset, ty),
                Does::Store { pointer, offset, value } => {
                    accesses.store(self, (*pointer, get(pointer)), *offset, get(value))
                }
                Does::Copy { to, from, size } => self.copy(get(to), get(from), get(size)),
                Does::Atomic { pointer, update, arguments } => {
                    value = self.atomic(get(pointer), ty, update.as_ref(), arguments.iter().map(get).collect());
                }
                Does::Fence => {
                    let ordering = self.out.ir.enum_attr(Ordering::AcqRel);
                    self.out.op(Fence::DESCRIPTOR, &[], &[("ordering", ordering)], None);
                }
                &Does::Barrier(among) => self.out.wait(among == Among::Workgroup),
                Does::Reduce { among, span, value: own, combine, identity } => {
                    value = self.reduce(*among, *span, get(own), combine, *identity);
                }
                Does::ReadLane { among, value: own, lane } => value = self.read_lane(*among, get(own), get(lane)),
                Does::Print { format, arguments } => self.print(format, arguments.iter().map(get).collect()),
            }
            registers.push(value);
        }
        accesses.flush(self);
        code.results.iter().map(|&register| registers[register as usize]).collect()
    }

    fn fact(&mut self, fact: Fact) -> Value {
        use Field::*;

        let word = self.out.field(match fact {
            Fact::GroupCount(axis) => [CountX, CountY, CountZ][usize::from(axis)],
            Fact::GroupSize(axis) => [SizeX, SizeY, SizeZ][usize::from(axis)],
            Fact::GroupId(axis) => [GroupX, GroupY, GroupZ][usize::from(axis)],
            Fact::LocalId(axis) => [LocalX, LocalY, LocalZ][usize::from(axis)],
            Fact::LocalIndex => LocalIndex,
            Fact::SubgroupSize => SubgroupSize,
        });
        self.out.resize(word, Type::I32)
    }

    fn print(&mut self, format: &Format, numbers: Vec<Value>) {
        let count = numbers.len() as u64;
        let words = self.out.stack(8 * count);
        for (position, number) in (0..).zip(numbers) {
            let bits = self.out.bits(number);
            let word = self.out.resize(bits, Type::I64);
            self.out.store_at(words, 8 * position, word);
        }
        let arguments =
            [self.out.record(), self.out.word(self.interface.formats.len() as u64), words, self.out.word(count)];
        self.interface.formats.push(format.clone());
        self.out.call_external(PRINT, &arguments, None);
    }
}
