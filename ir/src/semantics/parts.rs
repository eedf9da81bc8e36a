//! Types and constants as their leaves.

use opsmith_lean::Gather;
use opsmith_tables::Scalar;
use smallvec::SmallVec;

use crate::{Attr, AttrData, FloatKind, Ir, Op, Signedness, Trait, Type, TypeData, Value};

const HAS_ELEMENTS: Trait = Trait::named("HasElements");
const HAS_COMPONENTS: Trait = Trait::named("HasComponents");
const HAS_SHARES: Trait = Trait::named("HasShares");
const HAS_MEMBERS: Trait = Trait::named("HasMembers");
const COUNTED: Trait = Trait::named("Counted");
const ALL_ZEROS: Trait = Trait::named("AllZeros");

/// Bigger values are not taken apart. The limit counts composites too, so it bounds the work for empty ones.
const MAX_PARTS: usize = 6144;
/// What walks a value by recursion relies on [`leaves`] to refuse deeper ones.
const MAX_DEPTH: usize = 32;

/// Finds the [`Scalar`] of a type.
pub trait ScalarOf {
    /// The scalar that `ty` is, if it is a number that primitives work on. An index has 64 bits.
    fn of(ir: &Ir, ty: Type) -> Option<Scalar> {
        match ir.type_data(ty) {
            TypeData::Int { width: width @ 2..=64, .. }
            | TypeData::Int { width: width @ 1, signedness: Signedness::Signless } => Some(Scalar::Int(width as u8)),
            TypeData::Index => Some(Scalar::Int(64)),
            TypeData::Float(FloatKind::F64) => Some(Scalar::F64),
            TypeData::Float(FloatKind::F32) => Some(Scalar::F32),
            TypeData::Float(FloatKind::F16) if cfg!(feature = "narrow-floats") => Some(Scalar::F16),
            TypeData::Float(FloatKind::BF16) if cfg!(feature = "narrow-floats") => Some(Scalar::BF16),
            _ => None,
        }
    }
}

impl ScalarOf for Scalar {}

fn members(ir: &Ir, ty: Type) -> Option<&[Attr]> {
    ir.type_descriptor(ty).filter(|it| it.has(HAS_MEMBERS))?;
    ir.as_array((*ir.type_parameters(ty).first()?)?)
}

fn is_composite(ir: &Ir, ty: Type) -> bool {
    let traits = [HAS_ELEMENTS, HAS_COMPONENTS, HAS_SHARES, HAS_MEMBERS];
    ir.type_descriptor(ty).is_some_and(|descriptor| traits.iter().any(|&it| descriptor.has(it)))
}

/// The shape of a vector or a tensor, if `ty` is one, and if it has a shape.
pub(super) fn dimensions(ir: &Ir, ty: Type) -> Option<Option<&[i64]>> {
    matches!(ir.type_data(ty), TypeData::Vector { .. } | TypeData::Tensor { .. }).then(|| ir.shape(ty))
}

fn volume(shape: &[i64]) -> Option<usize> {
    let shape = Some(shape).filter(|shape| shape.len() < MAX_DEPTH)?;
    shape.iter().try_fold(1usize, |all, &size| all.checked_mul(size.try_into().ok().filter(|&size| size > 0)?))
}

/// How many direct parts a composite has, if no specialization can change that.
pub fn part_count(ir: &Ir, ty: Type) -> Option<u64> {
    match ir.type_data(ty) {
        TypeData::Vector { shape: &[count], .. } => count.try_into().ok(),
        TypeData::Dialect { descriptor, parameters, .. } if descriptor.has(COUNTED) => {
            let count = (*parameters.get(1)?)?;
            count.as_value().map_or_else(|| ir.as_unsigned(count), |count| ir.constant_bits(count))
        }
        _ => members(ir, ty).map(|members| members.len() as u64),
    }
}

/// The type of a composite's part.
pub fn part_type(ir: &Ir, ty: Type, index: u64) -> Option<Type> {
    match ir.type_data(ty) {
        TypeData::Vector { shape: [_], element, .. } => Some(element),
        TypeData::Dialect { descriptor: it, parameters, .. } if it.has(HAS_ELEMENTS) || it.has(HAS_COMPONENTS) => {
            (*parameters.first()?)?.as_type()
        }
        _ => members(ir, ty)?.get(usize::try_from(index).ok()?)?.as_type(),
    }
}

