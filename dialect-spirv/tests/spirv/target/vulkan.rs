//! Vulkan's own rules.

use opsmith_spirv::TargetEnv;

use super::{Shader, compute, fragment, stage, vertex};

fn block(class: &str, members: &str) -> Shader {
    compute().vulkan().global("data", "bind(0, 0)", class, &format!("!spirv.struct<Data, ({members}), Block>"))
}

#[test]
fn members_are_aligned_and_apart() {
    block("StorageBuffer", "vector<3xf32> [0], f32 [12], vector<2xf32> [16]").passes();
    block("StorageBuffer", "f32").fails("needs an Offset");
    block("StorageBuffer", "f32 [2]").fails("member 0 of the struct `Data` is at offset 2, which is not a multiple");
    block("StorageBuffer", "vector<2xf32> [0], f32 [4]").fails("takes the bytes up to 8");
    block("StorageBuffer", "!spirv.array<2 x vector<3xf32>, stride=16> [0], f32 [28]")
        .fails("takes the bytes up to 32");
    block("StorageBuffer", "!spirv.array<2 x vector<4xf32>> [0]").fails("needs an ArrayStride");
    block("StorageBuffer", "!spirv.matrix<2 x vector<2xf32>> [0, MatrixStride=8]").fails("needs RowMajor or ColMajor");
    block("Uniform", "!spirv.matrix<2 x vector<2xf32>> [0, ColMajor, MatrixStride=8]").fails("matrix stride of 8");
}

#[test]
fn device_features_loosen_the_layout() {
    let loosened = |shader: &Shader, flag, loosen: fn(TargetEnv) -> TargetEnv| Shader {
        flags: vec![flag],
        ..shader.env(loosen(shader.env.clone()))
    };
    let tight = block("Uniform", "!spirv.array<4 x f32, stride=4> [0]");
    tight.fails("extended (std140) alignment");
    loosened(&tight, "--uniform-buffer-standard-layout", TargetEnv::with_uniform_buffer_standard_layout).passes();
    loosened(&tight, "--skip-block-layout", TargetEnv::with_any_block_layout).passes();

    let straddling = block("Uniform", "f32 [0], vector<3xf32> [8]");
    straddling.fails("straddles a multiple of 16");
    loosened(&straddling, "--scalar-block-layout", TargetEnv::with_scalar_block_layout).passes();

    let packed = block("Uniform", "f32 [0], vector<3xf32> [4]").version("1.0");
    packed.passes();
    packed.env(TargetEnv::Vulkan1_0).fails("not a multiple of its alignment, 16");
    loosened(&packed.env(TargetEnv::Vulkan1_0), "--relax-block-layout", TargetEnv::with_relaxed_block_layout).passes();
}

#[test]
fn a_vector_can_straddle_in_a_later_element() {
    let element = "!spirv.struct<(f32 [0], vector<2xf32> [4])>";
    block("StorageBuffer", &format!("!spirv.array<1 x {element}, stride=24> [0]")).passes();
    block("StorageBuffer", &format!("!spirv.array<2 x {element}, stride=24> [0]")).fails("straddles");
}

#[test]
fn descriptors_are_bound_blocks_or_handles() {
    let global = |decorations, class, data| compute().vulkan().global("x", decorations, class, data);
    global("{binding = 0 : i32}", "UniformConstant", "!spirv.sampler").fails("@x needs the decoration DescriptorSet");
    global("{binding = 0 : i32}", "Private", "f32").fails("is no descriptor");
    global("bind(0, 0)", "UniformConstant", "f32").fails("must hold an image, a sampler or another handle");
    global("bind(0, 0)", "Uniform", "!spirv.struct<(f32 [0])>").fails("needs the decoration Block");
    global("bind(0, 0)", "UniformConstant", "!spirv.rtarray<!spirv.sampler>").fails("RuntimeDescriptorArray");
    let constants = "!spirv.struct<(f32 [0]), Block>";
    global("", "PushConstant", constants)
        .global("y", "", "PushConstant", constants)
        .version("1.4")
        .fails("can have one PushConstant");
}

