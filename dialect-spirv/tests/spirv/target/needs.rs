//! Each kind of need, as both the verifier and inference see it.

use opsmith_spirv::Version;
use opsmith_spirv::prelude::*;

use super::availability::widens_a_half;
use super::inference::{inferred, triple};
use super::{Shader, compute, fragment, stage, vertex};

const BUFFER: &str = "!spirv.struct<(f32 [0]), Block>";

/// What is inferred with the least version, once both verifiers have accepted it.
#[track_caller]
fn lowered(shader: &Shader) -> String {
    let mut module = shader.module();
    module.infer_requirements_for(TargetEnv::Universal1_6).unwrap();
    super::inference::require_valid(&module, &shader.env);
    triple(&module)
}

#[test]
fn a_built_in_needs_what_its_stage_does() {
    let layer = vertex().global("layer", r#"built_in("Layer")"#, "Output", "i32").vulkan();
    let layer = layer.run(r#"spirv.Store "Output" %layer, %one : i32"#);
    layer
        .with("Geometry")
        .fails("Layer in the execution model Vertex needs the capability ShaderViewportIndexLayerEXT");
    let by_extension = "v1.3, [Shader, ShaderViewportIndexLayerEXT], [SPV_EXT_shader_viewport_index_layer]";
    assert_eq!(inferred(&layer), by_extension);
    assert_eq!(inferred(&layer.version("1.5")), "v1.5, [Shader, ShaderLayer], []");

    let primitive = fragment().global("id", r#"built_in("PrimitiveId") {flat}"#, "Input", "i32").vulkan();
    let primitive = primitive.run(r#"%x = spirv.Load "Input" %id : i32"#);
    assert_eq!(inferred(&primitive.with("Tessellation")), "v1.3, [Shader, Tessellation], []");
}

#[test]
fn a_barrier_outside_workgroups_needs_spirv_1_3() {
    let barrier = "spirv.ControlBarrier <Subgroup>, <Subgroup>, <None>";
    fragment().run(barrier).version("1.2").fails("OpControlBarrier in the execution model Fragment needs SPIR-V 1.3");
    assert_eq!(lowered(&fragment().run(barrier)), "v1.3, [Shader], []");
    assert_eq!(lowered(&compute().run(barrier)), "v1.0, [Shader], []");
}

#[test]
fn an_extension_serves_in_place_of_the_version_that_absorbed_it() {
    let shader = fragment().version("1.0").run("spirv.DemoteToHelperInvocation");
    assert_eq!(inferred(&shader), "v1.0, [Shader, DemoteToHelperInvocation], [SPV_EXT_demote_to_helper_invocation]");
}

#[test]
fn a_decoration_needs_a_version_for_its_target_and_for_its_instruction() {
    let table = compute().global("table", "{non_writable}", "Private", "f32");
    table.fails("NonWritable on a variable in Private needs SPIR-V 1.4");
    assert_eq!(lowered(&table.version("1.5")), "v1.4, [Shader], []");

    let mut module = compute().with("Addresses").global("data", "", "Private", "f32").version("1.5").module();
    let global = module.walk(module.op()).find(|&op| module.is::<GlobalVariable>(op)).unwrap();
    let sixteen = module.constant(16u32);
    module.decorate(global, [Decoration::MaxByteOffsetId(sixteen)]);
    let needs = Requirement::of_module(&module, module.op());
    let (_, instruction) = needs.iter().find(|(_, need)| need.to_string() == "OpDecorateId").unwrap();
    assert_eq!(instruction.min_version(), Some(Version(1, 2)));
}

#[test]
fn a_bitcast_of_a_pointer_to_a_vector_needs_spirv_1_5_or_an_extension() {
    let cast = "%v = spirv.Bitcast %a : !spirv.ptr<f32, Workgroup> to vector<2xi32>";
    let shader = Shader { memory: "Physical64 GLSL450", ..compute().with("Addresses") };
    let shader = shader.global("a", "", "Workgroup", "f32").run(cast);
    shader.fails("needs SPIR-V 1.5 or the extension SPV_KHR_physical_storage_buffer");
    assert_eq!(lowered(&shader.version("1.6")), "v1.3, [Shader, Addresses], [SPV_KHR_physical_storage_buffer]");
}

#[test]
fn an_extension_brings_its_least_version() {
    let rays = stage("RayGenerationKHR", &[]);
    assert_eq!(inferred(&rays.version("1.0")), "v1.4, [Shader, RayTracingKHR], [SPV_KHR_ray_tracing]");
    let declared = rays.with("RayTracingKHR").extension("SPV_KHR_ray_tracing");
    assert_eq!(lowered(&declared.version("1.6")), "v1.4, [Shader, RayTracingKHR], [SPV_KHR_ray_tracing]");
    // spirv-val accepts this, so it may be for a client that has no later version.
    assert_eq!(inferred(&declared), "v1.3, [Shader, RayTracingKHR], [SPV_KHR_ray_tracing]");
    compute().extension("SPV_QCOM_image_processing").fails("SPV_QCOM_image_processing needs SPIR-V 1.4");
}

#[test]
fn an_extension_brings_those_that_it_builds_on() {
    let quads = stage("Fragment", &[r#""OriginUpperLeft""#, r#""RequireFullQuadsKHR""#]).version("1.0");
    let extensions = "[SPV_KHR_maximal_reconvergence, SPV_KHR_quad_control]";
    assert_eq!(inferred(&quads), format!("v1.3, [Shader, QuadControlKHR], {extensions}"));
}

#[test]
fn an_unknown_extension_keeps_the_version() {
    let shader = compute().version("1.5");
    assert_eq!(lowered(&shader), "v1.0, [Shader], []");
    assert_eq!(lowered(&shader.extension("SPV_ACME_unknown")), "v1.5, [Shader], [SPV_ACME_unknown]");
}

#[test]
fn an_extended_set_needs_its_extension() {
    let shader = compute().run("%m = spirv.AmdMinMax.FMin3AMD(%half, %half, %half) : (f32, f32, f32) -> f32");
    assert_eq!(inferred(&shader), "v1.3, [Shader], [SPV_AMD_shader_trinary_minmax]");
}

#[test]
fn an_implied_capability_brings_no_extension() {
    let shader = compute().with("RayQueryKHR, RayTraversalPrimitiveCullingKHR").extension("SPV_KHR_ray_query");
    assert_eq!(inferred(&shader), "v1.3, [Shader, RayQueryKHR, RayTraversalPrimitiveCullingKHR], [SPV_KHR_ray_query]");
}

#[test]
fn a_ray_flag_needs_its_capability() {
    let starts = |flags: u32| {
        compute().global("scene", "bind(0, 0)", "UniformConstant", "!spirv.acceleration_structure").run(&format!(
            "%query = spirv.Variable : !spirv.ptr<!spirv.ray_query, Function>
             %flags = spirv.Constant {flags} : i32
             %point = spirv.Undef : vector<3xf32>
             %accel = spirv.Load \"UniformConstant\" %scene : !spirv.acceleration_structure
             spirv.KHR.RayQueryInitialize(%query, %accel, %flags, %one, %point, %half, %point, %half)
               : (!spirv.ptr<!spirv.ray_query, Function>, !spirv.acceleration_structure, i32, i32, vector<3xf32>, f32,
                  vector<3xf32>, f32) -> ()"
        ))
    };
    assert_eq!(inferred(&starts(1)), "v1.3, [Shader, RayQueryKHR], [SPV_KHR_ray_query]");
    let culls = "v1.3, [Shader, RayQueryKHR, RayTraversalPrimitiveCullingKHR], [SPV_KHR_ray_query]";
    assert_eq!(inferred(&starts(0x200)), culls);
}

#[test]
fn a_conversion_between_uses_of_a_matrix_needs_a_capability() {
    let [sum, factor] =
        ["f32, Subgroup, MatrixAcc", "f16, Subgroup, MatrixA"].map(|it| format!("!spirv.coopmatrix<8x8x{it}>"));
    let shader = Shader { memory: "Logical Vulkan", ..compute().version("1.6") };
    let shader = shader.run(&format!("%a = spirv.Undef : {sum}\n %b = spirv.FConvert %a : {sum} to {factor}"));
    assert!(inferred(&shader).contains("CooperativeMatrixConversionsEXT"));
    let by_vendor = inferred(&shader.with("CooperativeMatrixConversionsNV"));
    assert!(by_vendor.contains("SPV_NV_cooperative_matrix2") && !by_vendor.contains("ConversionsEXT"), "{by_vendor}");
}

#[test]
fn inference_refuses_what_the_memory_model_cannot_have() {
    let queue = compute().run("spirv.MemoryBarrier <QueueFamily>, <AcquireRelease|UniformMemory>");
    let matrix = compute().run("%a = spirv.Undef : !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>");
    for shader in [queue, matrix] {
        let error = shader.module().infer_requirements().unwrap_err().to_string();
        assert!(error.contains("needs the Vulkan memory model, but the module has GLSL450"), "{error}");
        assert!(inferred(&Shader { memory: "Logical Vulkan", ..shader }).contains("VulkanMemoryModel"));
    }
}

#[test]
fn a_scope_after_a_mask_is_a_memory_scope() {
    let shader = Shader { memory: "Logical Vulkan", ..compute().version("1.5").global("a", "", "Workgroup", "f32") };
    let loads = |scope: Scope| {
        shader.run(&format!(
            r#"%scope = spirv.Constant {} : i32
               %x = spirv.Load "Workgroup" %a ["MakePointerVisible|NonPrivatePointer", %scope] : f32"#,
            scope.value()
        ))
    };
    assert_eq!(inferred(&loads(Scope::Workgroup)), "v1.5, [Shader, VulkanMemoryModel], []");
    assert_eq!(inferred(&loads(Scope::Device)), "v1.5, [Shader, VulkanMemoryModel, VulkanMemoryModelDeviceScope], []");
}

#[test]
fn a_choice_between_buffers_needs_full_variable_pointers() {
    let pointer = format!("!spirv.ptr<{BUFFER}, StorageBuffer>");
    let buffers =
        compute().global("a", "bind(0, 0)", "StorageBuffer", BUFFER).global("b", "bind(0, 1)", "StorageBuffer", BUFFER);
    let selects = |other: &str| buffers.run(&format!("%p = spirv.Select %true, %a, {other} : i1, {pointer}"));
    let branches = buffers.run(&format!(
        "spirv.SelectionMerge ^join
         spirv.BranchConditional %true, ^other, ^join(%a : {pointer})
         ^other: spirv.Branch ^join(%b : {pointer})
         ^join(%p: {pointer}):"
    ));
    for shader in [selects("%b"), branches] {
        shader.with("VariablePointersStorageBuffer").fails("needs the capability VariablePointers\n");
        assert_eq!(inferred(&shader), "v1.3, [Shader, VariablePointers], []");
    }
    assert_eq!(inferred(&selects("%a")), "v1.3, [Shader, VariablePointersStorageBuffer], []");
    assert_eq!(inferred(&selects("%a").with("VariablePointers")), "v1.3, [Shader, VariablePointers], []");
}

#[test]
fn a_declared_capability_stays_if_any_need_lists_it() {
    let halves = widens_a_half().with("Float16, Float64, StorageInputOutput16");
    assert_eq!(inferred(&halves), "v1.3, [Shader, Float16, StorageBuffer16BitAccess], []");
}

#[test]
fn a_capability_with_hidden_uses_stays() {
    let shader = compute().with("SubgroupVoteKHR").extension("SPV_KHR_subgroup_vote").version("1.0");
    let shader = shader.run("spirv.MemoryBarrier <Subgroup>, <AcquireRelease|UniformMemory>").env(TargetEnv::Vulkan1_0);
    assert_eq!(inferred(&shader), "v1.0, [Shader, SubgroupVoteKHR], [SPV_KHR_subgroup_vote]");
}

#[test]
fn advice_does_not_make_a_shader_of_a_kernel() {
    let image = "!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>";
    let kernel = Shader { memory: "Physical64 OpenCL", capabilities: "Kernel".to_owned(), ..stage("Kernel", &[]) };
    let kernel = kernel.run(&format!(
        "%image = spirv.Undef : {image}
         %at = spirv.Undef : vector<2xi32>
         %texel = spirv.ImageRead %image, %at : {image}, vector<2xi32> -> vector<4xf32>"
    ));
    let mut module = kernel.module();
    module.infer_requirements().unwrap();
    assert_eq!(triple(&module), "v1.3, [Addresses, Kernel], []");
}

#[test]
fn a_long_struct_needs_a_capability() {
    let shader = compute().global("long", "", "Private", &format!("!spirv.struct<({})>", ["f32"; 16_384].join(", ")));
    let mut module = shader.module();
    assert!(module.verify(TargetEnv::Universal1_6).unwrap_err().to_string().contains("more than 16383 members"));
    module.infer_requirements().unwrap();
    assert_eq!(triple(&module), "v1.3, [Shader, LongConstantCompositeINTEL], [SPV_INTEL_long_composites]");
}
