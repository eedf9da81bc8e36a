!Data = !spirv.struct<Data, (words: !spirv.rtarray<i32, stride=4> [0]), Block>
module {
  spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformVote], []> attributes {debug_names} {
    spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!Data, StorageBuffer>
    spirv.GlobalVariable @gid built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.func @main() "None" {
      %gid_addr = spirv.mlir.addressof @gid : !spirv.ptr<vector<3xi32>, Input>
      %data_addr = spirv.mlir.addressof @data : !spirv.ptr<!Data, StorageBuffer>
      %cst0_i32 = spirv.Constant 0 : i32
      %cst1_i32 = spirv.Constant 1 : i32
      %cst100_i32 = spirv.Constant 100 : i32
      %0 = spirv.Load "Input" %gid_addr : vector<3xi32>
      %1 = spirv.CompositeExtract %0[0 : i32] : vector<3xi32>
      %2 = spirv.AccessChain %data_addr[%cst0_i32, %1] : !spirv.ptr<!Data, StorageBuffer>, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
      %3 = spirv.Load "StorageBuffer" %2 ["Aligned", 4] : i32
      spirv.Branch ^bb1(%cst0_i32, %cst0_i32 : i32, i32)
    ^bb1(%4: i32, %5: i32):  // 2 preds: ^bb0, ^bb4
      spirv.LoopMerge ^bb5, ^bb4
      spirv.Branch ^bb2
    ^bb2:  // pred: ^bb1
      %6 = spirv.ULessThan %4, %3 : i32
      spirv.BranchConditional %6, ^bb3, ^bb5
    ^bb3:  // pred: ^bb2
      %7 = spirv.IAdd %4, %cst1_i32 : i32
      %8 = spirv.IAdd %5, %4 : i32
      spirv.Branch ^bb4
    ^bb4:  // pred: ^bb3
      spirv.Branch ^bb1(%7, %8 : i32, i32)
    ^bb5:  // pred: ^bb2
      %9 = spirv.ULessThan %5, %cst100_i32 : i32
      %10 = spirv.GroupNonUniformAll <Subgroup> %9 : i1
      spirv.SelectionMerge ^bb7
      spirv.BranchConditional %10, ^bb6, ^bb7
    ^bb6:  // pred: ^bb5
      spirv.Store "StorageBuffer" %2, %5 : i32
      spirv.Branch ^bb7
    ^bb7:  // 2 preds: ^bb5, ^bb6
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main, @gid
    spirv.ExecutionMode @main "LocalSize", 64, 1, 1
  }
}
