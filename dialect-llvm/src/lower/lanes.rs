//! What invocations work out together. Each puts its value in its record, and reads those of the others.

use opsmith_execution::{Among, Code, Span};
use opsmith_ir::{Type, Value};

use super::steps::Lowering;
use crate::abi::Field;
use crate::emitter::{Emitter, reserve};
use crate::enums::IntPredicate;
use crate::ops::{Add, And, Mul, Or, Sub};

/// Some invocations of a workgroup, by their indices.
#[derive(Clone, Copy)]
struct Lanes {
    first: Value,
    end: Value,
}

impl Lanes {
    fn of(out: &mut Emitter<'_>, among: Among) -> Lanes {
        let all = Lanes { first: out.word(0), end: out.field(Field::Invocations) };
        if among == Among::Workgroup {
            return all;
        }
        let size = out.field(Field::SubgroupSize);
        all.own_run(out, size)
    }

    /// Those of them in the invocation's own run of `size`, which is a power of two.
    fn own_run(self, out: &mut Emitter<'_>, size: Value) -> Lanes {
        let (index, zero) = (out.field(Field::LocalIndex), out.word(0));
        let high_bits = out.binary::<Sub>(zero, size);
        let first = out.binary::<And>(index, high_bits);
        let end = out.binary::<Add>(first, size);
        Lanes { first: out.overloaded("umax", &[first, self.first]), end: out.overloaded("umin", &[end, self.end]) }
    }
}

fn record_of(out: &mut Emitter<'_>, index: Value) -> Value {
    let (first, stride) = (out.field(Field::First), out.field(Field::Stride));
    let distance = out.binary::<Mul>(index, stride);
    out.offset(first, distance)
}

impl Lowering<'_> {
    /// Gives what `read` makes of everyone's `value`, which it finds at the offset that it is told in each record.
    fn exchange(&mut self, among: Among, value: Value, read: impl FnOnce(&mut Self, Lanes, u64) -> Value) -> Value {
        let slot = reserve(&mut self.out.unit.record_bytes, 8);
        self.out.store_at(self.out.record(), slot, value);
        self.out.wait(among == Among::Workgroup);
        let lanes = Lanes::of(&mut self.out, among);
        let result = read(self, lanes, slot);
        // Nobody may come here again, and replace a value, before everyone has read it.
        self.out.wait(among == Among::Workgroup);
        result
    }

    pub(super) fn reduce(&mut self, among: Among, span: Span, value: Value, combine: &Code, identity: u64) -> Value {
        self.exchange(among, value, |lowering, mut lanes, slot| {
            let out = &mut lowering.out;
            if let Span::Cluster(size) = span {
                let size = out.word(size.into());
                lanes = lanes.own_run(out, size);
            }
            let own = out.field(Field::LocalIndex);
            let limit = match span {
                Span::Inclusive => out.with::<Add>(own, 1),
                Span::Exclusive => own,
                Span::All | Span::Cluster(_) => lanes.end,
            };
            let initial = [lanes.first, out.like(value, identity), out.ir.constant(false)];
            lowering.repeat(&initial, |lowering, carried| {
                let (out, index, total, has_any) = (&mut lowering.out, carried[0], carried[1], carried[2]);
                let record = record_of(out, index);
                let (flag, next) = (
                    out.load_at(record, Field::IsActive.offset(), Type::I64),
                    out.load_at(record, slot, out.type_of(value)),
                );
                let (is_active, is_spanned) =
                    (out.compare_with(IntPredicate::Ne, flag, 0), out.compare(IntPredicate::Ult, index, limit));
                let counts = out.binary::<And>(is_active, is_spanned);
                let (combined, out) = (lowering.run(combine, &[total, next])[0], &mut lowering.out);
                let (combined, index) = (out.select(has_any, combined, next), out.with::<Add>(index, 1));
                let carried = vec![index, out.select(counts, combined, total), out.binary::<Or>(has_any, counts)];
                (out.compare(IntPredicate::Eq, index, lanes.end), carried)
            })[1]
        })
    }

    /// A lane that the group lacks stands for its first.
    pub(super) fn read_lane(&mut self, among: Among, value: Value, lane: Value) -> Value {
        self.exchange(among, value, |Lowering { out, .. }, lanes, slot| {
            let lane = out.resize(lane, Type::I64);
            let index = out.binary::<Add>(lanes.first, lane);
            let exists = out.compare(IntPredicate::Ult, index, lanes.end);
            let index = out.select(exists, index, lanes.first);
            let record = record_of(out, index);
            out.load_at(record, slot, out.type_of(value))
        })
    }
}
