module attributes {gpu.container_module} {
gpu.module @k [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] attributes {x} {
  gpu.func @f(%m: memref<4x8xf32, #spirv.storage_class<StorageBuffer>>, %s: f32 {a.b}) kernel attributes {known_block_size = array<i32: 8, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
    %i = gpu.thread_id x
    %j = gpu.block_id y upper_bound 8
    %g = gpu.grid_dim z {q}
    %gg = gpu.global_id z
    %c = arith.constant 1 : index
    %t = arith.constant true
    %n = arith.constant -3 : i32
    %f = arith.constant 1.5 : f32
    %v = arith.constant dense<[1, 2]> : vector<2xi32>
    %tt = arith.constant dense<[1, 2]> : tensor<2xi32>
    %e = tensor.extract %tt[%i] : tensor<2xi32>
    %a = arith.addi %n, %n overflow<nsw, nuw> : i32
    %d = arith.divsi %n, %n exact : i32
    %sh = arith.shrui %n, %n exact : i32
    %b = arith.addf %f, %f fastmath<fast> : f32
    %b2 = arith.negf %f fastmath<nnan,ninf> : f32
    %x = arith.cmpi slt, %n, %a : i32
    %y = arith.cmpf uno, %f, %b fastmath<nsz> : f32
    %vv = arith.cmpi eq, %v, %v : vector<2xi32>
    %z = arith.select %x, %n, %a : i32
    %z2 = arith.select %vv, %v, %v : vector<2xi1>, vector<2xi32>
    %z3 = arith.select %x, %v, %v : vector<2xi32>
    %tr = arith.trunci %n overflow<nsw> : i32 to i8
    %tf = arith.truncf %f to_nearest_even fastmath<fast> : f32 to f16
    %ef = arith.extf %tf fastmath<fast> : f16 to f32
    %eu = arith.extui %tr : i8 to i32
    %al = memref.alloc() {alignment = 8} : memref<4xf32, #spirv.storage_class<Workgroup>>
    %l = memref.load %m[%i, %j] {nontemporal = true} : memref<4x8xf32, #spirv.storage_class<StorageBuffer>>
    memref.store %l, %al[%i] : memref<4xf32, #spirv.storage_class<Workgroup>>
    memref.dealloc %al : memref<4xf32, #spirv.storage_class<Workgroup>>
    gpu.barrier
    %r:2 = scf.for %k = %i to %j step %c iter_args(%p1 = %f, %p2 = %n) -> (f32, i32) {
      scf.yield %p1, %p2 : f32, i32
    } {u}
    scf.for unsigned %k = %n to %n step %n : i32 {
    }
    %q = scf.if %x -> f32 { scf.yield %f : f32 } else { scf.yield %b : f32 }
    scf.if %x { gpu.barrier } {w}
    scf.if %x { gpu.barrier } else { gpu.barrier }
    gpu.return
  }
  func.func @h() { return }
}
}
