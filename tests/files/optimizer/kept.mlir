// Nothing here can be improved, so the passes print what no pass does.
// RUN: opsmith opt
// RUN: opsmith opt -O

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @volatile {volatile} : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @helper built_in("HelperInvocation") : !spirv.ptr<i1, Input>
  spirv.GlobalVariable @buffer bind(0, 0) : !spirv.ptr<!spirv.struct<(i32 [0]), BufferBlock>, Uniform>
  spirv.GlobalVariable @coherent bind(0, 1) : !spirv.ptr<!spirv.struct<(i32 [0, Coherent]), Block>, StorageBuffer>
  spirv.SpecConstant @choice spec_id(0) = true

  spirv.func @volatile_accesses(%x: i32) "None" {
    %local = spirv.Variable : !spirv.ptr<i32, Function>
    %global = spirv.mlir.addressof @volatile : !spirv.ptr<i32, Private>
    spirv.Store "Function" %local, %x ["Volatile"] : i32
    spirv.Store "Private" %global, %x : i32
    spirv.Store "Private" %global, %x : i32
    %0 = spirv.Load "Private" %global : i32
    spirv.Return
  }

  // A buffer block can be written, though it is in the class of uniforms.
  spirv.func @buffers(%x: i32) -> vector<4xi32> "None" {
    %c0 = spirv.Constant 0 : i32
    %buffer = spirv.mlir.addressof @buffer : !spirv.ptr<!spirv.struct<(i32 [0]), BufferBlock>, Uniform>
    %coherent = spirv.mlir.addressof @coherent : !spirv.ptr<!spirv.struct<(i32 [0, Coherent]), Block>, StorageBuffer>
    %p = spirv.AccessChain %buffer[%c0] : !spirv.ptr<!spirv.struct<(i32 [0]), BufferBlock>, Uniform>, i32 -> !spirv.ptr<i32, Uniform>
    %q = spirv.AccessChain %coherent[%c0] : !spirv.ptr<!spirv.struct<(i32 [0, Coherent]), Block>, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    %0 = spirv.Load "Uniform" %p : i32
    spirv.Store "Uniform" %p, %x : i32
    %1 = spirv.Load "Uniform" %p : i32
    %2 = spirv.Load "StorageBuffer" %q : i32
    %3 = spirv.Load "StorageBuffer" %q : i32
    %4 = spirv.CompositeConstruct %0, %1, %2, %3 : (i32, i32, i32, i32) -> vector<4xi32>
    spirv.ReturnValue %4 : vector<4xi32>
  }

  spirv.func @demoted() -> i1 "None" {
    %helper = spirv.mlir.addressof @helper : !spirv.ptr<i1, Input>
    %0 = spirv.Load "Input" %helper : i1
    spirv.DemoteToHelperInvocation
    %1 = spirv.Load "Input" %helper : i1
    %2 = spirv.LogicalEqual %0, %1 : i1
    spirv.ReturnValue %2 : i1
  }

  spirv.func @signed_zero(%x: f32) -> f32 "None" {
    %zero = spirv.Constant 0.0 : f32
    %0 = spirv.FAdd %x, %zero : f32
    %1 = spirv.FMul %0, %zero : f32
    spirv.ReturnValue %1 : f32
  }

  // The inner derivative is neither merged with the outer one nor moved out of its branch.
  spirv.func @convergent(%x: f32) -> f32 "None" {
    %choice = spirv.mlir.referenceof @choice : i1
    %0 = spirv.DPdx %x : f32
    %1 = spirv.mlir.selection -> f32 {
      spirv.BranchConditional %choice, ^then, ^merge(%0 : f32)
    ^then:
      %2 = spirv.DPdx %x : f32
      spirv.Branch ^merge(%2 : f32)
    ^merge(%3: f32):
      spirv.mlir.merge %3 : f32
    }
    spirv.ReturnValue %1 : f32
  }

  spirv.func @guarded_division(%x: i32, %y: i32, %is_safe: i1) -> i32 "None" {
    spirv.SelectionMerge ^merge
    spirv.BranchConditional %is_safe, ^then, ^merge(%x : i32)
  ^then:
    %0 = spirv.SDiv %x, %y : i32
    spirv.Branch ^merge(%0 : i32)
  ^merge(%1: i32):
    spirv.ReturnValue %1 : i32
  }

  spirv.func @recursive(%x: i32) -> i32 "None" {
    %0 = spirv.FunctionCall @recursive(%x) : (i32) -> i32
    %1 = spirv.FunctionCall @apart(%0) : (i32) -> i32
    spirv.ReturnValue %1 : i32
  }

  spirv.func @apart(%x: i32) -> i32 "DontInline" {
    spirv.ReturnValue %x : i32
  }
}
