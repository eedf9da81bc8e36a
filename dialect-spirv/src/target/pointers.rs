//! Finds where a module treats logical pointers as data.

use opsmith_ir::{Ir, Op, Trait, Type, Value, ValueDef};
use opsmith_lean::LeanMap;

use super::survey::{Facts, Survey};
use crate::attrs::NullAttr;
use crate::ops::{Func, FunctionCall};
use crate::type_model::storage_of;

/// One use that only a variable pointer can have.
pub(crate) struct Variation {
    pub(crate) op: Op,
    /// Which kinds of pointer are used so.
    pub(crate) facts: Facts,
    /// What `op` does, as the words before "a pointer".
    pub(crate) verb: &'static str,
}

/// Every use of a logical pointer that only a variable pointer can have, but for passing one to a function.
pub(crate) fn variations(survey: &Survey<'_>) -> Vec<Variation> {
    let mut found = Vec::new();
    for_each_variation(survey, &mut |ty, op, verb| found.push(Variation { op, facts: survey.facts(ty), verb }));
    found
}

/// Gives `found` each [`Variation`], with the type that is or holds the pointer.
pub(super) fn for_each_variation(survey: &Survey<'_>, found: &mut dyn FnMut(Type, Op, &'static str)) {
    let ir = survey.ir;
    let mut add = |ty: Type, op, verb| {
        if survey.facts(ty).has_any(Facts::POINTER) {
            found(ty, op, verb);
        }
    };
    let pointer = |value: Value| {
        let is_logical = survey.facts_of(value).has_any(Facts::POINTER) && survey.class_of(value).is_some();
        is_logical.then(|| ir.value_type(value))
    };
    let [both, takes, gives] = ["VariesPointers", "TakesVariablePointers", "GivesVariablePointer"].map(Trait::named);
    for op in survey.giving(both, Facts::POINTER).chain(survey.giving(gives, Facts::POINTER)) {
        if let Some(ty) = ir.result(op).and_then(pointer) {
            add(ty, op, "gives");
        }
    }
    for op in survey.with_trait(takes) {
        if let Some(ty) = ir.operands(op).iter().find_map(|&operand| pointer(operand)) {
            add(ty, op, "takes");
        }
    }
    for &(argument, owner) in &survey.arguments {
        if let (Some(ty), ValueDef::Argument(block)) = (pointer(argument), ir.value_def(argument))
            && !is_memory_object(ir, argument)
        {
            add(ty, ir.first_op(block).unwrap_or(owner), "is in a block whose argument, or phi, is");
        }
    }
    for &(constant, user) in &survey.constants {
        let is_null = ir.constant_of(constant).is_some_and(|held| ir.cast_attr::<NullAttr>(held).is_some());
        if let Some(ty) = pointer(constant).filter(|_| is_null) {
            add(ty, user, "uses null as");
        }
    }
    let may_hold_pointer = |&(ty, _): &(Type, Op)| {
        storage_of(ir, ty).is_some() && survey.pointee(ty).is_none_or(|data| survey.facts(data).has_any(Facts::POINTER))
    };
    let locals = survey.types.iter().any(may_hold_pointer).then(|| survey.locals()).into_iter().flatten();
    for variable in locals.chain(survey.globals.iter().copied()) {
        if let Some(data) = variable.data {
            add(data, variable.op, "holds");
        }
    }
}

/// For each pointer, those that may point into the same variable because of it, and the op that makes it so.
pub(crate) type Flows = LeanMap<Value, Vec<(Value, Op)>>;

/// The flows between pointers that may vary, but for those through calls and through memory.
pub(crate) fn flows(survey: &Survey<'_>) -> Flows {
    let (ir, mut flows) = (survey.ir, Flows::default());
    let mut add = |from: Value, to: Value, op: Op| {
        if survey.facts_of(to).has_any(Facts::VARIABLE_POINTER) && survey.class_of(from) == survey.class_of(to) {
            flows.entry(ir.resolve(from)).or_default().push((to, op));
        }
    };
    for op in survey.of_kinds(&|op| !ir.is::<FunctionCall>(op)) {
        for &result in ir.results(op) {
            for &operand in ir.operands(op) {
                add(operand, result, op);
            }
        }
        for (position, &block) in ir.successors(op).iter().enumerate() {
            let passed = ir.successor_arguments(op, position).iter().zip(ir.arguments(block));
            for (&value, &argument) in passed {
                add(value, argument, op);
            }
        }
    }
    flows
}

/// Whether `value` is a variable or a function's parameter.
pub(crate) fn is_memory_object(ir: &Ir, value: Value) -> bool {
    match ir.value_def(ir.resolve(value)) {
        ValueDef::Result(op) => ir.has_trait(op, Trait::named("DeclaresVariable")),
        ValueDef::Argument(block) => {
            ir.previous_block(block).is_none() && ir.block_owner(block).is_some_and(|owner| ir.is::<Func>(owner))
        }
        _ => false,
    }
}
