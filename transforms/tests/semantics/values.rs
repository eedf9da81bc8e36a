//! Results that were worked out by hand, and what must not be folded.

use opsmith_ir::semantics::{Floats, Program, Scalar, constant_leaves, fold, from_f64};
use opsmith_ir::{Ir, Op};

use crate::function;

/// `Op; operand; operand; result`, where each is `value : type`. `vN<T>` and `mCxR` are short for vectors and matrices.
fn case(line: &str) -> (Ir, Op, Vec<u64>) {
    let mut line = line.to_owned();
    for rows in 2..=4 {
        for columns in 2..=4 {
            line = line.replace(&format!("m{columns}x{rows}"), &format!("!spirv.matrix<{columns} x v{rows}<f32>>"));
        }
        line = line.replace(&format!("v{rows}<"), &format!("vector<{rows}x"));
    }
    let mut parts: Vec<_> = line.split(';').map(str::trim).collect();
    let (name, attributes) = parts[0].split_once(' ').unwrap_or((parts[0], ""));
    parts.remove(0);
    let type_of = |constant: &str| constant.rsplit_once(" : ").map_or("i1", |(_, ty)| ty).to_owned();
    let mut body: String = parts.iter().enumerate().map(|(at, it)| format!("%c{at} = spirv.Constant {it}\n")).collect();
    let result = type_of(parts.pop().unwrap());
    let operands: Vec<_> = (0..parts.len()).map(|at| format!("%c{at}")).collect();
    let types: Vec<_> = parts.iter().map(|part| type_of(part)).collect();
    body += &format!("%r = spirv.{name}({}) {attributes} : ({}) -> {result}", operands.join(", "), types.join(", "));
    let (ir, op) = function("", &body);
    let expected = constant_leaves(&ir, ir.result(ir.previous_op(op).unwrap()).unwrap()).unwrap();
    (ir, op, expected)
}

fn folded(ir: &mut Ir, op: Op, floats: Floats) -> Option<Vec<u64>> {
    let operands = ir.operands(op).to_vec();
    fold(ir, op, &operands, floats).map(|value| constant_leaves(ir, value).unwrap())
}

fn evaluated(ir: &Ir, op: Op) -> Option<Vec<u64>> {
    let operands: Vec<_> = ir.operands(op).iter().map(|&operand| constant_leaves(ir, operand).unwrap()).collect();
    let (program, mut registers) = (Program::of(ir, op).expect("the value fits the types"), Vec::new());
    program.fill(&mut registers, &|operand, leaf| Some(operands[operand][leaf]));
    program.outputs(&registers).collect()
}

/// Each line of `cases` that `holds` is false of.
fn failures(cases: &str, holds: impl Fn(&mut Ir, Op, Vec<u64>) -> bool) -> Vec<&str> {
    let fails = |line: &&str| {
        let (mut ir, op, expected) = case(line);
        !holds(&mut ir, op, expected)
    };
    cases.lines().filter(|line| !line.is_empty()).filter(fails).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn constants_fold_to_the_right_value() {
    let holds = |ir: &mut Ir, op, expected| folded(ir, op, Floats::Default) == Some(expected);
    assert_eq!(failures(include_str!("folded.txt"), holds), NONE);
}

#[test]
fn what_devices_may_differ_on_is_evaluated_but_not_folded() {
    let holds =
        |ir: &mut Ir, op, expected| evaluated(ir, op) == Some(expected) && folded(ir, op, Floats::Default).is_none();
    assert_eq!(failures(include_str!("imprecise.txt"), holds), NONE);
}

#[test]
fn what_is_undefined_has_no_value() {
    let holds = |ir: &mut Ir, op, _| evaluated(ir, op).or(folded(ir, op, Floats::Default)).is_none();
    assert_eq!(failures(include_str!("undefined.txt"), holds), NONE);
}

#[test]
fn float_controls_stop_only_float_arithmetic() {
    let controlled = |line| {
        let (mut ir, op, _) = case(line);
        folded(&mut ir, op, Floats::Controlled)
    };
    assert_eq!(controlled("FAdd; 1.0 : f32; 0.1 : f32; 0.0 : f32"), None);
    assert_eq!(controlled("ConvertSToF; 16777217 : i32; 0.0 : f32"), None);
    assert_eq!(controlled("IAdd; 1 : i32; 2 : i32; 0 : i32"), Some(vec![3]));
    assert_eq!(controlled("Bitcast; 1.0 : f32; 0 : i32"), Some(vec![0x3f80_0000]));
}

#[test]
fn narrow_floats_are_rounded_once() {
    let tiny = 2f64.powi(-40);
    assert_eq!(from_f64(Scalar::F16, 1.0 + 2f64.powi(-11)), 0x3c00);
    assert_eq!(from_f64(Scalar::F16, 1.0 + 2f64.powi(-11) + tiny), 0x3c01);
    assert_eq!(from_f64(Scalar::BF16, -1.0 - 3.0 * 2f64.powi(-8) + tiny), 0xbf81);
    assert_eq!(from_f64(Scalar::F16, 1e300), 0x7c00);
}
