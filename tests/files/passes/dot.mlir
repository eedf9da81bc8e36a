// RUN: opsmith opt --emit dot

spirv.module Logical GLSL450 {
  spirv.func @"a \22flat\22 loop\\"(%goes_on: i1) "None" {
    spirv.Branch ^header
  ^header:
    spirv.LoopMerge ^merge, ^latch
    spirv.BranchConditional %goes_on, ^latch, ^merge
  ^latch:
    spirv.Branch ^header
  ^merge:
    spirv.Return
  }
  spirv.func @nested(%is_set: i1) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %is_set, ^then, ^merge
    ^then:
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
