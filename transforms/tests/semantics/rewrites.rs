//! Where a rewrite applies, and where it must not.

use opsmith_ir::semantics::Floats;
use opsmith_ir::{Ir, Registry};
use opsmith_transforms::Simplifier;

use crate::{expression, function, simplified};

fn after(arguments: &str, body: &str) -> Option<String> {
    let (mut ir, op) = function(arguments, body);
    simplified(&mut ir, op, Floats::Default)
}

#[test]
fn commutative_ops_match_in_either_order_and_constants_are_folded() {
    for (inner, outer) in [("%a, %two", "%0, %five"), ("%two, %a", "%0, %five"), ("%two, %a", "%five, %0")] {
        let body = format!(
            "%two = spirv.Constant 2 : i32 %five = spirv.Constant 5 : i32
             %0 = spirv.IAdd {inner} : i32 %1 = spirv.IAdd {outer} : i32"
        );
        assert_eq!(after("%a: i32", &body).unwrap(), "IAdd(a, [7])");
    }
    assert_eq!(after("%a: i32", "%z = spirv.Constant 0 : i32 %0 = spirv.ISub %z, %a : i32").unwrap(), "SNegate(a)");
}

#[test]
fn a_literal_matches_only_where_every_component_has_it() {
    let times = |constant| {
        after(
            "%a: vector<2xi32>",
            &format!("%c = spirv.Constant {constant} : vector<2xi32> %0 = spirv.IMul %a, %c : vector<2xi32>"),
        )
    };
    assert_eq!(times("dense<1>").unwrap(), "a");
    assert_eq!(times("#spirv.null").unwrap(), "[0, 0]");
    assert_eq!(times("dense<[1, 0]>"), None);
}

#[test]
fn types_must_allow_the_replacement() {
    let mixed = "%z = spirv.Constant 0 : i32 %0 = spirv.IAdd(%a, %z) : (si32, i32) -> i32";
    assert_eq!(after("%a: si32", mixed).unwrap(), "Bitcast(a)");
    assert_eq!(after("%a: si32", "%0 = spirv.Bitcast %a : si32 to i32"), None);
    let select = "%z = spirv.Constant 0 : i32 %o = spirv.Constant 1 : i32 %0 = spirv.Select %a, %z, %o : i1, i32";
    assert_eq!(after("%a: i1", select), None);
    let casts =
        |to| after("%a: f32", &format!("%0 = spirv.Bitcast %a : f32 to i32 %1 = spirv.Bitcast %0 : i32 to {to}"));
    assert_eq!(casts("f32").unwrap(), "a");
    assert_eq!(casts("si32").unwrap(), "Bitcast(a)");
}

#[test]
fn floats_keep_their_zeros_and_their_controls() {
    let plus = |zero| format!("%z = spirv.Constant {zero} : f32 %0 = spirv.FAdd %a, %z : f32");
    assert_eq!(after("%a: f32", &plus("-0.0")).unwrap(), "a");
    assert_eq!(after("%a: f32", &plus("0.0")), None);
    let (mut ir, op) = function("%a: f32", &plus("-0.0"));
    assert_eq!(simplified(&mut ir, op, Floats::Controlled), None);
}

#[test]
fn a_rewrite_whose_constants_do_not_fold_leaves_nothing() {
    let body = "%nan = spirv.Constant 0x7FC00000 : f32 %0 = spirv.FNegate %a : f32 %1 = spirv.FMul %0, %nan : f32";
    assert_eq!(after("%a: f32", body), None);
}

#[test]
fn decorations_are_dropped_or_carried_or_stop_the_rewrite() {
    let decorations_after = |inner: &str, outer: &str| {
        let body = format!(
            "%c = spirv.Constant 2 : i32 %0 = spirv.IAdd %a, %c {inner} : i32 %1 = spirv.IAdd %0, %c {outer} : i32"
        );
        let (mut ir, op) = function("%a: i32", &body);
        let value = Simplifier::new(Floats::Default).simplify(&mut ir, op).unwrap()?;
        Some(ir.entries(ir.attrs(value)).iter().map(|entry| ir.as_str(entry.name).unwrap()).collect::<String>())
    };
    assert_eq!(decorations_after("{no_signed_wrap}", "{no_signed_wrap}").unwrap(), "");
    assert_eq!(decorations_after("{non_uniform}", "{non_uniform}").unwrap(), "non_uniform");
    assert_eq!(decorations_after("{non_uniform}", ""), None);
    assert_eq!(decorations_after("", "{relaxed_precision}"), None);
    assert_eq!(decorations_after("{no_contraction}", ""), None);
    assert_eq!(decorations_after("", "{no_contraction}"), None);
}

/// What the op before the return of an `arith` function simplifies to, and the kind of op that gives that.
fn in_arith(body: &str) -> Option<(String, &'static str)> {
    let text = format!("func.func @f(%a: i32) {{ {body}\nreturn }}");
    let mut ir = Ir::parse(&opsmith_kernel::register(&Registry::new()).unwrap(), &text).unwrap();
    let op = ir.previous_op(ir.walk(ir.root().unwrap()).last().unwrap()).unwrap();
    let value = Simplifier::new(Floats::Default).simplify(&mut ir, op).unwrap()?;
    Some((expression(&ir, value), ir.defining_op(value).map_or("", |op| ir.descriptor(op).name())))
}

#[test]
fn arith_folds_to_its_own_constants() {
    let with = |op: &str| {
        in_arith(&format!("%x = arith.constant -7 : i32 %y = arith.constant 2 : i32 %0 = arith.{op} %x, %y : i32"))
    };
    assert_eq!(with("floordivsi").unwrap(), (format!("[{}]", -4i32 as u32), "arith.constant"));
    assert_eq!(with("ceildivsi").unwrap().0, format!("[{}]", -3i32 as u32));
    assert_eq!(with("cmpi slt,").unwrap().0, "[1]");
    assert_eq!(with("cmpi ult,").unwrap().0, "[0]");
    assert_eq!(with("cmpi uge,").unwrap().0, "[1]");
}

#[test]
fn an_index_folds_only_where_its_width_does_not_matter() {
    let square = |number| in_arith(&format!("%x = arith.constant {number} : index %0 = arith.muli %x, %x : index"));
    assert_eq!(square(3).unwrap().0, "[9]");
    assert_eq!(square(65536), None);
}

#[test]
fn an_op_with_an_attribute_matches_no_pattern() {
    let sum = |flags| in_arith(&format!("%z = arith.constant 0 : i32 %0 = arith.addi %a, %z {flags} : i32"));
    assert_eq!(sum("").unwrap().0, "a");
    assert_eq!(sum("overflow<nsw>"), None);
}
