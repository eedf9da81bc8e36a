//! Each directive, each hook, and the ways back to the long form.

use opsmith_ir::text::{Declined, Namer, Parser, Printer};
use opsmith_ir::{Diagnostic, Registry, func};
use opsmith_macros::{ir_attr, ir_enum, ir_type, op};

use crate::{assert_stable, parse, round_trip};

#[ir_enum(name = "d.mode")]
enum Mode {
    Fast = 0,
    Exact = 1,
}

#[ir_type(name = "d.buffer", format = "`<` $element (`,` `stride` `=` $stride^)? `>`")]
struct Buffer {
    element: TypeParam,
    stride: Option<Attr<u32>>,
}

#[ir_type(name = "d.plain")]
struct Plain {
    element: TypeParam,
    mode: Option<Attr<Mode>>,
}

#[ir_attr(name = "d.limits", format = "`<` struct($size, bare($mode)) `>`")]
struct Limits {
    size: Option<Attr<u32>>,
    mode: Attr<Mode>,
}

#[op(name = "d.constant", format = "$value attr-dict `:` type($result)", name_hint = name_constant)]
struct Constant {
    value: Attr<i64>,
    result: Output,
}

fn name_constant(namer: &mut Namer<'_>) {
    let value = namer.ir().cast::<Constant>(namer.op()).unwrap().value(namer.ir());
    namer.text("c ").integer(value);
}

#[op(
    name = "d.add",
    defaults = { lhs = type(result), rhs = type(result) },
    format = "operands (bare($mode)^)? attr-dict `:` type($result)",
)]
struct Add {
    lhs: Operand,
    rhs: Operand,

    mode: Option<Attr<Mode>>,
    result: Output,
    hint: Option<Attr<u32>>,
}

#[op(
    name = "d.launch",
    traits = [NoTerminator],
    format = "$scope oilist(`async` $is_async | `size` `(` $sizes `:` type($sizes) `)`) (`as` symbol($label)^):(`anonymous`)?
              attr-dict-with-keyword regions",
)]
struct Launch {
    scope: Operand<Enum<Mode>>,
    sizes: Vec<Operand>,
    is_async: Option<Attr<()>>,
    label: Option<Attr<String>>,
    bodies: Vec<Region>,
}

#[op(name = "d.jump", traits = [Terminator], format = "custom<Weights>($weights) successors attr-dict")]
struct Jump {
    weights: Vec<Attr<u32>>,
    first: Successor,
    others: Vec<Successor>,
}

/// `2x3x`, which cannot hold a zero.
struct Weights;

impl Weights {
    fn parse(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
        let weights: Vec<_> =
            parser.dimensions()?.into_iter().map(|weight| parser.ir().i32_attr(weight as u32)).collect();
        let weights = parser.ir().array_attr(&weights);
        parser.set_attribute(parser.argument_name(0), weights);
        Ok(())
    }

    fn print(printer: &mut Printer<'_>) -> Result<(), Declined> {
        let weights: Vec<i64> = printer.op_as::<Jump>()?.weights(printer.ir()).into_iter().map(i64::from).collect();
        printer.skip(printer.argument_name(0)).dimensions(&weights);
        if weights.contains(&0) { Err(Declined) } else { Ok(()) }
    }
}

/// Its hooks forget the dictionary.
#[op(name = "d.show", parse = parse_show, print = print_show)]
struct Show {
    value: Operand,
}

fn parse_show(parser: &mut Parser<'_>) -> Result<(), Diagnostic> {
    parser.field("value")
}

fn print_show(printer: &mut Printer<'_>) -> Result<(), Declined> {
    printer.text(" ").field("value").map(drop)
}

#[op(name = "d.flip", format = "`(` $input `:` type($input) `)` attr-dict `to` type($result)")]
struct Flip {
    input: Operand,
    result: Output,
}

fn registry() -> Registry {
    let types = Registry::new().with::<Buffer>().and_then(|r| r.with::<Plain>()?.with::<Limits>()).unwrap();
    let ops = types.with::<Constant>().and_then(|r| r.with::<Add>()?.with::<Launch>()?.with::<Jump>()).unwrap();
    ops.with::<Show>().and_then(|r| r.with::<Flip>()).unwrap()
}