/// The type of each leaf of `ty`, unless their number is unknown or great.
pub fn leaves(ir: &Ir, ty: Type) -> Option<Vec<Scalar>> {
    let (mut found, mut pending, mut budget) = (Vec::new(), SmallVec::<[_; 8]>::new(), MAX_PARTS);
    pending.push((ty, 0));
    while let Some((ty, depth)) = pending.pop() {
        match (Scalar::of(ir, ty), dimensions(ir, ty)) {
            (Some(scalar), _) => found.push(scalar),
            (_, Some(shape)) => {
                let count = volume(shape?)?;
                budget = budget.checked_sub(count)?;
                found.resize(found.len() + count, Scalar::of(ir, ir.element_type(ty)).unwrap_or(Scalar::Opaque));
            }
            _ if is_composite(ir, ty) => {
                let count = part_count(ir, ty).filter(|_| depth < MAX_DEPTH)?;
                budget = budget.checked_sub(count.try_into().ok()?)?;
                for index in (0..count).rev() {
                    pending.push((part_type(ir, ty, index)?, depth + 1));
                }
            }
            _ => found.push(Scalar::Opaque),
        }
    }
    Some(found)
}

/// The bits of each leaf of a constant that no specialization can change.
pub fn constant_leaves(ir: &Ir, value: Value) -> Option<Vec<u64>> {
    literal_leaves(ir, ir.constant_of(value)?, ir.value_type(value))
}

/// The bits of each leaf of `attr`, as a constant of type `ty`.
pub fn literal_leaves(ir: &Ir, attr: Attr, ty: Type) -> Option<Vec<u64>> {
    if let AttrData::Int { bits, .. } | AttrData::Float { bits, .. } = ir.attr_data(attr) {
        return Scalar::of(ir, ty).map(|_| vec![bits]);
    }
    let count = leaves(ir, ty).filter(|scalars| !scalars.contains(&Scalar::Opaque))?.len();
    match ir.attr_data(attr) {
        AttrData::Dense { bits: &[bits], .. } => Some(vec![bits; count]),
        AttrData::Dense { bits, .. } => Some(bits.to_vec()),
        AttrData::Dialect { descriptor, .. } if descriptor.has(ALL_ZEROS) => Some(vec![0; count]),
        AttrData::Array(items) => {
            let mut all = Vec::with_capacity(count);
            for (index, &item) in (0..).zip(items) {
                let item = item.as_value().map_or(Some(item), |value| ir.constant_of(value))?;
                all.append(&mut literal_leaves(ir, item, part_type(ir, ty, index)?)?);
            }
            Some(all)
        }
        _ => None,
    }
    .filter(|bits| bits.len() == count)
}

/// The constant of type `ty` that takes its leaves from `bits`. [`leaves`] must accept the type.
#[cfg(feature = "folding")]
pub(super) fn literal(ir: &mut Ir, ty: Type, bits: &mut std::slice::Iter<'_, u64>) -> Option<Attr> {
    if let Some(scalar) = Scalar::of(ir, ty) {
        let bits = *bits.next()?;
        return Some(ir.intern_attr(if scalar.is_float() {
            AttrData::Float { ty, bits }
        } else {
            AttrData::Int { ty, bits }
        }));
    }
    if let Some(shape) = dimensions(ir, ty) {
        let bits: Vec<u64> = bits.take(volume(shape?)?).copied().gather();
        return Some(ir.intern_attr(AttrData::Dense { ty, bits: &bits }));
    }
    let mut items = Vec::new();
    for index in 0..part_count(ir, ty)? {
        items.push(literal(ir, part_type(ir, ty, index)?, bits)?);
    }
    Some(ir.array_attr(&items))
}

/// The numbers in the attribute field of `op` that a movement names.
pub fn indices(ir: &Ir, op: Op, field: usize) -> SmallVec<[u32; 4]> {
    let number = |attr: &Attr| ir.as_unsigned(*attr).and_then(|it| it.try_into().ok()).unwrap_or(u32::MAX);
    let Some(attr) = ir.property(op, field) else { return SmallVec::new() };
    match ir.attr_data(attr) {
        AttrData::Array(items) => items.iter().map(number).gather(),
        AttrData::DenseArray { bits, .. } => bits.iter().map(|&it| it.try_into().unwrap_or(u32::MAX)).gather(),
        _ => SmallVec::from_elem(number(&attr), 1),
    }
}
