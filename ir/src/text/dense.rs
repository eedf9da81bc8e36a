//! The elements of `dense<...>`: their type and shape, and their hexadecimal form.

use opsmith_lean::Gather;

use crate::{AttrData, Ir, Type, TypeData};

pub(super) struct Elements {
    pub(super) element: Type,
    /// `None` for a dialect's type that does not say.
    pub(super) shape: Option<Vec<i64>>,
}

/// What a `dense` attribute of type `ty` holds. A dialect's type holds its first type parameter, in the shape of its
/// parameter `shape`.
pub(super) fn elements(ir: &Ir, ty: Type) -> Option<Elements> {
    let (element, shape) = match ir.type_data(ty) {
        TypeData::Dialect { descriptor, parameters, .. } => {
            let shape = descriptor.attribute_index("shape").and_then(|index| *parameters.get(index)?);
            let shape = shape.and_then(|shape| shape.as_value().map_or(Some(shape), |value| ir.constant_of(value)));
            let sizes = shape.and_then(|shape| match ir.attr_data(shape) {
                AttrData::Array(sizes) => sizes.iter().map(|&size| ir.as_signed(size)).gather(),
                AttrData::DenseArray { bits, .. } => Some(bits.iter().map(|&size| size as i64).gather()),
                _ => None,
            });
            (parameters.iter().find_map(|parameter| parameter.as_ref()?.as_type())?, sizes)
        }
        _ => (ir.element_type(ty), Some(ir.shape(ty)?.to_vec())),
    };
    shape.iter().flatten().all(|&size| size >= 0).then_some(Elements { element, shape })
}

/// Whether elements of this type are stored as their bits.
pub(super) fn is_plain_number(ir: &Ir, element: Type) -> bool {
    match ir.type_data(element) {
        TypeData::Int { .. } | TypeData::Index => true,
        TypeData::Float(kind) => kind.width() <= 64,
        _ => false,
    }
}

pub(super) fn count(shape: &[i64]) -> u64 {
    shape.iter().fold(1, |count, &size| count.saturating_mul(size as u64))
}

/// The bytes of `elements`, little-endian, with booleans eight to a byte. Elements over 64 bits have no such form.
pub(super) fn pack(ir: &Ir, element: Type, elements: &[u64]) -> Option<Vec<u8>> {
    let pack_bits = |bits: &[u64]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | bit as u8);
    match ir.bit_width(element).unwrap_or(64) as usize {
        1 => Some(elements.chunks(8).map(pack_bits).gather()),
        width @ 2..=64 => {
            let mut bytes = Vec::new();
            for bits in elements {
                bytes.extend_from_slice(&bits.to_le_bytes()[..width.div_ceil(8)]);
            }
            Some(bytes)
        }
        _ => None,
    }
}

/// The elements that `bytes` holds: one, or `count`.
pub(super) fn unpack(ir: &Ir, element: Type, bytes: &[u8], count: Option<u64>) -> Option<Vec<u64>> {
    match (ir.bit_width(element).unwrap_or(64) as usize, bytes) {
        (1, [byte @ (0 | 0xFF)]) => Some(vec![u64::from(byte & 1)]),
        (1, _) => {
            let count = count.filter(|count| count.div_ceil(8) == bytes.len() as u64)? as usize;
            Some((0..count).map(|index| u64::from(bytes[index / 8] >> (index % 8) & 1)).gather())
        }
        (width @ 2..=64, _) => {
            let size = width.div_ceil(8);
            let read = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let found = bytes.len() / size;
            (bytes.len().is_multiple_of(size) && (found == 1 || count.is_none_or(|count| count == found as u64)))
                .then(|| bytes.chunks(size).map(|bytes| read(bytes) & u64::MAX >> (64 - width)).gather())
        }
        _ => None,
    }
}
