spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, QuadSumACME], [SPV_ACME_quad_sum]> {
  spirv.func @sum(%x: f32) -> f32 "None" {
    %sum = spirv.ACME.QuadSum <Subgroup> %x : f32
    spirv.ReturnValue %sum : f32
  }
}
