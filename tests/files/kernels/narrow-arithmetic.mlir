// RUN: opsmith opt --convert-gpu-to-spirv --split-input-file
// RUN: opsmith opt --convert-gpu-to-spirv --convert-gpu-to-spirv --split-input-file

// An emulated integer is extended only for an instruction that reads its upper bits.
gpu.module @emulated [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @mix(%a: i8, %b: i8) -> i8 {
    %0 = arith.addi %a, %b : i8
    %1 = arith.divsi %0, %b : i8
    %2 = arith.minui %1, %a : i8
    gpu.return %2 : i8
  }
}

// -----

gpu.module @native [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, StorageBuffer8BitAccess], [SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>] {
  gpu.func @mix(%a: i8, %b: i8) -> i8 {
    %0 = arith.addi %a, %b : i8
    %1 = arith.divsi %0, %b : i8
    %2 = arith.minui %1, %a : i8
    gpu.return %2 : i8
  }
}

// -----

gpu.module @opencl [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @mix(%a: i8, %b: i8) -> i8 {
    %0 = arith.addi %a, %b : i8
    %1 = arith.divsi %0, %b : i8
    %2 = arith.minui %1, %a : i8
    gpu.return %2 : i8
  }
}
