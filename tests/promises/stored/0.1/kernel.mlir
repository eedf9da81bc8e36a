spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, GenericPointer, Linkage, SubgroupBufferBlockIOINTEL], [SPV_INTEL_subgroups]> {
  spirv.func @write(%p: !spirv.ptr<i32, Generic>, %v: vector<4xi32>) "None" {
    %0 = spirv.GenericCastToPtrExplicit %p : !spirv.ptr<i32, Generic> to !spirv.ptr<i32, CrossWorkgroup>
    spirv.INTEL.SubgroupBlockWrite "CrossWorkgroup" %0, %v : vector<4xi32>
    spirv.Return
  }
}
