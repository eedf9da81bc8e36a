spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.GlobalVariable @total : !spirv.ptr<!cx.complex<f32>, Private>
  spirv.func @accumulate(%z: !cx.complex<f32>) -> !cx.complex<f32> "None" {
    %total = spirv.mlir.addressof @total : !spirv.ptr<!cx.complex<f32>, Private>
    %old = spirv.Load "Private" %total : !cx.complex<f32>
    %new = cx.add %old, %z : !cx.complex<f32>
    spirv.Store "Private" %total, %new : !cx.complex<f32>
    spirv.ReturnValue %new : !cx.complex<f32>
  }
  spirv.func @norm_of_total(%re: f32, %im: f32) -> f32 "None" {
    %z = cx.make(%re, %im) : (f32, f32) -> !cx.complex<f32>
    %sum = spirv.FunctionCall @accumulate(%z) : (!cx.complex<f32>) -> !cx.complex<f32>
    spirv.Branch ^done(%sum : !cx.complex<f32>)
  ^done(%last: !cx.complex<f32>):
    %norm = cx.norm(%last) : (!cx.complex<f32>) -> f32
    spirv.ReturnValue %norm : f32
  }
}
