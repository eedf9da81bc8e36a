// Inlined code says where it was called, and a variable that becomes values says what it holds.
// RUN: opsmith opt -O
// RUN: opsmith opt -O --emit binary | spirv-val - > /dev/null
// RUN: opsmith opt --inline --emit binary | spirv-val - > /dev/null

!void = !spirv.void
!pair = !spirv.struct<(f32, f32)>
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader, Linkage], []> {
  %c0 = spirv.Constant 0 : i32
  %c1 = spirv.Constant 1 : i32
  %source = spirv.ShaderDebugInfo100.DebugSource("a.frag") : () -> !void
  %unit = spirv.ShaderDebugInfo100.DebugCompilationUnit(%c1, %c1, %source, %c1) : (i32, i32, !void, i32) -> !void
  %float = spirv.ShaderDebugInfo100.DebugTypeBasic("float", %c1, %c1, %c0) : (i32, i32, i32) -> !void
  %type = spirv.ShaderDebugInfo100.DebugTypeFunction(%c0, %float) : (i32, !void) -> !void
  %leaf = spirv.ShaderDebugInfo100.DebugFunction("leaf", %type, %source, %c1, %c0, %unit, "", %c0, %c1) : (!void, !void, i32, i32, !void, i32, i32) -> !void
  %middle = spirv.ShaderDebugInfo100.DebugFunction("middle", %type, %source, %c1, %c0, %unit, "", %c0, %c1) : (!void, !void, i32, i32, !void, i32, i32) -> !void
  %top = spirv.ShaderDebugInfo100.DebugFunction("top", %type, %source, %c1, %c0, %unit, "", %c0, %c1) : (!void, !void, i32, i32, !void, i32, i32) -> !void
  %parameter = spirv.ShaderDebugInfo100.DebugLocalVariable("parameter", %float, %source, %c1, %c0, %leaf, %c0) : (!void, !void, i32, i32, !void, i32) -> !void
  %pair = spirv.ShaderDebugInfo100.DebugLocalVariable("pair", %float, %source, %c1, %c0, %top, %c0) : (!void, !void, i32, i32, !void, i32) -> !void
  %plain = spirv.ShaderDebugInfo100.DebugExpression() : () -> !void
  spirv.mlir.symbol @leaf_info = %leaf : !void
  spirv.mlir.symbol @middle_info = %middle : !void
  spirv.mlir.symbol @top_info = %top : !void
  spirv.mlir.symbol @parameter_info = %parameter : !void
  spirv.mlir.symbol @pair_info = %pair : !void
  spirv.mlir.symbol @plain_info = %plain : !void

  // The declaration of a parameter becomes a value, since the argument is no variable.
  spirv.func @leaf(%x: f32) -> f32 "None" {
    %scope = spirv.mlir.referenceof @leaf_info : !void
    %variable = spirv.mlir.referenceof @parameter_info : !void
    %expression = spirv.mlir.referenceof @plain_info : !void
    %0 = spirv.ShaderDebugInfo100.DebugScope(%scope) : (!void) -> !void
    %1 = spirv.ShaderDebugInfo100.DebugDeclare(%variable, %x, %expression) : (!void, f32, !void) -> !void
    spirv.Line "a.frag", 2, 0
    %2 = spirv.FMul %x, %x : f32
    spirv.ReturnValue %2 : f32
  }

  // It stays, so it is finished first, and its chain of calls is then extended. The sum is on no line of the leaf.
  spirv.func @middle(%x: f32) -> f32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "middle", linkage_type = <Export>>} {
    %scope = spirv.mlir.referenceof @middle_info : !void
    %0 = spirv.ShaderDebugInfo100.DebugScope(%scope) : (!void) -> !void
    %1 = spirv.FDiv %x, %x : f32
    %2 = spirv.FunctionCall @leaf(%1) : (f32) -> f32
    %3 = spirv.FAdd %2, %x : f32
    spirv.ReturnValue %3 : f32
  }

  // Each member is told of apart. The second is computed for nothing, so it becomes unknown.
  spirv.func @top(%x: f32) -> f32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "top", linkage_type = <Export>>} {
    %pair = spirv.Variable : !spirv.ptr<!pair, Function>
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %scope = spirv.mlir.referenceof @top_info : !void
    %variable = spirv.mlir.referenceof @pair_info : !void
    %expression = spirv.mlir.referenceof @plain_info : !void
    %0 = spirv.ShaderDebugInfo100.DebugScope(%scope) : (!void) -> !void
    %1 = spirv.ShaderDebugInfo100.DebugDeclare(%variable, %pair, %expression) : (!void, !spirv.ptr<!pair, Function>, !void) -> !void
    %first = spirv.AccessChain %pair[%c0] : !spirv.ptr<!pair, Function>, i32 -> !spirv.ptr<f32, Function>
    %second = spirv.AccessChain %pair[%c1] : !spirv.ptr<!pair, Function>, i32 -> !spirv.ptr<f32, Function>
    spirv.Line "a.frag", 9, 0
    %2 = spirv.FunctionCall @middle(%x) : (f32) -> f32
    spirv.Store "Function" %first, %2 : f32
    %3 = spirv.FSub %2, %x : f32
    spirv.Store "Function" %second, %3 : f32
    %4 = spirv.Load "Function" %first : f32
    spirv.ReturnValue %4 : f32
  }
}
