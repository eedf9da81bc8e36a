//! Patterns for functions, calls and barriers.

use opsmith_spirv::attrs::EntryPointAbiAttr;
use opsmith_spirv::ir::{Matched, TypeData, func};
use opsmith_spirv::prelude::*;

use super::{Target, refusal};
use crate::gpu::ops as gpu;

pub(super) fn add<'a>(mut conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    for source in [gpu::Func::DESCRIPTOR, func::Func::DESCRIPTOR] {
        conversion = conversion.map_descriptor(source, |b, op| Ok(vec![function(b, &op)?]));
    }
    for source in [gpu::Return::DESCRIPTOR, func::Return::DESCRIPTOR] {
        conversion = conversion.map_descriptor(source, |b, op| match op[..] {
            [value] => ReturnValue::build(b, value).map(|_| Vec::new()),
            _ => Return::build(b).map(|_| Vec::new()),
        });
    }
    conversion
        .map_descriptor(func::Call::DESCRIPTOR, |b, op| {
            let call = FunctionCall::build_as(b, &op.result_types, op[0], &op[1..])?;
            Ok(b.results(call.into()).to_vec())
        })
        .map_op::<gpu::Barrier>(|b, _| {
            // OpenCL 1.2 knows no weaker order, and Vulkan no stronger one.
            let buffers = if target.is_opencl() {
                MemorySemantics::SequentiallyConsistent | MemorySemantics::CrossWorkgroupMemory
            } else {
                MemorySemantics::AcquireRelease | MemorySemantics::UniformMemory
            };
            let semantics = buffers | MemorySemantics::WorkgroupMemory;
            ControlBarrier::build(b, Scope::Workgroup, Scope::Workgroup, semantics).map(drop)
        })
}

fn function(b: &mut Builder<'_>, op: &Matched<Op>) -> Result<Value, Error> {
    if b.body_block(op.view).and_then(|entry| b.first_op(entry)).is_none() {
        return Err(refusal("it has no body").into());
    }
    if matches!(b.type_data(op.result_type), TypeData::Function { results: [_, _, ..], .. }) {
        return Err(refusal("a SPIR-V function returns at most one value").into());
    }
    let (symbol, body) = define(b, op.result_type)?;
    let abi = b.attr(op.view, EntryPointAbiAttr::ATTRIBUTE);
    b.set_attr(symbol, EntryPointAbiAttr::ATTRIBUTE, abi);
    while let Some(block) = b.body_block(op.view) {
        b.move_block(block, body, None);
    }
    Ok(symbol)
}

/// A new function of type `ty`, and its body, which has no block yet.
pub(super) fn define(b: &mut Builder<'_>, ty: Type) -> Result<(Value, Region), Error> {
    let symbol = Func::build_as(b, ty, FunctionControl::None)?;
    let function = b.defined_by::<Func>(symbol).ok_or_else(|| refusal("it is not a function"))?;
    Ok((symbol, function.body(b)))
}

/// A builder at module scope, in front of the function that holds `user`.
pub(super) fn outside<'a>(ir: &'a mut Ir, user: Op) -> Result<Builder<'a>, Diagnostic> {
    let function = ir.enclosing(user, Trait::FunctionLike).ok_or_else(|| refusal("it is not in a function"))?;
    Ok(ir.before(function))
}
