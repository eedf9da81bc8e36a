module {
  gpu.module @m {
    gpu.func @both(%arg0: memref<?xf32> {a.b}) workgroup(%arg1: memref<4xf32, 3> {c.d}, %arg2: memref<4xf32, #gpu.address_space<workgroup>>) private(%arg3: memref<2xf32, 5>) kernel {
      %c0 = arith.constant 0 : index
      %dim = memref.dim %arg0, %c0 : memref<?xf32>
      gpu.return
    }
    gpu.func @only_private() private(%arg0: memref<2xf32, #gpu.address_space<private>>) {
      gpu.return
    }
  }
}
