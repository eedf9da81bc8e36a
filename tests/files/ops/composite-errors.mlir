// RUN: opsmith opt --split-input-file --verify-diagnostics > /dev/null

// An index past the end of a nested array.
func.func @f(%s: !spirv.struct<(f32, !spirv.array<2 x i32>)>) {
  // expected-error @below {{index 2 is out of range for `!spirv.array<2 x i32>`, which has 2 parts}}
  %0 = spirv.CompositeExtract %s[1 : i32, 2 : i32] : !spirv.struct<(f32, !spirv.array<2 x i32>)>
  return
}

// -----

// An index into a scalar.
func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{index 0 selects from `f32`, which is no composite}}
  %0 = spirv.CompositeExtract %v[0 : i32, 0 : i32] : vector<2xf32>
  return
}

// -----

// No indices.
func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{there must be from 1 to 255 indices}}
  %0 = spirv.CompositeExtract(%v) : (vector<2xf32>) -> vector<2xf32>
  return
}

// -----

// A result that is not the selected part.
func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{the result must have the type of the part that the indices select, `f32`}}
  %0 = spirv.CompositeExtract(%v) {indices = [1 : i32]} : (vector<2xf32>) -> i32
  return
}

// -----

// An object that is not the selected part.
func.func @f(%s: !spirv.struct<(f32, !spirv.array<2 x i32>)>, %x: f32) {
  // expected-error @below {{`object` must have the type of the part that the indices select, `i32`}}
  %0 = spirv.CompositeInsert %x, %s[1 : i32, 0 : i32] : f32 into !spirv.struct<(f32, !spirv.array<2 x i32>)>
  return
}

// -----

// Too few members.
func.func @f(%x: f32) {
  // expected-error @below {{the number of constituents of `!spirv.struct<(f32, !spirv.array<2 x i32>)>` must be 2}}
  %0 = spirv.CompositeConstruct %x : (f32) -> !spirv.struct<(f32, !spirv.array<2 x i32>)>
  return
}

// -----

// A member of another type.
func.func @f(%x: f32) {
  // expected-error @below {{constituent 1 must have the type of that part of the result, `!spirv.array<2 x i32>`}}
  %0 = spirv.CompositeConstruct %x, %x : (f32, f32) -> !spirv.struct<(f32, !spirv.array<2 x i32>)>
  return
}

// -----

// Vectors that add up to too many components.
func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{the constituents must add up to 3 components}}
  %0 = spirv.CompositeConstruct %v, %v : (vector<2xf32>, vector<2xf32>) -> vector<3xf32>
  return
}

// -----

// A component of another type.
func.func @f(%x: f32, %n: i32) {
  // expected-error @below {{constituent 1 must be `f32` or a vector of it}}
  %0 = spirv.CompositeConstruct %x, %n : (f32, i32) -> vector<2xf32>
  return
}

// -----

// Replicating into a struct whose members differ.
func.func @f(%x: f32) {
  // expected-error @below {{`value` must have the type of every part of the result, `!spirv.array<2 x i32>`}}
  %0 = spirv.EXT.CompositeConstructReplicate %x : f32 -> !spirv.struct<(f32, !spirv.array<2 x i32>)>
  return
}

// -----

// A shuffle index past both vectors.
func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{component 4 is out of range: the two vectors have 4 components, and -1 leaves one undefined}}
  %0 = spirv.VectorShuffle [0 : i32, 4 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  return
}

// -----

// A logical copy that changes the length of an array.
func.func @f(%s: !spirv.struct<(f32, !spirv.array<2 x i32>)>) {
  // expected-error @below {{the operand and the result may differ only in decorations}}
  %0 = spirv.CopyLogical %s : !spirv.struct<(f32, !spirv.array<2 x i32>)> to !spirv.struct<(f32, !spirv.array<3 x i32>)>
  return
}
