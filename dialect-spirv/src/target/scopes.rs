//! Finds the operands that are scopes and memory semantics.

use opsmith_ir::descriptor::{Argument, EnumDescriptor, Spelling};
use opsmith_ir::{AttrData, Enumeration, Ir, Op, Value};

use super::survey::Survey;
use crate::enums::{ImageOperandsKind, MemoryAccessKind, MemorySemantics, Scope};

/// One scope operand.
pub(crate) struct ScopeUse {
    pub(crate) op: Op,
    pub(crate) value: Value,
    pub(crate) known: Option<Scope>,
    /// It says which invocations see an access.
    pub(crate) is_memory: bool,
    /// It says which invocations run the op together.
    pub(crate) is_execution: bool,
}

/// Every scope operand of a module, those that follow a mask too.
pub(crate) fn all(survey: &Survey<'_>) -> Vec<ScopeUse> {
    let ir = survey.ir;
    let known = |value| ir.constant_bits(value).map(|bits| Scope::from_value(bits as u32));
    let mut found = Vec::new();
    for (op, name, value) in spelled(survey, Scope::DESCRIPTOR) {
        let (is_memory, is_execution) = (name.starts_with("memory"), name.starts_with("execution"));
        found.push(ScopeUse { op, value, known: known(value), is_memory, is_execution });
    }
    if survey.enumerants.iter().all(|&(of, value, _)| value & scoped_bits(of) == 0) {
        return found;
    }
    for ops in survey.kinds() {
        for argument in ir.descriptor(ops[0]).arguments() {
            let Argument::Parameterized { attribute, ids, .. } = *argument else { continue };
            for &op in ops {
                let scopes = after_mask(ir, op, attribute, ids).iter();
                found.extend(scopes.map(|&value| ScopeUse {
                    op,
                    value,
                    known: known(value),
                    is_memory: true,
                    is_execution: false,
                }));
            }
        }
    }
    found
}

/// Every memory semantics operand of a module, with its bits if it is a constant.
pub(crate) fn semantics(survey: &Survey<'_>) -> impl Iterator<Item = (Op, Value, Option<MemorySemantics>)> {
    let known = |value| survey.ir.constant_bits(value).map(|bits| MemorySemantics::from_value(bits as u32));
    spelled(survey, MemorySemantics::DESCRIPTOR).into_iter().map(move |(op, _, value)| (op, value, known(value)))
}

/// Each operand that is spelled as an enumerant of `of`, with the name of its field.
fn spelled(survey: &Survey<'_>, of: &'static EnumDescriptor) -> Vec<(Op, &'static str, Value)> {
    let (ir, mut found) = (survey.ir, Vec::new());
    for ops in survey.kinds() {
        let fields = ir.descriptor(ops[0]).operands().iter().enumerate();
        for (index, field) in fields.filter(|(_, field)| field.kind == Spelling::Enum(of)) {
            found.extend(ops.iter().filter_map(|&op| Some((op, field.name, *ir.operand_field(op, index).first()?))));
        }
    }
    found
}

/// The scopes among the values that follow the mask in the field `attribute`.
fn after_mask(ir: &Ir, op: Op, attribute: usize, ids: usize) -> &[Value] {
    let Some(AttrData::Enum { descriptor, value }) = ir.property(op, attribute).map(|mask| ir.attr_data(mask)) else {
        return &[];
    };
    let scoped = scoped_bits(descriptor);
    if value & scoped == 0 {
        return &[];
    }
    // The bits with scopes are neighbours, and each parameter of a higher bit is a value.
    let higher = descriptor.parts(value).filter(|&bit| bit > scoped).filter_map(|bit| descriptor.own_enumerant(bit));
    let values = ir.operand_field(op, ids);
    let end = values.len().saturating_sub(higher.map(|bit| bit.parameters().len()).sum());
    &values[end.saturating_sub((value & scoped).count_ones() as usize)..end]
}

/// The bits of a mask that a scope follows.
fn scoped_bits(descriptor: &EnumDescriptor) -> u32 {
    if descriptor == MemoryAccessKind::DESCRIPTOR {
        (MemoryAccessKind::MakePointerAvailable | MemoryAccessKind::MakePointerVisible).value()
    } else if descriptor == ImageOperandsKind::DESCRIPTOR {
        (ImageOperandsKind::MakeTexelAvailable | ImageOperandsKind::MakeTexelVisible).value()
    } else {
        0
    }
}
