//! Finds the operands that are scopes and memory semantics.

use opsmith_ir::descriptor::{Argument, AttrKind, EnumDescriptor, Spelling};
use opsmith_ir::{AttrData, Enumeration, Ir, Op, Trait, Value};

use super::survey::Survey;
use crate::Instruction;
use crate::enums::{MemorySemantics, Scope};
use crate::hooks::types::constant_index;

const TAKES_EXECUTION_SCOPE: Trait = Trait::named("TakesExecutionScope");
const TAKES_MEMORY_SCOPE: Trait = Trait::named("TakesMemoryScope");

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

/// Every scope operand of a module, those that follow a mask or a decoration too.
pub(crate) fn all(survey: &Survey<'_>) -> Vec<ScopeUse> {
    let (ir, mut found) = (survey.ir, Vec::new());
    let mut add = |op, value, is_memory, is_execution| {
        let known = constant_index(ir, value).map(|bits| Scope::from_value(bits as u32));
        found.push(ScopeUse { op, value, known, is_memory, is_execution });
    };
    for (op, field, value) in spelled(survey, Scope::DESCRIPTOR) {
        let roles = ir.descriptor(op).payload::<Instruction>().map(|instruction| &instruction.extras.encoding);
        let is_memory = roles.is_some_and(|roles| roles.memory_scopes.contains(&field));
        add(op, value, is_memory, roles.is_some_and(|roles| roles.execution_scopes.contains(&field)));
    }
    for &op in &survey.decorated_ops {
        for mark in survey.marks(op).0 {
            if let Some(value) = mark.value
                && mark.enumerant.has(TAKES_EXECUTION_SCOPE)
            {
                add(op, value, false, true);
            }
        }
    }
    let takes_scope =
        |&(of, value, _): &(&'static EnumDescriptor, u32, Op)| ir.registry().any_marks(of, value, TAKES_MEMORY_SCOPE);
    if survey.enumerants.iter().any(takes_scope) {
        for ops in survey.kinds() {
            for argument in ir.descriptor(ops[0]).arguments() {
                let Argument::Parameterized { attribute, ids, .. } = *argument else { continue };
                for &op in ops {
                    after_mask(ir, op, attribute, ids, &mut |value| add(op, value, true, false));
                }
            }
        }
    }
    found
}

/// Every memory semantics operand of a module, with its bits if it is a constant.
pub(crate) fn semantics(survey: &Survey<'_>) -> impl Iterator<Item = (Op, Value, Option<MemorySemantics>)> {
    let known = |value| constant_index(survey.ir, value).map(|bits| MemorySemantics::from_value(bits as u32));
    spelled(survey, MemorySemantics::DESCRIPTOR).into_iter().map(move |(op, _, value)| (op, value, known(value)))
}

/// Each operand that is spelled as an enumerant of `of`, with the position of its field.
fn spelled(survey: &Survey<'_>, of: &'static EnumDescriptor) -> Vec<(Op, usize, Value)> {
    let (ir, mut found) = (survey.ir, Vec::new());
    for ops in survey.kinds() {
        for (index, field) in ir.descriptor(ops[0]).operands().iter().enumerate() {
            for &op in if field.kind == Spelling::Enum(of) { ops } else { &[] } {
                if let Some(&value) = ir.operand_field(op, index).first() {
                    found.push((op, index, value));
                }
            }
        }
    }
    found
}

/// Gives `found` the scopes among the values that follow the mask in the field `attribute`.
fn after_mask(ir: &Ir, op: Op, attribute: usize, ids: usize, found: &mut dyn FnMut(Value)) {
    let Some(AttrData::Enum { descriptor, value }) = ir.property(op, attribute).map(|mask| ir.attr_data(mask)) else {
        return;
    };
    let mut values = ir.operand_field(op, ids).iter();
    for bit in ir.registry().enumerants_in(descriptor, value) {
        for parameter in bit.parameters() {
            if parameter.kind == AttrKind::Value
                && let Some(&scope) = values.next()
                && bit.has(TAKES_MEMORY_SCOPE)
            {
                found(scope);
            }
        }
    }
}
