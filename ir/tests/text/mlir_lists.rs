//! Lists that MLIR divides or leaves out: results in segments, operands in groups, and inferred types.

use opsmith_ir::{Diagnostic, Infer, Ir, Registry, Type, Value, register};
use opsmith_macros::{ir_enum, ir_type, op};

use crate::{generic, parse, round_trip};

#[ir_type(name = "m.token", crate = opsmith_ir)]
struct Token {}

#[ir_enum(name = "m.order", crate = opsmith_ir)]
enum Order {
    Rising,
    Falling,
}

#[op(
    name = "m.split",
    traits = [StrictMlir, AttrSizedResultSegments],
    format = "attr-dict `:` (`[` type($kept)^ `]`)? type($count) `[` type($dropped) `]`",
    crate = opsmith_ir,
)]
struct Split {
    kept: Vec<Output>,
    count: Output<Index>,
    dropped: Vec<Output<Float>>,
}

#[op(name = "m.extents", traits = [StrictMlir, SameVariadicResultSize], format = "$of attr-dict `:` type($of)", infer_all = extents, crate = opsmith_ir)]
struct Extents {
    of: Operand<MemRef>,
    first: Output,
    sizes: Vec<Output<Index>>,
    strides: Vec<Output<Index>>,
}

fn extents(op: &mut Infer<'_>) -> Result<Vec<Type>, Diagnostic> {
    let buffer = op.operand_type("of")?;
    let rank = op.shape(buffer).map_or(0, <[i64]>::len);
    Ok([vec![op.element_type(buffer)], vec![Type::INDEX; 2 * rank]].concat())
}

#[op(name = "m.bundle", traits = [StrictMlir], format = "($parts^ `:` type($parts))? attr-dict", crate = opsmith_ir)]
struct Bundle {
    #[field(groups = sizes)]
    parts: Vec<Vec<Operand>>,
    #[field(stored = dense)]
    sizes: Vec<Attr<u32>>,
}

#[op(
    name = "m.sort",
    traits = [StrictMlir],
    rules = ["step > 0 or order == Falling"],
    format = "(`by` $keys^)? prop-dict attr-dict",
    crate = opsmith_ir,
)]
struct Sort {
    #[field(stored = dense)]
    keys: Option<Vec<Attr<i64>>>,
    #[default(Rising)]
    order: Attr<Order>,
    #[default(-2)]
    step: Attr<i32>,
    #[default(true)]
    stable: Attr<bool>,
}

#[op(name = "m.join", format = "$tokens attr-dict", crate = opsmith_ir)]
struct Join {
    tokens: Vec<Operand<Token>>,
    joined: Output<Token>,
    count: Output<Index>,
}

#[op(name = "m.start", traits = [StrictMlir], format = "(`async` $handle^)? attr-dict", crate = opsmith_ir)]
struct Start {
    handle: Option<Output<r#"NamedType<"other.handle">"#>>,
}

#[op(name = "m.peek", crate = opsmith_ir)]
struct Peek {
    range: Operand<r#"TypeKind<"other.range"> | TypeKind<"m.token">"#>,
}

#[op(name = "m.negate", traits = [StrictMlir, CompatibleOperandsAndResultType], format = "$value attr-dict `:` type($result)", crate = opsmith_ir)]
struct Negate {
    value: Operand,
    result: Output,
}

fn read(ops: &str) -> Result<Ir, String> {
    let registry = register!(Registry::new(), [Split, Extents, Bundle, Sort, Join, Start, Peek, Negate]).unwrap();
    let text = format!("%b, %i = \"any.values\"() : () -> (memref<2x3xf32>, index)\n{ops}");
    parse(&registry, &text).map_err(|error| error.to_string())
}

/// A program to build in, and its buffer and its index.
fn start() -> (Ir, Value, Value) {
    let ir = read("").unwrap();
    let values = ir.results(ir.first_op(ir.body_block(ir.root().unwrap()).unwrap()).unwrap());
    let (buffer, index) = (values[0], values[1]);
    (ir, buffer, index)
}

fn at_end(ir: &mut Ir) -> opsmith_ir::Builder<'_> {
    ir.at_end(ir.body_block(ir.root().unwrap()).unwrap())
}

#[test]
fn results_are_divided_by_their_sizes() {
    let (mut ir, ..) = start();
    let split = Split::build_as(&mut at_end(&mut ir), [&[], &[Type::INDEX], &[Type::F32, Type::F64]]).unwrap();
    assert_eq!((split.kept(&ir).len(), ir.value_type(split.count(&ir)), split.dropped(&ir).len()), (0, Type::INDEX, 2));
    assert!(round_trip(&ir).contains("m.split : index[f32, f64]"), "{ir}");
    assert!(generic(&ir).contains("<{resultSegmentSizes = array<i32: 0, 1, 2>}>"));
    Split::build_as(&mut at_end(&mut ir), [&[], &[Type::INDEX], &[]]).unwrap();
    assert!(round_trip(&ir).contains("\"m.split\"()"), "MLIR reads no empty list of types: {ir}");
    let error = Split::build_as(&mut at_end(&mut ir), [&[Type::INDEX], &[], &[]]).unwrap_err();
    assert!(error.to_string().contains("cannot hold in the sizes [1, 0, 0]"), "{error}");
}

