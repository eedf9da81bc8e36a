//! One kernel with a little of everything, for every version and client. These need no driver.

use opsmith_kernel::Options;
use opsmith_spirv::prelude::*;

use crate::{kernel, lower};

const SIGNATURE: &str = "(%data: memref<?x2xvector<2xf32>>, %flags: memref<8xi1>, %count: index)
    workgroup(%tile: memref<8xi16, #gpu.address_space<workgroup>>) private(%own: memref<3xf16, #gpu.address_space<private>>)";

const BODY: &str = "
    %one = arith.constant 1 : index
    %table = arith.constant dense<[1, 2]> : tensor<2xi16>
    %entry = tensor.extract %table[%i] : tensor<2xi16>
    memref.store %entry, %tile[%i] : memref<8xi16, #gpu.address_space<workgroup>>
    gpu.barrier
    %flag = memref.load %flags[%i] : memref<8xi1>
    %x = memref.load %data[%i, %one] : memref<?x2xvector<2xf32>>
    %last = scf.for %k = %i to %count step %count iter_args(%y = %x) -> vector<2xf32> {
      %quotient = arith.divf %x, %y : vector<2xf32>
      %rest = arith.remf %quotient, %y : vector<2xf32>
      %most = arith.maximumf %rest, %x : vector<2xf32>
      %next = arith.select %flag, %most, %y : vector<2xf32>
      scf.yield %next : vector<2xf32>
    }
    memref.store %last, %data[%i, %one] : memref<?x2xvector<2xf32>>
    %wide = arith.sitofp %entry : i16 to f32
    %half = arith.truncf %wide to_nearest_away : f32 to f16
    memref.store %half, %own[%i] : memref<3xf16, #gpu.address_space<private>>";

fn lowered(target: &str, env: TargetEnv) -> String {
    let module = lower(&kernel(target, "", SIGNATURE, BODY), &Options::default());
    let module = module.unwrap_or_else(|error| panic!("{target}: {error}"));
    module.verify(env).unwrap_or_else(|error| panic!("{target}: {error}"));
    module.to_string()
}

#[test]
fn a_shader_is_valid_in_every_version() {
    for minor in 0..=6 {
        let env = [TargetEnv::Vulkan1_0, TargetEnv::Vulkan1_1, TargetEnv::Vulkan1_3][usize::div_ceil(minor, 3)].clone();
        let text = lowered(&format!("v1.{minor}, [Shader, Float16], [SPV_KHR_storage_buffer_storage_class]"), env);
        assert!(!text.contains("Preserve"), "{text}");
    }
}

#[test]
fn float_controls_are_asked_for_where_the_target_has_them() {
    let capabilities = "[Shader, Float16, SignedZeroInfNanPreserve, RoundingModeRTE]";
    let text = lowered(&format!("v1.4, {capabilities}, []"), TargetEnv::Vulkan1_2);
    let modes: Vec<&str> =
        text.lines().filter_map(|line| line.trim().strip_prefix("spirv.ExecutionMode @main ")).collect();
    for wanted in ["\"SignedZeroInfNanPreserve\", 16", "\"SignedZeroInfNanPreserve\", 32", "\"RoundingModeRTE\", 32"] {
        assert!(modes.contains(&wanted), "{modes:?}");
    }
    assert!(!text.contains("DenormPreserve"), "{modes:?}");
    // Before SPIR-V 1.4 they need their extension too.
    assert!(!lowered(&format!("v1.3, {capabilities}, []"), TargetEnv::Vulkan1_1).contains("\"RoundingModeRTE\""));
}

#[test]
fn an_opencl_index_is_as_wide_as_a_pointer() {
    for (capabilities, model, index) in [("Int64, Int8, Int16", "Physical64", "i64"), ("Int8", "Physical32", "i32")] {
        let text = lowered(&format!("v1.0, [Kernel, Addresses, Float16, {capabilities}], []"), TargetEnv::OpenCL2_0);
        for wanted in [model, &format!("%arg2: {index})"), "ContractionOff", "CrossWorkgroupMemory", "CL.fmod"] {
            assert!(text.contains(wanted), "no {wanted} in {text}");
        }
    }
}
