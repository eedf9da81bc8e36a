//! A program written against vulkan-sdk-1.3.296.0. Everything that it names has since been renamed or removed.

#![allow(dead_code)]

include!("../generated.rs");

use enums::{BuiltIn, Capability, Decoration, FunctionControl, GroupOperation, StorageClass};
use opsmith_spirv::ir::{Builder, Error, Ir, Type, Value};

fn enumerants() {
    let _ = (Capability::OptNoneINTEL, FunctionControl::OptNoneINTEL, GroupOperation::PartitionedReduceNV);
    let _ = (StorageClass::DeviceOnlyINTEL, Decoration::RegisterINTEL, Decoration::NumbanksINTEL(4));
    // No later grammar has these, even as aliases.
    let _ = (BuiltIn::CoalescedInputCountAMDX, StorageClass::NodeOutputPayloadAMDX);
}

fn ops(builder: &mut Builder, ty: Type, value: Value) -> Result<(), Error> {
    ops::GroupNonUniformPartitionNV::build_as(builder, ty, value)?;
    ops::FinalizeNodePayloadsAMDX::build(builder, value)?;
    // These also changed shape.
    ops::FPGARegINTEL::build_as(builder, ty, value, value)?;
    ops::ReadPipeBlockingINTEL::build_as(builder, ty, value, value)?;
    Ok(())
}

fn operands(ir: &Ir, broadcast: ops::GroupNonUniformBroadcast, array: ops::VariableLengthArrayINTEL) -> [Value; 2] {
    [broadcast.id(ir), array.lenght(ir)]
}

fn main() {}
