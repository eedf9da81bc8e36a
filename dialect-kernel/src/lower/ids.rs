//! Patterns for the ids of an invocation, and for the sizes of its launch.

use std::cell::OnceCell;

use opsmith_spirv::attrs::EntryPointAbiAttr;
use opsmith_spirv::ir::Matched;
use opsmith_spirv::prelude::*;

use super::{Kind, Target, functions, lanes, refusal};
use crate::gpu::enums::Dimension;
use crate::gpu::ops as gpu;

const IDS: &[(Kind, BuiltIn)] = &[
    (gpu::ThreadId::DESCRIPTOR, BuiltIn::LocalInvocationId),
    (gpu::BlockId::DESCRIPTOR, BuiltIn::WorkgroupId),
    (gpu::GlobalId::DESCRIPTOR, BuiltIn::GlobalInvocationId),
    (gpu::GridDim::DESCRIPTOR, BuiltIn::NumWorkgroups),
    (gpu::BlockDim::DESCRIPTOR, BuiltIn::WorkgroupSize),
];

pub(super) fn add<'a>(mut conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    for &(source, built_in) in IDS {
        let shared = OnceCell::new();
        conversion = conversion.map_descriptor(source, move |b, op| {
            let variable = shared.get().copied().map_or_else(|| declare(b, target, op.view, built_in), Ok)?;
            let dimension = b.properties(op.view).flatten().find_map(|attr| b.as_enum(attr)).unwrap_or(Dimension::X);
            let triple = Load::build(b, *shared.get_or_init(|| variable))?;
            let id = CompositeExtract::build(b, triple, &[dimension.value()])?;
            Ok(vec![lanes::low_bits(b, id, op.result_type)?])
        });
    }
    conversion.map_op::<gpu::BlockDim>(fixed_size).benefit(2)
}

/// The size that the kernel around `op` declares.
fn fixed_size(b: &mut Builder<'_>, op: Matched<gpu::BlockDim>) -> Result<Value, Error> {
    let abi = b
        .enclosing(op.view.into(), Trait::FunctionLike)
        .and_then(|kernel| b.attr(kernel, EntryPointAbiAttr::ATTRIBUTE));
    let sizes = abi.and_then(|abi| b.cast_attr::<EntryPointAbiAttr>(abi)).map(|abi| abi.workgroup_size(b));
    let size = sizes.and_then(|sizes| sizes.get(op.view.dimension(b).value() as usize).copied());
    let size = size.ok_or_else(|| refusal("it is not in a kernel with a workgroup size"))?;
    Ok(b.splat(op.result_type, size.into()))
}

fn declare(b: &mut Builder<'_>, target: &Target, user: Op, built_in: BuiltIn) -> Result<Value, Error> {
    if built_in == BuiltIn::WorkgroupSize && !target.is_opencl() {
        return Err(refusal("reading the size at run time needs the capability Kernel, without Shader").into());
    }
    let triple = b.vector(if target.is_opencl() { target.index() } else { Type::I32 }, 3);
    let pointer = b.pointer(StorageClass::Input, triple);
    let variable = GlobalVariable::build_as(&mut functions::outside(b, user)?, pointer)?;
    b.set_name(variable, &format!("{built_in:?}"));
    b.decorate(variable, [Decoration::BuiltIn(built_in)]);
    Ok(variable)
}
