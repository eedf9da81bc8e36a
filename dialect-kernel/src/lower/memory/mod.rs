//! Patterns for `memref`: every buffer is a flat array, whose elements are stored as they are or packed into words.

mod buffer;
mod packed;

pub(super) use buffer::{Buffer, element_count};
use opsmith_spirv::ir::Matched;
use opsmith_spirv::prelude::*;

use super::{Target, functions, lanes, refusal};
use crate::memref::ops as memref;

pub(super) fn add<'a>(conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    conversion
        .map_op::<memref::Alloc>(|b, op| alloc(b, target, &op))
        .map_op::<memref::Dealloc>(|_, _| Ok(()))
        .map_op::<memref::Load>(|b, op| load(b, target, &op))
        .map_op::<memref::Store>(|b, op| store(b, target, &op))
}

fn alloc(b: &mut Builder<'_>, target: &Target, op: &Matched<memref::Alloc>) -> Result<Value, Error> {
    if Buffer::of(b, target, op.original.results[0])?.storage != StorageClass::Workgroup {
        return Err(refusal("only workgroup memory can be allocated").into());
    }
    functions::global(b, op.view.into(), op.result_type)
}

fn load(b: &mut Builder<'_>, target: &Target, op: &Matched<memref::Load>) -> Result<Value, Error> {
    let buffer = Buffer::of(b, target, op.original.operands[0])?;
    let index = linear_index(b, op.original.operands[0], &op.indices)?;
    if buffer.packed_width.is_some() {
        return packed::load(b, &buffer, op.memref, index, op.result_type);
    }
    let pointer = buffer.slot(b, op.memref, index)?;
    let mut value = Load::build(b, pointer)?;
    if buffer.stored != op.result_type && lanes::width(b, op.result_type) == 1 {
        // A storage capability allows nothing but conversions, so a byte is widened before it is tested.
        let words = lanes::like(b, op.result_type, Type::I32);
        value = lanes::low_bits(b, value, words)?;
    }
    lanes::low_bits(b, value, op.result_type)
}

fn store(b: &mut Builder<'_>, target: &Target, op: &Matched<memref::Store>) -> Result<(), Error> {
    let buffer = Buffer::of(b, target, op.original.operands[1])?;
    let index = linear_index(b, op.original.operands[1], &op.indices)?;
    if buffer.packed_width.is_some() {
        return packed::store(b, &buffer, op.memref, index, op.value);
    }
    let own = lanes::width(b, op.original.operands[0]);
    let value = lanes::filled(b, op.value, own, lanes::Fill::Any)?;
    let (pointer, value) = (buffer.slot(b, op.memref, index)?, lanes::low_bits(b, value, buffer.stored)?);
    Store::build(b, pointer, value).map(drop)
}

/// The position of an element of the shaped type `ty`, counted row by row.
pub(super) fn linear_index(b: &mut Builder<'_>, ty: Type, indices: &[Value]) -> Result<Value, Error> {
    let Some((&first, rest)) = indices.split_first() else { return Ok(b.constant(0u32)) };
    let sizes = b.shape(ty).unwrap_or_default().to_vec();
    rest.iter().zip(&sizes[1..]).try_fold(first, |rows, (&index, &size)| {
        let start = IMul::build(b, rows, size as u32)?;
        IAdd::build(b, start, index)
    })
}
