// RUN: opsmith opt --convert-gpu-to-spirv --split-input-file --verify-diagnostics > /dev/null

gpu.module @m {
  gpu.func @f(%x: i32) {
    // expected-error @+1 {{i64 needs the capability Int64}}
    %0 = arith.extsi %x : i32 to i64
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: i32) {
    // expected-error @+1 {{f16 needs the capability Float16}}
    %0 = arith.sitofp %x : i32 to f16
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: i32) {
    // expected-error @+1 {{needs the capability Vector16}}
    %0 = arith.constant dense<1> : vector<8xi32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: i32) {
    // expected-error @+1 {{SPIR-V has no type like vector<5xi32>}}
    %0 = arith.constant dense<1> : vector<5xi32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: i32) {
    // expected-error @+1 {{does not fit in 32 bits}}
    %0 = arith.constant 4294967296 : index
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: i32) {
    // expected-error @+1 {{takes 68 bytes, and max-tensor-bytes is 64}}
    %0 = arith.constant dense<1> : tensor<17xi32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: i32) {
    // expected-error @+1 {{only workgroup and private memory can be allocated}}
    %0 = memref.alloc() : memref<4xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: i32) {
    // expected-error @+1 {{it is not in a kernel with a workgroup size}}
    %0 = gpu.block_dim x
    gpu.return
  }
}
