// RUN: opsmith opt --split-input-file --verify-diagnostics > /dev/null

// A vote across a workgroup.
func.func @f(%p: i1) {
  // expected-error @below {{execution_scope must be Scope of value Subgroup}}
  %0 = spirv.GroupNonUniformAll <Workgroup> %p : i1
  return
}

// -----

// A vote across the device.
func.func @f(%p: i1) {
  // expected-error @below {{execution_scope must be Scope of value Subgroup}}
  %0 = spirv.GroupNonUniformAny <Device> %p : i1
  return
}

// -----

// A vote on equality across the device.
func.func @f(%x: f32) {
  // expected-error @below {{execution_scope must be Scope of value Subgroup}}
  %0 = spirv.GroupNonUniformAllEqual <Device> %x : f32, i1
  return
}

// -----

// A cluster size that is computed.
func.func @f(%n: i32) {
  // expected-error @below {{`cluster_size` must be a constant unsigned integer}}
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %n cluster_size(%n) : i32, i32 -> i32
  return
}

// -----

// A block write through a pointer to another type.
func.func @f(%p: !spirv.ptr<i64, CrossWorkgroup>, %n: i32) {
  // expected-error @below {{the pointee of `pointer` must be the element type of `value`}}
  spirv.INTEL.SubgroupBlockWrite(%p, %n) : (!spirv.ptr<i64, CrossWorkgroup>, i32) -> ()
  return
}
