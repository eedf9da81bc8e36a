//! Narrow elements in an array of 32-bit words. Neighbours share a word, so other invocations may be writing it too.

use opsmith_spirv::ir::TypeData;
use opsmith_spirv::prelude::*;

use super::Buffer;
use crate::lower::lanes::{self, Fill};

/// Where one lane lies.
struct Field {
    word: Value,
    shift: Value,
}

pub(super) fn load(b: &mut Builder<'_>, buffer: &Buffer, base: Value, index: Value, ty: Type) -> Result<Value, Error> {
    let (element, mut lanes) = (b.element_type(ty), Vec::new());
    for Field { word, shift } in fields(b, buffer, base, index, ty)? {
        let whole = match sharers(buffer) {
            Some(scope) => AtomicLoad::build(b, word, scope, MemorySemantics::Relaxed)?,
            None => Load::build(b, word)?,
        };
        let bits = ShiftRightLogical::build(b, whole, shift)?;
        lanes.push(match b.type_data(element) {
            TypeData::Float(_) => lanes::half_from_word(b, bits, element)?,
            _ => lanes::low_bits(b, bits, element)?,
        });
    }
    lanes::join(b, ty, &lanes)
}

pub(super) fn store(
    b: &mut Builder<'_>,
    buffer: &Buffer,
    base: Value,
    index: Value,
    value: Value,
) -> Result<(), Error> {
    let (ty, mask) = (b.value_type(value), (1u32 << buffer.packed_width.unwrap_or(8)) - 1);
    for (Field { word, shift }, lane) in fields(b, buffer, base, index, ty)?.into_iter().zip(lanes::split(b, value)?) {
        let bits = match b.type_data(b.element_type(ty)) {
            TypeData::Float(_) => lanes::word_from_half(b, lane)?,
            _ => lanes::resize(b, lane, lanes::width(b, ty), Fill::Any, Type::I32)?,
        };
        let bits = BitwiseAnd::build(b, bits, mask)?;
        let (new, room) = (ShiftLeftLogical::build(b, bits, shift)?, ShiftLeftLogical::build(b, mask, shift)?);
        let others = Not::build(b, room)?;
        if let Some(scope) = sharers(buffer) {
            // Each step leaves the neighbours alone, so the two need not be one.
            AtomicAnd::build(b, word, scope, MemorySemantics::Relaxed, others)?;
            AtomicOr::build(b, word, scope, MemorySemantics::Relaxed, new)?;
        } else {
            let old = Load::build(b, word)?;
            let kept = BitwiseAnd::build(b, old, others)?;
            let whole = BitwiseOr::build(b, kept, new)?;
            Store::build(b, word, whole)?;
        }
    }
    Ok(())
}

/// Where each lane of the element at `index` lies.
fn fields(b: &mut Builder<'_>, buffer: &Buffer, base: Value, index: Value, ty: Type) -> Result<Vec<Field>, Error> {
    let (width, count) = (buffer.packed_width.unwrap_or(8), lanes::count(b, ty));
    let first = if count == 1 { index } else { IMul::build(b, index, count.next_power_of_two())? };
    let field = |lane: u32| {
        let position = if lane == 0 { first } else { IAdd::build(b, first, lane)? };
        let (word, within) = (UDiv::build(b, position, 32 / width)?, UMod::build(b, position, 32 / width)?);
        Ok(Field { word: buffer.slot(b, base, word)?, shift: IMul::build(b, within, width)? })
    };
    (0..count).map(field).collect()
}

/// The invocations that may write the buffer at the same time, if any.
fn sharers(buffer: &Buffer) -> Option<Scope> {
    match buffer.storage {
        StorageClass::StorageBuffer | StorageClass::CrossWorkgroup | StorageClass::Generic => Some(Scope::Device),
        StorageClass::Workgroup => Some(Scope::Workgroup),
        _ => None,
    }
}
