// RUN: opsmith opt -O

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!both = !spirv.sampled_image<!image>
!address = !spirv.ptr<f32, PhysicalStorageBuffer>
!holder = !spirv.ptr<!spirv.struct<(!spirv.array<2 x !address>, f32)>, Function>
spirv.module PhysicalStorageBuffer64 GLSL450 {
  spirv.GlobalVariable @image bind(0, 0) : !spirv.ptr<!image, UniformConstant>
  spirv.GlobalVariable @sampler bind(0, 1) : !spirv.ptr<!spirv.sampler, UniformConstant>

  // Without the copy, the sampled image and its loads move to the block that samples.
  spirv.func @copied(%c: i1, %uv: vector<2xf32>) -> vector<4xf32> "None" {
    %image = spirv.mlir.addressof @image : !spirv.ptr<!image, UniformConstant>
    %sampler = spirv.mlir.addressof @sampler : !spirv.ptr<!spirv.sampler, UniformConstant>
    %0 = spirv.Load "UniformConstant" %image : !image
    %1 = spirv.Load "UniformConstant" %sampler : !spirv.sampler
    %2 = spirv.SampledImage %0, %1 : !image, !spirv.sampler -> !both
    %3 = spirv.CopyObject %2 : !both {non_uniform}
    spirv.SelectionMerge ^merge
    spirv.BranchConditional %c, ^then, ^merge
  ^then:
    spirv.Kill
  ^merge:
    %4 = spirv.ImageSampleImplicitLod %3, %uv : !both, vector<2xf32> -> vector<4xf32>
    spirv.ReturnValue %4 : vector<4xf32>
  }

  // The variable for the member must say whether its addresses alias.
  spirv.func @addresses(%x: !spirv.array<2 x !address>, %index: i32) -> !address "None" {
    %c0 = spirv.Constant 0 : i32
    %holder = spirv.Variable : !holder
    %all = spirv.AccessChain %holder[%c0] : !holder, i32 -> !spirv.ptr<!spirv.array<2 x !address>, Function>
    spirv.Store "Function" %all, %x : !spirv.array<2 x !address>
    %one = spirv.AccessChain %holder[%c0, %index] : !holder, i32, i32 -> !spirv.ptr<!address, Function>
    %0 = spirv.Load "Function" %one : !address
    spirv.ReturnValue %0 : !address
  }
}
