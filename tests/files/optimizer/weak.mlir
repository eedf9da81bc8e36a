// The linker may replace a weak function with one that does something else, so its calls stay.
// RUN: opsmith opt
// RUN: opsmith opt -O

spirv.module Physical64 OpenCL {
  spirv.func @weak(%x: i32) -> i32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "weak", linkage_type = <WeakAMD>>} {
    spirv.ReturnValue %x : i32
  }

  spirv.func @caller(%x: i32) -> i32 "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "caller", linkage_type = <Export>>} {
    %0 = spirv.FunctionCall @weak(%x) : (i32) -> i32
    spirv.ReturnValue %0 : i32
  }
}
