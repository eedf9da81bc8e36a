"builtin.module"() ({
  "func.func"() <{function_type = (!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, !spirv.sampler, vector<2xf32>, f32, i32) -> (), sym_name = "sampling"}> ({
  ^bb0(%arg4: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, %arg5: !spirv.sampler, %arg6: vector<2xf32>, %arg7: f32, %arg8: i32):
    %3 = "spirv.SampledImage"(%arg4, %arg5) : (!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, !spirv.sampler) -> !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
    %4 = "spirv.Constant"() <{value = dense<1> : vector<2xi32>}> : () -> vector<2xi32>
    %5 = "spirv.ImageSampleImplicitLod"(%3, %arg6, %arg7, %4) <{image_operands = #spirv.image_operands<Bias|ConstOffset>}> : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32, vector<2xi32>) -> vector<4xf32>
    %6 = "spirv.ImageSampleDrefExplicitLod"(%3, %arg6, %arg7, %arg6, %arg6, %arg7) <{image_operands = #spirv.image_operands<Grad|MinLod>}> : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32, vector<2xf32>, vector<2xf32>, f32) -> f32
    %7 = "spirv.ImageSparseGather"(%3, %arg6, %arg8) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, i32) -> !spirv.struct<(i32, vector<4xf32>)>
    %8 = "spirv.ImageQueryLod"(%3, %arg6) : (!spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>) -> vector<2xf32>
    %9 = "spirv.ImageQuerySizeLod"(%arg4, %arg8) : (!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, i32) -> vector<2xi32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (!spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NeedSampler, Unknown>, !spirv.image<i32, Cube, NoDepth, Arrayed, SingleSampled, NoSampler, R32ui>, vector<3xi32>, i32) -> (), sym_name = "texels"}> ({
  ^bb0(%arg0: !spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NeedSampler, Unknown>, %arg1: !spirv.image<i32, Cube, NoDepth, Arrayed, SingleSampled, NoSampler, R32ui>, %arg2: vector<3xi32>, %arg3: i32):
    %0 = "spirv.ImageFetch"(%arg0, %arg2, %arg3) <{image_operands = #spirv.image_operands<Sample>}> : (!spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NeedSampler, Unknown>, vector<3xi32>, i32) -> vector<4xf32>
    %1 = "spirv.ImageRead"(%arg1, %arg2) : (!spirv.image<i32, Cube, NoDepth, Arrayed, SingleSampled, NoSampler, R32ui>, vector<3xi32>) -> i32
    "spirv.ImageWrite"(%arg1, %arg2, %1) : (!spirv.image<i32, Cube, NoDepth, Arrayed, SingleSampled, NoSampler, R32ui>, vector<3xi32>, i32) -> ()
    %2 = "spirv.ImageQuerySize"(%arg1) : (!spirv.image<i32, Cube, NoDepth, Arrayed, SingleSampled, NoSampler, R32ui>) -> vector<3xi32>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()
