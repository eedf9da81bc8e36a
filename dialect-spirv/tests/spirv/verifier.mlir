func.func @dominance() {
  %entry = demo.make : i32
  demo.br ^head
^head:
  %head = demo.make : i32
  demo.br ^left, ^right
^left:
  // expected-note @+1 {{it is defined here}}
  %left = demo.make : i32
  demo.br ^join
^right:
  demo.br ^join
^join:
  demo.use %entry, %head : i32, i32
  // expected-error @+1 {{`values` is not defined on every path to here}}
  demo.use %left : i32
  return
^never:
  demo.use %left : i32
  return
}

// -----

func.func @a_dominator_may_come_later_in_the_text() {
  demo.br ^second
^first:
  demo.scope {
    demo.use %late : i32
  }
  return
^second:
  %late = demo.make : i32
  demo.br ^first
}

// -----

func.func @order() {
  // expected-error @+1 {{is used before it is defined}}
  demo.use %below : i32
  // expected-note @+1 {{it is defined here}}
  %below = demo.make : i32
  // expected-note @+1 {{it is defined here}}
  %own = demo.scope {
    // expected-error @+1 {{is used before it is defined}}
    demo.use %own : i32
  } : i32
  return
}

// -----

// expected-error @+1 {{must have at most one block in a region, but has 2}}
demo.scope {
  demo.br ^next
^next:
  demo.br
}
// expected-error @+1 {{must have no arguments in a region, but has 1}}
demo.scope {
^entry(%x: i32):
}

// -----

func.func @branches(%x: i32) {
  // expected-error @+1 {{has 0 branch arguments, but successor #0 takes 1}}
  demo.br ^a
^a(%y: f32):
  // expected-error @+1 {{branch argument #0 has type i32, but successor #0 takes f32 there}}
  demo.br ^a(%x : i32)
^b:
  // expected-error @+1 {{must be the last op in its block}}
  return
  demo.use %x : i32
^c:
  // expected-error @+1 {{is the last in its block, but is not a terminator}}
  demo.use %x : i32
}

// -----

func.func private @callee(i32) -> f32
func.func @calls(%x: f32, %n: i32) -> i32 {
  // expected-error @+1 {{argument #0 has type f32, but @callee takes i32 there}}
  %0 = func.call @callee(%x) : (f32) -> f32
  // expected-error @+1 {{has 0 results, but @callee returns 1}}
  func.call @callee(%n) : (i32) -> ()
  // expected-error @+1 {{operand #0 has type f32, but @calls returns i32 there}}
  return %x : f32
}

// -----

func.func @placement() {
  // expected-error @+1 {{must stand directly in a module, but is in a 'func.func'}}
  func.func private @inner()
  demo.scope {
    // expected-error @+1 {{must stand directly in a 'func.func', but is in a 'demo.scope'}}
    func.return
  }
  return
}
// expected-error @+1 {{must be inside a function}}
spirv.DemoteToHelperInvocation

// -----

// An op that passed does not excuse a like one that differs in a type, a constant or an attribute.
func.func @memory(%p: i1, %x: i32, %y: f32, %scope: i32, %wide: i64) {
  %0 = spirv.GroupNonUniformAll <Subgroup> %p : i1
  // expected-error @+1 {{execution_scope must be Scope of value Subgroup, but `execution_scope` is Device}}
  %1 = spirv.GroupNonUniformAll <Device> %p : i1
  // expected-error @+1 {{`execution_scope` must be a 32-bit integer that holds a Scope, but has type i64}}
  %2 = spirv.GroupNonUniformAll(%wide, %p) : (i64, i1) -> i1
  demo.use %x, %x, %x, %x, %x, %x, %x, %x, %x : i32, i32, i32, i32, i32, i32, i32, i32, i32
  // expected-error @+1 {{must have the same type, but #8 (of 9) in `values` has type f32}}
  demo.use %x, %x, %x, %x, %x, %x, %x, %x, %y : i32, i32, i32, i32, i32, i32, i32, i32, f32
  return
}

// -----

"demo.fetch"() <{hints = #demo.hints<Streaming|Aligned>, hints_literals = 4 : i32}> : () -> ()
// expected-error @+1 {{`hints` is Aligned, so `hints_literals` must have 1 value, but has 0}}
"demo.fetch"() <{hints = #demo.hints<Aligned>}> : () -> ()
// expected-error @+1 {{`hints` is Aligned, so `hints_literals` must be a 32-bit integer, but is "4"}}
"demo.fetch"() <{hints = #demo.hints<Aligned>, hints_literals = "4"}> : () -> ()
// expected-error @+1 {{`hints` is absent, so `hints_literals` must have 0 values, but has 1}}
"demo.fetch"() <{hints_literals = 4 : i32}> : () -> ()

// -----

// A hook that runs once for each signature still names every op.
func.func @hooks(%v: vector<2xf32>) {
  // expected-error @+1 {{'spirv.CompositeExtract' op}}
  %0 = "spirv.CompositeExtract"(%v) <{indices = [2 : i32]}> : (vector<2xf32>) -> f32
  // expected-error @+1 {{'spirv.CompositeExtract' op}}
  %1 = "spirv.CompositeExtract"(%v) <{indices = [2 : i32]}> : (vector<2xf32>) -> f32
  return
}

// -----

func.func @shapes(%a: tensor<2x?xf32>, %b: tensor<2x3xf32>, %c: tensor<3x3xf32>, %any: tensor<*xf32>) {
  %0 = demo.compare(%a, %b) : (tensor<2x?xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
  %1 = demo.compare(%any, %c) : (tensor<*xf32>, tensor<3x3xf32>) -> tensor<*xi1>
  // expected-error @+1 {{`lhs`, `rhs` and `result` must have the same shape}}
  %2 = demo.compare(%a, %c) : (tensor<2x?xf32>, tensor<3x3xf32>) -> tensor<2x3xi1>
  return
}

// -----

// Of an unknown dialect's ops, only structure is checked.
func.func @opaque() {
  "other.graph"() ({
    "other.use"(%later) : (i32) -> ()
    %later = "other.make"() : () -> i32
  }) : () -> ()
  // expected-error @+1 {{must be the last op in its block}}
  "other.jump"()[^next] : () -> ()
  "other.nothing"() : () -> ()
^next:
  "other.end"() : () -> ()
}

// -----

%global = demo.make : i32
func.func @isolation() {
  // expected-note @+1 {{it is defined here}}
  %outer = demo.make : i32
  demo.island {
    demo.use %global : i32
    // expected-error @+1 {{is defined outside the 'demo.island' around it, which is isolated}}
    demo.use %outer : i32
  }
  return
}
