//! Versions, capabilities and extensions.

use opsmith_spirv::prelude::*;
use opsmith_spirv::{Client, Version};

use super::{Shader, compute, fragment, vertex};

#[spirv_enumerant(kind = Capability, value = 65000, implies = [GroupNonUniform], extensions = ["SPV_ACME_lanes"])]
struct LanesACME;

#[spirv_op(name = "ACME.Lanes", opcode = 65000, capabilities = [LanesACME], models = [Fragment],
           needs = [{ when = "result is Int<64>", capabilities = [Int64Atomics] }])]
struct Lanes {
    result: Output<Int>,
}

#[test]
fn a_built_in_needs_its_capability_even_with_no_group_op() {
    let shader = compute().global("id", r#"built_in("SubgroupId")"#, "Input", "i32");
    shader.fails("BuiltIn SubgroupId needs the capability Kernel or GroupNonUniform");
    shader.fails("declare the capability GroupNonUniform,");
    shader.with("GroupNonUniformVote").passes();
}

#[test]
fn a_storage_buffer_in_spirv_1_0_needs_its_extension() {
    let shader = compute().global("data", "bind(0, 0)", "StorageBuffer", "!spirv.struct<(f32 [0]), Block>");
    shader.passes();
    shader.version("1.0").fails("needs SPIR-V 1.3 or the extension SPV_KHR_storage_buffer_storage_class");
    shader.version("1.0").extension("SPV_KHR_variable_pointers").passes();
}

#[test]
fn a_shaders_scope_cannot_be_loaded() {
    let shader = compute().global("scope", "", "Private", "i32");
    shader
        .run("%s = spirv.Load \"Private\" %scope : i32\n spirv.MemoryBarrier(%s, <None>) : (i32) -> ()")
        .fails("must be a constant");
}

#[test]
fn an_election_in_a_workgroup_passes_at_op_level_only() {
    let shader = compute().with("GroupNonUniform");
    shader.run("%e = spirv.GroupNonUniformElect <Subgroup> : i1").passes();
    shader.run("%e = spirv.GroupNonUniformElect <Workgroup> : i1").fails("`execution_scope` must be Subgroup");
}

#[test]
fn capabilities_have_needs_of_their_own() {
    compute().with("GroupNonUniform").version("1.2").fails("Capability GroupNonUniform needs SPIR-V 1.3");
    compute().with("RayQueryKHR").fails("declare the extension SPV_KHR_ray_query");
    compute().with("Linkage").vulkan().fails("vulkan1.3 does not support the capability Linkage");
    compute().with("Pipes").vulkan().fails("does not support the capability Pipes");
    compute().env(TargetEnv::Vulkan1_0).fails("vulkan1.0 takes 1.0 at most");
}

#[test]
fn removed_things_are_refused() {
    let shader = compute().global("data", "bind(0, 0)", "Uniform", "!spirv.struct<(f32 [0]), BufferBlock>");
    shader.passes();
    shader.version("1.4").fails("Decoration BufferBlock was removed after SPIR-V 1.3");
}

#[test]
fn waivers_lift_capabilities() {
    vertex().global("clip", r#"built_in("ClipDistance")"#, "Output", "!spirv.array<1 x f32>").passes();
    let sum = compute().run("%s = spirv.AMD.GroupIAddNonUniform(<Subgroup>, %one) {operation = #spirv.group_operation<Reduce>} : (i32) -> i32");
    sum.extension("SPV_AMD_shader_ballot").passes();
    assert!(!sum.faults().is_empty());
}

#[test]
fn some_needs_depend_on_types() {
    let counter = compute().global("n", "", "Workgroup", "i64");
    counter.with("Int64").passes();
    let counter = counter.run("%old = spirv.AtomicIIncrement <Workgroup> <None> %n : !spirv.ptr<i64, Workgroup>");
    counter.with("Int64").fails("where `result` is a 64-bit integer, needs the capability Int64Atomics");
    counter.with("Int64Atomics").passes();
    compute().run("%v = spirv.Undef : vector<8xf32>").fails("Vector16");
    let image = "!spirv.image<f32, Dim2D, NoDepth, NonArrayed, MultiSampled, NoSampler, Rgba8>";
    compute().global("image", "bind(0, 0)", "UniformConstant", image).fails("StorageImageMultisample");
}

pub(super) fn widens_a_half() -> Shader {
    compute().global("data", "bind(0, 0)", "StorageBuffer", "!spirv.struct<(f16 [0]), Block>").run(
        "%p = spirv.AccessChain %data[%zero] : !spirv.ptr<!spirv.struct<(f16 [0]), Block>, StorageBuffer>, i32 -> !spirv.ptr<f16, StorageBuffer>
         %x = spirv.Load \"StorageBuffer\" %p : f16
         %y = spirv.FConvert %x : f16 to f32",
    )
}

#[test]
fn storage_capabilities_do_not_allow_arithmetic() {
    let stored = widens_a_half().with("StorageBuffer16BitAccess");
    stored.passes();
    widens_a_half().with("StoragePushConstant16").fails("storing 16 bits in StorageBuffer needs");
    let adds = stored.run(&stored.body.replace("spirv.Return", "%z = spirv.FAdd %x, %x : f16"));
    adds.fails("computing with 16-bit floats needs the capability Float16");
    adds.with("Float16").passes();
}

#[test]
fn a_chosen_pointer_is_a_variable_pointer() {
    let select = |class: &str| {
        compute()
            .global("a", "", class, "f32")
            .run(&format!("%p = spirv.Select %true, %a, %a : i1, !spirv.ptr<f32, {class}>"))
    };
    select("Workgroup").with("VariablePointers").passes();
    select("Workgroup").with("VariablePointersStorageBuffer").fails("needs the capability VariablePointers");
    select("Private").with("VariablePointers").fails("must point into StorageBuffer or Workgroup");
}

#[test]
fn an_environment_answers_for_ops_enumerants_and_types() {
    let registry = crate::registry();
    let vote = Requirement::of::<GroupNonUniformAll>();
    assert_eq!(vote[0].capabilities().collect::<Vec<_>>(), [Capability::GroupNonUniformVote]);
    assert_eq!(vote[0].min_version(), Some(Version(1, 3)));
    assert!(TargetEnv::Vulkan1_1.allows(&vote) && !TargetEnv::Vulkan1_0.allows(&vote));
    assert!(!TargetEnv::Vulkan1_4.allows(&Requirement::of::<EnqueueKernel>()));
    assert!(!TargetEnv::OpenCL2_2.allows(&Requirement::of::<Kill>()));

    let device = TargetEnv::new(&registry, Version(1, 0), &[Capability::Geometry, Capability::Float64], &[]);
    assert!(device.allows(&Requirement::of::<MatrixTimesVector>()), "Geometry implies Shader, which implies Matrix");
    let buffer = Requirement::of_enumerant(&registry, StorageClass::StorageBuffer);
    assert!(!device.allows(&buffer));
    assert!(
        TargetEnv::new(&registry, Version(1, 0), &[Capability::Shader], &["SPV_KHR_variable_pointers"]).allows(&buffer)
    );
    let mut ir = Ir::empty(&registry);
    let [doubles, longs] = [Type::F64, Type::I64].map(|element| ir.vector(element, 2));
    assert!(device.allows(&Requirement::of_type(&ir, doubles)) && !device.allows(&Requirement::of_type(&ir, longs)));
}

#[test]
fn an_environment_comes_from_a_name_or_an_attribute() {
    assert!(TargetEnv::NAMED.iter().all(|env| env.to_string().parse().as_ref() == Ok(env)));
    assert!("vulkan2".parse::<TargetEnv>().unwrap_err().to_string().contains("vulkan1.1spv1.4"));
    let mut ir = Ir::empty(&crate::registry());
    let attr = ir.parse_attr("#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, api=Vulkan, #spirv.resource_limits<>>");
    let env = TargetEnv::from_attr(&ir, attr.unwrap()).unwrap();
    assert_eq!((env.version(), env.client()), (Version(1, 3), Some(Client::Vulkan)));
    let error = compute().with("Int64").module().verify(env).unwrap_err();
    assert!(error.to_string().contains("does not support the capability Int64"), "{error}");
}

#[test]
fn a_users_capability_is_required_implied_and_inferred() {
    let registry = crate::registry().with::<Lanes>().unwrap();
    let lanes = |shader: Shader, ty: &str| {
        Module::parse(&registry, &shader.run(&format!("%n = spirv.ACME.Lanes() : () -> {ty}")).text()).unwrap()
    };
    let fault = |module: Module| module.verify(TargetEnv::Universal1_6).unwrap_err().to_string();
    assert!(
        fault(lanes(fragment(), "i32")).contains("declare the capability LanesACME and the extension SPV_ACME_lanes")
    );
    assert!(
        fault(lanes(vertex().with("LanesACME").extension("SPV_ACME_lanes"), "i32")).contains("is only for Fragment")
    );

    let mut module = lanes(fragment().global("size", r#"built_in("SubgroupSize") {flat}"#, "Input", "i32"), "i64");
    module.infer_requirements().unwrap();
    assert!(module.to_string().contains("<v1.3, [Shader, Int64Atomics, LanesACME], [SPV_ACME_lanes]>"), "{module}");
    module.verify(TargetEnv::Vulkan1_1).unwrap();
}

#[test]
fn a_module_lists_its_requirements_with_their_ops() {
    let module = fragment().run("%d = spirv.DPdxFine %half : f32").module();
    let all = Requirement::of_module(&module, module.op());
    let (op, fine) = all.iter().find(|(_, it)| it.capabilities().eq([Capability::DerivativeControl])).unwrap();
    assert!(module.is::<DPdxFine>(*op) && fine.to_string() == "OpDPdxFine");
    assert!(Requirement::of_op(&module, *op)[0].execution_models().any(|model| model == ExecutionModel::Fragment));
}

#[test]
fn the_memory_models_extension_brings_its_scope() {
    let needs = Requirement::of_enumerant(&Registry::spirv(), Scope::QueueFamily);
    let target =
        |extensions| TargetEnv::new(&Registry::spirv(), Version(1, 3), &[Capability::VulkanMemoryModel], extensions);
    assert!(target(&["SPV_KHR_vulkan_memory_model"]).allows(&needs) && !target(&[]).allows(&needs));
}

#[test]
fn some_ops_take_16_bits_only_by_extension() {
    let shader = fragment().with("Float16, Int16");
    let derivative = shader.run("%x = spirv.Undef : f16\n %d = spirv.DPdx %x : f16");
    derivative.fails("SPV_AMD_gpu_shader_half_float");
    derivative.extension("SPV_AMD_gpu_shader_half_float").passes();
    let split = shader.run("%x = spirv.Undef : f16\n %s = spirv.GL.FrexpStruct %x : f16 -> !spirv.struct<(f16, i16)>");
    split.fails("SPV_AMD_gpu_shader_int16");
    split.extension("SPV_AMD_gpu_shader_int16").passes();
}
