//! Elements that are read lane by lane. Narrow neighbours share a word, so other invocations may be writing it too.

use opsmith_spirv::ir::TypeData;
use opsmith_spirv::prelude::*;

use super::buffer::{Buffer, Place};
use super::spaces::sharers;
use crate::lower::lanes::{self, Fill, splat_like};

/// Where one lane lies.
struct Field {
    slot: Value,
    shift: Value,
}

pub(super) fn load(b: &mut Builder<'_>, buffer: &Buffer, width: u32, place: Place, ty: Type) -> Result<Value, Error> {
    let (element, mut lanes) = (b.element_type(ty), Vec::new());
    for Field { slot, shift } in fields(b, width, place.index, ty)? {
        let whole = match sharers(buffer.storage) {
            Some(scope) => {
                let word = buffer.slot(b, place.base, slot)?;
                AtomicLoad::build(b, word, scope, MemorySemantics::Relaxed)?
            }
            None => buffer.read(b, Place { index: slot, ..place })?,
        };
        let bits = if width < 32 { ShiftRightLogical::build(b, whole, shift)? } else { whole };
        lanes.push(match b.type_data(element) {
            TypeData::Float(_) => lanes::reinterpret(b, bits, element)?,
            _ => lanes::low_bits(b, bits, element)?,
        });
    }
    lanes::join(b, ty, &lanes)
}

pub(super) fn store(b: &mut Builder<'_>, buffer: &Buffer, width: u32, place: Place, value: Value) -> Result<(), Error> {
    let (ty, mask) = (b.value_type(value), (1u32 << width) - 1);
    for (Field { slot, shift }, lane) in fields(b, width, place.index, ty)?.into_iter().zip(lanes::split(b, value)?) {
        let word = buffer.slot(b, place.base, slot)?;
        let bits = match b.type_data(b.element_type(ty)) {
            TypeData::Float(_) => lanes::reinterpret(b, lane, Type::I32)?,
            _ => lanes::resize(b, lane, lanes::width(b, ty), Fill::Any, Type::I32)?,
        };
        let bits = BitwiseAnd::build(b, bits, mask)?;
        let (new, room) = (ShiftLeftLogical::build(b, bits, shift)?, ShiftLeftLogical::build(b, mask, shift)?);
        let others = Not::build(b, room)?;
        if let Some(scope) = sharers(buffer.storage) {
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
fn fields(b: &mut Builder<'_>, width: u32, index: Value, ty: Type) -> Result<Vec<Field>, Error> {
    let count = lanes::count(b, ty);
    let [room, per_word] = [count.next_power_of_two(), 32 / width].map(|number| splat_like(b, index, number.into()));
    let first = if count == 1 { index } else { IMul::build(b, index, room)? };
    let field = |lane: u32| {
        let offset = splat_like(b, index, lane.into());
        let position = if lane == 0 { first } else { IAdd::build(b, first, offset)? };
        if width >= 32 {
            return Ok(Field { slot: position, shift: b.constant(0u32) });
        }
        let (slot, within) = (UDiv::build(b, position, per_word)?, UMod::build(b, position, per_word)?);
        let within = lanes::low_bits(b, within, Type::I32)?;
        Ok(Field { slot, shift: IMul::build(b, within, width)? })
    };
    (0..count).map(field).collect()
}
