//! Each primitive as LLVM. It gives the bits that `semantics::apply` gives, and never poison.

use opsmith_ir::semantics::{Primitive, Scalar};
use opsmith_ir::{Type, Value, View};
use opsmith_tables::Gives;

use super::{Emitter, number_type};
use crate::enums::{FloatPredicate, IntPredicate};
use crate::ops::*;

impl Emitter<'_> {
    /// `from` is the type of the first argument, and `to` that of the result.
    pub(crate) fn apply(&mut self, primitive: Primitive, from: Scalar, to: Scalar, arguments: [Value; 3]) -> Value {
        use Primitive as P;

        let (ty, [a, b, c]) = (number_type(self.ir, to), arguments);
        let is_narrow = |scalar| matches!(scalar, Scalar::F16 | Scalar::BF16);
        match primitive {
            P::Select => self.select(a, b, c),
            P::Bitcast => self.cast::<Bitcast>(a, ty),
            _ if is_narrow(from) || is_narrow(to) => self.apply_narrow(primitive, from, to, arguments),
            P::Add if from.is_float() => self.binary::<FAdd>(a, b),
            P::Sub if from.is_float() => self.binary::<FSub>(a, b),
            P::Mul if from.is_float() => self.binary::<FMul>(a, b),
            P::Eq if from.is_float() => self.compare_floats(FloatPredicate::Oeq, a, b),
            P::Add => self.binary::<Add>(a, b),
            P::Sub => self.binary::<Sub>(a, b),
            P::Mul => self.binary::<Mul>(a, b),
            P::Eq => self.compare(IntPredicate::Eq, a, b),
            // One bit has no room for the harmless divisor 1, and divides alike with or without a sign.
            P::SDiv if from != Scalar::BOOL => self.divide::<SDiv>(a, b, true),
            P::SRem if from != Scalar::BOOL => self.divide::<SRem>(a, b, true),
            P::UDiv | P::SDiv => self.divide::<UDiv>(a, b, false),
            P::URem | P::SRem => self.divide::<URem>(a, b, false),
            P::And => self.binary::<And>(a, b),
            P::Or => self.binary::<Or>(a, b),
            P::Xor => self.binary::<Xor>(a, b),
            P::Shl => self.shift::<Shl>(a, b),
            P::LShr => self.shift::<LShr>(a, b),
            P::AShr => self.shift::<AShr>(a, b),
            P::UMulHigh => self.high_product::<ZExt>(a, b),
            P::SMulHigh => self.high_product::<SExt>(a, b),
            P::PopCount => self.overloaded("ctpop", &[a]),
            P::LeadingZeros => self.count_zeros("ctlz", a),
            P::TrailingZeros => self.count_zeros("cttz", a),
            P::Reverse => self.overloaded("bitreverse", &[a]),
            P::ULess => self.compare(IntPredicate::Ult, a, b),
            P::SLess => self.compare(IntPredicate::Slt, a, b),
            P::Neg => self.value(FNeg::DESCRIPTOR, &[a], &[], ty),
            P::Abs => self.overloaded("fabs", &[a]),
            P::Sqrt | P::Floor | P::Ceil | P::Trunc | P::Round => self.overloaded(primitive.name(), &[a]),
            P::RoundEven => self.overloaded("roundeven", &[a]),
            P::Div => self.binary::<FDiv>(a, b),
            P::Rem => self.binary::<FRem>(a, b),
            P::Fma => self.overloaded("fma", &arguments),
            P::Less => self.compare_floats(FloatPredicate::Olt, a, b),
            P::LessEq => self.compare_floats(FloatPredicate::Ole, a, b),
            P::ZExt => self.resize(a, ty),
            P::SExt => self.resize_signed(a, ty),
            P::SToF => self.cast::<SIToFP>(a, ty),
            P::UToF => self.cast::<UIToFP>(a, ty),
            P::FToS => self.saturate("fptosi", a, ty),
            P::FToU => self.saturate("fptoui", a, ty),
            P::FConvert if to.width() > from.width() => self.cast::<FPExt>(a, ty),
            P::FConvert => self.cast::<FPTrunc>(a, ty),
            _ => {
                debug_assert!(primitive == P::Ldexp || primitive.signature().2 == Gives::Approximation);
                self.call_library(primitive, arguments, ty)
            }
        }
    }

    /// C's function of the primitive's name, on doubles, as the interpreter works it out.
    fn call_library(&mut self, primitive: Primitive, arguments: [Value; 3], ty: Type) -> Value {
        let arguments = arguments[..primitive.arity()].iter();
        let widened: Vec<Value> =
            arguments.map(|&it| if self.type_of(it) == ty { self.cast::<FPExt>(it, Type::F64) } else { it }).collect();
        let result = self.call_external(primitive.name(), &widened, Some(Type::F64));
        self.cast::<FPTrunc>(result.expect("it gives a double"), ty)
    }

    /// Where the instruction would trap, it divides by 1 instead. A zero divisor gives zero.
    fn divide<V: View>(&mut self, dividend: Value, divisor: Value, is_signed: bool) -> Value {
        let (width, zero, one) = (self.width(divisor), self.like(divisor, 0), self.like(divisor, 1));
        let is_zero = self.compare(IntPredicate::Eq, divisor, zero);
        let mut safe = self.select(is_zero, one, divisor);
        let is_minus_one = self.compare_with(IntPredicate::Eq, divisor, u64::MAX);
        if is_signed && !self.is_zero(is_minus_one) {
            let is_least = self.compare_with(IntPredicate::Eq, dividend, 1 << (width - 1));
            let overflows = self.binary::<And>(is_minus_one, is_least);
            safe = self.select(overflows, one, safe);
        }
        let result = self.binary::<V>(dividend, safe);
        self.select(is_zero, zero, result)
    }

    fn shift<V: View>(&mut self, value: Value, amount: Value) -> Value {
        let width = u64::from(self.width(value));
        let amount = if width.is_power_of_two() {
            self.with::<And>(amount, width - 1)
        } else {
            self.with::<URem>(amount, width)
        };
        self.binary::<V>(value, amount)
    }

    fn high_product<Extend: View>(&mut self, lhs: Value, rhs: Value) -> Value {
        let (ty, width) = (self.type_of(lhs), self.width(lhs));
        let (double, shift) = (self.int_type(2 * width), self.word(width.into()));
        let [lhs, rhs] = [lhs, rhs].map(|factor| self.cast::<Extend>(factor, double));
        // A constant holds at most 64 bits.
        let shift = if width > 32 { self.cast::<ZExt>(shift, double) } else { self.resize(shift, double) };
        let product = self.binary::<Mul>(lhs, rhs);
        let high = self.binary::<LShr>(product, shift);
        self.cast::<Trunc>(high, ty)
    }

    fn count_zeros(&mut self, intrinsic: &str, value: Value) -> Value {
        let is_zero_poison = self.ir.constant(false);
        self.overloaded(intrinsic, &[value, is_zero_poison])
    }

    fn saturate(&mut self, cast: &str, value: Value, to: Type) -> Value {
        let name = format!("{cast}.sat.{}.{}", self.ir.show_type(to), self.ir.show_type(self.type_of(value)));
        let call = self.intrinsic(&name, &[value], Some(to));
        self.ir.results(call)[0]
    }
}
