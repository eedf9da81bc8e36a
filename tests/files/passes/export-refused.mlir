// RUN: opsmith opt --split-input-file --verify-diagnostics --export-mlir > /dev/null

// expected-error @+2 {{MLIR 22 has no Capability QuadControlKHR}}
// expected-error @+1 {{MLIR 22 has no extension SPV_KHR_quad_control}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, QuadControlKHR], [SPV_KHR_quad_control]> {
  // expected-error @below {{MLIR 22 has no type !spirv.sampler}}
  spirv.GlobalVariable @sampler bind(0, 0) : !spirv.ptr<!spirv.sampler, UniformConstant>
  // expected-error @below {{MLIR 22 has no way to write the decoration Centroid}}
  spirv.GlobalVariable @color {centroid} : !spirv.ptr<f32, Input>
  spirv.SpecConstant @n = 4 : i32
  // expected-error @below {{MLIR 22 has no type whose size is not a plain 32-bit constant}}
  spirv.GlobalVariable @items : !spirv.ptr<!spirv.array<@n x f32>, Private>
  spirv.func @f(%x: f32) "None" {
    // expected-error @below {{MLIR 22 has no op 'spirv.DPdx'}}
    %0 = spirv.DPdx %x : f32
    %1 = spirv.Constant [1.0 : f32] : !spirv.struct<(f32)>
    // expected-error @below {{MLIR 22 has no constant of type !spirv.struct<(f32)>}}
    %2 = spirv.Variable init(%1) : !spirv.ptr<!spirv.struct<(f32)>, Function>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @mixed_signedness(%x: i32, %y: si32) "None" {
    // expected-error @below {{MLIR 22 has no syntax for this 'spirv.IAdd' of (i32, si32)}}
    %0 = spirv.IAdd(%x, %y) : (i32, si32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @conditional_break(%c: i1) "None" {
    spirv.Branch ^header
  ^header:
    spirv.LoopMerge ^exit, ^continue
    spirv.Branch ^body
  ^body:
    // expected-error @below {{MLIR 22 has no merge instructions, and this selection stays flat}}
    spirv.SelectionMerge ^rest
    // expected-note @below {{at this 'spirv.BranchConditional'}}
    spirv.BranchConditional %c, ^exit, ^rest
  ^rest:
    spirv.Branch ^continue
  ^continue:
    spirv.Branch ^header
  ^exit:
    spirv.Return
  }
}

// -----

// expected-error @below {{a module with no `requires`; --spirv-update-vce adds it}}
spirv.module Logical GLSL450 {
}
