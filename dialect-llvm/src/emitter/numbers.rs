//! Constants, and arithmetic that folds what addresses are made of.

use opsmith_ir::semantics::Scalar;
use opsmith_ir::{Attr, AttrData, FloatKind, Ir, Signedness, Type, Value, View};

use super::{Emitter, Kind};
use crate::enums::{FloatPredicate, IntPredicate};
use crate::ops::{Add, And, Bitcast, FCmp, ICmp, Mul, SExt, Select, Sub, Trunc, ZExt};

/// The type that holds a number. Few targets of LLVM can move a `bfloat`, so that is held as its bits.
pub(crate) fn number_type(ir: &mut Ir, scalar: Scalar) -> Type {
    match scalar {
        Scalar::F16 => ir.float_type(FloatKind::F16),
        Scalar::F32 => Type::F32,
        Scalar::F64 => Type::F64,
        Scalar::Int(_) | Scalar::BF16 | Scalar::Opaque => ir.int_type(scalar.width(), Signedness::Signless),
    }
}

impl Emitter<'_> {
    pub(crate) fn int_type(&mut self, width: u32) -> Type {
        self.ir.int_type(width, Signedness::Signless)
    }

    pub(crate) fn width(&self, value: Value) -> u32 {
        self.ir.bit_width(self.type_of(value)).unwrap_or(64)
    }

    /// A constant `i64`.
    pub(crate) fn word(&mut self, number: u64) -> Value {
        self.ir.splat(Type::I64, number)
    }

    /// A constant with the type of `model`.
    pub(crate) fn like(&mut self, model: Value, bits: u64) -> Value {
        self.ir.splat(self.type_of(model), bits)
    }

    /// The constant of any type whose bits are all zero.
    pub(crate) fn zero(&mut self, ty: Type) -> Value {
        match ty == self.ir.element_type(ty) && self.ir.bit_width(ty).is_some() {
            true => self.ir.splat(ty, 0),
            false => self.ir.intern_constant(ty, Attr::UNIT),
        }
    }

    /// The bits of a constant number.
    pub(crate) fn known(&self, value: Value) -> Option<u64> {
        match self.ir.attr_data(self.ir.constant_of(value)?) {
            AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => Some(bits),
            _ => None,
        }
    }

    /// An op on two values of one type, which is also that of its result.
    pub(crate) fn binary<V: View>(&mut self, lhs: Value, rhs: Value) -> Value {
        let is = |kind: Kind| V::DESCRIPTOR == kind;
        let (adds, multiplies) = (is(Add::DESCRIPTOR), is(Mul::DESCRIPTOR));
        let is_conjunction = is(And::DESCRIPTOR) && self.type_of(lhs) == Type::BOOL;
        match (self.known(lhs), self.known(rhs)) {
            (Some(a), Some(b)) if adds => self.like(lhs, a.wrapping_add(b)),
            (Some(a), Some(b)) if multiplies => self.like(lhs, a.wrapping_mul(b)),
            (Some(a), Some(b)) if is(Sub::DESCRIPTOR) => self.like(lhs, a.wrapping_sub(b)),
            (Some(a), Some(b)) if is(And::DESCRIPTOR) => self.like(lhs, a & b),
            (_, Some(0)) if adds => lhs,
            (Some(0), _) if adds => rhs,
            (_, Some(1)) if multiplies || is_conjunction => lhs,
            (Some(1), _) if multiplies || is_conjunction => rhs,
            _ => self.value(V::DESCRIPTOR, &[lhs, rhs], &[], self.type_of(lhs)),
        }
    }

    /// The same with a constant on the right.
    pub(crate) fn with<V: View>(&mut self, lhs: Value, rhs: u64) -> Value {
        let rhs = self.like(lhs, rhs);
        self.binary::<V>(lhs, rhs)
    }

    pub(crate) fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        let holds = match (predicate, self.known(lhs).zip(self.known(rhs))) {
            (IntPredicate::Eq, Some((a, b))) => a == b,
            (IntPredicate::Ne, Some((a, b))) => a != b,
            (IntPredicate::Ult, Some((a, b))) => a < b,
            _ => {
                let predicate = self.ir.enum_attr(predicate);
                return self.value(ICmp::DESCRIPTOR, &[lhs, rhs], &[("predicate", predicate)], Type::BOOL);
            }
        };
        self.ir.constant(holds)
    }

    pub(crate) fn compare_with(&mut self, predicate: IntPredicate, lhs: Value, rhs: u64) -> Value {
        let rhs = self.like(lhs, rhs);
        self.compare(predicate, lhs, rhs)
    }

    pub(crate) fn compare_floats(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
        let predicate = self.ir.enum_attr(predicate);
        self.value(FCmp::DESCRIPTOR, &[lhs, rhs], &[("predicate", predicate)], Type::BOOL)
    }

    pub(crate) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match self.known(condition) {
            Some(0) => no,
            Some(_) => yes,
            None => self.value(Select::DESCRIPTOR, &[condition, yes, no], &[], self.type_of(yes)),
        }
    }

    /// A cast, unless `value` has the type already.
    pub(crate) fn cast<V: View>(&mut self, value: Value, to: Type) -> Value {
        if self.type_of(value) == to { value } else { self.value(V::DESCRIPTOR, &[value], &[], to) }
    }

    /// The bits of a number, as an integer.
    pub(crate) fn bits(&mut self, value: Value) -> Value {
        let ty = self.int_type(self.width(value));
        self.cast::<Bitcast>(value, ty)
    }

    /// An integer with more or fewer bits. New ones are zero.
    pub(crate) fn resize(&mut self, value: Value, to: Type) -> Value {
        match self.known(value) {
            Some(bits) => self.ir.splat(to, bits),
            None if Some(self.width(value)) > self.ir.bit_width(to) => self.cast::<Trunc>(value, to),
            None => self.cast::<ZExt>(value, to),
        }
    }

    /// The same, with new bits that repeat the sign.
    pub(crate) fn resize_signed(&mut self, value: Value, to: Type) -> Value {
        let spare = 64u32.saturating_sub(self.width(value));
        match self.known(value).filter(|_| self.ir.bit_width(to) <= Some(64)) {
            Some(bits) => self.ir.splat(to, ((bits << spare).cast_signed() >> spare).cast_unsigned()),
            None if Some(self.width(value)) > self.ir.bit_width(to) => self.cast::<Trunc>(value, to),
            None => self.cast::<SExt>(value, to),
        }
    }
}
