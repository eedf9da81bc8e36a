//! Folds an op whose operands are constants, where every device would give the same or may.

use opsmith_lean::Gather;
use opsmith_tables::{Primitive, Scalar};

use super::floats::is_ordinary;
use super::program::Source;
use super::{Program, constant_leaves, evaluate_hook, expand, has_value, leaves, parts};
use crate::{Attr, Ir, NamedAttr, Op, Trait, Type, Value};

const CARRIED: [Trait; 2] = [Trait::named("FollowsValue"), Trait::named("NeededByUses")];
const DROPPED_BY_REWRITES: Trait = Trait::named("DroppedByRewrites");
const MOVES_NARROW_VALUES: Trait = Trait::named("MovesNarrowValues");

/// How a program's floats round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Floats {
    /// To nearest, or as the device likes.
    #[default]
    Default,
    /// The program asks for another rounding or for subnormals to be flushed, so arithmetic on floats stays as it is.
    Controlled,
}

/// Whether each of the decorations of `op` says that a rewrite may carry it over or drop it.
pub fn allows_rewrites(ir: &Ir, op: Op) -> bool {
    ir.attrs(op) == Attr::EMPTY
        || ir.entries(ir.attrs(op)).iter().all(|&entry| match ir.registry().decoration(ir, entry) {
            Some(decoration) => decoration.has(DROPPED_BY_REWRITES) || CARRIED.iter().any(|&it| decoration.has(it)),
            None => ir.as_str(entry.name) == Some(Ir::NAME),
        })
}

/// The decorations of `op` that its replacement takes over.
pub fn carried_decorations(ir: &Ir, op: Op) -> impl Iterator<Item = NamedAttr> {
    let is_carried = |&entry: &NamedAttr| {
        ir.registry().decoration(ir, entry).is_some_and(|decoration| CARRIED.iter().any(|&it| decoration.has(it)))
    };
    ir.entries(ir.attrs(op)).iter().copied().filter(is_carried)
}

/// The interned constant that `op` would give for its one result, if it had these constants for its operands.
///
/// Nothing is folded that is undefined or approximate, that computes with a NaN, an infinity or a subnormal, or that
/// has a decoration which stops rewrites.
pub fn fold(ir: &mut Ir, op: Op, operands: &[Value], floats: Floats) -> Option<Value> {
    let (descriptor, &[result]) = (ir.descriptor(op), ir.results(op)) else { return None };
    let can_fold = has_value(descriptor) || evaluate_hook(descriptor).is_some();
    if !can_fold
        || operands.iter().any(|&it| ir.constant_of(it).is_none())
        || !allows_rewrites(ir, op)
        || ir.is_observable(op)
    {
        return None;
    }
    let (ty, inputs) =
        (ir.value_type(result), operands.iter().map(|&it| constant_leaves(ir, it)).gather::<Option<Vec<_>>>()?);
    let scalars = leaves(ir, ty).filter(|scalars| !scalars.contains(&Scalar::Opaque))?;
    // Such an op may be the only way for its module to have a narrow number at all.
    if descriptor.has(MOVES_NARROW_VALUES) && scalars.iter().any(|scalar| (2..32).contains(&scalar.width())) {
        return None;
    }
    let bits = match expand::program(ir, op, true) {
        Some(program) => run_reliably(&program, &inputs, floats)?,
        None => {
            let inputs: Vec<_> = inputs.iter().map(Vec::as_slice).gather();
            let fits = |bits: &Vec<u64>| {
                bits.len() == scalars.len() && bits.iter().zip(&scalars).all(|(bits, it)| *bits <= it.mask())
            };
            evaluate_hook(descriptor).filter(|_| floats == Floats::Default)?(op, ir, &inputs).filter(fits)?
        }
    };
    // The target decides how wide an index is. It has at least 32 bits.
    let has_index = operands.iter().chain([&result]).any(|&it| ir.element_type(ir.value_type(it)) == Type::INDEX);
    if has_index && inputs.iter().flatten().chain(&bits).any(|&bits| bits > i32::MAX as u64) {
        return None;
    }
    let attr = parts::literal(ir, ty, &mut bits.iter())?;
    Some(ir.intern_constant(ty, attr))
}

fn run_reliably(program: &Program, inputs: &[Vec<u64>], floats: Floats) -> Option<Vec<u64>> {
    let mut registers = Vec::new();
    program.fill(&mut registers, &|operand, leaf| inputs.get(operand)?.get(leaf).copied());
    for (at, step) in (0..).zip(&program.steps) {
        let Source::Apply(primitive, [a, b, c]) = step.source else { continue };
        let is_reliable = |at: u32| {
            let (scalar, bits) = (program.steps[at as usize].scalar, registers[at as usize]);
            // A literal of the spec, such as the infinity that `is_inf` compares with, is no number on a device.
            let is_literal = matches!(program.steps[at as usize].source, Source::Constant(_));
            !scalar.is_float()
                || floats == Floats::Default && (is_literal || bits.is_some_and(|it| is_ordinary(scalar, it)))
        };
        if !matches!(primitive, Primitive::Select | Primitive::Bitcast) && ![a, b, c, at].into_iter().all(is_reliable) {
            return None;
        }
    }
    program.outputs(&registers).gather()
}
