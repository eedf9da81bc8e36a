//! What each primitive gives.

use opsmith_tables::{Primitive, Scalar};

use super::floats::{from_f64, from_integer, ldexp, to_f64};

/// Applies `primitive` to bits, which come and go zero-extended. `from` is the type of the first argument, or for
/// `Select` of the second, and `to` is that of the result.
///
/// It gives a result for all arguments: division by zero gives zero, a shift takes its amount modulo the width, and a
/// conversion to an integer saturates.
// The interpreter has a copy for each common primitive and type, in which nothing is left of the `match`.
#[cfg_attr(all(feature = "running", not(debug_assertions)), inline(always))]
pub fn apply(primitive: Primitive, from: Scalar, to: Scalar, [a, b, c]: [u64; 3]) -> u64 {
    use Primitive::*;

    let (width, spare) = (from.width(), 64 - from.width());
    let signed = |bits: u64| (bits << spare) as i64 >> spare;
    let float = |bits: u64| to_f64(from, bits);
    let unary = |function: fn(f64) -> f64| from_f64(to, function(float(a)));
    let binary = |function: fn(f64, f64) -> f64| from_f64(to, function(float(a), float(b)));
    let sign = 1 << (width - 1);
    let bits = match primitive {
        Add if from.is_float() => from_f64(to, float(a) + float(b)),
        Sub if from.is_float() => from_f64(to, float(a) - float(b)),
        Mul if from.is_float() => from_f64(to, float(a) * float(b)),
        Eq if from.is_float() => (float(a) == float(b)).into(),
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Eq => (a == b).into(),
        Select if a != 0 => b,
        Select => c,
        UDiv | SDiv | URem | SRem if b == 0 => 0,
        UDiv => a / b,
        SDiv => signed(a).wrapping_div(signed(b)) as u64,
        URem => a % b,
        SRem => signed(a).wrapping_rem(signed(b)) as u64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << (b % u64::from(width)),
        LShr => a >> (b % u64::from(width)),
        AShr => (signed(a) >> (b % u64::from(width))) as u64,
        UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        SMulHigh => ((i128::from(signed(a)) * i128::from(signed(b))) >> width) as u64,
        PopCount => a.count_ones().into(),
        LeadingZeros => (a.leading_zeros() - spare).into(),
        TrailingZeros => a.trailing_zeros().min(width).into(),
        Reverse => a.reverse_bits() >> spare,
        ULess => (a < b).into(),
        SLess => (signed(a) < signed(b)).into(),
        Neg => a ^ sign,
        Abs => a & !sign,
        Sqrt => unary(f64::sqrt),
        Floor => unary(f64::floor),
        Ceil => unary(f64::ceil),
        Trunc => unary(f64::trunc),
        Round => unary(f64::round),
        RoundEven => unary(f64::round_ties_even),
        Div => from_f64(to, float(a) / float(b)),
        Rem => from_f64(to, float(a) % float(b)),
        Ldexp => from_f64(to, ldexp(float(a), b as i32)),
        Fma if from == Scalar::F64 => float(a).mul_add(float(b), float(c)).to_bits(),
        Fma => from_f64(to, sum_rounded_to_odd(float(a) * float(b), float(c))),
        Less => (float(a) < float(b)).into(),
        LessEq => (float(a) <= float(b)).into(),
        Sin => unary(f64::sin),
        Cos => unary(f64::cos),
        Tan => unary(f64::tan),
        Asin => unary(f64::asin),
        Acos => unary(f64::acos),
        Atan => unary(f64::atan),
        Sinh => unary(f64::sinh),
        Cosh => unary(f64::cosh),
        Tanh => unary(f64::tanh),
        Asinh => unary(f64::asinh),
        Acosh => unary(f64::acosh),
        Atanh => unary(f64::atanh),
        Exp => unary(f64::exp),
        Exp2 => unary(f64::exp2),
        Expm1 => unary(f64::exp_m1),
        Log => unary(f64::ln),
        Log2 => unary(f64::log2),
        Log10 => unary(f64::log10),
        Log1p => unary(f64::ln_1p),
        Cbrt => unary(f64::cbrt),
        #[cfg(feature = "running")]
        Erf => unary(libm::erf),
        #[cfg(feature = "running")]
        Erfc => unary(libm::erfc),
        #[cfg(feature = "running")]
        Lgamma => unary(libm::lgamma),
        #[cfg(feature = "running")]
        Tgamma => unary(libm::tgamma),
        #[cfg(not(feature = "running"))]
        Erf | Erfc | Lgamma | Tgamma => unreachable!("no program has these without the feature"),
        Atan2 => binary(f64::atan2),
        Pow => binary(f64::powf),
        Hypot => binary(f64::hypot),
        ZExt | Bitcast => a,
        SExt => signed(a) as u64,
        SToF => from_integer(to, signed(a) < 0, signed(a).unsigned_abs()),
        UToF => from_integer(to, false, a),
        FToS => (float(a) as i64).clamp(!(to.mask() >> 1) as i64, (to.mask() >> 1) as i64) as u64,
        FToU => (float(a) as u64).min(to.mask()),
        FConvert => from_f64(to, float(a)),
    };
    bits & to.mask()
}

/// A sum whose last bit is odd unless it is exact, so that it can be rounded again to fewer bits.
#[inline]
fn sum_rounded_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let part_of_b = sum - a;
    let lost = (a - (sum - part_of_b)) + (b - part_of_b);
    if lost == 0.0 || !sum.is_finite() {
        return sum;
    }
    f64::from_bits((sum.to_bits() - u64::from((lost < 0.0) != (sum < 0.0))) | 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversions_and_fused_products_agree_with_the_processor() {
        let mut random = fastrand::Rng::with_seed(1);
        let (f32, i64) = (Scalar::F32, Scalar::Int(64));
        let bits = |value: f32| u64::from(value.to_bits());
        for _ in 0..20_000 {
            // Few set bits make ties, and numbers just past them.
            let mut sparse = || (0..4).fold(0u64, |all, _| all | 1 << random.u32(..64));
            let number = sparse();
            assert_eq!(apply(Primitive::UToF, i64, f32, [number; 3]), bits(number as f32), "{number:#x}");
            assert_eq!(apply(Primitive::SToF, i64, f32, [number; 3]), bits(number as i64 as f32), "{number:#x}");
            let [a, b, c] = [(); 3].map(|()| sparse() as i64 as f32 / 4294967296.0);
            assert_eq!(apply(Primitive::Fma, f32, f32, [a, b, c].map(bits)), bits(a.mul_add(b, c)), "{a} {b} {c}");
        }
    }
}
