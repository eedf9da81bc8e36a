//! The manual's examples of text, and the ops that the printer supplies.

use opsmith_spirv::ir::Ir;
use opsmith_spirv::ir::text::PrintOptions;
use opsmith_spirv::prelude::*;

const MANUAL: &str = include_str!("../../../docs/text.md");

fn parse(text: &str) -> Ir {
    Ir::parse(&Registry::spirv(), text).unwrap_or_else(|error| panic!("{error}\nin\n{text}"))
}

/// `ir`, encoded and decoded.
fn through_binary(ir: &Ir) -> Module {
    let bytes = opsmith_spirv::binary::encode(ir).unwrap().to_bytes();
    Module::from_bytes(&Registry::spirv(), &bytes).unwrap()
}

#[test]
fn the_manuals_examples_survive_every_form() {
    let examples: Vec<&str> = MANUAL.split("```mlir").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 7);
    let mut generic = PrintOptions::default();
    generic.generic = true;
    for example in examples {
        let ir = parse(example);
        let printed = ir.to_string();
        assert_eq!(parse(&printed).to_string(), printed);
        assert_eq!(parse(&ir.to_text(&generic)).to_string(), printed);
        if example.contains("spirv.module") {
            let decoded = through_binary(&ir).to_text(&PrintOptions::default());
            assert_eq!(parse(&decoded).to_string(), decoded);
        }
    }
}

#[test]
fn each_function_gets_one_alias_of_what_it_uses() {
    let body = r#""None" {
        %a = spirv.Constant 7 : i32
        %b = spirv.Constant 7 : i32
        %c = spirv.IAdd %a, %b : i32
        spirv.Return
    }"#;
    let module = through_binary(&parse(&format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {{ spirv.func @f() {body} spirv.func @g() {body} }}"
    )));
    let text = module.to_text(&PrintOptions::default());
    assert_eq!(text.matches("%cst7_i32 = spirv.Constant 7 : i32").count(), 2, "{text}");
    assert_eq!(text.matches("spirv.IAdd %cst7_i32, %cst7_i32").count(), 2, "{text}");
    assert!(module.collect::<opsmith_spirv::ops::Constant>().is_empty(), "printing must leave the module as it was");
}

#[test]
fn a_constant_that_shares_its_parts_is_checked_once() {
    let mut text = "#c0 = [1 : i32, 1 : i32]\n!t0 = !spirv.array<2 x i32>\n".to_owned();
    for level in 1..64 {
        let below = level - 1;
        text += &format!("#c{level} = [#c{below}, #c{below}]\n!t{level} = !spirv.array<2 x !t{below}>\n");
    }
    text += "spirv.module Logical GLSL450 { spirv.GlobalConstant @all = #c63 : !t63 }";
    assert!(parse(&text).to_string().len() < 100_000);
}

#[test]
fn a_struct_may_hold_another_of_its_name() {
    let text = "!inner = !spirv.struct<S, (f32)>
        spirv.module Logical GLSL450 { spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<S, (!inner)>, Private> }";
    let printed = parse(text).to_string();
    assert_eq!(parse(&printed).to_string(), printed);
}

#[test]
fn a_struct_is_one_type_inside_a_cycle_and_outside() {
    let to = |pointee: &str| format!("!spirv.ptr<{pointee}, PhysicalStorageBuffer>");
    let node = |name: &str, members: &[&str]| format!("!spirv.struct<{name}, ({})>", members.join(", "));
    let own_cycle = node("A", &[&to("!spirv.struct<A>")]);
    for cycle in [own_cycle, node("A", &[&to(&node("B", &[&to("!spirv.struct<A>")]))])] {
        let holder = node("Holder", &[&to(&cycle)]);
        let outer = node("Outer", &[&to("!spirv.struct<Outer>"), &holder]);
        for members in [[&*outer, &*holder], [&*holder, &*outer]] {
            let pointer = format!("!spirv.ptr<{}, Private>", node("All", &members));
            let module = parse(&format!("spirv.module Logical GLSL450 {{ spirv.GlobalVariable @g : {pointer} }}"));
            let holders = module.types().filter(|&ty| module.show_type(ty).starts_with("!spirv.struct<Holder"));
            assert_eq!(holders.count(), 1, "{pointer}");
        }
    }
}
