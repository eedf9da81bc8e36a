// RUN: opsmith opt --split-input-file --verify-diagnostics > /dev/null

// An alignment that is no power of two.
func.func @f(%p: !spirv.ptr<f32, Workgroup>, %n: i32) {
  // expected-error @below {{the alignment must be a power of two}}
  %0 = spirv.KHR.CooperativeMatrixLoad %p, %n, <RowMajor>, <Aligned>, 12 : !spirv.ptr<f32, Workgroup>, i32 -> !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
  return
}

// -----

// Aligned with no alignment.
func.func @f(%p: !spirv.ptr<f32, Workgroup>, %m: !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, %n: i32) {
  // expected-error @below {{`memory_operand` is Aligned, so `alignment` must have 1 value}}
  spirv.KHR.CooperativeMatrixStore %p, %m, %n, <RowMajor>, <Aligned> : !spirv.ptr<f32, Workgroup>, !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>, i32
  return
}

// -----

// Inner sizes that differ.
!a = !spirv.coopmatrix<8x4xf32, Subgroup, MatrixA>
!b = !spirv.coopmatrix<2x8xf32, Subgroup, MatrixB>
!c = !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
func.func @f(%a: !a, %b: !b, %c: !c) {
  // expected-error @below {{`a` must have as many columns as `b` has rows}}
  %0 = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : !a, !b -> !c
  return
}
