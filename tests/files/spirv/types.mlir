// Types and attributes print as MLIR prints them, from either form.
// RUN: opsmith opt
// RUN: mlir-opt
// RUN: opsmith opt --mlir-print-op-generic | opsmith opt

module attributes {
  t.env = #spirv.target_env<#spirv.vce<v1.6, [Shader, Int64], [SPV_KHR_multiview]>, api=Unknown, Intel:CPU:7,
                            #spirv.resource_limits<subgroup_size = 32, max_subgroup_size = 16>>,
  t.abi = #spirv.entry_point_abi<target_width = 64, workgroup_size = [4, 2, 1]>,
  t.binding = #spirv.interface_var_abi<(2, 5), StorageBuffer>,
  t.cache = #spirv.cache_control_load_intel<load_cache_control = InvalidateAfterR, cache_level = 2>,
  t.extension = #spirv.ext<SPV_KHR_multiview>,
  t.old_name = #spirv.capability<ComputeDerivativeGroupQuadsNV>
} {
  func.func private @arrays(!spirv.array<7xvector<2xf16>,stride=4>, !spirv.rtarray<!spirv.matrix<3xvector<4xf32>>>)
  func.func private @sorted(!spirv.struct<(!spirv.matrix<2 x vector<2xf32>> [8, MatrixStride=8, RowMajor]), GLSLShared, Block>)
  func.func private @as_written(!spirv.struct<M, (!spirv.matrix<2 x vector<2xf32>> [8, MatrixStride=8, RowMajor]), GLSLShared, Block>)
  func.func private @members(!spirv.struct<(f32 [BuiltIn=1], i32 [UserSemantic="id", Flat], i1)>)
  func.func private @cycle(!spirv.struct<A, (!spirv.ptr<!spirv.struct<B, (!spirv.ptr<!spirv.struct<A>, Generic>)>, Generic>)>)
  func.func private @same_cycle(!spirv.struct<B, (!spirv.ptr<!spirv.struct<A, (!spirv.ptr<!spirv.struct<B>, Generic>)>, Generic>)>)
  func.func private @images(!spirv.sampled_image<!spirv.image<si32, Dim3D, IsDepth, Arrayed, MultiSampled, NeedSampler, R32i>>)
  func.func private @shaped(!spirv.coopmatrix<4 x 2 x i8, Workgroup, MatrixB>, !spirv.arm.tensor<9x1xf16>, !spirv.arm.tensor<?xi8>, !spirv.arm.tensor<*xi1>)
}
