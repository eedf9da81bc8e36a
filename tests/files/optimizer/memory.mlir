// RUN: opsmith opt --sroa --mem2reg --canonicalize --cse

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @in : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @out : !spirv.ptr<i32, Output>
  spirv.GlobalVariable @shared : !spirv.ptr<i32, Workgroup>
  spirv.GlobalVariable @other : !spirv.ptr<i32, Workgroup>

  // Only the member that is read remains, as a value.
  spirv.func @member(%x: i32, %y: f32) -> i32 "None" {
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %pair = spirv.Variable : !spirv.ptr<!spirv.struct<(i32, f32)>, Function>
    %first = spirv.AccessChain %pair[%c0] : !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, i32 -> !spirv.ptr<i32, Function>
    %second = spirv.AccessChain %pair[%c1] : !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
    spirv.Store "Function" %first, %x : i32
    spirv.Store "Function" %second, %y : f32
    %0 = spirv.Load "Function" %first : i32
    spirv.ReturnValue %0 : i32
  }

  // An input is loaded once, and an output is stored once.
  spirv.func @repeats() "None" {
    %in = spirv.mlir.addressof @in : !spirv.ptr<i32, Input>
    %out = spirv.mlir.addressof @out : !spirv.ptr<i32, Output>
    %0 = spirv.Load "Input" %in : i32
    spirv.Store "Output" %out, %0 : i32
    %1 = spirv.Load "Input" %in : i32
    %2 = spirv.Load "Output" %out : i32
    %3 = spirv.IMul %1, %2 : i32
    spirv.Store "Output" %out, %3 : i32
    spirv.Return
  }

  // The second load goes. A barrier, and a store to memory that may overlap, each call for another.
  spirv.func @barrier() -> vector<4xi32> "None" {
    %shared = spirv.mlir.addressof @shared : !spirv.ptr<i32, Workgroup>
    %other = spirv.mlir.addressof @other : !spirv.ptr<i32, Workgroup>
    %0 = spirv.Load "Workgroup" %shared : i32
    %1 = spirv.Load "Workgroup" %shared : i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    %2 = spirv.Load "Workgroup" %shared : i32
    spirv.Store "Workgroup" %other, %0 : i32
    %3 = spirv.Load "Workgroup" %shared : i32
    %4 = spirv.CompositeConstruct %0, %1, %2, %3 : (i32, i32, i32, i32) -> vector<4xi32>
    spirv.ReturnValue %4 : vector<4xi32>
  }
}
