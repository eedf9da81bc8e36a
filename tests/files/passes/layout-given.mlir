// RUN: opsmith opt --decorate-spirv-composite-type-layout --split-input-file --verify-diagnostics

// A long vector does not straddle 16 bytes, alone or in a struct.
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @long : !spirv.ptr<!spirv.struct<(f32, vector<8xf16>, f32, !spirv.struct<(vector<8xi8>)>)>, StorageBuffer>
}

// -----

// A pointer that is stepped gets the stride of its array.
!buffer = !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32, stride=8>, !spirv.rtarray<vector<3xf32>>)>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @buffer : !buffer
  spirv.func @step(%i: i32) "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %0 = spirv.mlir.addressof @buffer : !buffer
    %1 = spirv.AccessChain %0[%zero, %zero] : !buffer, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %2 = spirv.PtrAccessChain %1[%i] : !spirv.ptr<f32, StorageBuffer>, i32 -> !spirv.ptr<f32, StorageBuffer>
    %3 = spirv.AccessChain %0[%one, %zero] : !buffer, i32, i32 -> !spirv.ptr<vector<3xf32>, StorageBuffer>
    %4 = spirv.PtrAccessChain %3[%i] : !spirv.ptr<vector<3xf32>, StorageBuffer>, i32 -> !spirv.ptr<vector<3xf32>, StorageBuffer>
    spirv.Return
  }
}

// -----

!buffer = !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32, stride=8>, !spirv.rtarray<f32>)>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.func @step(%0: !buffer, %i: i32) "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %1 = spirv.AccessChain %0[%zero, %zero] : !buffer, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %2 = spirv.PtrAccessChain %1[%i] : !spirv.ptr<f32, StorageBuffer>, i32 -> !spirv.ptr<f32, StorageBuffer>
    %3 = spirv.AccessChain %0[%one, %zero] : !buffer, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    // expected-error @+1 {{points into arrays that are laid out in different ways}}
    %4 = spirv.PtrAccessChain %3[%i] : !spirv.ptr<f32, StorageBuffer>, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{members 0 and 1 of}}
  spirv.GlobalVariable @taken : !spirv.ptr<!spirv.struct<(i32, f32 [0])>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{would overlap}}
  spirv.GlobalVariable @tight : !spirv.ptr<!spirv.struct<(!spirv.array<2 x vector<3xf32>> [0], f32 [24])>, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{leaves no room for elements of 32 bytes}}
  spirv.GlobalVariable @short : !spirv.ptr<!spirv.struct<(!spirv.rtarray<!spirv.struct<(f32, vector<4xf32>)>, stride=20>)>, StorageBuffer>
}