#[test]
fn a_hook_infers_all_results() {
    let (mut ir, buffer, _) = start();
    let extents = Extents::build(&mut at_end(&mut ir), buffer).unwrap();
    assert_eq!(extents.strides(&ir), &ir.results(extents.into())[3..5]);
    assert!(round_trip(&ir).contains("%1:5 = m.extents %0#0 : memref<2x3xf32>"), "{ir}");
    let fewer = read("%e:3 = \"m.extents\"(%b) : (memref<2x3xf32>) -> (f32, index, index)").unwrap();
    assert!(round_trip(&fewer).contains("\"m.extents\""));
}

#[test]
fn groups_are_nested_in_rust_and_in_text() {
    let (mut ir, buffer, index) = start();
    let bundle = Bundle::build(&mut at_end(&mut ir), &[&[index, buffer], &[], &[index]]).unwrap();
    assert_eq!(bundle.parts(&ir), [&[index, buffer][..], &[], &[index]]);
    assert!(round_trip(&ir).contains("(%0#1, %0#0), (), (%0#1) : (index, memref<2x3xf32>), (), (index)"), "{ir}");
    bundle.set_parts(&mut ir, &[&[]]);
    assert!(round_trip(&ir).contains("m.bundle () : ()") && bundle.sizes(&ir) == [0], "{ir}");
    bundle.set_parts(&mut ir, &[]);
    assert!(round_trip(&ir).contains("m.bundle\n") && generic(&ir).contains("sizes = array<i32>"), "{ir}");
}

#[test]
fn defaults_are_read_and_an_absent_list_is_not_an_empty_one() {
    let (mut ir, ..) = start();
    let plain = Sort::with().order(Order::Falling).build(&mut at_end(&mut ir)).unwrap();
    let keyed = Sort::with().keys(&[]).step(1).stable(true).build(&mut at_end(&mut ir)).unwrap();
    assert_eq!((plain.keys(&ir), plain.step(&ir), plain.stable(&ir)), (None, -2, true));
    assert_eq!((keyed.keys(&ir), keyed.step(&ir), keyed.order(&ir)), (Some(vec![]), 1, Order::Rising));
    let text = round_trip(&ir);
    assert!(
        text.contains("m.sort <{order = #m.order<Falling>}>\n") && text.contains("by [] <{step = 1 : i32}>\n"),
        "{text}"
    );
    assert_eq!(generic(&ir).matches("keys = ").count(), 1);
    assert!(Sort::build(&mut at_end(&mut ir)).is_err(), "rules see the defaults");
}

#[test]
fn types_with_no_parameters_are_inferred() {
    let (mut ir, ..) = start();
    let first = Join::build(&mut at_end(&mut ir), &[]).unwrap().joined(&ir);
    Join::build(&mut at_end(&mut ir), &[first]).unwrap();
    assert_eq!(ir.value_type(first), Token::get(&mut ir));
    assert!(round_trip(&ir).contains("%2:2 = m.join %1#0\n"), "{ir}");
}

#[test]
fn the_types_of_other_dialects_are_known_by_name() {
    let ir = read("%h = m.start async\nm.start").unwrap();
    assert!(round_trip(&ir).contains("%1 = m.start async\n  m.start\n"), "{ir}");
    assert!(generic(&ir).contains("-> !other.handle"));
    let takes = |ty: &str| read(&format!("%v = \"any.op\"() : () -> {ty}\nm.peek(%v) : ({ty}) -> ()")).is_ok();
    assert_eq!(["!other.range<i1>", "!other<range>", "!m.token"].map(takes), [true; 3]);
    assert_eq!(["!other.ranges", "!other.range.end", "i1"].map(takes), [false; 3]);
}

#[test]
fn compatible_types_need_not_be_equal() {
    assert!(round_trip(&read("%n = m.negate %i : index").unwrap()).contains("m.negate %0#1 : index"));
    let gives =
        |ty: &str| read(&format!("%n = \"m.negate\"(%b) : (memref<2x3xf32>) -> {ty}")).map(|ir| round_trip(&ir));
    assert_eq!(["memref<?x3xf32>", "memref<*xf32>"].map(|ty| gives(ty).unwrap().contains("\"m.negate\"")), [true; 2]);
    assert_eq!(["memref<3x3xf32>", "memref<2x3xi32>", "f32"].map(|ty| gives(ty).is_ok()), [false; 3]);
}

#[test]
fn sizes_that_do_not_fit_are_named() {
    for (text, message) in [
        ("%s = \"m.split\"() : () -> index", "requires attribute 'resultSegmentSizes'"),
        ("%s = \"m.split\"() <{resultSegmentSizes = array<i32: 1, 1, 0>}> : () -> index", "cannot hold"),
        ("%s = \"m.split\"() <{resultSegmentSizes = array<i32: 2, 1, -2>}> : () -> index", "cannot hold"),
        ("%e:2 = \"m.extents\"(%b) : (memref<2x3xf32>) -> (f32, index)", "cannot share equally"),
        ("m.bundle (%i), (%i) : (index, index)", "expected ')'"),
    ] {
        let error = read(text).err().unwrap();
        assert!(error.contains(message), "{text}: {error}");
    }
}
