//! Evaluates integer constants, taking each specialization constant at its default.

use std::collections::hash_map::Entry;

use opsmith_ir::{Attr, AttrData, Descriptor, Ir, Op, Value, View};
use rustc_hash::FxHashMap;

use crate::attrs::NullAttr;
use crate::ops::{self, CompositeExtract, SpecConstant, SpecConstantComposite, SpecConstantOperation};
use crate::type_model::Parts;

/// One component of an operand, read in both ways. The arithmetic below cannot overflow 128 bits.
#[derive(Clone, Copy, Default)]
struct Number {
    unsigned: i128,
    signed: i128,
}

/// Gives nothing where the result is undefined.
type Rule = fn([Number; 3]) -> Option<i128>;

/// The ops that work on each component alone. Specs give types, not values.
const RULES: &[(&Descriptor, Rule)] = &[
    (ops::IAdd::DESCRIPTOR, |[a, b, _]| Some(a.signed + b.signed)),
    (ops::ISub::DESCRIPTOR, |[a, b, _]| Some(a.signed - b.signed)),
    (ops::IMul::DESCRIPTOR, |[a, b, _]| Some(a.signed * b.signed)),
    (ops::SNegate::DESCRIPTOR, |[a, ..]| Some(-a.signed)),
    (ops::UDiv::DESCRIPTOR, |[a, b, _]| a.unsigned.checked_div(b.unsigned)),
    (ops::SDiv::DESCRIPTOR, |[a, b, _]| a.signed.checked_div(b.signed)),
    (ops::UMod::DESCRIPTOR, |[a, b, _]| a.unsigned.checked_rem(b.unsigned)),
    (ops::SRem::DESCRIPTOR, |[a, b, _]| a.signed.checked_rem(b.signed)),
    (ops::SMod::DESCRIPTOR, |[a, b, _]| Some((a.signed.checked_rem(b.signed)? + b.signed) % b.signed)),
    (ops::ShiftLeftLogical::DESCRIPTOR, |[a, b, _]| (b.unsigned < 64).then(|| a.unsigned << b.unsigned)),
    (ops::ShiftRightLogical::DESCRIPTOR, |[a, b, _]| (b.unsigned < 64).then(|| a.unsigned >> b.unsigned)),
    (ops::ShiftRightArithmetic::DESCRIPTOR, |[a, b, _]| (b.unsigned < 64).then(|| a.signed >> b.unsigned)),
    (ops::BitwiseAnd::DESCRIPTOR, |[a, b, _]| Some(a.unsigned & b.unsigned)),
    (ops::BitwiseOr::DESCRIPTOR, |[a, b, _]| Some(a.unsigned | b.unsigned)),
    (ops::BitwiseXor::DESCRIPTOR, |[a, b, _]| Some(a.unsigned ^ b.unsigned)),
    (ops::Not::DESCRIPTOR, |[a, ..]| Some(!a.unsigned)),
    (ops::UConvert::DESCRIPTOR, |[a, ..]| Some(a.unsigned)),
    (ops::SConvert::DESCRIPTOR, |[a, ..]| Some(a.signed)),
    (ops::LogicalAnd::DESCRIPTOR, |[a, b, _]| Some(a.unsigned & b.unsigned)),
    (ops::LogicalOr::DESCRIPTOR, |[a, b, _]| Some(a.unsigned | b.unsigned)),
    (ops::LogicalNot::DESCRIPTOR, |[a, ..]| Some(!a.unsigned)),
    (ops::LogicalEqual::DESCRIPTOR, |[a, b, _]| Some((a.unsigned == b.unsigned).into())),
    (ops::LogicalNotEqual::DESCRIPTOR, |[a, b, _]| Some((a.unsigned != b.unsigned).into())),
    (ops::IEqual::DESCRIPTOR, |[a, b, _]| Some((a.unsigned == b.unsigned).into())),
    (ops::INotEqual::DESCRIPTOR, |[a, b, _]| Some((a.unsigned != b.unsigned).into())),
    (ops::ULessThan::DESCRIPTOR, |[a, b, _]| Some((a.unsigned < b.unsigned).into())),
    (ops::SLessThan::DESCRIPTOR, |[a, b, _]| Some((a.signed < b.signed).into())),
    (ops::ULessThanEqual::DESCRIPTOR, |[a, b, _]| Some((a.unsigned <= b.unsigned).into())),
    (ops::SLessThanEqual::DESCRIPTOR, |[a, b, _]| Some((a.signed <= b.signed).into())),
    (ops::UGreaterThan::DESCRIPTOR, |[a, b, _]| Some((a.unsigned > b.unsigned).into())),
    (ops::SGreaterThan::DESCRIPTOR, |[a, b, _]| Some((a.signed > b.signed).into())),
    (ops::UGreaterThanEqual::DESCRIPTOR, |[a, b, _]| Some((a.unsigned >= b.unsigned).into())),
    (ops::SGreaterThanEqual::DESCRIPTOR, |[a, b, _]| Some((a.signed >= b.signed).into())),
    (ops::Select::DESCRIPTOR, |[condition, a, b]| Some(if condition.unsigned == 1 { a.unsigned } else { b.unsigned })),
];

