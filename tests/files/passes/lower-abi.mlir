// RUN: opsmith opt --spirv-lower-abi-attrs --split-input-file
// RUN: opsmith opt --spirv-lower-abi-attrs --spirv-lower-abi-attrs --split-input-file
// RUN: mlir-opt --spirv-lower-abi-attrs --split-input-file

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, SignedZeroInfNanPreserve], [SPV_KHR_float_controls]>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.GlobalVariable @unused built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.func @copy(
        %from: !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 4)>},
        %to: !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer> {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 2)>}
    ) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1], target_width = 32>} {
      %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
      %position = spirv.Load "Input" %id : vector<3xi32>
      %all = spirv.Load "Uniform" %from : !spirv.struct<(f32 [0])>
      spirv.Store "StorageBuffer" %to, %all : !spirv.struct<(f32 [0])>
      spirv.Return
    }
  }
}

// -----

// From SPIR-V 1.4 on, the interface lists every global that is used.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.func @scale(%factor: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>}) "None"
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %0 = spirv.FMul %factor, %factor : f32
      spirv.Return
    }
  }
}

// -----

// An OpenCL kernel keeps its arguments.
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>} {
  spirv.module Physical32 OpenCL {
    spirv.func @fill(%to: !spirv.ptr<f32, CrossWorkgroup>) "None"
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      spirv.Return
    }
  }
}
