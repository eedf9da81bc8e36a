// RUN: opsmith opt
// RUN: opsmith opt --mlir-print-op-generic | opsmith opt
// RUN: opsmith opt | mlir-opt > /dev/null
// RUN: mlir-opt | opsmith opt

gpu.module @m {
  gpu.func @both(%a: memref<?xf32> {a.b}) workgroup(%w: memref<4xf32, 3> {c.d}, %v: memref<4xf32, #gpu.address_space<workgroup>>) private(%p: memref<2xf32, 5>) kernel {
    %zero = arith.constant 0 : index
    %length = memref.dim %a, %zero : memref<?xf32>
    gpu.return
  }
  gpu.func @only_private() private(%p: memref<2xf32, #gpu.address_space<private>>) {
    gpu.return
  }
}
