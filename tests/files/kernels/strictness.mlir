// RUN: opsmith opt --convert-gpu-to-spirv --spirv-lower-abi-attrs
// RUN: opsmith opt --convert-gpu-to-spirv --spirv-lower-abi-attrs --spirv-update-vce --emit binary | spirv-val --target-env vulkan1.2 - > /dev/null

// Buffers may alias and are covered by the barrier, and only flags let floats be fused or divided inexactly.
gpu.module @m [#spirv.target_env<#spirv.vce<v1.5, [Shader, DenormPreserve], []>, #spirv.resource_limits<>>] {
  gpu.func @f(%a: memref<f32>, %b: memref<f32> {llvm.noalias}, %c: memref<f32, #spirv.storage_class<PushConstant>>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    %x = memref.load %c[] : memref<f32, #spirv.storage_class<PushConstant>>
    %0 = arith.mulf %x, %x : f32
    %1 = arith.addf %0, %x fastmath<fast> : f32
    %2 = arith.divf %1, %x fastmath<arcp> : f32
    gpu.barrier
    memref.store %2, %a[] : memref<f32>
    gpu.return
  }
}
