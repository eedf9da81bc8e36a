//! Inputs that take the shortcuts which keep passes and checks linear. `cargo bench --bench growth` times the like.

use std::sync::atomic::{AtomicUsize, Ordering};

use opsmith_spirv::prelude::*;

fn module_text(capabilities: &str, body: &str) -> String {
    format!("spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, {capabilities}], []> {{\n{body}\n}}\n")
}

fn parse(text: &str) -> Module {
    Module::parse(&crate::registry(), text).unwrap()
}

/// A module whose structs are named after `owner`, with a function for each of `imports` and `exports`. The function
/// for the number `n` takes structs that nest `n` deep.
fn library(owner: &str, imports: &[usize], exports: &[usize]) -> Module {
    let (mut aliases, mut body) = ("!t0 = i32\n".to_owned(), String::new());
    for depth in 1..=*imports.iter().chain(exports).max().unwrap() {
        aliases += &format!("!t{depth} = !spirv.struct<{owner}{depth}, (!t{})>\n", depth - 1);
    }
    let linked = |n: usize, kind: &str| {
        let attr = format!("#spirv.linkage_attributes<linkage_name = \"f{n}\", linkage_type = <{kind}>>");
        format!("\"None\" attributes {{linkage_attributes = {attr}}}")
    };
    for &n in imports {
        body += &format!("spirv.func @f{n}(!t{n}) {}\n", linked(n, "Import"));
        body += &format!("spirv.func @calls{n}(%x: !t{n}) \"None\" {{\n");
        body += &format!("spirv.FunctionCall @f{n}(%x) : (!t{n}) -> ()\nspirv.Return\n}}\n");
    }
    for &n in exports {
        body += &format!("spirv.func @f{n}(%x: !t{n}) {} {{ spirv.Return }}\n", linked(n, "Export"));
    }
    parse(&(aliases + &module_text("Linkage", &body)))
}

#[test]
fn imports_whose_types_form_a_chain_are_all_resolved() {
    let all: Vec<usize> = (1..=1000).collect();
    let linked = Module::link(&library("A", &all, &[]), &[library("B", &[], &all)]).unwrap().module;
    assert_eq!(linked.collect::<ops::Func>().len(), 2 * all.len());
    assert!(!linked.to_string().contains("Import"));
}

#[test]
fn a_type_that_stands_for_another_has_its_own_parts_replaced() {
    let others = [library("B", &[], &[1, 2]), library("C", &[2], &[])];
    let text = Module::link(&library("A", &[1], &[]), &others).unwrap().module.to_string();
    assert!(text.contains("<B2, (!spirv.struct<A1") && !text.contains("B1") && !text.contains("C1"), "{text}");
}

fn function_with_global(n: usize, callee: usize) -> String {
    format!(
        "spirv.GlobalVariable @g{n} : !spirv.ptr<i32, Private>
         spirv.func @f{n}() \"None\" {{
           %p = spirv.mlir.addressof @g{n} : !spirv.ptr<i32, Private>
           %v = spirv.Load \"Private\" %p : i32
           spirv.FunctionCall @f{callee}() : () -> ()
           spirv.Return
         }}\n"
    )
}

fn interface_lengths(module: &mut Module) -> Vec<usize> {
    module.infer_requirements().unwrap();
    module.collect::<ops::EntryPoint>().into_iter().map(|entry| entry.interface(module).len()).collect()
}

#[test]
fn interfaces_are_complete_however_long_the_chain_of_calls() {
    const LENGTH: usize = 1500;
    let (mut body, starts) = (String::new(), [0, 1, LENGTH / 2, LENGTH - 1]);
    for n in 0..LENGTH {
        body += &function_with_global(n, n + 1);
    }
    body += &format!("spirv.func @f{LENGTH}() \"None\" {{ spirv.Return }}\n");
    for (n, start) in starts.into_iter().enumerate() {
        body += &format!(
            "spirv.func @main{n}() \"None\" {{
               spirv.FunctionCall @f{start}() : () -> ()
               spirv.FunctionCall @f{}() : () -> ()
               spirv.Return
             }}
             spirv.EntryPoint \"Vertex\" @main{n}\n",
            LENGTH - 2
        );
    }
    let mut module = parse(&module_text("Linkage", &body));
    assert_eq!(interface_lengths(&mut module), [LENGTH, LENGTH - 1, LENGTH / 2, 2]);
    module.verify(TargetEnv::default()).unwrap();
}

#[test]
fn a_recursive_call_reaches_every_global_on_its_cycle() {
    let mut body = String::new();
    for n in 0..3 {
        body += &function_with_global(n, (n + 1) % 3);
        body += &format!("spirv.EntryPoint \"Vertex\" @f{n}\n");
    }
    assert_eq!(interface_lengths(&mut parse(&module_text("Linkage", &body))), [3, 3, 3]);
}

