//! Primitives on 16-bit floats. They are worked out in doubles, and rounded once.
//!
//! A number is rounded twice without harm if the first step *rounds to odd*: it sets the last bit of what is inexact.

use opsmith_ir::semantics::{Primitive, Scalar};
use opsmith_ir::{Type, Value};

use super::{Emitter, number_type};
use crate::enums::{FloatPredicate, IntPredicate};
use crate::ops::*;

const SIGN: u64 = 0x8000;

impl Emitter<'_> {
    pub(super) fn apply_narrow(
        &mut self,
        primitive: Primitive,
        from: Scalar,
        to: Scalar,
        arguments: [Value; 3],
    ) -> Value {
        let (ty, first) = (self.type_of(arguments[0]), arguments[0]);
        if let Primitive::Neg | Primitive::Abs = primitive {
            let bits = self.bits(first);
            let bits =
                if primitive == Primitive::Neg { self.with::<Xor>(bits, SIGN) } else { self.with::<And>(bits, !SIGN) };
            return self.cast::<Bitcast>(bits, ty);
        }
        let wide =
            arguments.map(|it| if from.is_float() && self.type_of(it) == ty { self.widen(it, from) } else { it });
        let as_double = |scalar: Scalar| if scalar.is_float() { Scalar::F64 } else { scalar };
        let result = match primitive {
            Primitive::Fma => self.fused_to_odd(wide),
            Primitive::SToF | Primitive::UToF if from.width() > 53 => {
                let shortened = self.integer_to_odd(first, primitive == Primitive::SToF);
                self.apply(primitive, from, Scalar::F64, [shortened; 3])
            }
            _ => self.apply(primitive, as_double(from), as_double(to), wide),
        };
        if to.is_float() { self.narrow(result, to) } else { result }
    }

    fn widen(&mut self, mut value: Value, from: Scalar) -> Value {
        if from == Scalar::BF16 {
            let bits = self.resize(value, Type::I32);
            let bits = self.with::<Shl>(bits, 16);
            value = self.cast::<Bitcast>(bits, Type::F32);
        }
        self.cast::<FPExt>(value, Type::F64)
    }

    /// The float of type `to` that is nearest to a double. Few systems have a routine that does it in one step.
    fn narrow(&mut self, double: Value, to: Scalar) -> Value {
        let ty = number_type(self.ir, to);
        let name = match to {
            Scalar::F16 => "to_f16",
            Scalar::BF16 => "to_bf16",
            _ => return self.cast::<FPTrunc>(double, ty),
        };
        let narrowed = self.call_helper(name, &[double], Some(ty), |out, parameters| {
            let nearest = out.cast::<FPTrunc>(parameters[0], Type::F32);
            let kept = out.cast::<FPExt>(nearest, Type::F64);
            let lost = out.binary::<FSub>(parameters[0], kept);
            let odd = out.round_to_odd(nearest, lost);
            Some(if to == Scalar::F16 { out.cast::<FPTrunc>(odd, ty) } else { out.upper_half(odd, ty) })
        });
        narrowed.expect("the helper gives a float")
    }

    /// Rounds an `f32` to the nearest `bf16`, with ties to even.
    fn upper_half(&mut self, float: Value, ty: Type) -> Value {
        let bits = self.bits(float);
        let upper = self.with::<LShr>(bits, 16);
        let is_odd = self.with::<And>(upper, 1);
        let half = self.with::<Add>(is_odd, 0x7fff);
        let rounded = self.binary::<Add>(bits, half);
        let rounded = self.with::<LShr>(rounded, 16);
        let (is_nan, quiet) = (self.compare_floats(FloatPredicate::Uno, float, float), self.with::<Or>(upper, 0x40));
        let result = self.select(is_nan, quiet, rounded);
        self.resize(result, ty)
    }

    /// Rounds to odd the sum of `nearest` and the far smaller `lost`, which is a NaN where there is nothing to round.
    fn round_to_odd(&mut self, nearest: Value, lost: Value) -> Value {
        let (bits, lost_bits, zero) = (self.bits(nearest), self.bits(lost), self.like(lost, 0));
        let [is_negative, lost_is_negative] = [bits, lost_bits].map(|it| self.compare_with(IntPredicate::Slt, it, 0));
        let overshoots = self.binary::<Xor>(is_negative, lost_is_negative);
        let overshoots = self.resize(overshoots, self.type_of(bits));
        let toward_zero = self.binary::<Sub>(bits, overshoots);
        let odd = self.with::<Or>(toward_zero, 1);
        let (odd, is_inexact) =
            (self.cast::<Bitcast>(odd, self.type_of(nearest)), self.compare_floats(FloatPredicate::One, lost, zero));
        self.select(is_inexact, odd, nearest)
    }

    /// The product of two narrow floats is exact, and Knuth's two-sum finds what the addition loses.
    fn fused_to_odd(&mut self, [a, b, addend]: [Value; 3]) -> Value {
        let product = self.binary::<FMul>(a, b);
        let sum = self.binary::<FAdd>(product, addend);
        let of_addend = self.binary::<FSub>(sum, product);
        let of_product = self.binary::<FSub>(sum, of_addend);
        let (first, second) = (self.binary::<FSub>(product, of_product), self.binary::<FSub>(addend, of_addend));
        let lost = self.binary::<FAdd>(first, second);
        self.round_to_odd(sum, lost)
    }

    /// An integer that a double holds exactly.
    fn integer_to_odd(&mut self, value: Value, is_signed: bool) -> Value {
        const DROPPED: u64 = 0x7ff;
        let biased = self.with::<Add>(value, u64::from(is_signed) << 52);
        let fits = self.compare_with(IntPredicate::Ult, biased, 1 << 53);
        let low = self.with::<And>(value, DROPPED);
        let carried = self.with::<Add>(low, DROPPED);
        let marked = self.binary::<Or>(value, carried);
        let odd = self.with::<And>(marked, !DROPPED);
        self.select(fits, value, odd)
    }
}
