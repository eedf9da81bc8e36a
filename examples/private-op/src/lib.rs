//! A private instruction that says what it computes, so that it needs no other Rust.

use opsmith_spirv::prelude::*;

/// The distance between two unsigned integers.
#[spirv_op(
    name = "ACME.AbsDiff",
    opcode = 65010,
    traits = [Commutative, SameOperandsAndResultType],
    format = "$lhs `,` $rhs attr-dict `:` type($result)",
    value = "umax(lhs, rhs) - umin(lhs, rhs)",
    rewrites = ["AbsDiff(x, 0) -> x", "AbsDiff(x, x) -> 0"],
)]
pub struct AbsDiff {
    lhs: Operand<ScalarOrVectorOf<Int>>,
    rhs: Operand,
    result: Output,
}

/// SPIR-V with the instruction.
pub fn registry() -> Result<Registry, Error> {
    Registry::spirv().with::<AbsDiff>()
}

/// The manual's examples run as this crate's doc tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/semantics.md")]
struct Manual;
