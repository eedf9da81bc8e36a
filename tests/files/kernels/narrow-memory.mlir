// RUN: opsmith opt --convert-gpu-to-spirv --split-input-file
// RUN: opsmith opt --convert-gpu-to-spirv --convert-gpu-to-spirv --split-input-file

// A boolean takes a byte. Without 8-bit storage, bytes go through words, and stores are atomic.
gpu.module @words [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  gpu.func @copy(%from: memref<6xi8>, %to: memref<6xi1>) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %0 = memref.load %from[%i] : memref<6xi8>
    %1 = arith.trunci %0 : i8 to i1
    memref.store %1, %to[%i] : memref<6xi1>
    gpu.return
  }
}

// -----

gpu.module @bytes [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, StorageBuffer8BitAccess], [SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>] {
  gpu.func @copy(%from: memref<6xi8>, %to: memref<6xi1>) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %0 = memref.load %from[%i] : memref<6xi8>
    %1 = arith.trunci %0 : i8 to i1
    memref.store %1, %to[%i] : memref<6xi1>
    gpu.return
  }
}

// -----

gpu.module @opencl [#spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @copy(%from: memref<6xi8>, %to: memref<6xi1>) kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %i = gpu.thread_id x
    %0 = memref.load %from[%i] : memref<6xi8>
    %1 = arith.trunci %0 : i8 to i1
    memref.store %1, %to[%i] : memref<6xi1>
    gpu.return
  }
}
