//! One lane's scalar, with which of its bits are undefined and why.
//!
//! Bits are followed one by one, since shaders pack fields into words that start out undefined.

use opsmith_execution::{Code, Does};
use opsmith_ir::Op;
use opsmith_ir::semantics::{Primitive, Scalar, apply};

use super::image::Name;

#[derive(Clone, Copy, Debug)]
pub(super) struct Datum {
    pub(super) bits: u64,
    /// Those that are undefined.
    pub(super) unknown: u64,
    /// It means nothing if none are.
    pub(super) cause: Cause,
}

/// Why bits are undefined.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    /// The module says so, as with `OpUndef`.
    Declared,
    /// Nothing had been stored there.
    Unwritten(Name),
    /// The op is undefined for its operands.
    Operands(Op),
    /// The op read from an invocation that was not active.
    Inactive { op: Op, lane: u32 },
    /// It is a pointer that the op has moved out of bounds. An index that is not negative had to be less than `count`.
    Index { op: Op, index: i64, count: u32 },
}

impl Datum {
    pub(super) fn known(bits: u64) -> Datum {
        Datum { bits, unknown: 0, cause: Cause::Declared }
    }

    pub(super) fn undefined(scalar: Scalar, cause: Cause) -> Datum {
        Datum { bits: 0, unknown: scalar.mask(), cause }
    }

    /// Its bits, if all are defined.
    pub(super) fn defined(self) -> Result<u64, Cause> {
        if self.unknown == 0 { Ok(self.bits) } else { Err(self.cause) }
    }

    /// As [`apply`], with a result that is undefined wherever the undefined bits of the arguments could change it.
    pub(super) fn apply(primitive: Primitive, from: Scalar, to: Scalar, [a, b, c]: [Datum; 3]) -> Datum {
        let (bits, either) = (apply(primitive, from, to, [a.bits, b.bits, c.bits]), a.unknown | b.unknown);
        let Some(Datum { cause, .. }) = [a, b, c].into_iter().find(|it| it.unknown != 0) else {
            return Datum::known(bits);
        };
        let unknown = match primitive {
            Primitive::Select if a.unknown == 0 => return if a.bits != 0 { b } else { c },
            Primitive::Select => b.unknown | c.unknown | (b.bits ^ c.bits),
            Primitive::Bitcast
            | Primitive::ZExt
            | Primitive::SExt
            | Primitive::Reverse
            | Primitive::Shl
            | Primitive::LShr
            | Primitive::AShr
                if primitive.arity() == 1 || b.unknown == 0 =>
            {
                apply(primitive, from, to, [a.unknown, b.bits, 0])
            }
            _ if from.is_float() => u64::MAX,
            Primitive::And => either & (a.bits | a.unknown) & (b.bits | b.unknown),
            Primitive::Or => either & (!a.bits | a.unknown) & (!b.bits | b.unknown),
            Primitive::Xor => either,
            Primitive::Mul if a.bits | a.unknown == 0 || b.bits | b.unknown == 0 => 0,
            // A carry goes only upward.
            Primitive::Add | Primitive::Sub | Primitive::Mul => either | either.wrapping_neg(),
            Primitive::Eq if (a.bits ^ b.bits) & !either != 0 => 0,
            _ => u64::MAX,
        };
        Datum { bits, unknown: unknown & to.mask(), cause }
    }

    /// The one result of `code`, which has only primitives. `registers` is room to work in.
    pub(super) fn evaluate(code: &Code, operand: impl Fn(usize) -> Datum, registers: &mut Vec<Datum>) -> Datum {
        registers.clear();
        for step in &code.steps {
            registers.push(match step.does {
                Does::Input { operand: position, .. } => operand(position as usize),
                Does::Constant(bits) => Datum::known(bits),
                Does::Apply(primitive, arguments) => {
                    let from = code.steps[arguments[0] as usize].scalar;
                    Datum::apply(primitive, from, step.scalar, arguments.map(|at| registers[at as usize]))
                }
                _ => Datum::undefined(step.scalar, Cause::Declared),
            });
        }
        registers[code.results[0] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_undefined_bit_can_change_one_that_is_called_defined() {
        let (mut random, byte) = (fastrand::Rng::with_seed(1), Scalar::Int(8));
        let on_bytes = [Primitive::And, Primitive::Or, Primitive::Xor, Primitive::Add, Primitive::Sub, Primitive::Mul];
        let others =
            [Primitive::Eq, Primitive::Shl, Primitive::LShr, Primitive::AShr, Primitive::Reverse, Primitive::UDiv];
        for primitive in on_bytes.into_iter().chain(others).cycle().take(20_000) {
            let mut sparse = || u64::from(random.u8(..) & random.u8(..) & [0, 255][random.usize(..2)]);
            let [a, b] = [(); 2].map(|()| Datum { bits: sparse(), unknown: sparse(), cause: Cause::Declared });
            let result = Datum::apply(primitive, byte, byte, [a, b, a]);
            let other = [a, b, a].map(|datum| datum.bits ^ (datum.unknown & random.u64(..)));
            assert_eq!(
                (apply(primitive, byte, byte, other) ^ result.bits) & !result.unknown,
                0,
                "{primitive:?} {a:?} {b:?}"
            );
        }
    }
}
