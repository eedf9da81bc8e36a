// RUN: opsmith opt --split-input-file --verify-diagnostics > /dev/null

// expected-error@+1 {{length must be at least 1, but is -1}}
func.func private @f(!spirv.array<(-1 : si32) x f32>)

// -----

// expected-error@+1 {{expected a length}}
func.func private @f(!spirv.array<2 x 2 x f32>)

// -----

// expected-error@+1 {{a stride must be above zero}}
func.func private @f(!spirv.rtarray<f32, stride=0>)

// -----

// expected-error@+1 {{all above zero or all '?'}}
func.func private @f(!spirv.arm.tensor<?x2xf32>)

// -----

// expected-error@+1 {{can hold itself only through a pointer}}
func.func private @f(!spirv.struct<A, (!spirv.array<2 x !spirv.struct<A>>)>)

// -----

// expected-error@+1 {{defined again inside itself}}
func.func private @f(!spirv.struct<A, (!spirv.ptr<!spirv.struct<A, (f32)>, Generic>)>)

// -----

// expected-error@+1 {{must stand inside the struct that it names}}
func.func private @f(!spirv.struct<A>)

// -----

// expected-error@+1 {{a decoration is given twice}}
func.func private @f(!spirv.struct<(f32 [Location=1, Location=2])>)

// -----

!A = !spirv.struct<A, (!spirv.ptr<!spirv.struct<A>, Generic>)>
// expected-error@+1 {{a recursive struct of this name has another body}}
!B = !spirv.struct<A, (i32, !spirv.ptr<!spirv.struct<A>, Generic>)>

// -----

// expected-error@+1 {{is never defined}}
!A = !spirv.ptr<!spirv.struct<Later>, Generic>

// -----

spirv.func @f() "None" {
  // expected-error@+1 {{needs 2 constituents, but 1 are given}}
  %0 = spirv.Constant [1 : i32] : !spirv.array<2 x i32>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error@+1 {{must have type f32, but has i1}}
  %0 = spirv.Constant [1 : i32, [true]] : !spirv.struct<(i32, !spirv.array<1 x f32>)>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error@+1 {{must have type i32, but has i8}}
  %0 = spirv.Constant #spirv.replicate<1 : i8> : vector<2xi32>
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error@+1 {{the initializer must be a constant}}
  %0 = spirv.Variable init(%x) : !spirv.ptr<i32, Function>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<i32, Input>, %x: i32) "None" {
  // expected-error@+1 {{which is read-only}}
  spirv.Store "Input" %p, %x : i32
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32>)>, StorageBuffer>) "None" {
  // expected-error@+1 {{cannot be loaded whole}}
  %0 = spirv.Load "StorageBuffer" %p : !spirv.struct<(!spirv.rtarray<i32>)>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<i32, Workgroup>, %s: i32) "None" {
  // expected-error@+1 {{a read cannot have the memory operand MakePointerAvailable}}
  %0 = spirv.Load "Workgroup" %p ["MakePointerAvailable|NonPrivatePointer", %s] : i32
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<i32, Private>) "None" {
  // expected-error@+1 {{NonPrivatePointer needs shared memory}}
  %0 = spirv.Load "Private" %p ["NonPrivatePointer"] : i32
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<i32, Private>) "None" {
  // expected-error@+1 {{must be a power of two, but is 12}}
  %0 = spirv.Load "Private" %p ["Aligned", 12] : i32
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(i32)>, Private>, %i: i32) "None" {
  // expected-error@+1 {{index 0 must be a constant}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(i32)>, Private>, i32 -> !spirv.ptr<i32, Private>
  spirv.Return
}

// -----

spirv.func @f(%x: i8) "None" {
  // expected-error@+1 {{does not fit in 8 bits}}
  spirv.Switch %x : i8, [default: ^end, 256: ^end]
^end:
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error@+1 {{must stand right before a 'spirv.BranchConditional'}}
  spirv.SelectionMerge ^end
  spirv.Branch ^end
^end:
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error@+1 {{the merge block and the continue target must differ}}
  spirv.LoopMerge ^end, ^end
  spirv.Branch ^end
^end:
  spirv.Return
}

// -----

spirv.func @f(%c: i1) "None" {
  %0 = spirv.mlir.selection -> i32 {
    spirv.Branch ^merge
^merge:
  // expected-error@+1 {{value 0 must have type i32, but has i1}}
    spirv.mlir.merge %c : i1
  }
  spirv.Return
}

// -----

spirv.module Logical GLSL450 {
  // expected-error@+1 {{no body and no Import linkage}}
  spirv.func @f() "None"
}

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @g : !spirv.ptr<i32, Private>
  // expected-note@+2 {{use 'spirv.mlir.addressof'}}
  // expected-error@+1 {{cannot name a global variable}}
  %0 = spirv.mlir.referenceof @g : !spirv.ptr<i32, Private>
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f() "None" { spirv.Return }
  spirv.func @g() "None" { spirv.Return }
  spirv.EntryPoint "Vertex" @f
  // expected-error@+1 {{two entry points of one name}}
  spirv.EntryPoint "Vertex" @g as "f"
}
