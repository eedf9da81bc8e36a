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
