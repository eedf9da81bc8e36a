//! Traces each component of a vector to where it was computed, and builds the vector from there with one op.

use opsmith_ir::{AttrData, Draft, Ir, Op, Rewrite, Type, Value, View};
use opsmith_spirv::ops::{CompositeConstruct, CompositeExtract, CompositeInsert, VectorExtractDynamic, VectorShuffle};
use smallvec::SmallVec;

use crate::composites::{MAX_STEPS, Path, constant_part, indices, result_type, source, update};
use crate::imperative::{draft, is_undefined, undefined, with_indices};

/// A longer vector is left as it is.
const MAX_COMPONENTS: u32 = 16;

/// The ways in which a component can be had. An undefined one needs none.
#[derive(Clone, Copy, Default, PartialEq)]
struct Lane {
    scalar: Option<Value>,
    within: Option<(Value, u32)>,
}

const UNDEFINED: Lane = Lane { scalar: None, within: None };

fn length(ir: &Ir, value: Value) -> Option<u32> {
    ir.shape(ir.value_type(value))?.first().map(|&count| count as u32)
}

/// The operand of `op` that gives its component `index`, and the component of that if it is a vector.
pub(crate) fn step_back(ir: &Ir, op: Op, index: u32) -> Option<(Value, Option<u32>)> {
    let operands = ir.operands(op);
    if ir.is::<CompositeInsert>(op) {
        return Some(if indices(ir, op)[..] == [index] { (operands[0], None) } else { (operands[1], Some(index)) });
    }
    let mut index = match op {
        _ if ir.is::<CompositeConstruct>(op) => index,
        _ if ir.is::<VectorShuffle>(op) => *indices(ir, op).get(index as usize)?,
        _ => return None,
    };
    for &operand in operands {
        match length(ir, operand) {
            Some(count) if index < count => return Some((operand, Some(index))),
            Some(count) => index -= count,
            // A vector whose length is a specialization constant.
            None if ir.type_descriptor(ir.value_type(operand)).is_some() => return None,
            None if index == 0 => return Some((operand, None)),
            None => index -= 1,
        }
    }
    None
}

fn trace(ir: &mut Ir, op: Op, index: u32) -> Option<Lane> {
    if ir.is::<VectorShuffle>(op) && indices(ir, op)[index as usize] == u32::MAX {
        return Some(UNDEFINED);
    }
    let (mut value, mut component) = step_back(ir, op, index)?;
    for _ in 0..MAX_STEPS {
        let Some(index) = component.filter(|_| !is_undefined(ir, value)) else { break };
        let constant = constant_part(ir, value, index).map(|part| (part, None));
        let Some(earlier) = constant.or_else(|| step_back(ir, source(ir, value)?, index)) else { break };
        (value, component) = earlier;
    }
    Some(match component {
        _ if is_undefined(ir, value) => UNDEFINED,
        Some(index) => Lane { scalar: None, within: Some((value, index)) },
        None => {
            let extract = source(ir, value).filter(|&it| ir.is::<CompositeExtract>(it));
            let within = extract.map(|it| (ir.operands(it)[0], indices(ir, it)[0]));
            Lane { scalar: Some(value), within: within.filter(|&(vector, _)| length(ir, vector).is_some()) }
        }
    })
}

/// Simplifies a shuffle, or an insert or a construct that gives a vector.
pub(crate) fn regroup(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let (ty, count) = (result_type(ir, op), length(ir, ir.results(op)[0]).filter(|&count| count <= MAX_COMPONENTS)?);
    let lanes: SmallVec<[Lane; 4]> = (0..count).map(|index| trace(ir, op, index)).collect::<Option<_>>()?;
    if lanes.iter().all(|&lane| lane == UNDEFINED) {
        return Some(undefined(ir, ty).into());
    }
    if lanes.iter().all(|&lane| lane == UNDEFINED || bits(ir, lane).is_some()) {
        return Some(constants(ir, ty, &lanes).into());
    }
    let base = nearest_copy(ir, ty, &lanes);
    if let Some((vector, differing)) = &base
        && differing.is_empty()
    {
        return Some((*vector).into());
    }
    let as_insert = |ir: &mut Ir| {
        let (vector, differing) = base.as_ref().filter(|(_, differing)| differing.len() == 1)?;
        let operands = [lanes[differing[0] as usize].scalar?, *vector];
        Some(with_indices(ir, draft(CompositeInsert::DESCRIPTOR, &operands, ty), differing))
    };
    let draft = as_shuffle(ir, ty, &lanes).or_else(|| as_insert(ir)).or_else(|| as_construct(ir, ty, &lanes))?;
    // Each rewrite goes around an op, so they come to an end.
    let is_passed = |operand: &Value| ir.constant_of(*operand).is_none() && !draft.operands().contains(operand);
    ir.operands(op).iter().any(is_passed).then(|| update(ir, op, draft)).flatten()
}

