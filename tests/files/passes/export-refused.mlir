// RUN: opsmith opt --split-input-file --verify-diagnostics --export-mlir > /dev/null

// expected-error @+2 {{MLIR 22 has no Capability QuadControlKHR}}
// expected-error @+1 {{MLIR 22 has no extension SPV_KHR_quad_control}}
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, QuadControlKHR], [SPV_KHR_quad_control]> {
  // expected-error @below {{MLIR 22 has no type !spirv.sampler}}
  spirv.GlobalVariable @sampler bind(0, 0) : !spirv.ptr<!spirv.sampler, UniformConstant>
  // expected-error @below {{MLIR 22 has no way to write the decoration Centroid}}
  spirv.GlobalVariable @color {centroid} : !spirv.ptr<f32, Input>
  spirv.SpecConstant @n = 4 : i32
  // expected-error @below {{MLIR 22 has no type whose size is not a plain 32-bit constant}}
  spirv.GlobalVariable @items : !spirv.ptr<!spirv.array<@n x f32>, Private>
  spirv.func @f(%x: f32) "None" {
    // expected-error @below {{MLIR 22 has no op 'spirv.DPdx'}}
    %0 = spirv.DPdx %x : f32
    %1 = spirv.Constant [1.0 : f32] : !spirv.struct<(f32)>
    // expected-error @below {{MLIR 22 has no constant of type !spirv.struct<(f32)>}}
    %2 = spirv.Variable init(%1) : !spirv.ptr<!spirv.struct<(f32)>, Function>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @mixed_signedness(%x: i32, %y: si32) "None" {
    // expected-error @below {{MLIR 22 has no syntax for this 'spirv.IAdd' of (i32, si32)}}
    %0 = spirv.IAdd(%x, %y) : (i32, si32) -> i32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @conditional_break(%c: i1) "None" {
    spirv.Branch ^header
  ^header:
    spirv.LoopMerge ^exit, ^continue
    spirv.Branch ^body
  ^body:
    // expected-error @below {{MLIR 22 has no merge instructions, and this selection stays flat}}
    spirv.SelectionMerge ^rest
    // expected-note @below {{at this 'spirv.BranchConditional'}}
    spirv.BranchConditional %c, ^exit, ^rest
  ^rest:
    spirv.Branch ^continue
  ^continue:
    spirv.Branch ^header
  ^exit:
    spirv.Return
  }
}

// -----

// expected-error @below {{a module with no `requires`; --spirv-update-vce adds it}}
spirv.module Logical GLSL450 {
}

// -----

// What changes behaviour is never dropped.
!item = !spirv.struct<(f32 [0])>
!buffer = !spirv.ptr<!spirv.struct<(!item [0]), Block>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {
  spirv.SpecConstant @x spec_id(0) = 4 : i32
  // expected-error @below {{MLIR 22 has no `WorkgroupSize` that can be specialized}}
  spirv.SpecConstantComposite @size (@x, @x, @x) {built_in = "WorkgroupSize"} : vector<3xi32>
  // expected-error @below {{MLIR 22 has no way to serialize the attribute `spirv.entry_point_abi`}}
  spirv.func @kernel() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 1, 1]>} {
    spirv.Return
  }
  // expected-error @below {{MLIR 22 has no way to write the decoration Volatile of arguments}}
  spirv.func @f(%c: i1, %item: !item, %buffer: !buffer {volatile}, %p: !spirv.ptr<f32, StorageBuffer, stride=8>) "None" {
    %zero = spirv.Constant 0 : i32
    // expected-error @below {{MLIR 22 has no way to write the decoration NonUniform of values}}
    %0 = spirv.CompositeExtract %item[0 : i32] {non_uniform} : !item
    // expected-error @below {{MLIR 22 has no 'spirv.Select' of anything but scalars}}
    %1 = spirv.Select %c, %item, %item : i1, !item
    // expected-error @below {{MLIR 22 has no pointer to a struct inside a buffer}}
    %2 = spirv.AccessChain %buffer[%zero] : !buffer, i32 -> !spirv.ptr<!item, StorageBuffer>
    %whole = spirv.Load "StorageBuffer" %2 ["Aligned", 4] : !item
    // expected-error @below {{MLIR 22 has no `ArrayStride` on a pointer, which this 'spirv.PtrAccessChain' steps by}}
    %3 = spirv.PtrAccessChain %p[%zero] : !spirv.ptr<f32, StorageBuffer, stride=8>, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Return
  }
}

// -----

// MLIR would write each of these wrongly, or not read it.
!link = !spirv.ptr<!spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0]), Block>, PhysicalStorageBuffer>
spirv.module PhysicalStorageBuffer64 Vulkan requires #spirv.vce<v1.5, [Shader], []> {
  spirv.SpecConstant @x = 1.0 : f32
  spirv.SpecConstantComposite @pair (@x, @x) : vector<2xf32>
  // expected-error @below {{'spirv.SpecConstantComposite' inside another}}
  spirv.SpecConstantComposite @square (@pair, @pair) : !spirv.matrix<2 x vector<2xf32>>
  spirv.GlobalConstant @null = #spirv.null : f32
  // expected-error @below {{MLIR 22 has no null initializer}}
  spirv.GlobalVariable @zeroed initializer(@null) : !spirv.ptr<f32, Workgroup>
  // expected-error @below {{a vector of more than 4 components inside another type}}
  spirv.GlobalVariable @long : !spirv.ptr<vector<8xf32>, Private>
  spirv.func @f(%c: i1, %wide: i64, %node: !link, %p: !spirv.ptr<f32, Workgroup>) "None" {
    %zero = spirv.Constant 0 : i32
    %scope = spirv.Constant 2 : i32
    %pair = spirv.mlir.referenceof @pair : vector<2xf32>
    // expected-error @below {{'spirv.SpecConstantOperation' of an op that has literals}}
    %0 = spirv.SpecConstantOperation wraps "spirv.CompositeExtract"(%pair) <{indices = [1 : i32]}> : (vector<2xf32>) -> f32
    // expected-error @below {{way to reach the pointer in a recursive struct}}
    %1 = spirv.AccessChain %node[%zero] : !link, i32 -> !spirv.ptr<!link, PhysicalStorageBuffer>
    // expected-error @below {{MLIR 22 has no MemoryAccess MakePointerVisible}}
    %2 = spirv.Load "Workgroup" %p ["MakePointerVisible|NonPrivatePointer", %scope] : f32
    // expected-error @below {{'spirv.Switch' with a 64-bit case}}
    spirv.Switch %wide : i64, [default: ^twice, 1: ^twice]
  ^twice:
    // expected-error @below {{phi with two values from one block}}
    spirv.BranchConditional %c, ^end(%c : i1), ^end(%c : i1)
  ^dead:
    // expected-error @below {{phi with a value from a block that is never reached}}
    spirv.Branch ^end(%c : i1)
  ^end(%3: i1):
    spirv.Return
  }
}
