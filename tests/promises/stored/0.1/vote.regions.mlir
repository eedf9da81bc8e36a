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
      %4 = spirv.mlir.loop -> i32 {
        spirv.Branch ^bb1(%cst0_i32, %cst0_i32 : i32, i32)
      ^bb1(%7: i32, %8: i32):  // 2 preds: ^bb0, ^bb4
        spirv.Branch ^bb2
      ^bb2:  // pred: ^bb1
        %9 = spirv.ULessThan %7, %3 : i32
        spirv.BranchConditional %9, ^bb3, ^bb5
      ^bb3:  // pred: ^bb2
        %10 = spirv.IAdd %7, %cst1_i32 : i32
        %11 = spirv.IAdd %8, %7 : i32
        spirv.Branch ^bb4
      ^bb4:  // pred: ^bb3
        spirv.Branch ^bb1(%10, %11 : i32, i32)
      ^bb5:  // pred: ^bb2
        spirv.mlir.merge %8 : i32
      }
      %5 = spirv.ULessThan %4, %cst100_i32 : i32
      %6 = spirv.GroupNonUniformAll <Subgroup> %5 : i1
      spirv.mlir.selection {
        spirv.BranchConditional %6, ^bb1, ^bb2
      ^bb1:  // pred: ^bb0
        spirv.Store "StorageBuffer" %2, %4 : i32
        spirv.Branch ^bb2
      ^bb2:  // 2 preds: ^bb0, ^bb1
        spirv.mlir.merge
      }
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main, @gid
    spirv.ExecutionMode @main "LocalSize", 64, 1, 1
  }
}
