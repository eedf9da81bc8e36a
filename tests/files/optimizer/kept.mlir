// Nothing here can be improved, so the passes print what no pass does.
// RUN: opsmith opt
// RUN: opsmith opt -O

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @volatile {volatile} : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @helper built_in("HelperInvocation") : !spirv.ptr<i1, Input>
  spirv.GlobalVariable @buffer bind(0, 0) : !spirv.ptr<!spirv.struct<(i32 [0]), BufferBlock>, Uniform>
  spirv.GlobalVariable @coherent bind(0, 1) : !spirv.ptr<!spirv.struct<(i32 [0, Coherent]), Block>, StorageBuffer>
  spirv.GlobalVariable @aliased bind(0, 2) {aliased} : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, Uniform>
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

  // Another binding may write what an aliased uniform shows.
  spirv.func @aliased_uniform() -> i32 "None" {
    %c0 = spirv.Constant 0 : i32
    %aliased = spirv.mlir.addressof @aliased : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, Uniform>
    %p = spirv.AccessChain %aliased[%c0] : !spirv.ptr<!spirv.struct<(i32 [0]), Block>, Uniform>, i32 -> !spirv.ptr<i32, Uniform>
    %0 = spirv.Load "Uniform" %p : i32
    spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory>
    %1 = spirv.Load "Uniform" %p : i32
    %2 = spirv.ISub %0, %1 : i32
    spirv.ReturnValue %2 : i32
  }

  // The array is aligned only as a member.
  spirv.func @aligned_member(%x: !spirv.array<4 x i32>, %index: i32) -> i32 "None" {
    %c0 = spirv.Constant 0 : i32
    %whole = spirv.Variable {alignment = 16 : i32} : !spirv.ptr<!spirv.struct<(!spirv.array<4 x i32>, i32)>, Function>
    %array = spirv.AccessChain %whole[%c0] : !spirv.ptr<!spirv.struct<(!spirv.array<4 x i32>, i32)>, Function>, i32 -> !spirv.ptr<!spirv.array<4 x i32>, Function>
    spirv.Store "Function" %array, %x ["Aligned", 16] : !spirv.array<4 x i32>
    %item = spirv.AccessChain %whole[%c0, %index] : !spirv.ptr<!spirv.struct<(!spirv.array<4 x i32>, i32)>, Function>, i32, i32 -> !spirv.ptr<i32, Function>
    %0 = spirv.Load "Function" %item : i32
    spirv.ReturnValue %0 : i32
  }

  // The constituents of a long vector need not be its components.
  spirv.func @long_vector(%pair: vector<2xf32>, %x: f32) -> !spirv.vector_id<f32, 3> "None" {
    %0 = spirv.CompositeConstruct %pair, %x : (vector<2xf32>, f32) -> !spirv.vector_id<f32, 3>
    %1 = spirv.CompositeInsert %x, %0[2 : i32] : f32 into !spirv.vector_id<f32, 3>
    spirv.ReturnValue %1 : !spirv.vector_id<f32, 3>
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

  spirv.func @as_written(%x: i32) -> i32 "OptNoneEXT" {
    %0 = spirv.ISub %x, %x : i32
    spirv.ReturnValue %0 : i32
  }

  spirv.func @apart(%x: i32) -> i32 "DontInline" {
    spirv.ReturnValue %x : i32
  }
}
