// RUN: opsmith opt --convert-gpu-to-spirv --spirv-lower-abi-attrs --split-input-file --verify-diagnostics > /dev/null

gpu.module @m {
  gpu.func @f(%n: index, %first: memref<4xf32, 3>) {
    %last = scf.for %i = %n to %n step %n iter_args(%previous = %first) -> memref<4xf32, 3> {
      // expected-error @+1 {{the two would share memory}}
      %next = memref.alloc() : memref<4xf32, 3>
      scf.yield %next : memref<4xf32, 3>
    }
    gpu.return
  }
}

// -----

gpu.module @m {
  func.func @inner() {
    // expected-error @+1 {{needs a `gpu.barrier` in the same block}}
    %tile = memref.alloc() : memref<4xf32, 3>
    return
  }
  func.func @outer() {
    func.call @inner() : () -> ()
    return
  }
  gpu.func @f(%n: index) {
    scf.for %i = %n to %n step %n {
      func.call @outer() : () -> ()
    }
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  func.func @f() -> memref<4xf32, 5> {
    // expected-error @+1 {{may outlive the function}}
    %own = memref.alloc() : memref<4xf32, 5>
    return %own : memref<4xf32, 5>
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{reached by recursion}}
  func.func @f() {
    func.call @f() : () -> ()
    return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{it has no body}}
  func.func private @f()
}

// -----

gpu.module @m {
  gpu.func @f(%c: i1, %a: memref<4xf32>, %b: memref<4xf32>) {
    // expected-error @+1 {{needs the capability VariablePointers}}
    %0 = arith.select %c, %a, %b : memref<4xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%c: i1, %a: memref<4xf32, 5>, %b: memref<4xf32, 5>) {
    // expected-error @+1 {{a shader cannot have a memref in Function that is chosen}}
    %0 = arith.select %c, %a, %b : memref<4xf32, 5>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{is not in Workgroup memory}}
  gpu.func @f() workgroup(%a: memref<4xf32, 5>) {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%x: f32, %a: memref<f32, #spirv.storage_class<Uniform>>) {
    // expected-error @+1 {{can only be read}}
    memref.store %x, %a[] : memref<f32, #spirv.storage_class<Uniform>>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{only the first dimension can be dynamic}}
  gpu.func @f(%a: memref<4x?xf32>) {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f(%a: memref<?xi8>, %i: index) {
    // expected-error @+1 {{padded to whole words}}
    %0 = memref.dim %a, %i : memref<?xi8>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @f() {
    // expected-error @+1 {{the index 2147483648 does not fit}}
    %0 = arith.constant 2147483648 : index
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader, Float64], []>, #spirv.resource_limits<>>] {
  gpu.func @f(%x: f64) {
    %0 = arith.remf %x, %x fastmath<afn> : f64
    // expected-error @+1 {{needs the capability Int64}}
    %1 = arith.remf %x, %x : f64
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{gives the workgroup size [2, 1, 1], but `known_block_size` [4, 1, 1]}}
  gpu.func @f() kernel attributes {known_block_size = array<i32: 4, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 1, 1]>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{a shader needs its workgroup size}}
  gpu.func @f() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{has both its arguments 0 and 1 in binding 1 of set 0}}
  gpu.func @f(%a: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), StorageBuffer>}, %b: memref<f32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int8], []>, #spirv.resource_limits<>>] {
  // expected-error @+1 {{an argument of type i1 must be passed in a memref}}
  gpu.func @f(%a: i1) kernel {
    gpu.return
  }
}

// -----

// expected-error @+1 {{an OpenCL kernel needs the capability Addresses}}
gpu.module @m [#spirv.target_env<#spirv.vce<v1.0, [Kernel], []>, #spirv.resource_limits<>>] {
}

// -----

gpu.module @m {
  func.func @f(%t: tensor<4xi8>) {
    // expected-error @+1 {{SPIR-V has no arithmetic on tensors}}
    %wide = arith.extsi %t : tensor<4xi8> to tensor<4xi32>
    return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{SPIR-V has no type like memref<4xf32, strided<[2]>>}}
  func.func @f(%every_other: memref<4xf32, strided<[2]>>) {
    return
  }
}

// -----

gpu.module @m {
  func.func @f(%n: index) {
    // expected-error @+1 {{the shape must be static}}
    %tile = memref.alloc(%n) : memref<?xf32, 3>
    return
  }
}
