// RUN: opsmith opt --split-input-file --verify-diagnostics > /dev/null

// An integer bias.
!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %uv: vector<2xf32>, %n: i32) {
  // expected-error @below {{image operand `Bias` must be a 32-bit float}}
  %0 = spirv.ImageSampleImplicitLod %s, %uv ["Bias"], %n : !sampled, vector<2xf32>, i32 -> vector<4xf32>
  return
}

// -----

// A level of detail where derivatives choose it.
!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %uv: vector<2xf32>, %x: f32) {
  // expected-error @below {{Lod must not be set in `image_operands`}}
  %0 = spirv.ImageSampleImplicitLod %s, %uv ["Lod"], %x : !sampled, vector<2xf32>, f32 -> vector<4xf32>
  return
}

// -----

// Gradients that count the array layer.
!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %p: vector<3xf32>) {
  // expected-error @below {{image operand `Grad` must be a vector of 2 32-bit floats}}
  %0 = spirv.ImageSampleExplicitLod %s, %p ["Grad"], %p, %p : !sampled, vector<3xf32>, vector<3xf32>, vector<3xf32> -> vector<4xf32>
  return
}

// -----

// A coordinate without the array layer.
!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %uv: vector<2xf32>) {
  // expected-error @below {{`coordinate` needs a component for each dimension of `sampled_image`, and one more for an array layer or a projection}}
  %0 = spirv.ImageSampleImplicitLod %s, %uv : !sampled, vector<2xf32> -> vector<4xf32>
  return
}

// -----

// A constant offset that is computed.
!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %uv: vector<2xf32>, %d: vector<2xi32>) {
  // expected-error @below {{image operand `ConstOffset` must be a constant}}
  %0 = spirv.ImageSampleImplicitLod %s, %uv ["ConstOffset"], %d : !sampled, vector<2xf32>, vector<2xi32> -> vector<4xf32>
  return
}

// -----

// Two kinds of offset.
!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %uv: vector<2xf32>) {
  %d = spirv.Constant dense<1> : vector<2xi32>
  // expected-error @below {{the image operands may have only one of `Offset`, `ConstOffset`, `Offsets` and `ConstOffsets`}}
  %0 = spirv.ImageSampleImplicitLod %s, %uv ["ConstOffset|Offset"], %d, %d : !sampled, vector<2xf32>, vector<2xi32>, vector<2xi32> -> vector<4xf32>
  return
}

// -----

// An offset on a cube.
!sampled = !spirv.sampled_image<!spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %p: vector<3xf32>, %d: vector<3xi32>) {
  // expected-error @below {{image operand `Offset` cannot be used with a cube image}}
  %0 = spirv.ImageSampleImplicitLod %s, %p ["Offset"], %d : !sampled, vector<3xf32>, vector<3xi32> -> vector<4xf32>
  return
}

// -----

// A bias on an image that has no levels.
!sampled = !spirv.sampled_image<!spirv.image<f32, Rect, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %uv: vector<2xf32>, %x: f32) {
  // expected-error @below {{image operand `Bias` needs a 1D, 2D, 3D or cube image that is not multisampled}}
  %0 = spirv.ImageSampleImplicitLod %s, %uv ["Bias"], %x : !sampled, vector<2xf32>, f32 -> vector<4xf32>
  return
}

// -----

// One offset where a gather takes four.
!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %uv: vector<2xf32>, %n: i32, %d: vector<2xi32>) {
  // expected-error @below {{image operand `Offsets` must be an array of four vectors of two 32-bit integers}}
  %0 = spirv.ImageGather %s, %uv, %n ["Offsets"], %d : !sampled, vector<2xf32>, i32, vector<2xi32> -> vector<4xf32>
  return
}

// -----

// A multisampled fetch that names no sample.
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, MultiSampled, NeedSampler, Unknown>
func.func @f(%i: !image, %p: vector<2xi32>) {
  // expected-error @below {{the image operands must have `Sample` if and only if the image is multisampled}}
  %0 = spirv.ImageFetch %i, %p : !image, vector<2xi32> -> vector<4xf32>
  return
}

// -----

// A fetch takes a whole level, unlike a sample.
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
func.func @f(%i: !image, %p: vector<2xi32>, %x: f32) {
  // expected-error @below {{image operand `Lod` must be a 32-bit integer}}
  %0 = spirv.ImageFetch %i, %p ["Lod"], %x : !image, vector<2xi32>, f32 -> vector<4xf32>
  return
}

// -----

// The size of a cube is that of one face.
!image = !spirv.image<f32, Cube, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>
func.func @f(%i: !image) {
  // expected-error @below {{the result must have a component for each dimension and one for any layers: 2}}
  %0 = spirv.ImageQuerySize %i : !image -> vector<3xi32>
  return
}
