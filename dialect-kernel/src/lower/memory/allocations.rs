//! Allocations. SPIR-V has only variables, so all the buffers that one `memref.alloc` gives are the same memory.

use std::collections::HashSet;

use opsmith_spirv::ir::{Matched, TypeData};
use opsmith_spirv::prelude::*;

use super::spaces::{is_memref, is_private, storage_class, storage_of};
use crate::attributions::Attributions;
use crate::gpu::enums::AddressSpace;
use crate::gpu::ops as gpu;
use crate::lower::{Target, blame, functions, interface, refusal};
use crate::memref::ops::Alloc;

/// Replaces each attribution of a `gpu.func` by an allocation at its start.
pub(crate) fn allocate_attributions(ir: &mut Ir, target: &Target, module: ModuleOp) -> Result<(), Error> {
    for function in ir.walk(module).filter_map(|op| ir.cast::<gpu::Func>(op)).collect::<Vec<_>>() {
        let attributions: Vec<_> = Attributions::of(ir, function).into_iter().flat_map(Attributions::all).collect();
        let Some(entry) = ir.body_block(function).filter(|_| !attributions.is_empty()) else { continue };
        let arguments = ir.take_arguments(entry);
        for &argument in &arguments[..arguments.len() - attributions.len()] {
            let ty = ir.value_type(argument);
            ir.add_reserved_argument(entry, argument, ty);
        }
        for (buffer, space) in attributions.into_iter().rev() {
            let ty = in_space(ir, target, ir.value_type(buffer), space);
            let ty = ty.map_err(|reason| blame(ir, function.into(), reason))?;
            let (location, builder) = (ir.location(function.into()), &mut ir.at_start(entry));
            builder.set_source(location);
            let allocated = Alloc::build_as(builder, ty, &[], &[])?;
            ir.replace_uses(buffer, allocated);
        }
    }
    Ok(())
}

/// The type of an attribution, whose memory space may go without saying.
fn in_space(ir: &mut Ir, target: &Target, ty: Type, space: AddressSpace) -> Result<Type, Diagnostic> {
    if let TypeData::MemRef { shape, element, space: None } = ir.type_data(ty) {
        let (shape, space) = (shape.map(<[i64]>::to_vec), Some(ir.enum_attr(space)));
        return Ok(ir.intern_type(TypeData::MemRef { shape: shape.as_deref(), element, space }));
    }
    let storage = storage_class(ir, target, ty)?;
    let fits = if space == AddressSpace::Private { is_private(storage) } else { storage == StorageClass::Workgroup };
    if fits { Ok(ty) } else { Err(refusal(format!("the attribution {} is not in {space:?} memory", ir.show_type(ty)))) }
}

/// Makes sure that an allocation among the `repeated` ops is done with one buffer before it gives the next.
pub(crate) fn keep_allocations_apart(
    ir: &mut Ir,
    target: &Target,
    module: ModuleOp,
    repeated: &HashSet<Op>,
) -> Result<(), Error> {
    let barriers = ir.walk(module).filter(|&op| ir.is::<gpu::Barrier>(op));
    let (converged, mut guarded): (HashSet<_>, _) = (barriers.map(|op| ir.parent_block(op)).collect(), HashSet::new());
    for alloc in ir.walk(module).filter_map(|op| ir.cast::<Alloc>(op)).collect::<Vec<_>>() {
        let (op, buffer) = (alloc.id(), alloc.result(ir));
        let Some(storage) = storage_of(ir, target, buffer) else { continue };
        let refuse = |reason| Err(blame(ir, op, refusal(reason)).into());
        if !alloc.sizes(ir).is_empty() {
            return refuse("the shape must be static");
        }
        if escapes(ir, buffer) {
            let is_in_kernel = || ir.enclosing(op, Trait::FunctionLike).is_some_and(|it| interface::is_kernel(ir, it));
            if repeated.contains(&op) {
                return refuse("it may run again while its last buffer is in use, and the two would share memory");
            } else if storage == StorageClass::Function && !is_in_kernel() {
                return refuse("its private buffer may outlive the function");
            }
        }
        // One invocation may be at the next buffer while another still uses the last.
        if storage == StorageClass::Workgroup && repeated.contains(&op) {
            if !converged.contains(&ir.parent_block(op)) {
                return refuse("workgroup memory that is allocated repeatedly needs a `gpu.barrier` in the same block");
            } else if guarded.insert(ir.parent_block(op)) {
                gpu::Barrier::build(&mut ir.before(op))?;
            }
        }
    }
    Ok(())
}

/// Whether `buffer` may live on under another name.
fn escapes(ir: &Ir, buffer: Value) -> bool {
    let gives_memref = |op: Op| ir.results(op).iter().any(|&result| is_memref(ir, result));
    ir.uses(buffer).any(|used| ir.has_trait(used.op, Trait::Terminator) || gives_memref(used.op))
}

pub(super) fn variable(b: &mut Builder<'_>, target: &Target, op: &Matched<Alloc>) -> Result<Value, Error> {
    match (storage_class(b, target, op.original.results[0])?, b.cast_type::<types::PointerType>(op.result_type)) {
        (StorageClass::Function, Some(pointer)) => {
            let array = pointer.pointee(b);
            b.variable(array)
        }
        (StorageClass::Workgroup | StorageClass::Private, _) => {
            GlobalVariable::build_as(&mut functions::outside(b, op.view.into())?, op.result_type)
        }
        _ => Err(refusal("only workgroup and private memory can be allocated").into()),
    }
}