#[test]
fn storage_classes_have_their_uses() {
    let write = "%p = spirv.AccessChain %data[%zero] : !spirv.ptr<!spirv.struct<Data, (f32 [0]), Block>, Uniform>, i32 -> !spirv.ptr<f32, Uniform>
                 spirv.Store \"Uniform\" %p, %half : f32";
    block("Uniform", "f32 [0]").run(write).fails("is a uniform buffer, which cannot be written");
    let laid_out = compute().vulkan().global("x", "", "Private", "!spirv.struct<(f32 [0])>");
    laid_out.passes();
    laid_out.version("1.5").fails("its type cannot have Block, Offset");
    let explicit = compute().vulkan().version("1.4").with("WorkgroupMemoryExplicitLayoutKHR");
    let explicit = explicit.extension("SPV_KHR_workgroup_memory_explicit_layout");
    explicit.global("x", "", "Workgroup", "!spirv.struct<(f32 [0]), Block>").passes();
    explicit.global("x", "", "Workgroup", "!spirv.struct<(f32 [0])>").fails("its type cannot have Block, Offset");
    fragment()
        .vulkan()
        .global("x", "", "Workgroup", "f32")
        .run("%v = spirv.Load \"Workgroup\" %x : f32")
        .fails("uses workgroup memory");
    compute().vulkan().global("x", "", "CrossWorkgroup", "f32").fails("does not support StorageClass CrossWorkgroup");
}

#[test]
fn inputs_and_outputs_have_locations_of_their_own() {
    let shader = vertex().vulkan().global("a", "{location = 0 : i32}", "Input", "!spirv.array<2 x vector<2xf32>>");
    shader.global("b", "{location = 1 : i32, component = 2 : i32}", "Input", "vector<2xf32>").passes();
    shader.global("b", "{location = 1 : i32}", "Output", "f32").passes();
    shader.global("b", "{location = 1 : i32}", "Input", "f32").fails("@b cannot share input location 1, component 0");
    shader.global("b", "", "Input", "f32").fails("@b needs a Location");
    shader.global("b", "{location = 2 : i32, component = 3 : i32}", "Input", "vector<2xf32>").fails("do not fit");
    fragment().vulkan().global("n", "{location = 0 : i32}", "Input", "i32").fails("must be Flat");
    let per_vertex = stage("TessellationControl", &[]).with("Tessellation").vulkan();
    let per_vertex = per_vertex.global("a", "{location = 0 : i32}", "Input", "!spirv.array<32 x f32>");
    per_vertex.global("b", "{location = 1 : i32}", "Input", "!spirv.array<32 x f32>").passes();
}

#[test]
fn built_ins_have_types_and_stages() {
    let reads = |shader: Shader, data: &str| {
        shader
            .vulkan()
            .global("x", "built_in(\"FragCoord\")", "Input", data)
            .run(&format!("%v = spirv.Load \"Input\" %x : {data}"))
    };
    reads(fragment(), "vector<4xf32>").passes();
    reads(fragment(), "vector<3xf32>").fails("must be a vector of 4 32-bit floats");
    reads(vertex(), "vector<4xf32>")
        .fails("uses the built-in FragCoord: `model` must be Fragment, but `model` is Vertex");
    let depth = fragment().vulkan().global("z", "built_in(\"FragDepth\")", "Output", "f32");
    depth.run("spirv.Store \"Output\" %z, %half : f32").fails("needs the mode DepthReplacing");
    depth.global("again", "built_in(\"FragDepth\")", "Output", "f32").fails("FragDepth twice");
}

#[test]
fn scopes_and_semantics_are_vulkans() {
    let barrier = |shader: Shader, operands: &str| shader.vulkan().run(&format!("spirv.ControlBarrier {operands}"));
    barrier(compute(), "<Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>").passes();
    barrier(compute(), "<Device>, <Device>, <None>").fails("execution scope Workgroup or Subgroup");
    barrier(compute(), "<Workgroup>, <Device>, <AcquireRelease>").fails("so they must name UniformMemory");
    barrier(fragment(), "<Workgroup>, <Device>, <None>").fails("needs a model that has workgroups");
}

#[test]
fn a_compute_shader_has_a_size_and_does_not_recurse() {
    stage("GLCompute", &[]).vulkan().fails("needs the mode LocalSize");
    let recursive = "spirv.func @again() \"None\" { spirv.FunctionCall @again() : () -> ()\n spirv.Return }";
    let shader = compute().declare(recursive).run("spirv.FunctionCall @again() : () -> ()");
    shader.passes();
    shader.vulkan().fails("cannot call itself");
}
