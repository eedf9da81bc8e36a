spirv.module @"a module" Logical GLSL450 requires #spirv.vce<v1.4, [Shader, Linkage], []> attributes {t.note} {
  spirv.SpecConstant @count spec_id(9) = 3 : si32
  spirv.SpecConstantComposite @both (@count, @count) : vector<2xsi32>
  spirv.EXT.SpecConstantCompositeReplicate @many (@count) : !spirv.array<5 x si32>
  spirv.GlobalVariable @"@odd name" initializer(@count) {relaxed_precision} : !spirv.ptr<si32, Private>
  spirv.GlobalVariable @data {descriptor_set = 3 : i32, binding = 4 : i32} : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.func @outside(f32 {t.argument}) -> f32 "Const" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "outside", linkage_type = <Import>>}
  spirv.func @main() "None" {
    %odd = spirv.mlir.addressof @"@odd name" : !spirv.ptr<si32, Private>
    %count = spirv.mlir.referenceof @count : si32
    %minus = spirv.Constant -2 : si32
    %half = spirv.Constant 0.5 : f32
    %flags = spirv.Constant dense<[true, false]> : vector<2xi1>
    %table = spirv.Constant dense<[1, 2, 3, 4]> : tensor<4xi32> : !spirv.array<2 x !spirv.array<2 x i32>>
    %ones = spirv.EXT.ConstantCompositeReplicate [1 : i32] : !spirv.array<2 x vector<3xi32>>
    %less = spirv.SpecConstantOperation wraps "spirv.SLessThan"(%count, %minus) : (si32, si32) -> i1
    %local = spirv.Variable init(%minus) : !spirv.ptr<si32, Function>
    spirv.CopyMemory "Private" %odd, "Function" %local ["Aligned", 4], ["Volatile"] : si32
    %value = spirv.Load "Function" %local ["Nontemporal"] {t.load} : si32
    %picked = spirv.mlir.selection control(DontFlatten) -> f32 {
      spirv.Switch %value : si32, [default: ^merge(%half : f32), -1: ^call, 4294967295: ^call]
    ^call:
      %called = spirv.FunctionCall @outside(%half) : (f32) -> f32
      spirv.Branch ^merge(%called : f32)
    ^merge(%result: f32):
      spirv.mlir.merge %result : f32
    }
    spirv.mlir.loop control(DependencyLength) {
      spirv.Branch ^header
    ^header:
      spirv.BranchConditional %less [9, 1], ^continue, ^merge
    ^continue:
      spirv.Store "Function" %local, %count ["Volatile|Aligned", 16] : si32
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @index, @data
  spirv.ExecutionMode @main "LocalSize", 2, 3, 4
}

spirv.ARM.Graph @swap(%in: !spirv.arm.tensor<2xi8>) -> (!spirv.arm.tensor<3xf32>, !spirv.arm.tensor<2xi8>) {
  %weights = spirv.ARM.GraphConstant {graph_constant_id = 5 : i32} : !spirv.arm.tensor<3xf32>
  spirv.ARM.GraphOutputs %weights, %in : !spirv.arm.tensor<3xf32>, !spirv.arm.tensor<2xi8>
}
