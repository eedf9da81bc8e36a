"builtin.module"() ({
  %0:5 = "t.types"() : () -> (complex<f32>, tuple<i8, f8E4M3FN>, vector<[4]xf32>, tensor<?x2xi8, "packed">, memref<4x?xf32, strided<[?, 1], offset: 2>, 3>)
  "t.attributes"() {array = array<i64: 1, -2>, map = affine_map<(d0)[s0] -> (d0 floordiv 2 + s0)>, set = affine_set<(d0) : (d0 - 1 >= 0)>, sparse = sparse<[[1]], [2.500000e+00]> : tensor<4xf32>, strings = dense<["a", "b"]> : tensor<2x!t.text>, twin = distinct[0]<1 : i8>, wide = 18446744073709551616 : i128} : () -> ()
}) : () -> ()
