// RUN: opsmith opt --allow-unregistered-dialect --split-input-file --verify-diagnostics > /dev/null

// expected-error@+1 {{use of undeclared SSA value name '%x'}}
"t.a"(%x) : (i32) -> ()

// -----

%x = "t.a"() : () -> i32
// expected-error@+1 {{expects different type than prior uses: 'f32' vs 'i32'}}
"t.b"(%x) : (f32) -> ()

// -----

// expected-error@+1 {{'%x' is used as 'f32', but defined as 'i32'}}
"t.b"(%x) : (f32) -> ()
%x = "t.a"() : () -> i32

// -----

%x = "t.a"() : () -> i32
// expected-error@+1 {{redefinition of SSA value '%x'}}
%x = "t.a"() : () -> i32

// -----

// expected-error@+1 {{use of undeclared SSA value name '%x'}}
"t.a"(%x) : (i32) -> ()
"t.scope"() ({
  %x = "t.a"() : () -> i32
}) : () -> ()

// -----

%x:2 = "t.a"() : () -> (i1, i1)
// expected-error@+1 {{'%x#2' is out of range}}
"t.b"(%x#2) : (i1) -> ()

// -----

// expected-error@+1 {{the op defines 1 results, but 2 are named}}
%x, %y = "t.a"() : () -> i32

// -----

"t.a"() ({
  // expected-error@+1 {{undefined block '^gone'}}
  "t.b"()[^gone] : () -> ()
}) : () -> ()

// -----

"t.a"() ({
^a:
// expected-error@+1 {{redefinition of block '^a'}}
^a:
}) : () -> ()

// -----

func.func private @f()
// expected-error@+1 {{redefinition of symbol named "f"}}
func.func private @f()

// -----

func.func @main() {
  // expected-note@+2 {{did you mean 'main'?}}
  // expected-error@+1 {{undefined symbol "mian"}}
  call @mian() : () -> ()
  return
}

// -----

// expected-note@+2 {{did you mean 'func.func'?}}
// expected-error@+1 {{unknown op 'func.fucn'}}
func.fucn @f()

// -----

// expected-error@+1 {{unknown op 'func.bogus'}}
"func.bogus"() : () -> ()

// -----

// expected-error@+1 {{cannot have public visibility}}
func.func @f()

// -----

// expected-error@+1 {{need names}}
func.func @f(i32) {
  return
}

// -----

// expected-error@+1 {{expected ',' or ')', found 'f32'}}
func.func private @f(i32 f32)

// -----

// expected-error@+1 {{expected 1 or more operands, but found 0}}
"func.call"() : () -> ()

// -----

// expected-error@+1 {{out of range for 'i8'}}
"t.a"() {a = 256 : i8} : () -> ()

// -----

// expected-error@+1 {{out of range for 'ui8'}}
"t.a"() {a = -1 : ui8} : () -> ()

// -----

// expected-error@+1 {{expected a float with a '.'}}
"t.a"() {a = 1 : f32} : () -> ()

// -----

// expected-error@+1 {{not the bits of an 'f16'}}
"t.a"() {a = 0x10000 : f16} : () -> ()

// -----

// expected-error@+1 {{expected an integer for 'i32'}}
"t.a"() {a = 1.0 : i32} : () -> ()

// -----

// expected-error@+1 {{the attribute 'a' is given twice}}
"t.a"() {a, a} : () -> ()

// -----

// expected-error@+1 {{no closing}}
"t.a"() {a = "open} : () -> ()

// -----

// expected-error@+1 {{two hexadecimal digits}}
"t.a"() {a = "\q"} : () -> ()

// -----

// expected-error@+1 {{the elements have the shape [2], but the type [3]}}
"t.a"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

// expected-error@+1 {{another shape}}
"t.a"() {a = dense<[[1], [2, 3]]> : tensor<2x2xi8>} : () -> ()

// -----

// expected-error@+1 {{static shape}}
"t.a"() {a = dense<1> : tensor<?xi8>} : () -> ()

// -----

// expected-error@+1 {{the bytes of one element, or of all}}
"t.a"() {a = dense<"0x010203"> : tensor<2xi8>} : () -> ()

// -----

// expected-error@+1 {{above zero}}
"t.a"() : () -> vector<0xf32>

// -----

// expected-error@+1 {{undefined type alias '!gone'}}
"t.a"() : () -> !gone

// -----

// expected-error@+1 {{closes no bracket}}
"t.a"() : () -> !t.b<(>

// -----

!a = i1
// expected-error@+1 {{redefinition of the alias 'a'}}
!a = i8

// -----

// expected-error@+1 {{undefined location alias '#gone'}}
"t.a"() : () -> () loc(#gone)

// -----

module @a {}
// expected-error@+1 {{redefinition of symbol named "a"}}
module @a {}

// -----

module @a {}
func.func @f() {
  // expected-error@+1 {{'func.call' op}}
  call @a() : () -> ()
  return
}
