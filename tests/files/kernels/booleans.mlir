// RUN: opsmith opt --convert-gpu-to-spirv --split-input-file
// RUN: opsmith opt --convert-gpu-to-spirv --convert-gpu-to-spirv --split-input-file

// SPIR-V has no bit operations or conversions on booleans.
gpu.module @shader [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @logic(%a: i1, %b: i1, %x: vector<2xi32>) -> vector<2xi32> {
    %0 = arith.xori %a, %b : i1
    %1 = arith.uitofp %0 : i1 to f32
    %2 = arith.trunci %x : vector<2xi32> to vector<2xi1>
    %3 = arith.extsi %2 : vector<2xi1> to vector<2xi32>
    gpu.return %3 : vector<2xi32>
  }
}

// -----

gpu.module @opencl [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @logic(%a: i1, %b: i1, %x: vector<2xi32>) -> vector<2xi32> {
    %0 = arith.xori %a, %b : i1
    %1 = arith.uitofp %0 : i1 to f32
    %2 = arith.trunci %x : vector<2xi32> to vector<2xi1>
    %3 = arith.extsi %2 : vector<2xi1> to vector<2xi32>
    gpu.return %3 : vector<2xi32>
  }
}
