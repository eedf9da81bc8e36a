// RUN: opsmith opt --convert-gpu-to-spirv --split-input-file
// RUN: opsmith opt --convert-gpu-to-spirv --convert-gpu-to-spirv --split-input-file

// A small constant tensor becomes an array, with one variable for all reads.
gpu.module @shader [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @look_up(%i: index) -> f32 {
    %table = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
    %0 = tensor.extract %table[%i, %i] : tensor<2x2xf32>
    %1 = tensor.extract %table[%i, %i] : tensor<2x2xf32>
    gpu.return %1 : f32
  }
}

// -----

gpu.module @opencl [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @look_up(%i: index) -> f32 {
    %table = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
    %0 = tensor.extract %table[%i, %i] : tensor<2x2xf32>
    %1 = tensor.extract %table[%i, %i] : tensor<2x2xf32>
    gpu.return %1 : f32
  }
}
