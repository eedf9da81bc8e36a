//! The rewrite checker, and the hooks.

use opsmith_ir::semantics::Floats;
use opsmith_ir::{Builder, Descriptor, Value};
use opsmith_spirv::prelude::*;
use opsmith_transforms::check_rewrites;

use crate::{function_in, simplified};

#[test]
fn the_rewrites_of_spirv_hold() {
    let registry = Registry::spirv();
    check_rewrites(&registry, registry.definitions()).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn the_rewrites_of_arith_hold() {
    let registry = opsmith_kernel::register(&Registry::new()).unwrap();
    let ops: Vec<_> = registry.definitions().iter().copied().filter(|it| it.dialect() == "arith").collect();
    check_rewrites(&registry, &ops).unwrap_or_else(|error| panic!("{error}"));
}

#[spirv_op(
    name = "ACME.Sum",
    opcode = 65001,
    traits = [SameOperandsAndResultType],
    value = "lhs + rhs",
    rewrites = [
        "Sum(x, 0) -> x",
        "Sum(FMul(x, 0.0), y) -> y",
        "Sum(x, 37) -> IAdd(UDiv(IMul(x, x), x), 37)",
        "Sum(x, Undefined.Op(y)) -> x",
        "Sum(x, DPdx(y)) -> x",
        "Sum(x, FNegate(Not(y))) -> x",
    ],
)]
struct Sum {
    lhs: Operand<"Int | Float">,
    rhs: Operand,
    result: Output,
}

#[spirv_op(name = "ACME.Uneven", opcode = 65002, traits = [SameOperandsAndResultType], value = "zext(operand, i16) + zext(operand, i64)")]
struct Uneven {
    operand: Operand<Int>,
    result: Output,
}

#[spirv_op(
    name = "ACME.Less",
    opcode = 65004,
    traits = [Commutative, SameOperandsAndResultType],
    value = "lhs - rhs",
    rewrites = ["Less(x, 0) -> x"],
)]
struct Less {
    lhs: Operand<Int>,
    rhs: Operand,
    result: Output,
}

#[test]
fn each_fault_is_reported() {
    let registry = Registry::spirv().with::<Sum>().unwrap().with::<Uneven>().unwrap().with::<Less>().unwrap();
    let error =
        check_rewrites(&registry, &[Sum::DESCRIPTOR, Uneven::DESCRIPTOR, Less::DESCRIPTOR]).unwrap_err().to_string();
    for fault in [
        "`Sum(x, 0) -> x` is wrong: with x = -0.0 : f32, the pattern gives 0.0 : f32 and the replacement gives -0.0 : f32",
        "`Sum(FMul(x, 0.0), y) -> y` is wrong: with x = inf : f32, y = 0.0 : f32, the pattern gives NaN",
        "with x = 0 : i8, the pattern gives 37 : i8 and the replacement is undefined",
        "names 'Undefined.Op', which is not registered",
        "cannot be checked, since 'spirv.DPdx' has no value",
        "`Sum(x, FNegate(Not(y))) -> x` cannot be checked, since it applies to none",
        "once the operands of `Commutative` ops are swapped",
        "the value of 'spirv.ACME.Uneven' fits none of the types",
    ] {
        assert!(error.contains(fault), "{fault}\n{error}");
    }
}

#[spirv_op(
    name = "ACME.Gcd",
    opcode = 65003,
    traits = [SameOperandsAndResultType],
    rewrites = ["Gcd(x, 1) -> 1"],
    evaluate = greatest_divisor,
    fold = of_equal_operands,
    canonicalize = constant_last,
)]
struct Gcd {
    lhs: Operand<Int>,
    rhs: Operand,
    result: Output,
}

fn greatest_divisor(_: Gcd, _: &Ir, operands: &[&[u64]]) -> Option<Vec<u64>> {
    let (mut a, mut b) = (operands[0][0], operands[1][0]);
    while b != 0 {
        (a, b) = (b, a % b);
    }
    Some(vec![a])
}

fn of_equal_operands(op: Gcd, ir: &mut Ir) -> Option<Value> {
    (op.lhs(ir) == op.rhs(ir)).then(|| op.lhs(ir))
}

fn constant_last(op: Gcd, b: &mut Builder<'_>) -> Result<Option<Value>, Error> {
    let (lhs, rhs) = (op.lhs(b), op.rhs(b));
    b.constant_of(lhs).map(|_| Gcd::build(b, rhs, lhs)).transpose()
}

#[test]
fn hooks_do_what_a_spec_cannot_say() {
    let registry = Registry::spirv().with::<Gcd>().unwrap();
    let ops: [&Descriptor; 1] = [Gcd::DESCRIPTOR];
    check_rewrites(&registry, &ops).unwrap();
    let of = |operands: &str| {
        let body = format!(
            "%x = spirv.Constant 12 : i32 %y = spirv.Constant 18 : i32 %0 = spirv.ACME.Gcd({operands}) : (i32, i32) -> i32"
        );
        let (mut ir, op) = function_in(&registry, "%a: i32", &body);
        simplified(&mut ir, op, Floats::Default)
    };
    assert_eq!(of("%x, %y").unwrap(), "[6]");
    assert_eq!(of("%a, %a").unwrap(), "a");
    assert_eq!(of("%x, %a").unwrap(), "ACME.Gcd(a, [12])");
    assert_eq!(of("%a, %x"), None);
}
