// A function with its own rounding mode keeps its arithmetic, and takes in no other's.
// RUN: opsmith opt
// RUN: opsmith opt -O

spirv.module Physical64 OpenCL {
  spirv.func @third(%x: f32) -> f32 "None" {
    %three = spirv.Constant 3.0 : f32
    %0 = spirv.FDiv %x, %three : f32
    spirv.ReturnValue %0 : f32
  }

  spirv.func @toward_zero() -> f32 "None" attributes {function_rounding_mode_intel = [32 : i32, #spirv.fp_rounding_mode<RTZ>]} {
    %one = spirv.Constant 1.0 : f32
    %three = spirv.Constant 3.0 : f32
    %0 = spirv.FDiv %one, %three : f32
    %1 = spirv.FunctionCall @third(%0) : (f32) -> f32
    spirv.ReturnValue %1 : f32
  }
}
