//! The storage class of a memref, and what may be done with a pointer into it.

use opsmith_spirv::enums::StorageClass as Class;
use opsmith_spirv::ir::TypeData;
use opsmith_spirv::prelude::*;

use crate::gpu::enums::AddressSpace;
use crate::lower::{Target, blame, refusal};
use crate::memref::ops::Alloc;

pub(super) fn storage_class(ir: &Ir, target: &Target, memref: Type) -> Result<Class, Diagnostic> {
    let (global, usable) = match target.is_opencl() {
        true => (
            Class::CrossWorkgroup,
            &[Class::CrossWorkgroup, Class::UniformConstant, Class::Workgroup, Class::Function, Class::Generic][..],
        ),
        false => (
            Class::StorageBuffer,
            &[
                Class::StorageBuffer,
                Class::Uniform,
                Class::PushConstant,
                Class::Workgroup,
                Class::Function,
                Class::Private,
            ][..],
        ),
    };
    let space = match ir.type_data(memref) {
        TypeData::MemRef { space, .. } => space,
        _ => None,
    };
    // The numbers are those of MLIR's `gpu` dialect and of its own mapping.
    let storage = match space.map(|space| (ir.as_enum(space), ir.as_enum(space), ir.as_signed(space))) {
        Some((Some(storage), _, _)) => storage,
        None | Some((_, Some(AddressSpace::Global), _) | (_, _, Some(0))) => global,
        Some((_, Some(AddressSpace::Workgroup), _) | (_, _, Some(3))) => Class::Workgroup,
        Some((_, Some(AddressSpace::Private), _) | (_, _, Some(5 | 6))) => Class::Function,
        _ => return Err(refusal(format!("the memory space of {} names no storage class", ir.show_type(memref)))),
    };
    let subject = || format!("the storage class {storage:?}");
    target.check(ir, &Requirement::of_enumerant(ir.registry(), storage), subject)?;
    if !usable.contains(&storage) {
        return Err(refusal(format!("on this target a memref cannot be in {storage:?}, only in {usable:?}")));
    }
    Ok(storage)
}

/// The storage class of `value`, if it is a memref that has one. The conversion reports those that have none.
pub(crate) fn storage_of(ir: &Ir, target: &Target, value: Value) -> Option<Class> {
    is_memref(ir, value).then(|| storage_class(ir, target, ir.value_type(value)).ok())?
}

pub(super) fn is_memref(ir: &Ir, value: Value) -> bool {
    matches!(ir.type_data(ir.value_type(value)), TypeData::MemRef { .. })
}

/// Whether a buffer in `storage` is a struct with an explicit layout.
pub(super) fn is_block(storage: Class) -> bool {
    matches!(storage, Class::StorageBuffer | Class::Uniform | Class::PushConstant)
}

pub(crate) fn is_writable(storage: Class) -> bool {
    !matches!(storage, Class::Uniform | Class::UniformConstant | Class::PushConstant)
}

/// Whether each invocation has its own memory in `storage`.
pub(super) fn is_private(storage: Class) -> bool {
    matches!(storage, Class::Function | Class::Private)
}

/// The invocations that may write a buffer at the same time, if any.
pub(super) fn sharers(storage: Class) -> Option<Scope> {
    let is_shared = is_writable(storage) && !is_private(storage);
    is_shared.then_some(if storage == Class::Workgroup { Scope::Workgroup } else { Scope::Device })
}

/// The capability that lets numbers of 8 or 16 bits be stored in `storage`.
pub(crate) fn narrow_storage(storage: Class, width: u32) -> Capability {
    let (bytes, halves) = match storage {
        Class::StorageBuffer => (Capability::StorageBuffer8BitAccess, Capability::StorageBuffer16BitAccess),
        Class::Uniform => {
            (Capability::UniformAndStorageBuffer8BitAccess, Capability::UniformAndStorageBuffer16BitAccess)
        }
        Class::PushConstant => (Capability::StoragePushConstant8, Capability::StoragePushConstant16),
        _ => (Capability::Int8, Capability::Int16),
    };
    if width == 8 { bytes } else { halves }
}

/// Checks that the host can give a kernel a `memref`.
pub(crate) fn check_argument(ir: &Ir, target: &Target, memref: Type) -> Result<(), Diagnostic> {
    match storage_class(ir, target, memref)? {
        storage if is_private(storage) || storage == Class::Generic => {
            Err(refusal(format!("the host cannot pass a kernel memory in {storage:?}")))
        }
        _ => Ok(()),
    }
}

/// Checks each op that passes a memref on. In a shader a pointer is no value like any other.
pub(crate) fn check_pointers(ir: &Ir, target: &Target, module: ModuleOp) -> Result<(), Diagnostic> {
    for op in ir.walk(module).filter(|&op| !target.is_opencl() && !ir.is::<Alloc>(op)) {
        let operands = |wanted| if ir.has_trait(op, wanted) { ir.operands(op) } else { &[] };
        let check = |&value: &Value, verb: &str, is_argument: bool| {
            let Some(storage) = storage_of(ir, target, value) else { return Ok(()) };
            let subject = format!("a memref in {storage:?} that is {verb}");
            let capability = match storage {
                Class::Workgroup | Class::Function | Class::Private if is_argument => return Ok(()),
                Class::StorageBuffer if is_argument => Capability::VariablePointersStorageBuffer,
                Class::StorageBuffer | Class::Workgroup => Capability::VariablePointers,
                _ => return Err(refusal(format!("a shader cannot have {subject}"))),
            };
            target.check_capability(ir, capability, &subject)
        };
        let (mut passed, mut chosen) =
            (operands(Trait::CallLike).iter(), ir.results(op).iter().chain(operands(Trait::ReturnLike)));
        passed
            .try_for_each(|value| check(value, "passed to a function", true))
            .and_then(|()| chosen.try_for_each(|value| check(value, "chosen, carried or returned", false)))
            .map_err(|reason| blame(ir, op, reason))?;
    }
    Ok(())
}
