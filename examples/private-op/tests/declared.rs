//! What follows from the declaration.

use opsmith_spirv::prelude::*;
use opsmith_transforms::check_rewrites;

#[test]
fn it_is_folded_rewritten_merged_and_removed() -> Result<(), Error> {
    let text = r#"spirv.module Logical GLSL450 {
      spirv.func @f(%x: i32) -> i32 "None" {
        %three = spirv.Constant 3 : i32
        %ten = spirv.Constant 10 : i32
        %seven = spirv.ACME.AbsDiff %three, %ten : i32
        %zero = spirv.ACME.AbsDiff %x, %x : i32
        %same = spirv.ACME.AbsDiff %zero, %x : i32
        %first = spirv.ACME.AbsDiff %same, %seven : i32
        %again = spirv.ACME.AbsDiff %x, %seven : i32
        %unused = spirv.ACME.AbsDiff %x, %ten : i32
        %square = spirv.IMul %first, %again : i32
        spirv.ReturnValue %square : i32
      }
    }"#;
    let mut module = Module::parse(&private_op::registry()?, text)?;
    opsmith_optimizer::optimize(&mut module)?;
    let [left] = module.collect::<private_op::AbsDiff>()[..] else { panic!("{module}") };
    assert_eq!(module.constant_bits(left.rhs(&module)), Some(7));
    Ok(())
}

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