fn bits(ir: &Ir, lane: Lane) -> Option<u64> {
    match ir.attr_data(ir.constant_of(lane.scalar?)?) {
        AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => Some(bits),
        _ => None,
    }
}

/// The vector that has the constant ones of `lanes` in their places.
fn constants(ir: &mut Ir, ty: Type, lanes: &[Lane]) -> Value {
    let bits: SmallVec<[u64; 4]> = lanes.iter().map(|&lane| bits(ir, lane).unwrap_or(0)).collect();
    let attr = ir.intern_attr(AttrData::Dense { ty, bits: &bits });
    ir.intern_constant(ty, attr)
}

/// The vector of type `ty` that has the most of `lanes` in their places, and the places of the others.
fn nearest_copy(ir: &Ir, ty: Type, lanes: &[Lane]) -> Option<(Value, Path)> {
    let vectors = lanes.iter().filter_map(|lane| lane.within).filter(|&(vector, _)| ir.value_type(vector) == ty);
    let compare = |(vector, _)| {
        let differing = (0..).zip(lanes).filter(|&(index, &it)| it != UNDEFINED && it.within != Some((vector, index)));
        (vector, differing.map(|(index, _)| index).collect::<Path>())
    };
    vectors.map(compare).min_by_key(|(_, differing)| differing.len())
}

fn as_shuffle(ir: &mut Ir, ty: Type, lanes: &[Lane]) -> Option<Draft> {
    let (mut vectors, mut picks) = (SmallVec::<[Value; 2]>::new(), Path::new());
    for (place, &lane) in (0..).zip(lanes) {
        let (vector, index) = match lane.within {
            Some(within) => within,
            None if lane == UNDEFINED => {
                picks.push(0);
                continue;
            }
            None => bits(ir, lane).map(|_| (constants(ir, ty, lanes), place))?,
        };
        if !vectors.contains(&vector) {
            vectors.push(vector);
        }
        picks.push(if vector == vectors[0] { index } else { length(ir, vectors[0])? + index });
    }
    let operands = [*vectors.first()?, *vectors.last()?];
    (vectors.len() <= 2).then(|| with_indices(ir, draft(VectorShuffle::DESCRIPTOR, &operands, ty), &picks))
}

fn as_construct(ir: &mut Ir, ty: Type, mut lanes: &[Lane]) -> Option<Draft> {
    let mut parts = SmallVec::<[Value; 4]>::new();
    while let Some(&lane) = lanes.first() {
        let whole = lane.within.and_then(|(vector, _)| {
            let run = lanes.get(..length(ir, vector)? as usize)?;
            (0..).zip(run).all(|(index, lane)| lane.within == Some((vector, index))).then_some((vector, run.len()))
        });
        let (part, count) = match whole {
            Some(whole) => whole,
            None if lane == UNDEFINED => (undefined(ir, ir.element_type(ty)), 1),
            None => (lane.scalar?, 1),
        };
        parts.push(part);
        lanes = &lanes[count..];
    }
    Some(draft(CompositeConstruct::DESCRIPTOR, &parts, ty))
}

/// Turns a dynamic extract or insert whose index is a constant into a plain one.
pub(crate) fn fix_index(ir: &mut Ir, op: Op) -> Option<Rewrite> {
    let (operands, ty) = (ir.operands(op), result_type(ir, op));
    let count = length(ir, operands[0])?.min(MAX_COMPONENTS);
    let index = ir.constant_bits(*operands.last()?).filter(|&index| index < count.into())?;
    let plain = match ir.is::<VectorExtractDynamic>(op) {
        true => draft(CompositeExtract::DESCRIPTOR, &operands[..1], ty),
        false => draft(CompositeInsert::DESCRIPTOR, &[operands[1], operands[0]], ty),
    };
    let plain = with_indices(ir, plain, &[index as u32]);
    update(ir, op, plain)
}
