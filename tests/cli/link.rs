//! `opsmith link`.

mod symbols;
mod versions;
mod workgroups;

use crate::{Shell, assert_mentions};

/// A module of SPIR-V `version` for Vulkan, whose compute shader `name` runs `code`.
fn shader(version: &str, name: &str, globals: &str, code: &str) -> String {
    format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v{version}, [Shader, SampledBuffer], []> {{
           {globals}
           spirv.func @{name}() \"None\" {{
             {code}
             spirv.Return
           }}
           spirv.EntryPoint \"GLCompute\" @{name}
           spirv.ExecutionMode @{name} \"LocalSize\", 1, 1, 1
         }}"
    )
}

fn module(capabilities: &str, body: &str) -> String {
    format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage{capabilities}], []> {{\n{body}\n}}\n"
    )
}

fn linkage(name: &str, kind: &str) -> String {
    format!(
        "attributes {{linkage_attributes = #spirv.linkage_attributes<linkage_name = \"{name}\", linkage_type = <{kind}>>}}"
    )
}

fn entry_point(function: &str) -> String {
    format!("spirv.func @{function}() \"None\" {{ spirv.Return }}\nspirv.EntryPoint \"Vertex\" @{function}")
}

/// The joined module as text; or the error, which names both files.
fn link(first: &str, second: &str) -> Result<String, String> {
    link_for("spv1.6", "", first, second).inspect_err(|errors| assert_mentions(errors, &["a.mlir:", "b.mlir:"]))
}

/// The joined module as text, after `verify` has accepted its binary for `env`; or the error, after which nothing was
/// written.
fn link_for(env: &str, flags: &str, first: &str, second: &str) -> Result<String, String> {
    let shell = Shell::new();
    shell.write("a.mlir", first);
    shell.write("b.mlir", second);
    let linked = shell.command(&format!("link {flags} a.mlir b.mlir -o out.spv")).output().unwrap();
    if !linked.status.success() {
        assert!(linked.status.code() == Some(1) && !shell.path("out.spv").exists());
        return Err(String::from_utf8(linked.stderr).unwrap());
    }
    shell.succeed(&format!("verify --target-env {env} out.spv"));
    Ok(shell.succeed(&format!("link {flags} a.mlir b.mlir")))
}

#[track_caller]
fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

#[test]
fn an_import_is_resolved_though_its_struct_has_another_name() {
    let caller = format!(
        "spirv.func @wanted(!spirv.struct<Mine, (a: f32)>) \"None\" {}
         spirv.func @elsewhere() \"None\" {}
         spirv.func @caller(%x: !spirv.struct<Mine, (a: f32)>) \"None\" {{
           spirv.FunctionCall @wanted(%x) : (!spirv.struct<Mine, (a: f32)>) -> ()
           spirv.Return
         }}",
        linkage("work", "Import"),
        linkage("other", "Import"),
    );
    let callee = format!(
        "spirv.func @given(%x: !spirv.struct<Theirs, (b: f32)>) \"None\" {} {{ spirv.Return }}",
        linkage("work", "Export")
    );
    let text = link(&module("", &caller), &module(", Float64", &callee)).unwrap();
    assert!(text.contains("spirv.FunctionCall @given") && !text.contains("@wanted"), "{text}");
    assert!(text.contains("@elsewhere") && text.contains("[Shader, Linkage, Float64]"), "{text}");
}

#[test]
fn equal_definitions_are_merged_and_others_renamed() {
    let body = |number: u32| {
        format!(
            "spirv.SpecConstant @size spec_id(1) = 4 : i32
             spirv.GlobalVariable @bound bind(0, 0) : !spirv.ptr<!spirv.sampler, UniformConstant>
             spirv.GlobalVariable @own : !spirv.ptr<f32, Private>
             spirv.func @leaf() -> i32 \"None\" {{
               %0 = spirv.mlir.referenceof @size : i32
               spirv.ReturnValue %0 : i32
             }}
             spirv.func @same() -> i32 \"None\" {{
               %0 = spirv.FunctionCall @leaf() : () -> i32
               spirv.ReturnValue %0 : i32
             }}
             spirv.func @differs() -> i32 \"None\" {{
               %0 = spirv.Constant {number} : i32
               spirv.ReturnValue %0 : i32
             }}"
        )
    };
    let text = link(&module("", &body(1)), &module("", &body(2))).unwrap();
    let definitions =
        ["SpecConstant @size", "Variable @bound", "func @leaf", "func @same", "Variable @own", "func @differs"];
    assert_eq!(definitions.map(|definition| text.matches(definition).count()), [1, 1, 1, 1, 2, 2], "{text}");
}

#[test]
fn entry_points_stay_apart_however_alike() {
    let text = link(&module("", &entry_point("first")), &module("", &entry_point("second"))).unwrap();
    assert_eq!((text.matches("spirv.func").count(), text.matches("spirv.EntryPoint").count()), (2, 2), "{text}");
}

#[test]
fn clashes_name_both_files() {
    let export = |body: &str| module("", &format!("spirv.func @f() \"None\" {} {{ {body} }}", linkage("f", "Export")));
    let import = module("", &format!("spirv.func @f(f32) \"None\" {}", linkage("f", "Import")));
    let main = module("", &entry_point("main"));
    let clashes = [
        (&main, &main, "two Vertex entry points called \"main\""),
        (
            &main,
            &module("", "").replace("GLSL450", "Simple"),
            "cannot link a Logical Simple module to a Logical GLSL450 one",
        ),
        (&import, &export("spirv.Return"), "has type (f32) -> () here, but is exported as () -> ()"),
        (&export("spirv.Unreachable"), &export("spirv.Return"), "\"f\" is exported twice"),
    ];
    for (first, second, message) in clashes {
        let errors = link(first, second).unwrap_err();
        assert!(errors.contains(message), "{errors}");
    }
}
