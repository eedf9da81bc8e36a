// RUN: opsmith opt --decorate-spirv-composite-type-layout=extended
// RUN: opsmith opt --decorate-spirv-composite-type-layout=extended --decorate-spirv-composite-type-layout=scalar
// RUN: opsmith opt --decorate-spirv-composite-type-layout=extended --emit binary | spirv-val --target-env vulkan1.2 - > /dev/null
// RUN: opsmith opt --decorate-spirv-composite-type-layout=scalar > scalar

!floats = !spirv.array<2 x f32>
!inner = !spirv.struct<Inner, (!floats, !spirv.matrix<2 x vector<3xf32>> [RowMajor])>
!uniform = !spirv.struct<Uniforms, (f32, !inner), Block>
!storage = !spirv.struct<Storage, (!inner, !spirv.rtarray<vector<3xf32>>), Block>
!link = !spirv.ptr<!spirv.struct<Node, (f32, !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>)>, PhysicalStorageBuffer>

spirv.module PhysicalStorageBuffer64 GLSL450
    requires #spirv.vce<v1.3, [Shader, PhysicalStorageBufferAddresses], [SPV_KHR_physical_storage_buffer]> {
  spirv.GlobalVariable @uniforms bind(0, 0) : !spirv.ptr<!uniform, Uniform>
  spirv.GlobalVariable @buffers bind(0, 1) : !spirv.ptr<!spirv.array<3 x !storage>, StorageBuffer>
  spirv.GlobalVariable @list : !spirv.ptr<!spirv.struct<(!link, !spirv.array<2 x f32, stride=32>), Block>, PushConstant>
  spirv.GlobalVariable @private : !spirv.ptr<!floats, Private>
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %uniforms = spirv.mlir.addressof @uniforms : !spirv.ptr<!uniform, Uniform>
    %buffers = spirv.mlir.addressof @buffers : !spirv.ptr<!spirv.array<3 x !storage>, StorageBuffer>
    %private = spirv.mlir.addressof @private : !spirv.ptr<!floats, Private>
    %from = spirv.AccessChain %uniforms[%one, %zero] : !spirv.ptr<!uniform, Uniform>, i32, i32 -> !spirv.ptr<!floats, Uniform>
    %to = spirv.AccessChain %buffers[%one, %zero, %zero] : !spirv.ptr<!spirv.array<3 x !storage>, StorageBuffer>, i32, i32, i32 -> !spirv.ptr<!floats, StorageBuffer>
    %floats = spirv.Load "Uniform" %from : !floats
    spirv.Store "StorageBuffer" %to, %floats : !floats
    spirv.CopyMemory "Private" %private, "StorageBuffer" %to : !floats
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
