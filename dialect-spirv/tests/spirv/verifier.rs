//! The op-level verifier and the constraint language, on a small dialect.

use opsmith_spirv::ir::text::{Case, ParseOptions};
use opsmith_spirv::ir::{DominatorTree, Draft, Error, ErrorKind, Ir, Op, Registry, Type, View};
use opsmith_spirv::{Module, TargetEnv};

mod demo {
    opsmith_spirv::include_ops!("tests/spirv/demo.toml");
}

const MANUAL: &str = include_str!("../../../docs/constraints.md");

fn registry() -> Registry {
    crate::registry().with_dialect(&demo::DIALECT).unwrap()
}

/// Checks that each case of `text` gets just the errors that its comments expect.
fn check_cases(file: &str, text: &str) {
    let (registry, mut surprises) = (registry(), Vec::new());
    for case in Case::split(text) {
        let mut options = ParseOptions::for_file(file);
        (options.first_line, options.allow_unregistered) = (case.first_line, true);
        let found = Ir::parse_with(&registry, case.text, &options).err().map_or(Vec::new(), Error::into_diagnostics);
        surprises.extend(case.check_diagnostics(file, &found).err().map(|error| error.to_string()));
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

fn examples(language: &str) -> Vec<&'static str> {
    let fenced = MANUAL.split("```").skip(1).step_by(2);
    let found: Vec<&str> = fenced.filter_map(|block| block.strip_prefix(language)).collect();
    assert!(!found.is_empty());
    found
}

/// The ops of the first function in `text`.
fn function_body(text: &str) -> (Ir, Vec<Op>) {
    let ir = Ir::parse(&registry(), text).unwrap();
    let ops = ir.walk(ir.root().unwrap()).skip(2).collect();
    (ir, ops)
}

#[test]
fn the_manual_is_right() {
    for spec in examples("toml") {
        assert!(include_str!("demo.toml").contains(spec), "demo.toml lacks this:{spec}");
    }
    examples("mlir").into_iter().for_each(|example| check_cases("constraints.md", example));
}

#[test]
fn faults_are_reported_at_their_ops() {
    check_cases("verifier.mlir", include_str!("verifier.mlir"));
}

#[test]
fn builders_derive_result_types_and_name_wrong_operands() {
    let (mut ir, ops) = function_body("func.func @f(%v: vector<4xf32>, %x: f32, %t: tensor<2x?xf32>) { return }");
    let [vector, scalar, tensor] = ir.arguments(ir.parent_block(ops[0]).unwrap())[..] else { panic!() };
    let b = &mut ir.before(ops[0]);
    let narrow = demo::ops::Narrow::build(b, vector, demo::enums::Rounding::Nearest).unwrap();
    let (tile, mask) = (
        demo::ops::Fill::build(b, 4, &[scalar], scalar).unwrap(),
        demo::ops::Compare::build(b, tensor, tensor).unwrap(),
    );
    let types = [narrow, tile, mask].map(|value| b.show_type(b.value_type(value)));
    assert_eq!(types, ["vector<4xf16>", "!demo.tile<f32, 4>", "tensor<2x?xi1>"]);

    let error = demo::ops::Scale::build(b, scalar, scalar).unwrap_err().to_string();
    assert!(error.contains("verifier.rs") && error.contains("`vector` must be a vector of floats"), "{error}");
    // A type that failed once must fail again.
    for _ in 0..2 {
        assert!(demo::ops::Fill::build(b, 3, &[], scalar).unwrap_err().to_string().contains("must be 2, 4 or 8"));
    }
    ir.verify_ops().unwrap();
}

#[test]
fn an_erased_or_undefined_value_cannot_be_used() {
    let (mut ir, ops) = function_body("func.func @f() { %a = demo.make : i32\n demo.use %a, %a : i32, i32\n return }");
    let (erased, undefined) = (ir.results(ops[0])[0], ir.reserve_value(Type::I32));
    ir.erase(ops[0]);
    ir.set_operand(ops[1], 1, undefined);
    let error = ir.verify_ops().unwrap_err();
    let messages: Vec<&str> = error.diagnostics().iter().map(|found| found.message()).collect();
    let expected = [
        "'demo.use' op `values` is the result of an op that has been erased",
        "'demo.use' op `values` is never defined",
    ];
    assert_eq!((error.kind(), &messages[..]), (ErrorKind::Structure, &expected[..]));
    assert!(demo::ops::Use::build(&mut ir.before(ops[2]), &[erased]).is_err());
}

#[test]
fn an_op_must_have_its_fields() {
    for (descriptor, expected) in [
        (demo::ops::Scale::DESCRIPTOR, "must have 2 operands, but has 0"),
        (demo::ops::Narrow::DESCRIPTOR, "needs the attribute `rounding`"),
        (demo::ops::Make::DESCRIPTOR, "must have 1 result, but has 0"),
        (demo::ops::Island::DESCRIPTOR, "must have 1 region, but has 0"),
    ] {
        let (mut ir, ops) = function_body("func.func @f() { return }");
        let op = ir.create_op(&Draft::new(descriptor, ir.location(ops[0])));
        ir.move_op(op, ir.parent_block(ops[0]).unwrap(), Some(ops[0]));
        assert!(ir.verify_ops().unwrap_err().to_string().contains(expected));
    }
}

#[test]
fn a_type_that_a_binary_declares_is_checked_even_if_unused() {
    let module = |columns: u32| {
        let header = [0x0723_0203, 0x1_0000, 0, 4, 0];
        // The capabilities Shader and Linkage, the memory model, a float, a vector and a matrix.
        let body: [&[u32]; 6] = [&[17, 1], &[17, 5], &[14, 0, 1], &[22, 1, 32], &[23, 2, 1, 2], &[24, 3, 2, columns]];
        let words = body.iter().flat_map(|words| [&[words[0] | (words.len() as u32) << 16], &words[1..]].concat());
        let words: Vec<u32> = header.into_iter().chain(words).collect();
        Module::from_words(&registry(), &words).and_then(|module| module.verify(TargetEnv::Universal1_6))
    };
    module(2).unwrap();
    assert!(module(5).unwrap_err().to_string().contains("2, 3 or 4 columns"));
}

#[test]
fn the_dominator_tree_follows_branches() {
    let text =
        "func.func @f() { demo.br ^a, ^b\n ^a: demo.br ^end\n ^b: demo.br ^end\n ^end: return\n ^dead: demo.br ^a }";
    let (ir, ops) = function_body(text);
    let blocks: Vec<_> = ops.iter().filter_map(|&op| ir.parent_block(op)).collect();
    let [entry, left, _, end, dead] = blocks[..] else { panic!() };
    let tree = DominatorTree::new(&ir, ir.parent_region(entry).unwrap());
    assert_eq!((tree.parent(end), tree.parent(entry), tree.subtree(entry).count()), (Some(entry), None, 4));
    assert!(tree.dominates(entry, left) && !tree.dominates(left, end) && !tree.is_reachable(dead));
}
