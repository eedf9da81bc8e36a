// RUN: opsmith opt --allow-unregistered-dialect --split-input-file
// RUN: mlir-opt --allow-unregistered-dialect --split-input-file
// RUN: opsmith opt --allow-unregistered-dialect --split-input-file --mlir-print-op-generic > generic
// RUN: mlir-opt --allow-unregistered-dialect --split-input-file --mlir-print-op-generic > generic
// RUN: opsmith opt --allow-unregistered-dialect --split-input-file --mlir-print-op-generic | opsmith opt --allow-unregistered-dialect --split-input-file

!pair = vector<2 x f32>
#tag = {kind = "a", "odd key" = [1, 2.5, 0x7FF0000000000000 : f64, 3 : i8]}

"t.types"() : () -> (i1, si8, ui16, i128, index, none, bf16, f8E4M3FN, !pair, vector<2x3xi1>, vector<f32>)
"t.shaped"() : () -> (tensor<*xf32>, tensor<?x0x4xindex>, tensor<f16>, memref<4x?xf32, 3>, memref<*xi8, "gpu">, memref<0xf32, 0>)
"t.functions"() : () -> ((i32) -> ((f32) -> ()), () -> (i1, i1))
"t.opaque"() {a = #t.a<"x>", (i32) -> [y]> : i32, b = #t.b, c = !t.c<{[a]}>} : () -> !t.d
"t.integers"() {a = 255 : i8, b = -128 : si8, c = 0xFF : ui8, d = 18446744073709551615, e = -1 : index, f = 1 : i1, g = -1 : si1} : () -> ()
"t.floats"() {a = 0.1 : f32, b = 123456.789 : f32, c = 1.0e10, d = 0.00012345678 : f32, e = 1.5 : f4E2M1FN, f = 0x7FC00001 : f32, g = 12345678.0 : f32, h = 448.0 : f8E4M3FN, i = 4.9e-324, j = 0.5 : f8E8M0FNU} : () -> ()
"t.text"() {a = "tab\t quote\" slash\\ \00\FF é", b = @plain, c = @"a b"::@c, d, e = [unit, i32], f = #tag} : () -> ()
"t.dense"() {
  a = dense<[[1, 2, 3], [4, 5, -6]]> : tensor<2x3xi16>, b = dense<[[7, 7]]> : tensor<1x2xui8>, c = dense<> : tensor<0xf32>,
  d = dense<[true, false]> : vector<2xi1>, e = dense<"0x0000803F00000040"> : tensor<2xf32>, f = dense<2.0> : tensor<f64>,
  g = array<i32: 1, -2>, h = array<f32>, i = array<i1: true>, j = dense<[[[1], [2]]]> : tensor<1x2x1xindex>,
  k = dense<"0x0102030405060708090A0B0C0D"> : tensor<104xi1>
} : () -> ()

// -----

"t.graph"() <{p = 1}> ({
  "t.use"(%late, %pair#1) : (i32, f32) -> ()
  %late = "t.def"() : () -> i32
  %pair:2, %third = "t.defs"() : () -> (i1, f32, i8)
  "t.use"(%third) : (i8) -> ()
}, {
}, {
^entry(%a: i32):
  "t.branch"(%a)[^right, ^left, ^left] : (i32) -> ()
^left:
  "t.branch"()[^right] : () -> ()
^dead:
  "t.end"() : () -> ()
^right(%b: f32):
  "t.nest"() ({
  ^inner(%c: f32):
    %sum = "t.add"(%b, %c) : (f32, f32) -> f32
  }) : () -> ()
  "t.end"() : () -> ()
}) {q} : () -> ()

// -----

module @outer attributes {t.flag} {
  func.func @first(%x: i32 {t.note = 1 : i32}, %y: f32) -> (i32 {t.out}, f32) attributes {t.hot} {
    %r:2 = call @"second one"(%x) : (i32) -> (i32, f32)
    %cast = builtin.unrealized_conversion_cast %r#0, %y : i32, f32 to i64 {t.why}
    "t.scope"() ({
      func.call @third() : () -> ()
    }, {}) : () -> ()
    return %r#0, %y : i32, f32
  }
  func.func private @"second one"(i32 {t.note}) -> (i32, f32)
  func.func nested @third() {
    %0 = builtin.unrealized_conversion_cast to (i32) -> i32
    func.return
  }
  func.func private @_7()
  builtin.module {
    func.func private @third() -> (() -> i1)
  }
  module @empty {}
}
