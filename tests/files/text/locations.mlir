// RUN: opsmith opt --allow-unregistered-dialect --mlir-print-debuginfo
// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-debuginfo
// RUN: opsmith opt --allow-unregistered-dialect --mlir-print-debuginfo | opsmith opt --allow-unregistered-dialect --mlir-print-debuginfo

#early = loc("lib.glsl":3:4)
func.func @f(%a: i32 loc("a"("main.glsl":1:9)), %b: i32) {
  "t.here"() : () -> ()
  "t.unknown"() : () -> () loc(unknown)
  "t.named"() : () -> () loc("named")
  "t.call"() : () -> () loc(callsite(#early at callsite("g" at "main.glsl":7:1)))
  "t.fused"() : () -> () loc(fused<"why">["main.glsl":1:9, "lib.glsl":3:4])
  "t.range"() : () -> () loc("main.glsl":2:1 to 3:5)
  "t.range"() : () -> () loc("main.glsl":2:1 to :5)
  return loc(#late)
} loc(#early)
#late = loc("main.glsl":9:1)
