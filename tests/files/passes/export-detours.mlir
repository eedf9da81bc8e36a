// RUN: opsmith opt --export-mlir
// RUN: opsmith opt --export-mlir --export-mlir
// RUN: opsmith opt --export-mlir | mlir-translate --no-implicit-module --serialize-spirv | spirv-val - > /dev/null

!inner = !spirv.struct<Inner, (f32 [0])>
!outer = !spirv.struct<Outer, (i32 [0], !inner [4])>
!buffer = !spirv.ptr<!spirv.struct<Buffer, (!outer [0]), Block>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.GlobalVariable @buffer bind(0, 0) : !buffer
  // No pointer to a struct inside the buffer is left, no chain without indices, and no struct is made of nothing.
  spirv.func @nested() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %0 = spirv.mlir.addressof @buffer : !buffer
    %1 = spirv.AccessChain %0[%zero] : !buffer, i32 -> !spirv.ptr<!outer, StorageBuffer>
    %2 = spirv.AccessChain %1[%one] : !spirv.ptr<!outer, StorageBuffer>, i32 -> !spirv.ptr<!inner, StorageBuffer>
    %3 = spirv.Load "StorageBuffer" %1 : !outer
    %4 = spirv.CompositeExtract %3[1 : i32] : !outer
    spirv.Store "StorageBuffer" %2, %4 : !inner
    %5 = spirv.AccessChain %0[] : !buffer -> !buffer
    %6 = spirv.CompositeConstruct : () -> !spirv.struct<()>
    spirv.Return
  }
  // What leaves the loop in two ways goes through a variable.
  spirv.func @exits(%0: i1, %1: f32, %2: f32) -> f32 "None" {
    spirv.Branch ^bb1
  ^bb1:
    spirv.LoopMerge ^bb3, ^bb2
    spirv.BranchConditional %0, ^bb2, ^bb3(%1 : f32)
  ^bb2:
    spirv.BranchConditional %0, ^bb1, ^bb3(%2 : f32)
  ^bb3(%3: f32):
    spirv.ReturnValue %3 : f32
  }
}
