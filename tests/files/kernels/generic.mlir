// RUN: opsmith opt --allow-unregistered-dialect --mlir-print-op-generic
// RUN: opsmith opt --allow-unregistered-dialect | opsmith opt --allow-unregistered-dialect --mlir-print-op-generic
// RUN: opsmith opt --allow-unregistered-dialect --mlir-print-op-generic | mlir-opt --mlir-print-op-generic | opsmith opt --allow-unregistered-dialect --mlir-print-op-generic

// The generic form is MLIR's, and the spellings of version 0.1 are read too.

gpu.module @m {
  gpu.func @f(%n: index, %x: f32, %t: tensor<?xi32>) {
    %id = gpu.thread_id y
    %sum = arith.addi %n, %id overflow<nsw, nuw> : index
    %old = "arith.subi"(%n, %id) <{overflow = #arith.overflow<nsw|nuw>}> : (index, index) -> index
    %less = "arith.cmpi"(%n, %id) <{predicate = #arith.int_predicate<ult>}> : (index, index) -> i1
    %z = "gpu.block_id"() <{dimension = #gpu.dim<z>}> : () -> index
    %third = arith.divui %n, %id exact : index
    %square = arith.mulf %x, %x : f32
    %half = arith.truncf %square upward fastmath<fast> : f32 to f16
    %all = arith.muli %t, %t : tensor<?xi32>
    %buffer = memref.alloc(%n) : memref<?xf32>
    %other = "memref.cast"(%buffer) : (memref<?xf32>) -> memref<4xf32>
    scf.for unsigned %i = %id to %n step %n {
    }
    gpu.return
  }
}
