//! Weak exports, executables, and imports whose types are not quite their exports'.

use super::{assert_lacks, entry_point, link, link_for, linkage, module};
use crate::assert_mentions;

/// A vertex shader that calls the import "f".
fn caller() -> String {
    let body = format!(
        "spirv.func @f() -> f32 \"None\" {}
         spirv.func @main() \"None\" {{
           %0 = spirv.FunctionCall @f() : () -> f32
           spirv.Return
         }}
         spirv.EntryPoint \"Vertex\" @main",
        linkage("f", "Import")
    );
    module("", &body)
}

/// A library whose "f" returns `%x`, which `code` defines.
fn library(kind: &str, code: &str) -> String {
    let body =
        format!("spirv.func @f() -> f32 \"None\" {} {{ {code}\nspirv.ReturnValue %x : f32 }}", linkage("f", kind));
    module(", WeakLinkageAMD", &body).replace("[]>", "[SPV_AMD_weak_linkage, SPV_KHR_linkonce_odr]>")
}

#[test]
fn an_export_wins_over_weak_ones_and_else_the_first_does() {
    let pairs = [
        ("WeakAMD", "Export", 2),
        ("Export", "LinkOnceODR", 1),
        ("LinkOnceODR", "Export", 2),
        ("WeakAMD", "WeakAMD", 1),
    ];
    for (first, second, winner) in pairs {
        let [first, second] =
            [(first, 1), (second, 2)].map(|(kind, x)| library(kind, &format!("%x = spirv.Constant {x}.0 : f32")));
        let text = link(&first, &second).unwrap();
        assert_mentions(&text, &[&format!("Constant {winner}.0")]);
        assert_eq!(text.matches("spirv.func").count(), 1, "{text}");
    }
}

#[test]
fn an_executable_has_no_linkage() {
    let text =
        link_for("vulkan1.0", "--executable", &caller(), &library("WeakAMD", "%x = spirv.Constant 1.0 : f32")).unwrap();
    assert_mentions(&text, &["#spirv.vce<v1.0, [Shader], []>"]);
    assert_lacks(&text, &["linkage"]);
}

#[test]
fn an_executable_needs_an_entry_point_and_all_its_imports() {
    let refusal = |first: &str| link_for("spv1.0", "--executable", first, &module("", "")).unwrap_err();
    assert_mentions(&refusal(&caller()), &["a.mlir:2:", "\"f\" is imported, but no module exports it"]);
    assert_mentions(&refusal(&module("", "")), &["needs an entry point"]);
    link_for("vulkan1.0", "--executable", &module("", &entry_point("main")), &module("", "")).unwrap();
}

#[test]
fn valid_inputs_that_make_an_invalid_whole_are_refused() {
    let derivative = library("Export", "%one = spirv.Constant 1.0 : f32\n%x = spirv.DPdx %one : f32");
    let errors = link_for("spv1.0", "", &caller(), &derivative).unwrap_err();
    assert_mentions(&errors, &["b.mlir:3:", "but not all together"]);
}

#[test]
fn pointer_parameters_are_cast_on_request() {
    let kernel = |body: String| {
        module("", &body).replace("Logical GLSL450", "Physical64 OpenCL").replace("Shader", "Addresses, Kernel")
    };
    let caller = kernel(format!(
        "spirv.func @f(!spirv.ptr<i32, CrossWorkgroup>) \"None\" {}
         spirv.func @g(%p: !spirv.ptr<i32, CrossWorkgroup>) \"None\" {{
           spirv.FunctionCall @f(%p) : (!spirv.ptr<i32, CrossWorkgroup>) -> ()
           spirv.Return
         }}",
        linkage("f", "Import")
    ));
    let callee = |storage: &str| {
        kernel(format!(
            "spirv.func @f(%p: !spirv.ptr<f32, {storage}>) \"None\" {} {{ spirv.Return }}",
            linkage("f", "Export")
        ))
    };
    assert_mentions(&link(&caller, &callee("CrossWorkgroup")).unwrap_err(), &["--allow-pointer-mismatch"]);
    let allowed = |storage| link_for("spv1.0", "--allow-pointer-mismatch", &caller, &callee(storage));
    assert_mentions(
        &allowed("CrossWorkgroup").unwrap(),
        &["spirv.Bitcast %arg0 : !spirv.ptr<i32, CrossWorkgroup> to !spirv.ptr<f32,"],
    );
    assert_mentions(&allowed("Workgroup").unwrap_err(), &["but is exported as"]);
}

#[test]
fn arrays_link_if_one_specialization_constant_sizes_both() {
    let variable = |id: u32, kind: &str| {
        let linkage = linkage("items", kind).replace("attributes {", "{");
        let body = format!(
            "spirv.SpecConstant @n spec_id({id}) = 3 : i32
             %0 = spirv.mlir.referenceof @n : i32
             %1 = spirv.SpecConstantOperation wraps \"spirv.IAdd\"(%0, %0) : (i32, i32) -> i32
             spirv.mlir.symbol @twice = %1 : i32
             spirv.GlobalVariable @items {linkage} : !spirv.ptr<!spirv.array<@n x !spirv.array<@twice x f32>>, Private>"
        );
        module("", &body)
    };
    assert_lacks(&link(&variable(1, "Import"), &variable(1, "Export")).unwrap(), &["Import"]);
    assert_mentions(&link(&variable(1, "Import"), &variable(2, "Export")).unwrap_err(), &["but is exported as"]);
}

#[test]
fn names_differ_by_all_their_bytes() {
    let named = |name: &str| {
        let export = format!("spirv.func @f() \"None\" {} {{ spirv.Return }}", linkage(name, "Export"));
        module("", &format!("{export}\n{} as \"{name}\"", entry_point("main")))
    };
    assert_eq!(link(&named("caf\\E9"), &named("caf\\E8")).unwrap().matches("Export").count(), 2);
}
