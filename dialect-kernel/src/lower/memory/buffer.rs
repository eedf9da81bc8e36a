//! How a memref lies in memory on the target.

use opsmith_spirv::Requirement;
use opsmith_spirv::ir::TypeData;
use opsmith_spirv::prelude::*;

use crate::gpu::enums::AddressSpace;
use crate::lower::{Target, lanes, refusal};

pub(crate) struct Buffer {
    pub(crate) storage: StorageClass,
    /// The type of the whole: a pointer to an array, or to a block that holds one.
    pub(crate) pointer: Type,
    /// The type of the array's elements.
    pub(super) stored: Type,
    /// The bits that each lane takes in an array of words, where the target cannot store so few.
    pub(super) packed_width: Option<u32>,
    is_block: bool,
}

/// How many elements a shaped type has. An empty one counts as 1, since SPIR-V has no empty array.
pub(crate) fn element_count(ir: &Ir, ty: Type) -> Result<u32, Diagnostic> {
    let shape = ir.shape(ty).filter(|shape| !shape.contains(&Type::DYNAMIC));
    let shape = shape.ok_or_else(|| refusal(format!("the shape of {} is not static", ir.show_type(ty))))?;
    let count = shape.iter().try_fold(1u32, |count, &size| count.checked_mul(size.try_into().ok()?));
    Ok(count.ok_or_else(|| too_large(ir, ty))?.max(1))
}

fn too_large(ir: &Ir, ty: Type) -> Diagnostic {
    refusal(format!("{} is too large for a 32-bit index", ir.show_type(ty)))
}

impl Buffer {
    pub(crate) fn of(ir: &mut Ir, target: &Target, memref: Type) -> Result<Buffer, Diagnostic> {
        let (storage, element) = (storage_class(ir, target, memref)?, ir.element_type(memref));
        target.check(ir, &Requirement::of_enumerant(ir.registry(), storage), || {
            format!("the storage class {storage:?}")
        })?;
        let (value, mut count) = (target.value_type(ir, element)?, element_count(ir, memref)?);
        let is_float = matches!(ir.type_data(ir.element_type(value)), TypeData::Float(_));
        let width = match lanes::width(ir, element) {
            1 => 8,
            width @ (8 | 16 | 32 | 64) => width,
            _ => return Err(refusal(format!("{} has no form in memory", ir.show_type(element)))),
        };
        let is_block =
            [StorageClass::StorageBuffer, StorageClass::Uniform, StorageClass::PushConstant].contains(&storage);
        let is_direct = width >= 32 || (is_float && !is_block) || target.has(narrow_storage(storage, width));
        let stored = if !is_direct {
            // As in an array of vectors, three lanes take the room of four.
            let lanes = count.checked_mul(lanes::count(ir, value).next_power_of_two());
            count = lanes.ok_or_else(|| too_large(ir, memref))?.div_ceil(32 / width);
            Type::I32
        } else if is_float {
            value
        } else {
            let lane = lanes::int(ir, width);
            lanes::like(ir, value, lane)
        };
        let mut pointee = ir.array(stored, count);
        if is_block {
            let block = ir.block_struct("", &[("", pointee)], Layout::Std430);
            pointee = block.map_err(|_| refusal(format!("{} takes 4 GiB or more", ir.show_type(memref))))?;
        }
        Ok(Buffer {
            storage,
            pointer: ir.pointer(storage, pointee),
            stored,
            packed_width: (!is_direct).then_some(width),
            is_block,
        })
    }

    /// A pointer to the array's element at `index`.
    pub(super) fn slot(&self, b: &mut Builder<'_>, base: Value, index: Value) -> Result<Value, Error> {
        let member = self.is_block.then(|| b.constant(0u32));
        AccessChain::build(b, base, &[member.as_slice(), &[index]].concat())
    }
}

fn storage_class(ir: &Ir, target: &Target, memref: Type) -> Result<StorageClass, Diagnostic> {
    let global = if target.is_opencl() { StorageClass::CrossWorkgroup } else { StorageClass::StorageBuffer };
    let TypeData::MemRef { space: Some(space), .. } = ir.type_data(memref) else { return Ok(global) };
    // The numbers are those that MLIR's own mapping uses.
    match (ir.as_enum(space), ir.as_enum(space), ir.as_signed(space)) {
        (Some(storage), _, _) => Ok(storage),
        (_, Some(AddressSpace::Global), _) | (_, _, Some(0)) => Ok(global),
        (_, Some(AddressSpace::Workgroup), _) | (_, _, Some(3)) => Ok(StorageClass::Workgroup),
        _ => Err(refusal(format!("the memory space of {} names no storage class", ir.show_type(memref)))),
    }
}

/// The capability that lets integers of 8 or 16 bits be stored in `storage`.
fn narrow_storage(storage: StorageClass, width: u32) -> Capability {
    let (bytes, halves) = match storage {
        StorageClass::StorageBuffer => (Capability::StorageBuffer8BitAccess, Capability::StorageBuffer16BitAccess),
        StorageClass::Uniform => {
            (Capability::UniformAndStorageBuffer8BitAccess, Capability::UniformAndStorageBuffer16BitAccess)
        }
        StorageClass::PushConstant => (Capability::StoragePushConstant8, Capability::StoragePushConstant16),
        _ => (Capability::Int8, Capability::Int16),
    };
    if width == 8 { bytes } else { halves }
}
