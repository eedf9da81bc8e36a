//! The functions that a `value` can call beside the primitives.

use opsmith_tables::{Combinator, Scalar};

pub(super) const TYPES: [(&str, Scalar); 9] = [
    ("bool", Scalar::BOOL),
    ("i8", Scalar::Int(8)),
    ("i16", Scalar::Int(16)),
    ("i32", Scalar::Int(32)),
    ("i64", Scalar::Int(64)),
    ("f16", Scalar::F16),
    ("bf16", Scalar::BF16),
    ("f32", Scalar::F32),
    ("f64", Scalar::F64),
];

/// Each with the number of its arguments.
pub(super) const COMBINATORS: [(&str, usize, Combinator); 13] = [
    ("concat", 2, Combinator::Concat),
    ("sum", 1, Combinator::Sum),
    ("any", 1, Combinator::Any),
    ("transpose", 1, Combinator::Transpose),
    ("cofactors", 1, Combinator::Cofactors),
    ("spread", 2, Combinator::Spread),
    ("pick", 2, Combinator::Pick),
    ("positions", 1, Combinator::Positions),
    ("count", 1, Combinator::Count),
    ("width", 1, Combinator::Width),
    ("typed", 2, Combinator::Typed),
    ("bits", 1, Combinator::Bits),
    ("approximate_when", 2, Combinator::Approximate),
];

/// The names of the arguments of those below.
pub(super) const PARAMETERS: [&str; 3] = ["a", "b", "c"];

/// Functions that are written in the language itself, each with the number of its arguments.
pub(super) const FUNCTIONS: &[(&str, usize, &str)] = &[
    ("approximate", 1, "approximate_when(a, true)"),
    ("all", 1, "not any(not a)"),
    ("ule", 2, "not ult(b, a)"),
    ("sle", 2, "not slt(b, a)"),
    ("umin", 2, "select(ult(b, a), b, a)"),
    ("umax", 2, "select(ult(a, b), b, a)"),
    ("smin", 2, "select(slt(b, a), b, a)"),
    ("smax", 2, "select(slt(a, b), b, a)"),
    ("sabs", 1, "select(slt(a, 0), -a, a)"),
    ("smod", 2, "let r = srem(a, b); select(r != 0 and slt(xor(r, b), 0), r + b, r)"),
    ("sdiv_is_undefined", 2, "b == 0 or (a == MIN and b == -1)"),
    ("low_bits", 2, "let n = zext(a, b); select(ult(n, width(b)), shl(typed(1, b), n) - 1, typed(-1, b))"),
    ("field_overflows", 3, "ult(width(a), b) or ult(width(a), c) or ult(width(a), zext(b, i32) + zext(c, i32))"),
    ("unpacked", 1, "select(count(a) == 1, bitcast(a, i8), a)"),
    ("uadd_sat", 2, "select(ult(a + b, a), -1, a + b)"),
    ("sadd_sat", 2, "let s = a + b; select(slt(xor(s, a) and xor(s, b), 0), xor(ashr(a, width(a) - 1), MAX), s)"),
    ("is_nan", 1, "a != a"),
    ("is_inf", 1, "abs(a) == INF"),
    ("unordered", 2, "is_nan(a) or is_nan(b)"),
    ("sign_bit", 1, "slt(bits(a), 0)"),
    ("copysign", 2, "select(sign_bit(b), -abs(a), abs(a))"),
    ("fmin", 2, "approximate_when(select(b < a or is_nan(a), b, a), a == b and bits(a) != bits(b))"),
    ("fmax", 2, "approximate_when(select(a < b or is_nan(a), b, a), a == b and bits(a) != bits(b))"),
    ("fclamp", 3, "fmin(fmax(a, typed(b, a)), typed(c, a))"),
    ("round_any", 1, "approximate_when(round_even(a), abs(a - trunc(a)) == 0.5)"),
    ("half_range", 1, "utof(typed(MIN, a), f64)"),
    ("fits_signed", 2, "let x = trunc(fconvert(a, f64)); -half_range(b) <= x and x < half_range(b)"),
    ("fits_unsigned", 2, "let x = trunc(fconvert(a, f64)); 0 <= x and x * 0.5 < half_range(b)"),
    (
        "exponent",
        1,
        "let x = fconvert(a, f64); let shift = select(abs(x) < 1e-300, typed(64, i32), 0);
         select(a == 0, 0, zext(lshr(bits(ldexp(x, shift)), 52) and 0x7ff, i32) - 1022 - shift)",
    ),
    ("fma_or_not", 3, "approximate_when(fma(a, b, c), fma(a, b, c) != a * b + c)"),
    (
        "remainder",
        2,
        "let y = abs(b); let twice = rem(abs(a), y + y); let r = select(twice >= y, twice - y, twice);
         let near = select(r > y - r or (r == y - r and twice >= y), r - y, r); select(sign_bit(a), -near, near)",
    ),
    ("fraction", 1, "copysign(select(is_inf(a), 0, a - trunc(a)), a)"),
    ("dot", 2, "sum(a * b)"),
    ("length", 1, "sqrt(dot(a, a))"),
    ("cross", 2, "[a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]]"),
    ("determinant", 1, "dot(a[0], cofactors(a)[0])"),
    ("smoothstep", 3, "let t = fclamp((c - a) / (b - a), 0, 1); t * t * (3 - 2 * t)"),
];
