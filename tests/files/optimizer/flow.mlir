// RUN: opsmith opt -O
// RUN: opsmith opt --pass-pipeline=builtin.module(spirv.module(optimize{budget=100}))

spirv.module Logical GLSL450 {
  // The value is the same on every trip, which only an optimistic analysis sees.
  spirv.func @steady(%goes_on: i1) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    spirv.Branch ^header(%one : i32)
  ^header(%0: i32):
    spirv.LoopMerge ^merge, ^latch
    spirv.BranchConditional %goes_on, ^latch, ^merge
  ^latch:
    %1 = spirv.IMul %0, %0 : i32
    spirv.Branch ^header(%1 : i32)
  ^merge:
    spirv.ReturnValue %0 : i32
  }

  spirv.func @choice(%c: i1, %x: i32, %y: i32) -> i32 "None" {
    %0 = spirv.mlir.selection -> i32 {
      spirv.BranchConditional %c, ^then, ^merge(%x : i32)
    ^then:
      %1 = spirv.IAdd %x, %y : i32
      spirv.Branch ^merge(%1 : i32)
    ^merge(%2: i32):
      spirv.mlir.merge %2 : i32
    }
    spirv.ReturnValue %0 : i32
  }

  spirv.func @early(%c: i1, %x: i32) -> i32 "None" {
    spirv.SelectionMerge ^merge
    spirv.BranchConditional %c, ^then, ^merge
  ^then:
    spirv.ReturnValue %x : i32
  ^merge:
    %0 = spirv.SNegate %x : i32
    spirv.ReturnValue %0 : i32
  }

  spirv.func @caller(%x: i32) -> i32 "None" {
    %false = spirv.Constant false
    %0 = spirv.FunctionCall @early(%false, %x) : (i1, i32) -> i32
    spirv.ReturnValue %0 : i32
  }
}
