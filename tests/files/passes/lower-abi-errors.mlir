// RUN: opsmith opt --spirv-lower-abi-attrs --split-input-file --verify-diagnostics > /dev/null

// expected-error @+1 {{its target is unknown}}
spirv.module Logical GLSL450 {
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{needs a `spirv.interface_var_abi` for its argument 0}}
  spirv.func @main(%x: f32) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{sets `subgroup_size`, which needs the capability SubgroupDispatch}}
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 32>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{needs three positive numbers}}
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 0, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{has both its arguments 0 and 1 in the push constants}}
  spirv.func @main(
      %x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>},
      %y: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), PushConstant>}
  ) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{needs memory that the host can provide}}
  spirv.func @main(%x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), Private>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{already has another LocalSize}}
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
  spirv.ExecutionMode @main "LocalSize", 2, 1, 1
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{cannot return a value}}
  spirv.func @main() -> i32 "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %0 = spirv.Constant 0 : i32
    spirv.ReturnValue %0 : i32
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{needs a pointer to a struct for its argument 0}}
  spirv.func @main(%x: !spirv.ptr<f32, StorageBuffer> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  // expected-error @+1 {{needs a `workgroup_size`}}
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    spirv.Return
  }
}
