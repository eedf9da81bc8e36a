// Nothing is known of these ops, so the passes print what no pass does.
// RUN: opsmith opt --allow-unregistered-dialect
// RUN: opsmith opt --allow-unregistered-dialect -O

func.func @branches(%x: i32) -> i32 {
  %0 = "other.count"() : () -> i32
  %1 = "other.count"() : () -> i32
  "other.jump"(%x, %0)[^next] : (i32, i32) -> ()
^next(%used: i32, %unused: i32):
  return %used : i32
}