#[test]
fn a_buffer_can_be_passed_to_an_import() {
    let text = "!p = !spirv.ptr<!spirv.struct<(i32)>, StorageBuffer>\n".to_owned()
        + &module_text(
            "Linkage, VariablePointers",
            r#"spirv.GlobalVariable @g bind(0, 0) : !p
            spirv.func @other(!p) "None" attributes {
              linkage_attributes = #spirv.linkage_attributes<linkage_name = "other", linkage_type = <Import>>}
            spirv.func @f() "None" {
              %p = spirv.mlir.addressof @g : !p
              spirv.FunctionCall @other(%p) : (!p) -> ()
              spirv.Return
            }"#,
        );
    let mut module = parse(&text);
    module.decorate_layouts(Layout::Std430).unwrap();
    module.verify_ops().unwrap();
    assert!(module.to_string().contains("@other(!spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>) \"None\""));
}

#[test]
fn modules_that_share_a_type_are_each_checked_for_it() {
    let text = module_text("Linkage", "spirv.GlobalVariable @g : !spirv.ptr<f64, Private>").repeat(3);
    let ir = Ir::parse(&crate::registry(), &text).unwrap();
    let error = opsmith_spirv::verify(&ir, &|_| TargetEnv::default()).unwrap_err();
    assert_eq!(error.diagnostics().iter().filter(|fault| fault.message().contains("Float64")).count(), 3, "{error}");
}

/// Lays out an array of bytes and one more member. `steps` compute the array's length, each from `%last` or earlier.
fn offset_after_array(steps: &[&str]) -> Result<u32, Diagnostic> {
    let mut body = "spirv.SpecConstant @n = 6 : i32
        spirv.SpecConstant @m = -4 : i32
        spirv.SpecConstantComposite @size (@m, @n, 9 : i32) : vector<3xi32>
        %m = spirv.mlir.referenceof @m : i32
        %size = spirv.mlir.referenceof @size : vector<3xi32>
        %v0 = spirv.mlir.referenceof @n : i32\n"
        .to_owned();
    for (n, step) in steps.iter().enumerate() {
        let step = step.replace("%last", &format!("%v{n}"));
        body += &format!("%v{} = spirv.SpecConstantOperation wraps {step}\n", n + 1);
    }
    body += &format!("spirv.mlir.symbol @length = %v{} : i32\n", steps.len());
    body += "spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(!spirv.array<@length x i8>, i8)>, StorageBuffer>";
    let module = parse(&module_text("Int8", &body));
    let pointer = module.collect::<ops::GlobalVariable>()[0].r#type(&module);
    let block = module.cast_type::<types::PointerType>(pointer).unwrap().pointee(&module);
    Ok(Layout::Std430.of(&module, block)?.offsets[1])
}

#[test]
fn an_array_of_computed_length_has_its_default_length() {
    let binary = |name: &str, operands: &str| format!("\"spirv.{name}\"({operands}) : (i32, i32) -> i32");
    for (name, operands, length) in
        [("ISub", "%last, %m", 10), ("IMul", "%m, %m", 16), ("SMod", "%m, %last", 2), ("SRem", "%last, %m", 2)]
    {
        assert_eq!(offset_after_array(&[&binary(name, operands)]).unwrap(), length, "{name}");
    }
    let choice =
        ["\"spirv.SLessThan\"(%m, %v0) : (i32, i32) -> i1", "\"spirv.Select\"(%last, %v0, %m) : (i1, i32, i32) -> i32"];
    assert_eq!(offset_after_array(&choice).unwrap(), 6);
    let component = [
        "\"spirv.IAdd\"(%size, %size) : (vector<3xi32>, vector<3xi32>) -> vector<3xi32>",
        "\"spirv.CompositeExtract\"(%last) {indices = [2 : i32]} : (vector<3xi32>) -> i32",
    ];
    assert_eq!(offset_after_array(&component).unwrap(), 18);
    let beside_undefined = [
        "\"spirv.VectorShuffle\"(%size, %size) {components = [-1 : i32, 5 : i32, 1 : i32]}
            : (vector<3xi32>, vector<3xi32>) -> vector<3xi32>",
        component[1],
    ];
    assert_eq!(offset_after_array(&beside_undefined).unwrap(), 6);
    assert!(offset_after_array(&[&binary("ShiftRightLogical", "%v0, %m")]).is_err());
    assert_eq!(offset_after_array(&[&*binary("BitwiseOr", "%last, %last"); 5000]).unwrap(), 6);

    let by_zero = offset_after_array(&[&binary("ISub", "%m, %m"), &binary("UDiv", "%v0, %last")]);
    assert!(by_zero.unwrap_err().message().contains("has no default value"));
}

#[test]
fn many_small_modules_do_not_each_call_for_workers() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let registry = crate::registry().with_workers(|job| {
        CALLS.fetch_add(1, Ordering::Relaxed);
        job();
    });
    let text = module_text("Linkage", "spirv.func @f() \"None\" { spirv.Return }").repeat(7000);
    let printed = opsmith_ir::Ir::parse(&registry, &text).unwrap().to_text(&Default::default());
    assert_eq!(printed.matches("spirv.module").count(), 7000);
    assert!((1..10).contains(&CALLS.load(Ordering::Relaxed)));
}

#[test]
fn a_vector_of_a_billion_components_clashes_without_filling_memory() {
    let body = "spirv.GlobalVariable @a {location = 0 : i32} : !spirv.ptr<vector<1500000000xf32>, Output>
        spirv.GlobalVariable @b {location = 4000 : i32} : !spirv.ptr<f32, Output>
        spirv.func @main() \"None\" { spirv.Return }
        spirv.EntryPoint \"Vertex\" @main, @a, @b";
    let error = parse(&module_text("Matrix", body)).verify(TargetEnv::Vulkan1_3).unwrap_err().to_string();
    assert!(error.contains("cannot share output location 4000"), "{error}");
}
