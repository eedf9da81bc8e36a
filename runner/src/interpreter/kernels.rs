//! Loops that apply one primitive at one type to whole chunks. Each is a copy of [`apply`] that the compiler has
//! specialized, so they only add speed.

use std::array::from_fn;

use opsmith_ir::semantics::{Primitive, Scalar, apply};

use super::image::Leaf;
use super::registers::{Lanes, Registers, chunks};

/// Writes the bits of a result from those of the arguments.
pub(super) type Kernel = fn(&mut Registers<'_>, &Leaf, &[Leaf; 3], Lanes);

const BOOL: Scalar = Scalar::BOOL;
const I32: Scalar = Scalar::Int(32);
const I64: Scalar = Scalar::Int(64);
const F32: Scalar = Scalar::F32;
const F64: Scalar = Scalar::F64;

#[cfg_attr(not(debug_assertions), inline(always))]
fn on_chunks(
    registers: &mut Registers<'_>,
    result: Leaf,
    arguments: [Leaf; 3],
    lanes: Lanes,
    (primitive, from, to): (Primitive, Scalar, Scalar),
) {
    for (at, mask) in chunks(lanes) {
        let (mut lows, mut highs) = ([[0; _]; 3], [[0; _]; 3]);
        for position in 0..primitive.arity() {
            lows[position] = registers.chunk(arguments[position].low, at);
            if from.width() > 32 {
                highs[position] = registers.chunk(arguments[position].high, at);
            }
        }
        let (mut low, mut high) = (*mask, *mask);
        for lane in 0..mask.len() {
            let argument = |position: usize| u64::from(lows[position][lane]) | u64::from(highs[position][lane]) << 32;
            let bits = apply(primitive, from, to, from_fn(argument));
            (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
        }
        registers.blend(result.low, at, mask, low);
        if to.width() > 32 {
            registers.blend(result.high, at, mask, high);
        }
    }
}

/// The kernel for `primitive` from the type of its first argument to that of its result, if they are common.
pub(super) fn find(primitive: Primitive, from: Scalar, to: Scalar) -> Option<Kernel> {
    // A choice only moves words.
    let words = if to.width() > 32 { I64 } else { I32 };
    let wanted = if primitive == Primitive::Select { (primitive, words, words) } else { (primitive, from, to) };
    macro_rules! kernels {
        ($($from:ident => $to:ident: $($primitive:ident)*;)*) => {
            match wanted {
                $($((Primitive::$primitive, $from, $to) => Some(|registers, result, arguments, lanes| {
                    on_chunks(registers, *result, *arguments, lanes, (Primitive::$primitive, $from, $to))
                }),)*)*
                _ => None,
            }
        };
    }
    kernels! {
        BOOL => BOOL: And Or Xor Eq;
        I32 => I32: Add Sub Mul UDiv SDiv URem SRem And Or Xor Shl LShr AShr Select;
        I64 => I64: Add Sub Mul And Or Xor Shl LShr AShr Select;
        F32 => F32: Add Sub Mul Div Neg Abs Sqrt Floor Fma;
        F64 => F64: Add Sub Mul Div Trunc;
        I32 => BOOL: Eq ULess SLess;
        I64 => BOOL: Eq ULess SLess;
        F32 => BOOL: Eq Less LessEq;
        F64 => BOOL: Less LessEq;
        I32 => I64: ZExt SExt;
        I64 => I32: ZExt SExt;
        I32 => F32: SToF UToF;
        F32 => I32: FToS FToU;
        F32 => F64: FConvert;
    }
}
