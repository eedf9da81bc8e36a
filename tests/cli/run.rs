//! `opsmith run`.

use crate::{Shell, assert_mentions};

/// Each invocation multiplies the value of its item by a push constant, and adds a specialization constant to its count.
const SCALE: &str = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 2 1 1
%file = OpString "scale.comp"
OpMemberName %Item 0 "count"
OpMemberName %Item 1 "value"
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %more SpecId 3
OpDecorate %items ArrayStride 16
OpMemberDecorate %Item 0 Offset 0
OpMemberDecorate %Item 1 Offset 8
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 1
%void = OpTypeVoid
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%ids = OpTypeVector %int 3
%zero = OpConstant %int 0
%one = OpConstant %int 1
%more = OpSpecConstant %int 1
%Item = OpTypeStruct %int %float
%items = OpTypeRuntimeArray %Item
%Data = OpTypeStruct %items
%Push = OpTypeStruct %float
%to_data = OpTypePointer StorageBuffer %Data
%to_int = OpTypePointer StorageBuffer %int
%to_float = OpTypePointer StorageBuffer %float
%to_push = OpTypePointer PushConstant %Push
%to_ids = OpTypePointer Input %ids
%data = OpVariable %to_data StorageBuffer
%push = OpVariable %to_push PushConstant
%id = OpVariable %to_ids Input
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%entry = OpLabel
OpLine %file 7 5
%xyz = OpLoad %ids %id
%x = OpCompositeExtract %int %xyz 0
%count = OpAccessChain %to_int %data %zero %x %zero
%old_count = OpLoad %int %count
%new_count = OpIAdd %int %old_count %more
OpStore %count %new_count
%value = OpAccessChain %to_float %data %zero %x %one
%old_value = OpLoad %float %value
%pushed = OpLoad %Push %push
%factor = OpCompositeExtract %float %pushed 0
%new_value = OpFMul %float %old_value %factor
OpStore %value %new_value
OpReturn
OpFunctionEnd
"#;

const RUN: &str = "run scale.spvasm --numbers push=0.5";

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("scale.spvasm", SCALE);
    shell
}

#[test]
fn numbers_are_read_and_printed_by_the_layout() {
    let shell = shell();
    let printed = shell.succeed(&format!("{RUN} --numbers 0.1=-5,3,0x10,-1 --specialize 3=2 --print 0.1"));
    assert_eq!(printed, "binding 0.1: {[{count: -3, value: 1.5}, {count: 18, value: -0.5}]}\n");
    let printed = shell.succeed(&format!("{RUN} --numbers 0.1:u32=7,0*3,8..10,0*2 --print 0.1:i32"));
    assert_eq!(printed, "binding 0.1: [8, 0, 0, 0, 9, 9, 0, 0]\n");
}

#[test]
fn a_file_can_be_read_and_saved_in_one_run() {
    let shell = shell();
    let bytes = |count: u32, value: f32| [count, 99, value.to_bits(), 99].map(u32::to_le_bytes).concat().repeat(4);
    shell.write("data.bin", bytes(1, 8.0));
    shell.succeed(&format!("{RUN} --groups 2 --buffer 0.1=data.bin --save 0.1=data.bin"));
    assert_eq!(shell.read("data.bin"), bytes(2, 4.0));
}

#[test]
fn a_fault_names_its_place_and_saves_nothing() {
    let shell = shell();
    let errors = shell.fail(&format!("{RUN} --groups 2 --zeros 0.1=48 --save 0.1=out.bin"), 1);
    assert_mentions(&errors, &["'spirv.Load' is out of bounds", "binding 0.1", "(3, 0, 0)", "scale.comp:7:5"]);
    assert!(!shell.path("out.bin").exists());
}

#[test]
fn wrong_data_is_refused_with_what_is_needed() {
    let shell = shell();
    for (flags, status, message) in [
        ("", 1, "binding 0.1 is missing: it needs 0 bytes, and 16 more for each element"),
        ("--numbers 0.1=1,2,3", 1, "2 for each element of its array, but is given 3"),
        ("--numbers 0.1=1.5,2", 1, "\"1.5\" does not fit an integer of 32 bits"),
        ("--numbers 0.1=1,1e99", 1, "\"1e99\" does not fit a float of 32 bits"),
        ("--numbers 0.1=0..4000000000", 1, "at most 1024 MiB"),
        ("--buffer 0.1=absent.bin", 1, "absent.bin"),
        ("--zeros 0.1=32 --print 0.2", 1, "binding 0.2 is missing"),
        ("--zeros 0.1=32 --entry other", 1, "no entry point has the name \"other\""),
        ("--zeros 0.1=32 --zeros 0.1=32", 2, "filled twice"),
        ("--zeros first=32", 2, "is no slot"),
        ("--groups 1,2,3,4", 2, "one to three whole numbers"),
    ] {
        assert_mentions(&shell.fail(&format!("{RUN} {flags}"), status), &[message]);
    }
}

#[test]
fn a_gpu_kernel_is_lowered_first() {
    let shell = Shell::new();
    shell.write(
        "in.mlir",
        "module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
             #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
           gpu.module @kernels {
             gpu.func @square(%all: memref<4xi32, #spirv.storage_class<StorageBuffer>>) kernel
                 attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
               %i = gpu.global_id x
               %x = memref.load %all[%i] : memref<4xi32, #spirv.storage_class<StorageBuffer>>
               %y = arith.muli %x, %x : i32
               memref.store %y, %all[%i] : memref<4xi32, #spirv.storage_class<StorageBuffer>>
               gpu.return
             }
           }
         }",
    );
    assert_eq!(shell.succeed("run in.mlir --numbers 0.0=1..5 --print 0.0:i32"), "binding 0.0: [1, 4, 9, 16]\n");
}

#[test]
fn without_llvm_the_message_says_what_to_install() {
    let shell = shell();
    let mut command = shell.command(&format!("{RUN} --zeros 0.1=32 --engine llvm"));
    let output = command.env("PATH", shell.path("nowhere")).env_remove("OPSMITH_LLVM").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["`lli` or `llc`", "install LLVM", "OPSMITH_LLVM"]);
}
