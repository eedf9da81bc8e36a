!Leaf = !spirv.struct<#1, (up: !spirv.ptr<!spirv.struct<Tree>, PhysicalStorageBuffer> [0]), Block>
!Tree = !spirv.struct<Tree, ("odd name": f32 [0], leaf: !spirv.ptr<!Leaf, PhysicalStorageBuffer> [8]), Block>
!Push = !spirv.struct<Tree, (f32: !spirv.ptr<!Tree, PhysicalStorageBuffer, stride=16> [0]), Block>
!Twin = !spirv.struct<["one", "two"]#1, (!spirv.array<(2 : si32) x f32>, i32)>

spirv.module PhysicalStorageBuffer64 Vulkan
    requires #spirv.vce<v1.6, [Shader, VulkanMemoryModel, PhysicalStorageBufferAddresses, Int64], []>
    attributes {debug_names} {
  spirv.Source GLSL 460 file "a.comp" text "void main()\n{}"
  spirv.ModuleProcessed "by hand"
  spirv.TypeAnnotation f32 {debug_name = "float"}
  spirv.SpecConstant @n spec_id(1) = 4 : i32
  spirv.GlobalConstant @one = 1 : i32
  %n = spirv.mlir.referenceof @n : i32
  %sum = spirv.SpecConstantOperation wraps "spirv.IAdd"(%n, %n) : (i32, i32) -> i32
  spirv.mlir.symbol @length = %sum : i32
  spirv.SpecConstantComposite @pair (@length, 2 : i32) : vector<2xi32>
  spirv.GlobalConstant @_0 = [#spirv.null, #opsmith.value<@one>] : !Twin
  spirv.GlobalVariable @twin initializer(@_0) : !spirv.ptr<!Twin, Private>
  spirv.GlobalVariable @other {debug_name = "twin"} : !spirv.ptr<!spirv.array<@length x i32>, Workgroup>
  spirv.GlobalVariable @_1 : !spirv.ptr<!Push, PushConstant>
  spirv.func @main() "None" {
  ^entry:
    %0 = spirv.mlir.addressof @other : !spirv.ptr<!spirv.array<@length x i32>, Workgroup>
    %1 = spirv.mlir.referenceof @length : i32
    %zero = spirv.Constant 0 : i32
    %scope = spirv.Constant 2 : si32
    %wide = spirv.Constant -1 : si64
    %2 = spirv.Undef : i32
    spirv.Line "a.comp", 1, 2
    %slot = spirv.AccessChain %0[%zero] : !spirv.ptr<!spirv.array<@length x i32>, Workgroup>, i32 -> !spirv.ptr<i32, Workgroup>
    spirv.Branch ^loop(%2 : i32)
  ^loop(%i: i32 {relaxed_precision}):
    %i$1 = spirv.Load "Workgroup" %slot ["MakePointerVisible|NonPrivatePointer", %scope] : i32
    %3 = spirv.ULessThan %i, %1 : i32 {debug_name = "go on?"}
    spirv.LoopMerge ^done, ^loop control(DependencyLength, 4)
    spirv.BranchConditional %3, ^loop(%i$1 : i32), ^done
  ^done:
    spirv.SelectionMerge ^bb3 control(Flatten)
    spirv.Switch %wide : si64, [default: ^bb3, -1: ^bb3]
  ^bb3:
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main as "start", @twin, @other, @_1
  spirv.ExecutionModeId @main "LocalSizeId" @length, @one, 1 : i32
}
