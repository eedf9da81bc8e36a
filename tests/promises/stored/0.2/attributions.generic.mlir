"builtin.module"() ({
  "gpu.module"() <{sym_name = "m"}> ({
    "gpu.func"() <{arg_attrs = [{a.b}, {c.d}, {}, {}], function_type = (memref<?xf32>) -> ()}> ({
    ^bb0(%arg1: memref<?xf32>, %arg2: memref<4xf32, 3>, %arg3: memref<4xf32, #gpu.address_space<workgroup>>, %arg4: memref<2xf32, 5>):
      %0 = "arith.constant"() <{value = 0 : index}> : () -> index
      %1 = "memref.dim"(%arg1, %0) : (memref<?xf32>, index) -> index
      "gpu.return"() : () -> ()
    }) {gpu.kernel, sym_name = "both", workgroup_attributions = 2 : i64} : () -> ()
    "gpu.func"() <{function_type = () -> ()}> ({
    ^bb0(%arg0: memref<2xf32, #gpu.address_space<private>>):
      "gpu.return"() : () -> ()
    }) {sym_name = "only_private"} : () -> ()
  }) : () -> ()
}) : () -> ()
