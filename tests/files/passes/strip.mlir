// RUN: opsmith opt --strip-debuginfo --mlir-print-debuginfo > locations
// RUN: opsmith opt --strip-debuginfo
// RUN: opsmith opt --strip-debuginfo --strip-debuginfo
// RUN: opsmith opt --strip-debuginfo --emit binary | spirv-val - > /dev/null

// The two structs differ only in their names, and must stay two for the copy between them.
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], [SPV_KHR_non_semantic_info]> {
  %none = spirv.ShaderDebugInfo.DebugInfoNone() : () -> !spirv.void
  %later = spirv.ExtInst(%none) {instruction = 999 : i32, set = "NonSemantic.Shader.DebugInfo.200"} : (!spirv.void) -> !spirv.void
  spirv.SourceExtension "GL_EXT_example"
  spirv.func @main() "None" {
    %0 = spirv.Undef : !spirv.struct<First, (x: f32)>
    %1 = spirv.CopyLogical(%0) {debug_name = "copy"} : (!spirv.struct<First, (x: f32)>) -> !spirv.struct<Second, (y: f32)>
    spirv.NoLine
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
