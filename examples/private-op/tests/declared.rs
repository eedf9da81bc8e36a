//! What follows from the declaration.

use opsmith_spirv::prelude::*;
use opsmith_transforms::check_rewrites;

#[test]
fn its_rewrites_hold() -> Result<(), Error> {
    check_rewrites(&private_op::registry()?, &[private_op::AbsDiff::DESCRIPTOR])
}

/// The same, with a rewrite that forgets that a sum can wrap.
#[spirv_op(
    name = "ACME.Distance",
    opcode = 65011,
    traits = [SameOperandsAndResultType],
    value = "umax(lhs, rhs) - umin(lhs, rhs)",
    rewrites = ["Distance(IAdd(x, y), x) -> y"],
)]
struct Distance {
    lhs: Operand<Int>,
    rhs: Operand,
    result: Output,
}

#[test]
fn a_wrong_rewrite_gets_a_counterexample() -> Result<(), Error> {
    let error = check_rewrites(&Registry::spirv().with::<Distance>()?, &[Distance::DESCRIPTOR]).unwrap_err();
    let expected = "with x = -1 : i8, y = 1 : i8, the pattern gives -1 : i8 and the replacement gives 1 : i8";
    assert!(error.to_string().contains(expected), "{error}");
    Ok(())
}