#[test]
fn short_forms_print_as_written() {
    assert_stable(
        &registry(),
        r#"
        %c_-1 = d.constant -1 : !d.buffer<f32, stride = 4>
        %c_-1_0 = d.constant -1 {limits = #d.limits<size = 2, mode = Exact>} : !d.plain<i1, <Fast>>
        %c_7 = d.constant 7 : i32
        %0 = d.add %c_7, %c_7 Exact {hint = 1 : i32, other} : i32
        %1 = d.flip(%0 : i32) to !d.plain<i1>
        d.show %1
        d.launch <Fast> anonymous 
        d.launch %0 async size(%0, %1 : i32, !d.plain<i1>) as @"a b" attributes {x} {
          d.jump 2x3x ^bb1(%0 : i32), ^bb2
        ^bb1(%2: i32):  // 2 preds: ^bb0, ^bb2
          d.jump  ^bb2
        ^bb2:  // 2 preds: ^bb0, ^bb1
          d.jump  ^bb1(%0 : i32)
        }, {
        }
        "#,
    );
}

#[test]
fn what_a_short_form_cannot_say_takes_the_long_form() {
    assert_stable(
        &registry(),
        r#"
        %c_1 = d.constant 1 : !d.buffer<{element = f32, note}>
        %c_2 = d.constant 2 : i32
        %0 = d.add(%c_1, %c_2) {mode = #d.mode<Fast>} : (!d.buffer<{element = f32, note}>, i32) -> i32
        %1 = "d.add"(%0, %0) <{}> {mode = "not the field"} : (i32, i32) -> i32
        d.show(%0) {extra} : (i32) -> ()
        d.show #opsmith.value<4 : i32>
        d.launch <Exact> anonymous {
          d.jump()[^bb1] {weights = [0 : i32]} : () -> ()
        ^bb1:  // 2 preds: ^bb0, ^bb1
          d.jump  ^bb1
        }
        "#,
    );
}

#[test]
fn other_spellings_read_as_the_same() {
    let text = r#"
        %a = d.constant() {value = 3} : () -> i32
        %b = d.flip(%a) : (i32) -> i8
        d.launch(<Exact>, %a) {is_async} : (i32) -> ()
        d.launch <Exact> size(%a : i32) async anonymous
        %c = "d.constant"() {value = 4, limits = #d.limits<mode = "Fast", size = 1>} : () -> i32"#;
    let printed = round_trip(&parse(&registry(), text).unwrap());
    assert!(printed.contains("%0 = d.flip(%c_3 : i32) to i8\n"), "{printed}");
    assert_eq!(printed.matches("d.launch <Exact> async size(%c_3 : i32) anonymous").count(), 2, "{printed}");
    assert!(printed.contains("d.constant 4 {limits = #d.limits<size = 1, mode = Fast>} : i32"), "{printed}");
}

#[test]
fn mistakes_name_their_place_and_cause() {
    for (text, expected) in [
        ("d.launch <Fats>", "1:11: error: 'Fats' is not a Mode\n  note: did you mean 'Fast'?"),
        ("d.launch <Fast> async async", "1:23: error: this clause may appear only once"),
        ("%0 = d.constant 1\nd.show %0", "1:18: error: expected ':', found 'd.show'"),
        ("%0 = d.constant 1 {value = 2} : i8", "1:20: error: the attribute 'value' is given twice"),
        (
            "%0 = d.constant() {value = \"a\"} : () -> i8",
            "1:20: error: the attribute 'value' of 'd.constant' must be an",
        ),
        ("%0 = d.constant 1 : i8\n%1 = d.add %0, %0 : i32", "2:12: error: use of value '%0' expects different type"),
        ("#a = #d.limits<size = 1>", "1:6: error: 'd.limits' requires attribute 'mode'"),
        ("#a = #d.limits<sise = 1>", "1:16: error: 'd.limits' has no parameter 'sise'\n  note: did you mean 'size'?"),
    ] {
        let error = parse(&registry(), text).err().unwrap().to_string();
        assert!(error.starts_with(&format!("<text>:{expected}")), "{error}");
    }
}

#[test]
fn lines_that_look_alike_keep_their_differences() {
    let lines = r#"
        %c_1 = d.constant 1 : i32
        %c_2 = d.constant 2 : i32
        %c_3 = d.constant 3 : i8
        %0 = d.add %c_1, %c_1 : i32
        %1 = d.add %c_1, %c_2 : i32
        %2 = d.add %c_2, %c_1 : i32
        %3 = d.add %c_2, %5 : i32
        %4 = d.add(%c_2, %c_3) : (i32, i8) -> i32
        %5 = d.add %c_2, %c_2 : i32
        d.show(%0) {text = "%0"} : (i32) -> ()
        d.show(%0) {text = "%1"} : (i32) -> ()
        d.show #opsmith.value<4 : i32>
        d.show #opsmith.value<5 : i32>
        "#;
    assert_stable(&registry(), lines);
    let print = |more: &str| parse(&registry(), &format!("{lines}{more}\n// the end")).map(|ir| ir.to_string());
    assert!(print("%6 = d.add %c_1, %c_3 : i32\n%7 = d.constant 1 : i32").is_err());
    let continued =
        print("%6 = d.flip(%0 : i32) to i8\n%7 = d.flip(%0 : i32) to i8\n loc(\"a\")\n%8 = d.constant 1 : i32");
    assert_eq!(continued.unwrap().matches("d.flip").count(), 2);
}

#[test]
fn a_repeated_call_finds_the_symbol_of_its_own_module() {
    let module = "module {\n func.func @f() {\n call @f() : () -> ()\n func.return\n }\n}\n";
    let ir = parse(&registry(), &module.repeat(2).replace("call", "func.call")).unwrap();
    let callees: Vec<_> = ir.collect::<func::Call>().into_iter().map(|call| call.callee(&ir)).collect();
    assert_eq!(callees, ir.collect::<func::Func>().into_iter().map(|func| func.result(&ir)).collect::<Vec<_>>());
}
