// RUN: opsmith opt --convert-gpu-to-spirv --split-input-file
// RUN: opsmith opt --convert-gpu-to-spirv --convert-gpu-to-spirv --split-input-file

// `Ordered` and `Unordered` have the higher benefit, and need `Kernel`.
gpu.module @shader [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @order(%a: f32, %b: f32) {
    %0 = arith.cmpf ord, %a, %b : f32
    %1 = arith.cmpf uno, %a, %b : f32
    gpu.return
  }
}

// -----

gpu.module @opencl [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @order(%a: f32, %b: f32) {
    %0 = arith.cmpf ord, %a, %b : f32
    %1 = arith.cmpf uno, %a, %b : f32
    gpu.return
  }
}
