// RUN: opsmith opt --inline --canonicalize --cse --symbol-dce

func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}

func.func private @unused() {
  return
}

func.func @main(%x: i32) -> (i32, i32, i32) {
  %three = arith.constant 3 : i32
  %0 = call @square(%x) : (i32) -> i32
  %1 = call @square(%x) : (i32) -> i32
  %2 = call @square(%three) : (i32) -> i32
  return %0, %1, %2 : i32, i32, i32
}
