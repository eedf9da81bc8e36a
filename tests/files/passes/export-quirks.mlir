// RUN: opsmith opt --export-mlir
// RUN: opsmith opt --export-mlir --export-mlir
// RUN: opsmith opt --export-mlir | mlir-opt > /dev/null

// The recursive struct loses its member's name, and so its own. Neither arm of the selection reaches its end.
!Node = !spirv.struct<Node, (next: !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0]), Block>
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, Linkage, PhysicalStorageBufferAddresses], []> {
  spirv.GlobalVariable @list bind(0, 0) : !spirv.ptr<!Node, StorageBuffer>
  spirv.GlobalVariable @nothing bind(0, 1) : !spirv.ptr<!spirv.struct<Empty, (), Block>, StorageBuffer>
  spirv.func @leave(%0: i1) "None" {
    spirv.SelectionMerge ^end
    spirv.BranchConditional %0, ^then, ^else
  ^then:
    spirv.Return
  ^else:
    spirv.Return
  ^end:
    spirv.Unreachable
  }
}
