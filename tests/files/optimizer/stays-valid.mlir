// Inlining makes no variable, and no block argument, that the module may not have.
// RUN: opsmith opt --inline --emit binary | opsmith verify - --target-env vulkan1.3 > /dev/null
// RUN: opsmith opt -O --emit binary | opsmith verify - --target-env vulkan1.3 > /dev/null
// RUN: opsmith opt --inline --emit binary | spirv-val --target-env vulkan1.3 - > /dev/null
// RUN: opsmith opt -O --emit binary | spirv-val --target-env vulkan1.3 - > /dev/null

!laid_out = !spirv.struct<(i32 [0], i32 [4])>
!buffer = !spirv.ptr<!spirv.struct<(!laid_out [0], i32 [8], f16 [12], f16 [14]), Block>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, StorageBuffer16BitAccess], []> {
  spirv.GlobalVariable @buffer bind(0, 0) : !buffer

  // No variable may hold what it returns.
  spirv.func @two_returns(%c: i1, %value: !laid_out) -> !laid_out "None" {
    spirv.SelectionMerge ^merge
    spirv.BranchConditional %c, ^then, ^merge
  ^then:
    %one = spirv.Constant 1 : i32
    %0 = spirv.CompositeInsert %one, %value[0 : i32] : i32 into !laid_out
    spirv.ReturnValue %0 : !laid_out
  ^merge:
    spirv.ReturnValue %value : !laid_out
  }

  // With one return, the half would have to pass through a block argument.
  spirv.func @narrow(%c: i1, %again: i1) "None" {
    %c2 = spirv.Constant 2 : i32
    %c3 = spirv.Constant 3 : i32
    %buffer = spirv.mlir.addressof @buffer : !buffer
    %from = spirv.AccessChain %buffer[%c2] : !buffer, i32 -> !spirv.ptr<f16, StorageBuffer>
    %to = spirv.AccessChain %buffer[%c3] : !buffer, i32 -> !spirv.ptr<f16, StorageBuffer>
    spirv.Branch ^header
  ^header:
    spirv.LoopMerge ^exit, ^latch
    spirv.Branch ^body
  ^body:
    spirv.SelectionMerge ^stay
    spirv.BranchConditional %c, ^leave, ^stay
  ^leave:
    spirv.Return
  ^stay:
    %half = spirv.Load "StorageBuffer" %from : f16
    spirv.Branch ^latch
  ^latch:
    spirv.BranchConditional %again, ^header, ^exit
  ^exit:
    spirv.Store "StorageBuffer" %to, %half : f16
    spirv.Return
  }

  spirv.func @main() "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %buffer = spirv.mlir.addressof @buffer : !buffer
    %record = spirv.AccessChain %buffer[%c0] : !buffer, i32 -> !spirv.ptr<!laid_out, StorageBuffer>
    %number = spirv.AccessChain %buffer[%c1] : !buffer, i32 -> !spirv.ptr<i32, StorageBuffer>
    %0 = spirv.Load "StorageBuffer" %number : i32
    %is_zero = spirv.IEqual %0, %c0 : i32
    %is_one = spirv.IEqual %0, %c1 : i32
    %old = spirv.Load "StorageBuffer" %record : !laid_out
    %new = spirv.FunctionCall @two_returns(%is_zero, %old) : (i1, !laid_out) -> !laid_out
    spirv.Store "StorageBuffer" %record, %new : !laid_out
    spirv.FunctionCall @narrow(%is_zero, %is_one) : (i1, i1) -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @buffer
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
