//! Pointers, which carry the bounds of their objects.

use opsmith_execution::{Bound, MAX_SIZE};
use opsmith_ir::{Ir, Type, Value};

use super::steps::Lowering;
use crate::abi::{Entry, Failure, Field, Object};
use crate::emitter::Emitter;
use crate::enums::IntPredicate;
use crate::ops::{Add, And, LShr, Mul, Sub};
use crate::types::{PointerType, StructType};

/// The parts of a pointer. All are zero in a null one.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    /// Where its object starts.
    base: Value,
    /// How far from there it points. This may be anything.
    pub(super) offset: Value,
    /// The size of its object, or zero once an index has been out of range.
    size: Value,
    /// What the shader sees as the address of its object.
    origin: Value,
    is_writable: Value,
}

pub(super) fn pointer_type(ir: &mut Ir) -> Type {
    let address = PointerType::get(ir);
    StructType::get(ir, &[address, Type::I64, Type::I64, Type::I64, Type::BOOL])
}

impl Pointer {
    pub(super) fn of(out: &mut Emitter<'_>, whole: Value) -> Pointer {
        let [base, offset, size, origin, is_writable] = [0, 1, 2, 3, 4].map(|position| out.part(whole, position));
        Pointer { base, offset, size, origin, is_writable }
    }

    fn join(self, out: &mut Emitter<'_>) -> Value {
        let ty = pointer_type(out.ir);
        out.compose(ty, vec![self.base, self.offset, self.size, self.origin, self.is_writable])
    }

    /// The start of the object whose number is `number`.
    fn to_object(out: &mut Emitter<'_>, number: Value) -> Pointer {
        let [origin, size, area, start] =
            [Entry::Origin, Entry::Size, Entry::Area, Entry::Start].map(|word| entry_word(out, number, word));
        let field = out.offset(out.record(), area);
        let memory = out.load(field, out.unit.address);
        Pointer {
            base: out.offset(memory, start),
            offset: out.word(0),
            size,
            origin,
            is_writable: is_writable(out, number),
        }
    }
}

fn is_writable(out: &mut Emitter<'_>, number: Value) -> Value {
    let word = entry_word(out, number, Entry::IsWritable);
    out.compare_with(IntPredicate::Ne, word, 0)
}

fn entry_word(out: &mut Emitter<'_>, number: Value, word: Entry) -> Value {
    let (table, entry) = (out.field(Field::Buffers), out.with::<Mul>(number, Entry::SIZE));
    let offset = out.with::<Add>(entry, word as u64 * 8);
    let address = out.offset(table, offset);
    out.load(address, Type::I64)
}

