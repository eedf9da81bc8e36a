module {
  spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> attributes {debug_names} {
    %0 = spirv.ShaderDebugInfo100.DebugSource("a.frag") : () -> !spirv.void
    %cst1_i32 = spirv.Constant 1 : i32
    %1 = spirv.ShaderDebugInfo100.DebugCompilationUnit(%cst1_i32, %cst1_i32, %0, %cst1_i32) : (i32, i32, !spirv.void, i32) -> !spirv.void
    %cst0_i32 = spirv.Constant 0 : i32
    %2 = spirv.ShaderDebugInfo100.DebugTypeBasic("float", %cst1_i32, %cst1_i32, %cst0_i32) : (i32, i32, i32) -> !spirv.void
    %3 = spirv.ShaderDebugInfo100.DebugTypeFunction(%cst0_i32, %2) : (i32, !spirv.void) -> !spirv.void
    %4 = spirv.ShaderDebugInfo100.DebugFunction("leaf", %3, %0, %cst1_i32, %cst0_i32, %1, "", %cst0_i32, %cst1_i32) : (!spirv.void, !spirv.void, i32, i32, !spirv.void, i32, i32) -> !spirv.void
    spirv.mlir.symbol @_0 = %4 : !spirv.void
    %5 = spirv.ShaderDebugInfo100.DebugFunction("middle", %3, %0, %cst1_i32, %cst0_i32, %1, "", %cst0_i32, %cst1_i32) : (!spirv.void, !spirv.void, i32, i32, !spirv.void, i32, i32) -> !spirv.void
    spirv.mlir.symbol @_1 = %5 : !spirv.void
    %6 = spirv.ShaderDebugInfo100.DebugFunction("top", %3, %0, %cst1_i32, %cst0_i32, %1, "", %cst0_i32, %cst1_i32) : (!spirv.void, !spirv.void, i32, i32, !spirv.void, i32, i32) -> !spirv.void
    spirv.mlir.symbol @_2 = %6 : !spirv.void
    %7 = spirv.ShaderDebugInfo100.DebugLocalVariable("parameter", %2, %0, %cst1_i32, %cst0_i32, %4, %cst0_i32) : (!spirv.void, !spirv.void, i32, i32, !spirv.void, i32) -> !spirv.void
    spirv.mlir.symbol @_3 = %7 : !spirv.void
    %8 = spirv.ShaderDebugInfo100.DebugLocalVariable("pair", %2, %0, %cst1_i32, %cst0_i32, %6, %cst0_i32) : (!spirv.void, !spirv.void, i32, i32, !spirv.void, i32) -> !spirv.void
    spirv.mlir.symbol @_4 = %8 : !spirv.void
    %9 = spirv.ShaderDebugInfo100.DebugExpression() : () -> !spirv.void
    spirv.mlir.symbol @_5 = %9 : !spirv.void
    %10 = spirv.ShaderDebugInfo100.DebugInlinedAt(%cst0_i32, %5) : (i32, !spirv.void) -> !spirv.void
    spirv.mlir.symbol @_6 = %10 : !spirv.void
    %cst9_i32 = spirv.Constant 9 : i32
    %11 = spirv.ShaderDebugInfo100.DebugInlinedAt(%cst9_i32, %6) : (i32, !spirv.void) -> !spirv.void
    spirv.mlir.symbol @_7 = %11 : !spirv.void
    %12 = spirv.ShaderDebugInfo100.DebugInlinedAt(%cst0_i32, %5, %11) : (i32, !spirv.void, !spirv.void) -> !spirv.void
    spirv.mlir.symbol @_8 = %12 : !spirv.void
    spirv.func @middle(%arg0: f32) -> f32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "middle", linkage_type = <Export>>} {
      %13 = spirv.mlir.referenceof @_1 : !spirv.void
      %14 = spirv.mlir.referenceof @_0 : !spirv.void
      %15 = spirv.mlir.referenceof @_6 : !spirv.void
      %16 = spirv.mlir.referenceof @_3 : !spirv.void
      %17 = spirv.mlir.referenceof @_5 : !spirv.void
      %18 = spirv.ShaderDebugInfo100.DebugScope(%13) : (!spirv.void) -> !spirv.void
      %19 = spirv.FDiv %arg0, %arg0 : f32
      %20 = spirv.ShaderDebugInfo100.DebugScope(%14, %15) : (!spirv.void, !spirv.void) -> !spirv.void
      %21 = spirv.ShaderDebugInfo100.DebugValue(%16, %19, %17) : (!spirv.void, f32, !spirv.void) -> !spirv.void
      spirv.Line "a.frag", 2, 0
      %22 = spirv.FMul %19, %19 : f32
      %23 = spirv.ShaderDebugInfo100.DebugScope(%13) : (!spirv.void) -> !spirv.void
      spirv.NoLine
      %24 = spirv.FAdd %22, %arg0 : f32
      spirv.ReturnValue %24 : f32
    }
    spirv.func @top(%arg0: f32) -> f32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "top", linkage_type = <Export>>} {
      %13 = spirv.mlir.referenceof @_1 : !spirv.void
      %14 = spirv.mlir.referenceof @_7 : !spirv.void
      %15 = spirv.mlir.referenceof @_0 : !spirv.void
      %16 = spirv.mlir.referenceof @_8 : !spirv.void
      %17 = spirv.mlir.referenceof @_3 : !spirv.void
      %18 = spirv.mlir.referenceof @_5 : !spirv.void
      %19 = spirv.mlir.referenceof @_2 : !spirv.void
      %20 = spirv.mlir.referenceof @_4 : !spirv.void
      %cst0_i32_0 = spirv.Constant 0 : i32
      %21 = spirv.Undef : f32
      %cst1_i32_1 = spirv.Constant 1 : i32
      spirv.Line "a.frag", 9, 0
      %22 = spirv.ShaderDebugInfo100.DebugScope(%13, %14) : (!spirv.void, !spirv.void) -> !spirv.void
      %23 = spirv.FDiv %arg0, %arg0 : f32
      %24 = spirv.ShaderDebugInfo100.DebugScope(%15, %16) : (!spirv.void, !spirv.void) -> !spirv.void
      %25 = spirv.ShaderDebugInfo100.DebugValue(%17, %23, %18) : (!spirv.void, f32, !spirv.void) -> !spirv.void
      spirv.Line "a.frag", 2, 0
      %26 = spirv.FMul %23, %23 : f32
      %27 = spirv.ShaderDebugInfo100.DebugScope(%13, %14) : (!spirv.void, !spirv.void) -> !spirv.void
      spirv.NoLine
      %28 = spirv.FAdd %26, %arg0 : f32
      %29 = spirv.ShaderDebugInfo100.DebugScope(%19) : (!spirv.void) -> !spirv.void
      spirv.Line "a.frag", 9, 0
      %30 = spirv.ShaderDebugInfo100.DebugValue(%20, %28, %18, %cst0_i32_0) : (!spirv.void, f32, !spirv.void, i32) -> !spirv.void
      %31 = spirv.ShaderDebugInfo100.DebugValue(%20, %21, %18, %cst1_i32_1) : (!spirv.void, f32, !spirv.void, i32) -> !spirv.void
      spirv.ReturnValue %28 : f32
    }
  }
}
