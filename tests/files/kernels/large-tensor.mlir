// RUN: opsmith opt --convert-gpu-to-spirv=max-tensor-bytes=68

gpu.module @m {
  gpu.func @f(%i: index) -> i32 {
    %table = arith.constant dense<1> : tensor<17xi32>
    %0 = tensor.extract %table[%i] : tensor<17xi32>
    gpu.return %0 : i32
  }
}