impl Lowering<'_> {
    /// A pointer to the start of an object.
    pub(super) fn object(&mut self, number: usize) -> Value {
        let (object, out) = (&self.interface.objects[number], &mut self.out);
        let number = out.word(number as u64);
        let (area, start, size) = match *object {
            Object::Placed { area, start, size } => (area, out.word(start), out.word(size)),
            Object::Argument(_) => return Pointer::to_object(out, number).join(out),
            _ => (Field::Buffers, entry_word(out, number, Entry::Start), entry_word(out, number, Entry::Size)),
        };
        let (memory, origin) = (out.field(area), entry_word(out, number, Entry::Origin));
        let is_writable = if area == Field::Buffers { is_writable(out, number) } else { out.ir.constant(true) };
        Pointer { base: out.offset(memory, start), offset: out.word(0), size, origin, is_writable }.join(out)
    }

    /// A pointer to the op's variable.
    pub(super) fn allocate(&mut self, bytes: u32) -> Value {
        let pointer = match self.plan.objects.numbers.get(&self.out.ir.results(self.op)[0]) {
            Some(&number) => self.in_prologue(self.out.entry()).object(number),
            None => {
                let (base, zero, size) = (self.out.stack(bytes.into()), self.out.word(0), self.out.word(bytes.into()));
                Pointer { base, offset: zero, size, origin: zero, is_writable: self.out.ir.constant(true) }
                    .join(&mut self.out)
            }
        };
        self.clear(pointer);
        pointer
    }

    /// Fills a whole object with zeros. Left unwritten, it would give values that LLVM may treat as it likes.
    pub(super) fn clear(&mut self, pointer: Value) {
        let Pointer { base, size, .. } = Pointer::of(&mut self.out, pointer);
        self.out.clear(base, size);
    }

    pub(super) fn advance(&mut self, pointer: Value, bytes: u32) -> Value {
        let pointer = Pointer::of(&mut self.out, pointer);
        Pointer { offset: self.out.with::<Add>(pointer.offset, bytes.into()), ..pointer }.join(&mut self.out)
    }

    pub(super) fn index(&mut self, pointer: Value, index: Value, stride: u32, bound: Bound) -> Value {
        let out = &mut self.out;
        let (pointer, is_short) = (Pointer::of(out, pointer), out.width(index) <= 32);
        let index = if bound != Bound::EitherWay && is_short {
            // A negative index is then a large one, which lies past the end of any object.
            let word = out.resize_signed(index, Type::I32);
            out.resize(word, Type::I64)
        } else {
            out.resize_signed(index, Type::I64)
        };
        let is_in_range = match bound {
            Bound::Below(count) => out.compare_with(IntPredicate::Ult, index, count.into()),
            // The distance cannot wrap around.
            _ if is_short => out.ir.constant(true),
            Bound::Forward => out.compare_with(IntPredicate::Ult, index, MAX_SIZE.into()),
            Bound::EitherWay => {
                let biased = out.with::<Add>(index, MAX_SIZE.into());
                out.compare_with(IntPredicate::Ult, biased, 2 * u64::from(MAX_SIZE))
            }
        };
        let (distance, zero) = (out.with::<Mul>(index, stride.into()), out.word(0));
        let (offset, size) = (out.binary::<Add>(pointer.offset, distance), out.select(is_in_range, pointer.size, zero));
        Pointer { offset, size, ..pointer }.join(out)
    }

    pub(super) fn remaining(&mut self, pointer: Value) -> Value {
        let Pointer { offset, size, .. } = Pointer::of(&mut self.out, pointer);
        let bytes = self.out.overloaded("usub.sat", &[size, offset]);
        self.out.resize(bytes, Type::I32)
    }

    /// The address of the `bytes` behind a pointer. The run ends unless they are inside its object.
    pub(super) fn checked(&mut self, pointer: Pointer, bytes: Value) -> Value {
        let out = &mut self.out;
        let after = out.with::<Add>(pointer.size, 1);
        let limit = match out.known(after).zip(out.known(bytes)) {
            Some((after, bytes)) => out.word(after.saturating_sub(bytes)),
            None => out.overloaded("usub.sat", &[after, bytes]),
        };
        let is_inside = out.compare(IntPredicate::Ult, pointer.offset, limit);
        self.require(is_inside, Failure::OutOfBounds);
        self.out.offset(pointer.base, pointer.offset)
    }

    pub(super) fn require_writable(&mut self, pointer: Pointer) {
        self.require(pointer.is_writable, Failure::ReadOnly);
    }

    pub(super) fn require_aligned(&mut self, pointer: Pointer, bytes: u64) {
        let excess = self.out.with::<And>(pointer.offset, bytes - 1);
        let is_aligned = self.out.compare_with(IntPredicate::Eq, excess, 0);
        self.require(is_aligned, Failure::Misaligned);
    }

    pub(super) fn address_of(&mut self, pointer: Value, ty: Type) -> Value {
        let Pointer { offset, origin, .. } = Pointer::of(&mut self.out, pointer);
        let address = self.out.binary::<Add>(origin, offset);
        self.out.resize(address, ty)
    }

    /// Finds the last object whose margin starts at or below `address`, by halving the table.
    pub(super) fn pointer_at(&mut self, address: Value) -> Value {
        let (count, ty) = (self.interface.objects.len() as u64, pointer_type(self.out.ir));
        let margin = self.interface.margin();
        let arguments = [self.out.resize(address, Type::I64), self.out.record()];
        let pointer = self.out.call_helper("pointer_at", &arguments, Some(ty), |out, parameters| {
            let (address, all) = (parameters[0], [out.word(0), out.word(count)]);
            let ahead = out.with::<Add>(address, margin);
            let found = out.repeat(&all, |out, range| {
                let half = out.with::<LShr>(range[1], 1);
                let (middle, rest) = (out.binary::<Add>(range[0], half), out.binary::<Sub>(range[1], half));
                let origin = entry_word(out, middle, Entry::Origin);
                let is_before = out.compare(IntPredicate::Ult, ahead, origin);
                (out.compare_with(IntPredicate::Eq, rest, 1), vec![out.select(is_before, range[0], middle), rest])
            });
            let start = Pointer::to_object(out, found[0]);
            Some(Pointer { offset: out.binary::<Sub>(address, start.origin), ..start }.join(out))
        });
        pointer.expect("the helper gives a pointer")
    }
}
