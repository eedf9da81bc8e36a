// RUN: opsmith opt --decorate-spirv-composite-type-layout --split-input-file --verify-diagnostics

// Pointers go through calls and block arguments, and from SPIR-V 1.4 on a copy is one op.
!floats = !spirv.array<2 x f32>
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader, VariablePointersStorageBuffer], []> {
  spirv.GlobalVariable @buffer bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.struct<()>, !floats)>, StorageBuffer>
  spirv.func @read(%pointer: !spirv.ptr<!floats, StorageBuffer>) -> !floats "None" {
    spirv.Branch ^next(%pointer : !spirv.ptr<!floats, StorageBuffer>)
  ^next(%same: !spirv.ptr<!floats, StorageBuffer>):
    %floats = spirv.Load "StorageBuffer" %same : !floats
    %first = spirv.CompositeExtract %floats[0 : i32] : !floats
    spirv.ReturnValue %floats : !floats
  }
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %buffer = spirv.mlir.addressof @buffer : !spirv.ptr<!spirv.struct<(!spirv.struct<()>, !floats)>, StorageBuffer>
    %member = spirv.AccessChain %buffer[%one] : !spirv.ptr<!spirv.struct<(!spirv.struct<()>, !floats)>, StorageBuffer>, i32 -> !spirv.ptr<!floats, StorageBuffer>
    %floats = spirv.FunctionCall @read(%member) : (!spirv.ptr<!floats, StorageBuffer>) -> !floats
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{a boolean has no size}}
  spirv.GlobalVariable @flags : !spirv.ptr<!spirv.struct<(i1, i1, f32)>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{must come last}}
  spirv.GlobalVariable @open : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>, f32)>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{does not fit in 32 bits}}
  spirv.GlobalVariable @huge : !spirv.ptr<!spirv.struct<(!spirv.array<1073741824 x f32>)>, StorageBuffer>
}
