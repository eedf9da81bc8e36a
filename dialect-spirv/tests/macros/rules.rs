//! Rules say what they seem to: of signed numbers, and of lists.

use opsmith_spirv::prelude::*;

use crate::assert_refused;

#[ir_type(name = "toy.offset", format = "`<` $by `>`", rules = [by > -8])]
struct Offset {
    by: Attr<i32>,
}

#[op(
    name = "toy.shift",
    format = "$count $by $steps attr-dict",
    rules = [count > 0, steps < 4, by != -3, type(result) == Offset(by), result.by < 2],
)]
struct Shift {
    count: Attr<i32>,
    by: Attr<i32>,
    steps: Vec<Attr<i32>>,
    result: Output<Offset>,
}

#[test]
fn an_i32_is_signed_in_rules_and_in_rust() -> Result<(), Error> {
    let registry = Registry::new().with::<Shift>()?;
    let ir = &mut Ir::parse(&registry, "%0 = toy.shift 1 -2 [-5 : i32]")?;
    let op = ir.collect::<Shift>()[0];
    assert_eq!((op.count(ir), op.by(ir), op.steps(ir)), (1, -2, vec![-5]));
    let built = Shift::build(&mut ir.before(op), 2, -7, &[-1])?;
    assert_eq!(ir.cast_type::<Offset>(ir.value_type(built)).map(|offset| offset.by(ir)), Some(-7));

    for (fields, complaint) in [
        ("-1 0 []", "`count` must be greater than 0"),
        ("1 -3 []", "`by` must not be -3"),
        ("1 -8 []", "`by` must be greater than -8"),
        ("1 2 []", "the by of `result` must be less than 2"),
        ("1 0 [4 : i32]", "`steps` must be less than 4"),
    ] {
        assert_refused(&registry, &format!("%0 = toy.shift {fields}"), complaint);
    }
    Ok(())
}

#[op(name = "toy.carry", rules = [type(results) == type(inits)])]
struct Carry {
    inits: Vec<Operand>,
    results: Vec<Output>,
}

#[test]
fn lists_that_are_compared_have_one_length() -> Result<(), Error> {
    let registry = Registry::new().with::<Carry>()?;
    let function = |op: &str| format!("func.func @f(%a: f32) {{\n{op}\nreturn\n}}");
    Ir::parse(&registry, &function("%0:2 = toy.carry(%a, %a) : (f32, f32) -> (f32, f32)\ntoy.carry() : () -> ()"))?;
    for op in
        ["%0 = toy.carry(%a, %a) : (f32, f32) -> f32", "%0 = toy.carry() : () -> f32", "toy.carry(%a) : (f32) -> ()"]
    {
        assert_refused(&registry, &function(op), "the type of `results` must be the type of `inits`, one for one");
    }
    Ok(())
}

#[op(name = "toy.number", traits = [ConstantLike, AllTypesMatch(value, result)], format = "$value attr-dict")]
struct Number {
    value: Attr,
    result: Output,
}

#[op(name = "toy.lane", rules = [value(index) < 32], format = "$index attr-dict `:` type($index)")]
struct Lane {
    index: Operand,
}

#[test]
fn a_huge_unsigned_constant_is_not_negative() -> Result<(), Error> {
    let text = "%0 = toy.number 18446744073709551615 : ui64\ntoy.lane %0 : ui64";
    assert_refused(&Registry::new().with::<Number>()?.with::<Lane>()?, text, "must be less than 32");
    Ok(())
}

#[op(name = "toy.size", rules = [bytes > 0, bytes != 7], format = "$bytes attr-dict")]
struct Size {
    bytes: Attr<u64>,
}

#[test]
fn a_u64_is_unsigned_in_rules_and_in_rust() -> Result<(), Error> {
    let registry = Registry::new().with::<Size>()?;
    let ir = &mut Ir::parse(&registry, "toy.size 8")?;
    let first = ir.collect::<Size>()[0];
    assert_eq!(Size::build(&mut ir.before(first), u64::MAX)?.bytes(ir), u64::MAX);
    assert_refused(&registry, "toy.size 0", "must be greater than 0");
    assert_refused(&registry, "toy.size 7", "must not be 7");
    Ok(())
}
