//! Patterns for `memref`: every buffer is a flat array, whose elements are stored as they are or packed into words.

mod allocations;
mod buffer;
mod packed;
mod spaces;

pub(super) use allocations::{allocate_attributions, keep_allocations_apart};
pub(super) use buffer::{Buffer, element_count};
use opsmith_spirv::ir::{Matched, ValueDef};
use opsmith_spirv::prelude::*;
pub(super) use spaces::{check_argument, check_pointers, is_writable, narrow_storage, storage_of};

use self::buffer::Place;
use super::lanes::{self, splat_like};
use super::{Target, refusal};
use crate::memref::ops as memref;

pub(super) fn add<'a>(conversion: Conversion<'a>, target: &'a Target) -> Conversion<'a> {
    conversion
        .map_op::<memref::Alloc>(|b, op| allocations::variable(b, target, &op))
        .map_op::<memref::Dealloc>(|_, _| Ok(()))
        .map_op::<memref::Dim>(|b, op| size(b, target, &op))
        .map_op::<memref::Load>(|b, op| load(b, target, &op))
        .map_op::<memref::Store>(|b, op| store(b, target, &op))
}

fn load(b: &mut Builder<'_>, target: &Target, op: &Matched<memref::Load>) -> Result<Value, Error> {
    let buffer = Buffer::of(b, target, op.original.operands[0])?;
    let place = place(b, op.original.operands[0], op.memref, &op.indices)?;
    if let Some(width) = buffer.packed_width {
        return packed::load(b, &buffer, width, place, op.result_type);
    }
    let mut value = buffer.read(b, place)?;
    if buffer.stored != op.result_type && lanes::width(b, op.result_type) == 1 {
        // A storage capability allows nothing but conversions, so a byte is widened before it is tested.
        let words = lanes::like(b, op.result_type, Type::I32);
        value = lanes::low_bits(b, value, words)?;
    }
    lanes::low_bits(b, value, op.result_type)
}

fn store(b: &mut Builder<'_>, target: &Target, op: &Matched<memref::Store>) -> Result<(), Error> {
    let buffer = Buffer::of(b, target, op.original.operands[1])?;
    if !is_writable(buffer.storage) {
        return Err(refusal(format!("a memref in {:?} can only be read", buffer.storage)).into());
    }
    let place = place(b, op.original.operands[1], op.memref, &op.indices)?;
    if let Some(width) = buffer.packed_width {
        return packed::store(b, &buffer, width, place, op.value);
    }
    let own = target.width(b, op.original.operands[0]);
    let value = lanes::filled(b, op.value, own, lanes::Fill::Any)?;
    let (pointer, value) = (buffer.slot(b, op.memref, place.index)?, lanes::low_bits(b, value, buffer.stored)?);
    Store::build(b, pointer, value).map(drop)
}

fn size(b: &mut Builder<'_>, target: &Target, op: &Matched<memref::Dim>) -> Result<Value, Error> {
    let mut sizes = b.shape(op.original.operands[0]).unwrap_or_default().to_vec();
    if let Some(dimension) = b.constant_bits(op.index) {
        sizes = Vec::from_iter(usize::try_from(dimension).ok().and_then(|at| sizes.get(at).copied()));
    }
    let size = |size| match size {
        Type::DYNAMIC => dynamic_length(b, target, op),
        _ => Ok(b.splat(op.result_type, size as u64)),
    };
    let sizes = sizes.into_iter().map(size).collect::<Result<Vec<_>, _>>()?;
    lanes::pick(b, op.index, &sizes)
}

/// The number of rows in the range that the host has bound.
fn dynamic_length(b: &mut Builder<'_>, target: &Target, op: &Matched<memref::Dim>) -> Result<Value, Error> {
    let memref = op.original.operands[0];
    let (buffer, row) = (Buffer::of(b, target, memref)?, element_count(b, memref, b.shape(memref).map(|it| &it[1..]))?);
    let lanes_in_row = u64::from(row) * u64::from(lanes::count(b, b.element_type(memref)).next_power_of_two());
    let is_parameter = matches!(b.value_def(op.source), ValueDef::Argument(block) if b.previous_block(block).is_none());
    let unknown = |reason| Err(refusal(format!("{reason}; pass the length as an argument")).into());
    let slots_in_row = match buffer.packed_width.map(|width| lanes_in_row * u64::from(width)) {
        _ if target.is_opencl() => return unknown("OpenCL does not tell a kernel how long a buffer is"),
        _ if !is_parameter => return unknown("a buffer that is chosen at run time has no known length"),
        Some(bits) if bits % 32 != 0 => return unknown("the buffer is padded to whole words, which hides its length"),
        Some(bits) => bits / 32,
        None => row.into(),
    };
    let mut length = ArrayLength::build(b, op.source, 0)?;
    if slots_in_row > 1 {
        length = UDiv::build(b, length, u32::try_from(slots_in_row).unwrap_or(u32::MAX))?;
    }
    lanes::low_bits(b, length, op.result_type)
}

fn place(b: &mut Builder<'_>, ty: Type, base: Value, indices: &[Value]) -> Result<Place, Error> {
    let is_uniform = indices.iter().all(|&index| b.constant_of(index).is_some());
    Ok(Place { base, index: linear_index(b, ty, indices)?, is_uniform })
}

/// The position of an element of the shaped type `ty`, counted row by row.
pub(super) fn linear_index(b: &mut Builder<'_>, ty: Type, indices: &[Value]) -> Result<Value, Error> {
    let Some((&first, rest)) = indices.split_first() else { return Ok(b.constant(0u32)) };
    let sizes = b.shape(ty).unwrap_or_default().to_vec();
    rest.iter().zip(&sizes[1..]).try_fold(first, |rows, (&index, &size)| {
        let size = splat_like(b, rows, size as u64);
        let start = IMul::build(b, rows, size)?;
        IAdd::build(b, start, index)
    })
}