/// Works out default values, each once.
#[derive(Clone, Debug, Default)]
pub(crate) struct ConstantEvaluator {
    /// The bits of a scalar, or of one component of a vector.
    known: FxHashMap<Component, Option<u64>>,
}

/// A value, and a position in it. A scalar is the same at every position.
type Component = (Value, u32);

impl ConstantEvaluator {
    /// The bits of the scalar `value`, unless they are undefined or come from more than [`RULES`] and vectors' parts.
    pub(crate) fn of(&mut self, ir: &Ir, value: Value) -> Option<u64> {
        let root = (ir.resolve(value), 0);
        // Chains are too long for recursion.
        let mut pending = vec![(root, false)];
        while let Some((component, has_inputs)) = pending.pop() {
            if has_inputs {
                let bits = self.compute(ir, component);
                self.known.insert(component, bits);
            } else if let Entry::Vacant(unknown) = self.known.entry(component) {
                unknown.insert(None);
                pending.push((component, true));
                for input in inputs(ir, component) {
                    pending.push((input, false));
                }
            }
        }
        self.known[&root]
    }

    fn compute(&self, ir: &Ir, component @ (value, position): Component) -> Option<u64> {
        let default = || Some(ir.defined_by::<SpecConstant>(value)?.default_value(ir));
        if let Some(held) = ir.constant_of(value).or_else(default) {
            return literal(ir, held, position);
        }
        let inputs = inputs(ir, component);
        let Some(op) = wrapped_op(ir, value).filter(|&op| !ir.is::<CompositeExtract>(op)) else {
            return self.known[inputs.first()?];
        };
        let mut numbers = [Number::default(); 3];
        for (number, input) in numbers.iter_mut().zip(&inputs) {
            let (unsigned, spare) = (i128::from(self.known[input]?), 128 - width(ir, input.0)?);
            *number = Number { unsigned, signed: unsigned << spare >> spare };
        }
        let (_, rule) = RULES.iter().find(|(descriptor, _)| *descriptor == ir.descriptor(op))?;
        Some(rule(numbers)? as u64 & u64::MAX >> (64 - width(ir, value)?))
    }
}

/// What a component is computed from.
fn inputs(ir: &Ir, (value, position): Component) -> Vec<Component> {
    let (operands, position) = match (ir.defined_by::<SpecConstantComposite>(value), wrapped_op(ir, value)) {
        (Some(whole), _) => (whole.constituents(ir).get(position as usize..=position as usize).unwrap_or_default(), 0),
        (_, Some(op)) => match ir.cast::<CompositeExtract>(op).map(|extract| extract.indices(ir)).as_deref() {
            Some(&[index]) => (ir.operands(op), index),
            Some(_) => return Vec::new(),
            None => (ir.operands(op), position),
        },
        _ => return Vec::new(),
    };
    let mut inputs = Vec::new();
    for &operand in operands {
        let is_scalar = Parts::of(ir, ir.value_type(operand)).is_none();
        inputs.push((ir.resolve(operand), if is_scalar { 0 } else { position }));
    }
    inputs
}

fn wrapped_op(ir: &Ir, value: Value) -> Option<Op> {
    ir.first_op(ir.body_block(ir.defined_by::<SpecConstantOperation>(value)?)?)
}

fn literal(ir: &Ir, held: Attr, position: u32) -> Option<u64> {
    match ir.attr_data(held) {
        AttrData::Int { bits, .. } | AttrData::Dense { bits: &[bits], .. } => Some(bits),
        AttrData::Dense { bits, .. } => bits.get(position as usize).copied(),
        AttrData::Array(items) => ir.as_unsigned(*items.get(position as usize)?),
        _ => ir.cast_attr::<NullAttr>(held).map(|_| 0),
    }
}

fn width(ir: &Ir, value: Value) -> Option<u32> {
    ir.bit_width(ir.value_type(value)).filter(|width| (1..=64).contains(width))
}
