//! Text and built modules get the verdict of their binary, and lose nothing on the way to it.

use opsmith_spirv::enums::StorageClass;
use opsmith_spirv::ir::{Ir, Registry, Type};
use opsmith_spirv::{Module, SpirvRegistry, TargetEnv, ops};

use super::{assemble, parse_with, round_trip};

/// Requires that `verify` and the way through a binary both refuse `module` with `message`.
fn assert_refused(module: &Module, message: &str) {
    let env = TargetEnv::default;
    let by_binary = module.to_words().and_then(|words| Module::from_words(&Registry::spirv(), &words)?.verify(env()));
    for verdict in [module.verify(env()), opsmith_spirv::verify(module, &|_| env()), by_binary] {
        let error = verdict.err().unwrap_or_else(|| panic!("{module}")).to_string();
        assert!(error.contains(message), "{error}");
    }
}

fn in_function(ops: &str) -> String {
    format!("spirv.GlobalVariable @g : !spirv.ptr<i32, Private>\nspirv.func @f() \"None\" {{\n{ops}\nspirv.Return\n}}")
}

#[test]
fn a_null_handle_is_refused_however_it_is_spelled() {
    for constant in [
        "#spirv.null : !spirv.sampler",
        "[1 : i32, #spirv.null] : !spirv.struct<(i32, !spirv.sampler)>",
        "[[#spirv.null]] : !spirv.array<1 x !spirv.array<1 x !spirv.sampler>>",
    ] {
        assert_refused(&parse_with("", "", &format!("spirv.GlobalConstant @c = {constant}")), "has no null value");
    }
}

#[test]
fn what_no_binary_can_hold_does_not_verify() {
    for (body, message) in [
        ("%c = spirv.Constant 1 : i32\n%r = spirv.IAdd %c, %c : i32", "must be in a function"),
        ("spirv.GlobalVariable @g {bindng = 0 : i32} : !spirv.ptr<f32, Private>", "`bindng` is not a decoration"),
        ("spirv.func @f(%i: index) \"None\" { spirv.Return }", "SPIR-V has no type index"),
        ("spirv.TypeAnnotation (!spirv.void) -> ()", "a parameter cannot be void"),
        (&in_function("%0 = spirv.ExtInst() {set = \"GLSL.std.450\", instruction = 4 : i32} : () -> f32"), "own"),
    ] {
        assert_refused(&parse_with("", "SPV_KHR_non_semantic_info", body), message);
    }
}

#[test]
fn a_built_module_is_held_to_the_same() {
    let mut module = parse_with("", "", "");
    let one = module.one(Type::I32).unwrap();
    ops::IAdd::build(&mut module.module_scope(), one, one).unwrap();
    assert_refused(&module, "must be in a function");

    let mut module = parse_with("", "", "");
    let pair = module.vector(Type::I32, 2);
    let nested = module.vector(pair, 2);
    module.global("g", StorageClass::Private, nested).unwrap();
    assert_refused(&module, "a vector holds two or more scalars");
}

#[test]
fn the_second_of_two_modules_is_held_to_it_too() {
    let module = |attrs: &str| {
        let global = format!("spirv.GlobalVariable @g {attrs} : !spirv.ptr<f32, Private>");
        format!("spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {{ {global} }}\n")
    };
    let verify =
        |text: String| opsmith_spirv::verify(&Ir::parse(&Registry::spirv(), &text).unwrap(), &|_| TargetEnv::default());
    verify(module("") + &module("")).unwrap();
    assert!(verify(module("") + &module("{bindng}")).unwrap_err().to_string().contains(":2:"));
}

#[test]
fn an_attribute_of_the_dialect_is_refused_by_name_wherever_it_stands() {
    let abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>";
    let function = format!("spirv.func @f() \"None\" attributes {{{abi}}} {{ spirv.Return }}");
    assert_refused(&parse_with("", "", &function), "--spirv-lower-abi-attrs");

    let text = in_function(
        r#"%p = spirv.mlir.addressof @g : !spirv.ptr<i32, Private>
           %c = spirv.Constant 1 : i32
           %s = spirv.SpecConstantOperation wraps "spirv.IAdd"(%c, %c) : (i32, i32) -> i32
           %r = spirv.mlir.selection -> i32 {
             spirv.Branch ^end
           ^end:
             spirv.mlir.merge %s : i32
           }
           spirv.Store "Private" %p, %r : i32"#,
    );
    let module = parse_with("", "", &text);
    module.to_words().unwrap();
    for op in module.walk(module.op()) {
        let mut marked = module.clone();
        marked.set_attr(op, "tool.note", opsmith_spirv::ir::Attr::UNIT);
        marked.to_words().unwrap();
        marked.set_attr(op, "spirv.note", opsmith_spirv::ir::Attr::UNIT);
        let error = marked.to_words().err().unwrap_or_else(|| panic!("{marked}"));
        assert!(error.to_string().contains("`spirv.note`"), "{error}");
    }
}

#[test]
fn a_decoration_with_no_id_to_go_on_is_refused() {
    let alias = in_function("%p = spirv.mlir.addressof @g {non_uniform} : !spirv.ptr<i32, Private>");
    let parameter = "spirv.func @f(%a: i32 {spirv.decoration = 3 : i32}) \"None\" { spirv.Return }";
    for (body, message) in [(&*alias, "cannot be decorated with NonUniform"), (parameter, "must hold a")] {
        let error = parse_with("", "", body).to_words().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn an_untyped_access_chain_may_be_specialized() {
    for chain in ["AccessChainKHR", "InBoundsAccessChainKHR", "PtrAccessChainKHR", "InBoundsPtrAccessChainKHR"] {
        let binary = round_trip(&assemble(&format!(
            r#"OpCapability Kernel
               OpCapability Addresses
               OpCapability Linkage
               OpCapability UntypedPointersKHR
               OpExtension "SPV_KHR_untyped_pointers"
               OpMemoryModel Physical32 OpenCL
               %int = OpTypeInt 32 0
               %zero = OpConstant %int 0
               %struct = OpTypeStruct %int
               %pointer = OpTypeUntypedPointerKHR CrossWorkgroup
               %whole = OpUntypedVariableKHR %pointer CrossWorkgroup %struct
               %part = OpSpecConstantOp %pointer Untyped{chain} %struct %whole %zero"#
        )));
        Module::from_words(&Registry::spirv(), &binary).unwrap().verify(TargetEnv::default()).unwrap();
    }
}
