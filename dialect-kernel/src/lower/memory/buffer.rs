//! How a memref lies in memory on the target. Its bytes are always those of a row-major array with no gaps.

use opsmith_spirv::ir::TypeData;
use opsmith_spirv::prelude::*;

use super::spaces::{is_block, is_writable, narrow_storage, storage_class};
use crate::lower::lanes::{self, splat_like};
use crate::lower::{Target, refusal};

/// The least stride of an array in a uniform buffer.
const UNIFORM_STRIDE_BITS: u32 = 128;

/// The most slots of push constants among which one is chosen at run time.
const MAX_CHOICES: u32 = 1024;

pub(crate) struct Buffer {
    pub(super) storage: StorageClass,
    /// The type of the whole: a pointer to an array, to a block that holds one, or to the first slot.
    pub(crate) pointer: Type,
    /// The type of a slot: an element, or else a word or one lane.
    pub(super) stored: Type,
    /// The bits that each lane takes, where a slot is not a whole element.
    pub(super) packed_width: Option<u32>,
    /// How many slots there are, if that is known.
    slots: Option<u32>,
    /// How many slots make one entry of the array, which is a vector if there are several.
    per_entry: u32,
}

/// Where an element is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) base: Value,
    pub(super) index: Value,
    /// Whether all invocations are sure to ask for the same one.
    pub(super) is_uniform: bool,
}

/// How many elements have these `sizes`. No elements count as 1, since SPIR-V has no empty array.
pub(crate) fn element_count(ir: &Ir, ty: Type, sizes: Option<&[i64]>) -> Result<u32, Diagnostic> {
    let sizes = sizes.filter(|sizes| !sizes.contains(&Type::DYNAMIC));
    let sizes = sizes.ok_or_else(|| refusal(format!("the shape of {} is not static", ir.show_type(ty))))?;
    let count = sizes.iter().try_fold(1i32, |count, &size| count.checked_mul(size.try_into().ok()?));
    Ok(count.ok_or_else(|| too_large(ir, ty))?.max(1) as u32)
}

fn too_large(ir: &Ir, ty: Type) -> Diagnostic {
    refusal(format!("{} is too large for a static shape, which has fewer than 2^31 elements", ir.show_type(ty)))
}

/// How many elements `memref` has, or `None` if the host decides that.
fn static_count(ir: &Ir, target: &Target, memref: Type, storage: StorageClass) -> Result<Option<u32>, Diagnostic> {
    let dynamic = |what: &str| Err(refusal(format!("{} cannot be lowered: {what}", ir.show_type(memref))));
    match ir.shape(memref) {
        Some([_, row @ ..]) if row.contains(&Type::DYNAMIC) => dynamic("only the first dimension can be dynamic"),
        Some([Type::DYNAMIC, ..]) if storage != StorageClass::StorageBuffer && !target.is_opencl() => {
            dynamic("in a shader, only a storage buffer can have a dynamic length")
        }
        Some([Type::DYNAMIC, row @ ..]) => element_count(ir, memref, Some(row)).map(|_| None),
        shape => element_count(ir, memref, shape).map(Some),
    }
}

impl Buffer {
    pub(crate) fn of(ir: &mut Ir, target: &Target, memref: Type) -> Result<Buffer, Diagnostic> {
        let (storage, element) = (storage_class(ir, target, memref)?, ir.element_type(memref));
        let (value, count) = (target.value_type(ir, element)?, static_count(ir, target, memref, storage)?);
        let width = match target.width(ir, element) {
            1 => 8,
            width @ (8 | 16 | 32 | 64) => width,
            _ => return Err(refusal(format!("{} has no form in memory", ir.show_type(element)))),
        };
        let is_float = matches!(ir.type_data(ir.element_type(value)), TypeData::Float(_));
        let lane = if is_float { ir.element_type(value) } else { lanes::int(ir, width) };
        // As in an array of vectors, three lanes take the room of four.
        let room = lanes::count(ir, value).next_power_of_two();
        let can_store = match is_block(storage) {
            true => is_writable(storage) && target.has(narrow_storage(storage, width)),
            false => is_float || target.has(narrow_storage(storage, width)),
        };
        let is_too_close = storage == StorageClass::Uniform && room * width < UNIFORM_STRIDE_BITS;
        let is_whole = (width >= 32 || can_store) && !is_too_close;
        let (stored, slots) = if is_whole {
            (lanes::like(ir, value, lane), count)
        } else {
            let slots = |count| (u64::from(count) * u64::from(room * width)).div_ceil(width.max(32).into());
            let slots =
                count.map(|count| u32::try_from(slots(count))).transpose().map_err(|_| too_large(ir, memref))?;
            (if width < 32 { Type::I32 } else { lane }, slots)
        };
        let is_grouped = storage == StorageClass::Uniform && !is_whole;
        let per_entry = if is_grouped { UNIFORM_STRIDE_BITS / width.max(32) } else { 1 };
        let entry = if is_grouped { ir.vector(stored, per_entry) } else { stored };
        let mut pointee = match slots {
            Some(slots) => ir.array(entry, slots.div_ceil(per_entry)),
            None if is_block(storage) => ir.runtime_array(entry),
            None => entry,
        };
        if is_block(storage) {
            let block = ir.block_struct("", &[("", pointee)], Layout::Std430);
            pointee = block.map_err(|_| refusal(format!("{} takes 4 GiB or more", ir.show_type(memref))))?;
        }
        let (pointer, packed_width) = (ir.pointer(storage, pointee), (!is_whole).then_some(width));
        Ok(Buffer { storage, pointer, stored, packed_width, slots, per_entry })
    }

    /// A pointer to the slot at `index`.
    pub(super) fn slot(&self, b: &mut Builder<'_>, base: Value, index: Value) -> Result<Value, Error> {
        if self.slots.is_none() && !is_block(self.storage) {
            return InBoundsPtrAccessChain::build(b, base, index, &[]);
        }
        let mut path = Vec::from_iter(is_block(self.storage).then(|| b.constant(0u32)));
        if self.per_entry == 1 {
            path.push(index);
        } else {
            let per_entry = splat_like(b, index, self.per_entry.into());
            path.extend([UDiv::build(b, index, per_entry)?, UMod::build(b, index, per_entry)?]);
        }
        AccessChain::build(b, base, &path)
    }

    /// What a slot holds.
    pub(super) fn read(&self, b: &mut Builder<'_>, place: Place) -> Result<Value, Error> {
        let load = |b: &mut Builder<'_>, index| self.slot(b, place.base, index).and_then(|slot| Load::build(b, slot));
        let Some(slots) = self.slots.filter(|_| self.storage == StorageClass::PushConstant && !place.is_uniform) else {
            return load(b, place.index);
        };
        // Vulkan wants all invocations to index push constants alike, so each reads them all and keeps its own.
        if slots > MAX_CHOICES {
            return Err(refusal(format!("more than {MAX_CHOICES} push constants need constant indices")).into());
        }
        let mut choices = Vec::new();
        for slot in 0..slots {
            let slot = b.constant(slot);
            choices.push(load(b, slot)?);
        }
        lanes::pick(b, place.index, &choices)
    }
}
