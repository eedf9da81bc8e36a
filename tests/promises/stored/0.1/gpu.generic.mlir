"builtin.module"() ({
  "gpu.module"() <{sym_name = "k", targets = [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>]}> ({
    "gpu.func"() <{arg_attrs = [{}, {a.b}], function_type = (memref<4x8xf32, #spirv.storage_class<StorageBuffer>>, f32) -> (), sym_name = "f"}> ({
    ^bb0(%arg0: memref<4x8xf32, #spirv.storage_class<StorageBuffer>>, %arg1: f32):
      %0 = "gpu.thread_id"() <{dimension = #gpu.dim<x>}> : () -> index
      %1 = "gpu.block_id"() <{dimension = #gpu.dim<y>, upper_bound = 8 : index}> : () -> index
      %2 = "gpu.grid_dim"() <{dimension = #gpu.dim<z>}> {q} : () -> index
      %3 = "gpu.global_id"() <{dimension = #gpu.dim<z>}> : () -> index
      %4 = "arith.constant"() <{value = 1 : index}> : () -> index
      %5 = "arith.constant"() <{value = true}> : () -> i1
      %6 = "arith.constant"() <{value = -3 : i32}> : () -> i32
      %7 = "arith.constant"() <{value = 1.500000e+00 : f32}> : () -> f32
      %8 = "arith.constant"() <{value = dense<[1, 2]> : vector<2xi32>}> : () -> vector<2xi32>
      %9 = "arith.constant"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
      %10 = "tensor.extract"(%9, %0) : (tensor<2xi32>, index) -> i32
      %11 = "arith.addi"(%6, %6) <{overflow = #arith.overflow<nsw|nuw>}> : (i32, i32) -> i32
      %12 = "arith.divsi"(%6, %6) <{exact}> : (i32, i32) -> i32
      %13 = "arith.shrui"(%6, %6) <{exact}> : (i32, i32) -> i32
      %14 = "arith.addf"(%7, %7) <{fastmath = #arith.fastmath<reassoc|nnan|ninf|nsz|arcp|contract|afn>}> : (f32, f32) -> f32
      %15 = "arith.negf"(%7) <{fastmath = #arith.fastmath<nnan|ninf>}> : (f32) -> f32
      %16 = "arith.cmpi"(%6, %11) <{predicate = #arith.int_predicate<slt>}> : (i32, i32) -> i1
      %17 = "arith.cmpf"(%7, %14) <{fastmath = #arith.fastmath<nsz>, predicate = #arith.float_predicate<uno>}> : (f32, f32) -> i1
      %18 = "arith.cmpi"(%8, %8) <{predicate = #arith.int_predicate<eq>}> : (vector<2xi32>, vector<2xi32>) -> vector<2xi1>
      %19 = "arith.select"(%16, %6, %11) : (i1, i32, i32) -> i32
      %20 = "arith.select"(%18, %8, %8) : (vector<2xi1>, vector<2xi32>, vector<2xi32>) -> vector<2xi32>
      %21 = "arith.select"(%16, %8, %8) : (i1, vector<2xi32>, vector<2xi32>) -> vector<2xi32>
      %22 = "arith.trunci"(%6) <{overflow = #arith.overflow<nsw>}> : (i32) -> i8
      %23 = "arith.truncf"(%7) <{fastmath = #arith.fastmath<reassoc|nnan|ninf|nsz|arcp|contract|afn>, rounding = #arith.rounding<to_nearest_even>}> : (f32) -> f16
      %24 = "arith.extf"(%23) <{fastmath = #arith.fastmath<reassoc|nnan|ninf|nsz|arcp|contract|afn>}> : (f16) -> f32
      %25 = "arith.extui"(%22) : (i8) -> i32
      %26 = "memref.alloc"() <{alignment = 8 : i64}> : () -> memref<4xf32, #spirv.storage_class<Workgroup>>
      %27 = "memref.load"(%arg0, %0, %1) {nontemporal = true} : (memref<4x8xf32, #spirv.storage_class<StorageBuffer>>, index, index) -> f32
      "memref.store"(%27, %26, %0) : (f32, memref<4xf32, #spirv.storage_class<Workgroup>>, index) -> ()
      "memref.dealloc"(%26) : (memref<4xf32, #spirv.storage_class<Workgroup>>) -> ()
      "gpu.barrier"() : () -> ()
      %28:2 = "scf.for"(%0, %1, %4, %7, %6) ({
      ^bb0(%arg3: index, %arg4: f32, %arg5: i32):
        "scf.yield"(%arg4, %arg5) : (f32, i32) -> ()
      }) {u} : (index, index, index, f32, i32) -> (f32, i32)
      "scf.for"(%6, %6, %6) <{is_unsigned}> ({
      ^bb0(%arg2: i32):
        "scf.yield"() : () -> ()
      }) : (i32, i32, i32) -> ()
      %29 = "scf.if"(%16) ({
        "scf.yield"(%7) : (f32) -> ()
      }, {
        "scf.yield"(%14) : (f32) -> ()
      }) : (i1) -> f32
      "scf.if"(%16) ({
        "gpu.barrier"() : () -> ()
        "scf.yield"() : () -> ()
      }, {
      }) {w} : (i1) -> ()
      "scf.if"(%16) ({
        "gpu.barrier"() : () -> ()
        "scf.yield"() : () -> ()
      }, {
        "gpu.barrier"() : () -> ()
        "scf.yield"() : () -> ()
      }) : (i1) -> ()
      "gpu.return"() : () -> ()
    }) {gpu.kernel, known_block_size = array<i32: 8, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} : () -> ()
    "func.func"() <{function_type = () -> (), sym_name = "h"}> ({
      "func.return"() : () -> ()
    }) : () -> ()
  }) {x} : () -> ()
}) {gpu.container_module} : () -> ()
