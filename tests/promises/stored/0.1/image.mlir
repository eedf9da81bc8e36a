!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!sampled = !spirv.sampled_image<!texture>
!samples = !spirv.image<f32, Dim2D, NoDepth, Arrayed, MultiSampled, NeedSampler, Unknown>
!cubes = !spirv.image<i32, Cube, NoDepth, Arrayed, SingleSampled, NoSampler, R32ui>

func.func @sampling(%image: !texture, %sampler: !spirv.sampler, %uv: vector<2xf32>, %x: f32, %n: i32) {
  %s = spirv.SampledImage %image, %sampler : !texture, !spirv.sampler -> !sampled
  %d = spirv.Constant dense<1> : vector<2xi32>
  %0 = spirv.ImageSampleImplicitLod %s, %uv ["Bias|ConstOffset"], %x, %d : !sampled, vector<2xf32>, f32, vector<2xi32> -> vector<4xf32>
  %1 = spirv.ImageSampleDrefExplicitLod %s, %uv, %x ["Grad|MinLod"], %uv, %uv, %x : !sampled, vector<2xf32>, f32, vector<2xf32>, vector<2xf32>, f32 -> f32
  %2 = spirv.ImageSparseGather %s, %uv, %n : !sampled, vector<2xf32>, i32 -> !spirv.struct<(i32, vector<4xf32>)>
  %3 = spirv.ImageQueryLod %s, %uv : !sampled, vector<2xf32> -> vector<2xf32>
  %4 = spirv.ImageQuerySizeLod %image, %n : !texture, i32 -> vector<2xi32>
  return
}

func.func @texels(%samples: !samples, %cubes: !cubes, %p: vector<3xi32>, %n: i32) {
  %0 = spirv.ImageFetch %samples, %p ["Sample"], %n : !samples, vector<3xi32>, i32 -> vector<4xf32>
  %1 = spirv.ImageRead %cubes, %p : !cubes, vector<3xi32> -> i32
  spirv.ImageWrite %cubes, %p, %1 : !cubes, vector<3xi32>, i32
  %2 = spirv.ImageQuerySize %cubes : !cubes -> vector<3xi32>
  return
}
