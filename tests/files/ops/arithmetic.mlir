// RUN: opsmith opt
// RUN: opsmith opt --mlir-print-op-generic | opsmith opt

// SPIR-V lets signedness differ where MLIR does not, and only the long form can say so.
func.func @signedness(%a: i32, %b: si32) {
  %0 = spirv.IAdd(%a, %a) : (i32, i32) -> i32
  %1 = spirv.IAdd(%a, %b) : (i32, si32) -> i32
  %2 = spirv.SLessThan(%b, %a) : (si32, i32) -> i1
  %3 = spirv.GL.FindUMsb(%a) : (i32) -> si32
  return
}

func.func @two_results(%a: vector<2xi32>, %x: f32) {
  %0 = spirv.IAddCarry %a, %a : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
  %1 = spirv.GL.ModfStruct %x : f32 -> !spirv.struct<(f32, f32)>
  %2 = spirv.GL.FrexpStruct %x : f32 -> !spirv.struct<(f32, si32)>
  return
}

func.func @beyond_mlir(%v: vector<3xf32>, %x: f32, %m: !spirv.matrix<3 x vector<3xf32>>, %c: vector<3xi1>) {
  %0 = spirv.DPdx(%v) : (vector<3xf32>) -> vector<3xf32>
  %1 = spirv.GL.Refract(%v, %v, %x) : (vector<3xf32>, vector<3xf32>, f32) -> vector<3xf32>
  %2 = spirv.GL.Determinant(%m) : (!spirv.matrix<3 x vector<3xf32>>) -> f32
  %3 = spirv.Any(%c) : (vector<3xi1>) -> i1
  return
}
