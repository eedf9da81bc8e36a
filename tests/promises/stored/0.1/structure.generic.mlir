"builtin.module"() ({
  "spirv.module"() <{addressing_model = #spirv.addressing_model<Logical>, memory_model = #spirv.memory_model<GLSL450>, sym_name = "a module", vce_triple = #spirv.vce<v1.4, [Shader, Linkage], []>}> ({
    "spirv.SpecConstant"() <{default_value = 3 : si32, sym_name = "count", type = si32}> {spec_id = 9 : i32} : () -> ()
    "spirv.SpecConstantComposite"() <{constituents = [@count, @count], sym_name = "both", type = vector<2xsi32>}> : () -> ()
    "spirv.EXT.SpecConstantCompositeReplicate"() <{constituent = @count, sym_name = "many", type = !spirv.array<5 x si32>}> : () -> ()
    "spirv.GlobalVariable"() <{initializer = @count, sym_name = "@odd name", type = !spirv.ptr<si32, Private>}> {relaxed_precision} : () -> ()
    "spirv.GlobalVariable"() <{sym_name = "data", type = !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>}> {binding = 4 : i32, descriptor_set = 3 : i32} : () -> ()
    "spirv.GlobalVariable"() <{sym_name = "index", type = !spirv.ptr<i32, Input>}> {built_in = "LocalInvocationIndex"} : () -> ()
    "spirv.func"() <{arg_attrs = [{t.argument}], function_control = #spirv.function_control<Const>, function_type = (f32) -> f32, sym_name = "outside"}> ({
    }) {linkage_attributes = #spirv.linkage_attributes<linkage_name = "outside", linkage_type = <Import>>} : () -> ()
    "spirv.func"() <{function_control = #spirv.function_control<None>, function_type = () -> (), sym_name = "main"}> ({
      %1 = "spirv.mlir.addressof"() <{variable = @"@odd name"}> : () -> !spirv.ptr<si32, Private>
      %2 = "spirv.mlir.referenceof"() <{spec_const = @count}> : () -> si32
      %3 = "spirv.Constant"() <{value = -2 : si32}> : () -> si32
      %4 = "spirv.Constant"() <{value = 5.000000e-01 : f32}> : () -> f32
      %5 = "spirv.Constant"() <{value = dense<[true, false]> : vector<2xi1>}> : () -> vector<2xi1>
      %6 = "spirv.Constant"() <{value = dense<[1, 2, 3, 4]> : tensor<4xi32>}> : () -> !spirv.array<2 x !spirv.array<2 x i32>>
      %7 = "spirv.EXT.ConstantCompositeReplicate"() <{value = 1 : i32}> : () -> !spirv.array<2 x vector<3xi32>>
      %8 = "spirv.SpecConstantOperation"() ({
        %14 = "spirv.SLessThan"(%2, %3) : (si32, si32) -> i1
        "spirv.mlir.yield"(%14) : (i1) -> ()
      }) : () -> i1
      %9 = "spirv.Variable"(%3) <{storage_class = #spirv.storage_class<Function>}> : (si32) -> !spirv.ptr<si32, Function>
      "spirv.CopyMemory"(%1, %9) <{alignment = 4 : i32, memory_access = #spirv.memory_access<Aligned>, source_memory_access = #spirv.memory_access<Volatile>}> : (!spirv.ptr<si32, Private>, !spirv.ptr<si32, Function>) -> ()
      %10 = "spirv.Load"(%9) <{memory_access = #spirv.memory_access<Nontemporal>}> {t.load} : (!spirv.ptr<si32, Function>) -> si32
      %11 = "spirv.mlir.selection"() <{selection_control = #spirv.selection_control<DontFlatten>}> ({
        "spirv.Switch"(%10, %4)[^bb2, ^bb1, ^bb1] <{case_operand_segments = array<i32: 0, 0>, literals = dense<-1> : vector<2xsi32>, operandSegmentSizes = array<i32: 1, 1, 0>}> : (si32, f32) -> ()
      ^bb1:  // 2 preds: ^bb0, ^bb0
        %12 = "spirv.FunctionCall"(%4) <{callee = @outside}> : (f32) -> f32
        "spirv.Branch"(%12)[^bb2] : (f32) -> ()
      ^bb2(%13: f32):  // 2 preds: ^bb0, ^bb1
        "spirv.mlir.merge"(%13) : (f32) -> ()
      }) : () -> f32
      "spirv.mlir.loop"() <{loop_control = #spirv.loop_control<DependencyLength>}> ({
        "spirv.Branch"()[^bb1] : () -> ()
      ^bb1:  // 2 preds: ^bb0, ^bb2
        "spirv.BranchConditional"(%8)[^bb2, ^bb3] <{branch_weights = [9 : i32, 1 : i32], operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
      ^bb2:  // pred: ^bb1
        "spirv.Store"(%9, %2) <{alignment = 16 : i32, memory_access = #spirv.memory_access<Volatile|Aligned>}> : (!spirv.ptr<si32, Function>, si32) -> ()
        "spirv.Branch"()[^bb1] : () -> ()
      ^bb3:  // pred: ^bb1
        "spirv.mlir.merge"() : () -> ()
      }) : () -> ()
      "spirv.Return"() : () -> ()
    }) : () -> ()
    "spirv.EntryPoint"() <{execution_model = #spirv.execution_model<GLCompute>, fn = @main, interface = [@index, @data]}> : () -> ()
    "spirv.ExecutionMode"() <{execution_mode = #spirv.execution_mode<LocalSize>, fn = @main, values = [2 : i32, 3 : i32, 4 : i32]}> : () -> ()
  }) {t.note} : () -> ()
  "spirv.ARM.Graph"() <{function_type = (!spirv.arm.tensor<2xi8>) -> (!spirv.arm.tensor<3xf32>, !spirv.arm.tensor<2xi8>), sym_name = "swap"}> ({
  ^bb0(%arg0: !spirv.arm.tensor<2xi8>):
    %0 = "spirv.ARM.GraphConstant"() <{graph_constant_id = 5 : i32}> : () -> !spirv.arm.tensor<3xf32>
    "spirv.ARM.GraphOutputs"(%0, %arg0) : (!spirv.arm.tensor<3xf32>, !spirv.arm.tensor<2xi8>) -> ()
  }) : () -> ()
}) : () -> ()
