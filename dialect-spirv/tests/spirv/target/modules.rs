//! Entry points, modes, decorations, memory, and how faults are told.

use opsmith_spirv::TargetEnv;

use super::{Shader, compute, fragment, stage, vertex};

#[test]
fn an_interface_lists_what_is_used_through_calls() {
    let helper = "spirv.func @helper() \"None\" {
        %p = spirv.mlir.addressof @x : !spirv.ptr<f32, Private>
        %v = spirv.Load \"Private\" %p : f32
        spirv.Return
    }";
    let shader =
        compute().global("x", "", "Private", "f32").declare(helper).run("spirv.FunctionCall @helper() : () -> ()");
    shader.passes();
    shader.version("1.4").passes();
    Shader { interface: Some(""), ..shader.version("1.4") }.fails("uses the variable @x, but does not list it");
    Shader { interface: Some(", @x, @x"), ..shader.version("1.4") }.fails("lists the variable @x twice");
    Shader { interface: Some(", @x"), ..shader }.fails("holds only inputs and outputs");
}

#[test]
fn an_entry_point_cannot_be_called() {
    compute()
        .declare("spirv.func @other() \"None\" { spirv.FunctionCall @main() : () -> ()\n spirv.Return }")
        .fails("cannot be called");
}

#[test]
fn modes_fit_their_models() {
    stage("Fragment", &[]).fails("needs the mode OriginUpperLeft or OriginLowerLeft");
    stage("Vertex", &["\"OriginUpperLeft\""]).fails("cannot have the mode OriginUpperLeft, which is for Fragment");
    stage("Fragment", &["\"OriginUpperLeft\"", "\"DepthLess\"", "\"DepthGreater\""])
        .fails("can have only one of the modes");
    stage("GLCompute", &["\"LocalSize\", 1, 1, 1", "\"LocalSize\", 2, 1, 1"]).fails("is set twice");
    stage("GLCompute", &["\"LocalSize\", 1, 0, 1"]).fails("cannot be zero");
    stage("Geometry", &["\"InputPoints\""]).with("Geometry").fails("needs the mode OutputPoints");
}

#[test]
fn a_model_reaches_only_its_own_ops() {
    let call = |shader: Shader| {
        shader.declare("spirv.func @discard() \"None\" { spirv.Kill }").run("spirv.FunctionCall @discard() : () -> ()")
    };
    call(fragment()).passes();
    call(vertex()).fails("OpKill is only for Fragment, but the Vertex entry point \"main\" reaches it");
    vertex().declare("spirv.func @unused() \"None\" { spirv.Kill }").passes();
    vertex().run("%d = spirv.DPdx %half : f32").fails("OpDPdx is only for Fragment");
    let texture =
        "!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>";
    let samples = compute().global("texture", "bind(0, 0)", "UniformConstant", texture).run(&format!(
        "%t = spirv.Load \"UniformConstant\" %texture : {texture}
         %at = spirv.Constant dense<0.5> : vector<2xf32>
         %c = spirv.ImageSampleImplicitLod %t, %at : {texture}, vector<2xf32> -> vector<4xf32>"
    ));
    samples.fails("needs the mode DerivativeGroupQuadsKHR");
    fragment().version("1.0").run("spirv.ControlBarrier <Subgroup>, <Device>, <None>").fails("needs SPIR-V 1.3");
}

#[test]
fn decorations_fit_their_targets() {
    compute().run("%x = spirv.FAdd %half, %half {location = 0 : i32} : f32").fails("Location, which is for a variable");
    compute().run("%x = spirv.IAdd %one, %one {no_signed_wrap} : i32").version("1.4").passes();
    compute().run("%x = spirv.SDiv %one, %one {no_signed_wrap} : i32").version("1.4").fails("that can overflow");
    compute().global("x", "{restrict, aliased}", "Private", "f32").fails("both Aliased and Restrict");
    compute().global("x", "{location = [0 : i32, 1 : i32]}", "Input", "f32").fails("Location more than once");
    compute().global("x", "{non_readable}", "Private", "f32").fails("is for buffers and storage images");
    compute().global("x", "{non_writable}", "Uniform", "f32").fails("is for buffers and storage images");
    compute().global("x", "", "Private", "!spirv.struct<(f32 [Binding=0])>").fails("member 0 of");
}

#[test]
fn blocks_and_built_ins_do_not_mix_with_other_members() {
    let mixed = "!spirv.struct<Out, (vector<4xf32> [BuiltIn=\"Position\"], f32), Block>";
    vertex().global("out", "", "Output", mixed).fails("member 1 of the struct `Out` must be a built-in");
    let nested = "!spirv.struct<(!spirv.struct<(f32 [0]), Block> [0]), Block>";
    compute().global("data", "bind(0, 0)", "Uniform", nested).fails("cannot hold another Block");
}

#[test]
fn logical_pointers_are_not_data() {
    compute().global("flag", "{location = 0 : i32}", "Input", "i1").fails("holds a boolean");
    compute().run("%v = spirv.Variable : !spirv.ptr<!spirv.ptr<f32, Function>, Function>").fails("holds a pointer");
    let callee = "spirv.func @set(%p: !spirv.ptr<f32, Function>) \"None\" { spirv.Return }";
    let passes_a_part = compute().declare(callee).run(
        "%v = spirv.Variable : !spirv.ptr<vector<2xf32>, Function>
         %p = spirv.AccessChain %v[%one] : !spirv.ptr<vector<2xf32>, Function>, i32 -> !spirv.ptr<f32, Function>
         spirv.FunctionCall @set(%p) : (!spirv.ptr<f32, Function>) -> ()",
    );
    passes_a_part.fails("must be a whole variable or a parameter");
}

#[test]
fn an_address_is_used_with_an_alignment() {
    let load = |operands: &str| {
        let shader = Shader { memory: "PhysicalStorageBuffer64 GLSL450", ..compute().version("1.5") };
        shader.with("PhysicalStorageBufferAddresses, Int64").run(&format!(
            "%n = spirv.Constant 16 : i64
             %p = spirv.ConvertUToPtr %n : i64 to !spirv.ptr<f32, PhysicalStorageBuffer>
             %x = spirv.Load \"PhysicalStorageBuffer\" %p {operands} : f32"
        ))
    };
    load("[\"Aligned\", 4]").passes();
    load("").fails("needs the memory operand Aligned");
}

#[test]
fn independent_faults_are_all_told_with_their_source_lines() {
    let shader = stage("Fragment", &[])
        .run("spirv.Line \"a.frag\", 7, 3\n %d = spirv.DPdxFine %half : f32\n %e = spirv.DPdyFine %d : f32");
    let faults = shader.faults();
    assert_eq!(faults.len(), 2, "one capability is one fault: {faults:#?}");
    assert!(faults[0].contains("a.frag:7:3: note: compiled from here, in the function @main"), "{faults:#?}");

    let mut module = shader.module();
    let fine = module.collect::<opsmith_spirv::ops::DPdyFine>()[0].result(&module);
    module.set_value_type(fine, opsmith_spirv::ir::Type::I32);
    let error = module.verify(TargetEnv::default()).unwrap_err().to_string();
    assert!(error.contains("'spirv.DPdyFine' op") && error.contains("a.frag:7:3"), "{error}");
}
