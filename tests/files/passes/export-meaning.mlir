// RUN: opsmith opt --export-mlir
// RUN: opsmith opt --emit binary | opsmith opt --export-mlir
// RUN: opsmith opt --export-mlir | mlir-translate --no-implicit-module --serialize-spirv | spirv-val - > /dev/null

// The size of the workgroup becomes a mode, and the rows of a binary's tensor become one list.
spirv.module Logical Vulkan requires #spirv.vce<v1.6, [Shader, VulkanMemoryModel, TensorsARM], [SPV_ARM_tensors]> {
  spirv.GlobalConstant @size {built_in = "WorkgroupSize"} = dense<[8, 4, 1]> : vector<3xi32>
  spirv.func @rows() -> !spirv.arm.tensor<2x2xi32> "None" {
    %0 = spirv.Constant dense<[[1, 2], [3, 3]]> : !spirv.arm.tensor<2x2xi32>
    spirv.ReturnValue %0 : !spirv.arm.tensor<2x2xi32>
  }
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
