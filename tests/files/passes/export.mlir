// RUN: opsmith opt --verify-diagnostics --export-mlir
// RUN: opsmith opt --export-mlir | opsmith opt --export-mlir
// RUN: opsmith opt --export-mlir | mlir-translate --no-implicit-module --serialize-spirv | spirv-val - > /dev/null

!Light = !spirv.struct<"a light", (level: f32 [0]), Block>
!Twin = !spirv.struct<"a light"#1, (level: f32 [0]), Block>
!Node = !spirv.struct<Node, (next: !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0]), Block>

spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, PhysicalStorageBufferAddresses], []>
    attributes {debug_names} {
  spirv.EntryPoint "GLCompute" @start as "main", @main, @list
  spirv.ExecutionMode @start "LocalSize", 1, 1, 1
  // expected-warning @below {{dropped sources, lines and other debug instructions (here and 1 more)}}
  spirv.Source GLSL 450
  // expected-warning @+3 {{dropped the names of symbols that MLIR must know by another (here and 1 more)}}
  // expected-warning @+2 {{dropped the names of members (here and 2 more)}}
  // expected-warning @+1 {{dropped the names of structs that MLIR must know by another (here and 2 more)}}
  spirv.GlobalVariable @main bind(0, 0) : !spirv.ptr<!Light, StorageBuffer>
  spirv.GlobalVariable @other bind(0, 1) : !spirv.ptr<!Twin, StorageBuffer>
  spirv.GlobalVariable @list bind(0, 2) : !spirv.ptr<!Node, StorageBuffer>
  // expected-warning @below {{dropped the names of constants}}
  spirv.GlobalConstant @zeros = #spirv.null : !spirv.array<(2 : si32) x vector<2xf32>>
  spirv.SpecConstant @n spec_id(0) = 4 : i32
  %0 = spirv.mlir.referenceof @n : i32
  %1 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%0, %0) : (i32, i32) -> i32
  spirv.mlir.symbol @twice = %1 : i32
  spirv.func @start() "None" {
    %0 = spirv.mlir.referenceof @zeros : !spirv.array<(2 : si32) x vector<2xf32>>
    %1 = spirv.mlir.referenceof @twice : i32
    %2 = spirv.mlir.addressof @main : !spirv.ptr<!Light, StorageBuffer>
    %3 = spirv.Constant 0 : i32
    spirv.Line "light.comp", 3, 1
    // expected-warning @below {{dropped the names of values}}
    %is_zero = spirv.IEqual %1, %3 : i32
    spirv.SelectionMerge ^bb2
    spirv.BranchConditional %is_zero, ^bb1, ^bb2
  ^bb1:
    %4 = spirv.AccessChain %2[%3] : !spirv.ptr<!Light, StorageBuffer>, i32 -> !spirv.ptr<f32, StorageBuffer>
    // expected-warning @below {{dropped the decoration RelaxedPrecision of values}}
    %5 = spirv.CompositeExtract %0[1 : i32, 0 : i32] {relaxed_precision} : !spirv.array<(2 : si32) x vector<2xf32>>
    spirv.Store "StorageBuffer" %4, %5 : f32
    spirv.Branch ^bb2
  ^bb2:
    spirv.Return
  }
  // A constant struct is built, and the selection's result reaches the loop's header through the continue block.
  spirv.func @carry(%0: i1) "None" {
    %1 = spirv.Constant [1.0 : f32, #spirv.null] : !spirv.struct<(f32, !spirv.matrix<2 x vector<2xf32>>)>
    %2 = spirv.CompositeExtract %1[0 : i32] : !spirv.struct<(f32, !spirv.matrix<2 x vector<2xf32>>)>
    spirv.Branch ^bb1(%2 : f32)
  ^bb1(%3: f32):
    // expected-warning @below {{dropped loop controls that have parameters}}
    spirv.LoopMerge ^bb6, ^bb5 control(Unroll|DependencyLength, 4)
    spirv.BranchConditional %0, ^bb2, ^bb6
  ^bb2:
    spirv.SelectionMerge ^bb4
    spirv.BranchConditional %0, ^bb3, ^bb4(%3 : f32)
  ^bb3:
    spirv.Branch ^bb4(%2 : f32)
  ^bb4(%4: f32):
    spirv.Branch ^bb5
  ^bb5:
    spirv.Branch ^bb1(%4 : f32)
  ^bb6:
    spirv.Return
  }
}
