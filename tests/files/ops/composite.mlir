// RUN: opsmith opt
// RUN: opsmith opt --mlir-print-op-generic | opsmith opt

// Ops written in the long form come back in the short one, with the result types that it leaves out inferred.
!pair = !spirv.struct<(f32, !spirv.array<2 x i32>)>
!laid_out = !spirv.struct<(f32 [0], !spirv.array<2 x i32, stride=4> [4])>

func.func @walks(%s: !pair, %m: !spirv.matrix<2 x vector<3xf32>>, %tail: !spirv.rtarray<f32>) {
  %0 = spirv.CompositeExtract %s[1 : i32, 1 : i32] : !pair
  %1 = spirv.CompositeInsert %0, %s[1 : i32, 0 : i32] : i32 into !pair
  %2 = spirv.CompositeExtract(%m) {indices = [1 : i32, 2 : i32]} : (!spirv.matrix<2 x vector<3xf32>>) -> f32
  %3 = spirv.CompositeExtract %tail[1000 : i32] : !spirv.rtarray<f32>
  %4 = spirv.CopyLogical(%s) : (!pair) -> !laid_out
  %5 = spirv.CopyObject(%s) : (!pair) -> !pair
  return
}

func.func @builds(%x: f32, %v: vector<2xf32>) {
  %0 = spirv.CompositeConstruct %v, %x, %x : (vector<2xf32>, f32, f32) -> vector<4xf32>
  %1 = spirv.CompositeConstruct %x : (f32) -> !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
  %2 = spirv.EXT.CompositeConstructReplicate(%x) : (f32) -> !spirv.struct<(f32, f32)>
  %3 = spirv.VectorShuffle [5 : i32, -1 : i32, 0 : i32] %v, %0 : vector<2xf32>, vector<4xf32> -> vector<3xf32>
  return
}
