!one = !spirv.struct<["one", "two"]#1, (!spirv.array<(2 : si32) x f32>, i32)>
!struct = !spirv.struct<#1, (up: !spirv.ptr<!spirv.struct<Tree>, PhysicalStorageBuffer> [0]), Block>
!Tree = !spirv.struct<Tree, ("odd name": f32 [0], leaf: !spirv.ptr<!struct, PhysicalStorageBuffer> [8]), Block>
!Tree_1 = !spirv.struct<Tree, (f32: !spirv.ptr<!Tree, PhysicalStorageBuffer, stride=16> [0]), Block>
"builtin.module"() ({
  "spirv.module"() <{addressing_model = #spirv.addressing_model<PhysicalStorageBuffer64>, memory_model = #spirv.memory_model<Vulkan>, vce_triple = #spirv.vce<v1.6, [Shader, VulkanMemoryModel, PhysicalStorageBufferAddresses, Int64], []>}> ({
    "spirv.Source"() <{file = "a.comp", source = "void main()\0A{}", source_language = #spirv.source_language<GLSL>, version = 460 : i32}> : () -> ()
    "spirv.ModuleProcessed"() <{process = "by hand"}> : () -> ()
    "spirv.TypeAnnotation"() <{target = f32}> {debug_name = "float"} : () -> ()
    "spirv.SpecConstant"() <{default_value = 4 : i32, sym_name = "n", type = i32}> {spec_id = 1 : i32} : () -> ()
    "spirv.GlobalConstant"() <{sym_name = "one", type = i32, value = 1 : i32}> : () -> ()
    %0 = "spirv.mlir.referenceof"() <{spec_const = @n}> : () -> i32
    %1 = "spirv.SpecConstantOperation"() ({
      %12 = "spirv.IAdd"(%0, %0) : (i32, i32) -> i32
      "spirv.mlir.yield"(%12) : (i32) -> ()
    }) {debug_name = "sum"} : () -> i32
    "spirv.mlir.symbol"(%1) <{sym_name = "length", type = i32}> : (i32) -> ()
    "spirv.SpecConstantComposite"() <{constituents = [@length, 2 : i32], sym_name = "pair", type = vector<2xi32>}> : () -> ()
    "spirv.GlobalConstant"() <{sym_name = "_0", type = !one, value = [#spirv.null, #opsmith.value<@one>]}> : () -> ()
    "spirv.GlobalVariable"() <{initializer = @_0, sym_name = "twin", type = !spirv.ptr<!one, Private>}> : () -> ()
    "spirv.GlobalVariable"() <{sym_name = "twin_0", type = !spirv.ptr<!spirv.array<@length x i32>, Workgroup>}> {debug_name = "twin"} : () -> ()
    "spirv.GlobalVariable"() <{sym_name = "_1", type = !spirv.ptr<!Tree_1, PushConstant>}> : () -> ()
    "spirv.func"() <{function_control = #spirv.function_control<None>, function_type = () -> (), sym_name = "main"}> ({
      "opsmith.block"() {debug_name = "entry"} : () -> ()
      %2 = "spirv.mlir.addressof"() <{variable = @twin_0}> : () -> !spirv.ptr<!spirv.array<@length x i32>, Workgroup>
      %3 = "spirv.mlir.referenceof"() <{spec_const = @length}> : () -> i32
      %4 = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
      %5 = "spirv.Constant"() <{value = 2 : si32}> : () -> si32
      %6 = "spirv.Constant"() <{value = -1 : si64}> : () -> si64
      %7 = "spirv.Undef"() : () -> i32
      "spirv.Line"() <{column = 2 : i32, file = "a.comp", line = 1 : i32}> : () -> ()
      %8 = "spirv.AccessChain"(%2, %4) {debug_name = "slot"} : (!spirv.ptr<!spirv.array<@length x i32>, Workgroup>, i32) -> !spirv.ptr<i32, Workgroup>
      "spirv.Branch"(%7)[^bb1] : (i32) -> ()
    ^bb1(%9: i32):  // 2 preds: ^bb0, ^bb1
      "opsmith.block"() {arg_attrs = [{debug_name = "i", relaxed_precision}], debug_name = "loop"} : () -> ()
      %10 = "spirv.Load"(%8, %5) <{memory_access = #spirv.memory_access<MakePointerVisible|NonPrivatePointer>}> {debug_name = "i"} : (!spirv.ptr<i32, Workgroup>, si32) -> i32
      %11 = "spirv.ULessThan"(%9, %3) {debug_name = "go on?"} : (i32, i32) -> i1
      "spirv.LoopMerge"() <{continue_target = 1 : i32, loop_control = #spirv.loop_control<DependencyLength>, loop_control_literals = 4 : i32, merge_block = 2 : i32}> : () -> ()
      "spirv.BranchConditional"(%11, %10)[^bb1, ^bb2] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, i32) -> ()
    ^bb2:  // pred: ^bb1
      "opsmith.block"() {debug_name = "done"} : () -> ()
      "spirv.SelectionMerge"() <{merge_block = 3 : i32, selection_control = #spirv.selection_control<Flatten>}> : () -> ()
      "spirv.Switch"(%6)[^bb3, ^bb3] <{case_operand_segments = array<i32: 0>, literals = dense<-1> : vector<1xsi64>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (si64) -> ()
    ^bb3:  // 2 preds: ^bb2, ^bb2
      "spirv.Return"() : () -> ()
    }) : () -> ()
    "spirv.EntryPoint"() <{execution_model = #spirv.execution_model<GLCompute>, fn = @main, interface = [@twin, @twin_0, @_1], name = "start"}> : () -> ()
    "spirv.ExecutionModeId"() <{execution_mode = #spirv.execution_mode<LocalSizeId>, fn = @main, ids = [@length, @one, 1 : i32], values = []}> : () -> ()
  }) {debug_names} : () -> ()
}) : () -> ()
