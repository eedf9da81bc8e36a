// RUN: opsmith opt --canonicalize

spirv.module Logical GLSL450 {
  spirv.func @swizzle(%v: vector<4xf32>) -> vector<2xf32> "None" {
    %0 = spirv.CompositeExtract %v[3 : i32] : vector<4xf32>
    %1 = spirv.CompositeExtract %v[1 : i32] : vector<4xf32>
    %2 = spirv.CompositeConstruct %0, %1 : (f32, f32) -> vector<2xf32>
    spirv.ReturnValue %2 : vector<2xf32>
  }

  spirv.func @widened(%v: vector<2xf32>, %z: f32) -> vector<3xf32> "None" {
    %0 = spirv.CompositeExtract %v[0 : i32] : vector<2xf32>
    %1 = spirv.CompositeExtract %v[1 : i32] : vector<2xf32>
    %2 = spirv.CompositeConstruct %0, %1, %z : (f32, f32, f32) -> vector<3xf32>
    spirv.ReturnValue %2 : vector<3xf32>
  }

  spirv.func @passed_by(%s: !spirv.struct<(f32, f32)>, %x: f32) -> f32 "None" {
    %0 = spirv.CompositeInsert %x, %s[0 : i32] : f32 into !spirv.struct<(f32, f32)>
    %1 = spirv.CompositeExtract %0[1 : i32] : !spirv.struct<(f32, f32)>
    spirv.ReturnValue %1 : f32
  }
}
