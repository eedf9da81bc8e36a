//! What a variable pointer may point to: nothing whose layout or descriptor only the way to it would tell.

use opsmith_ir::{Op, Trait, Value, View};
use opsmith_lean::{Collection, LeanSet};

use super::accesses::INDEXES_POINTEE;
use super::{ACCESSES_MEMORY, Checker};
use crate::ops::{FunctionCall, Load, Store};
use crate::target::pointers::{self, Flows, is_memory_object};
use crate::target::survey::Facts;
use crate::type_model::Parts;
use crate::types::MatrixType;

/// The pointers of `pending`, and those that they flow into through the ops that `passes` accepts.
fn downstream(flows: &Flows, mut pending: Vec<Value>, passes: &dyn Fn(Op) -> bool) -> LeanSet<Value> {
    let mut reached = LeanSet::new();
    while let Some(pointer) = pending.pop() {
        if reached.insert(pointer)
            && let Some(onward) = flows.get(&pointer)
        {
            for &(to, op) in onward {
                if passes(op) {
                    pending.push(to);
                }
            }
        }
    }
    reached
}

impl Checker<'_> {
    pub(super) fn check_variable_pointers(&self) {
        let (ir, survey, flows) = (self.ir, self.survey, &self.all_flows());
        let mut pointers = survey.values_with(Facts::VARIABLE_POINTER);
        pointers.extend_from_slice(&survey.constants);
        pointers.retain(|&(value, _)| self.may_vary(value));
        let is_chosen = |value: Value| match ir.defining_op(value).filter(|_| ir.constant_of(value).is_none()) {
            Some(op) => {
                ir.has_trait(op, Trait::named("VariesPointers"))
                    || ir.has_trait(op, Trait::named("GivesVariablePointer"))
            }
            None => !is_memory_object(ir, value) && !self.is_undefined(value),
        };
        let (mut chosen, mut chains, mut arrays) = (Vec::new(), Vec::new(), Vec::new());
        for &(value, _) in &pointers {
            chosen.add_all(is_chosen(value).then_some(value));
        }
        for op in survey.giving(INDEXES_POINTEE, Facts::VARIABLE_POINTER) {
            if self.meets_matrix(op) {
                chains.add_all(ir.result(op));
            }
        }
        for global in &survey.globals {
            if let Some(data) = global.data
                && self.is_block_array(data)
            {
                arrays.push(global.value);
            }
        }
        let (varying, in_matrix) = (downstream(flows, chosen, &|_| true), downstream(flows, chains, &|_| true));
        let keeps_whole = |op| !ir.has_trait(op, INDEXES_POINTEE) || self.indices_of(op).is_empty();
        let at_blocks = downstream(flows, arrays, &keeps_whole);

        let fault = |op, what: &str| self.fault(op, format!("a variable pointer cannot point {what}"));
        for &(pointer, op) in &pointers {
            if !varying.contains(&pointer) {
                continue;
            }
            let data = survey.pointee(ir.value_type(pointer));
            if data.map_or(at_blocks.contains(&pointer), |data| self.is_block_array(data)) {
                fault(op, "to an array of blocks");
            } else if in_matrix.contains(&pointer) || data.is_some_and(|data| survey.facts(data).has_any(Facts::MATRIX))
            {
                fault(op, "to a matrix, into one, or to what holds one");
            }
        }
        let varies = |op: Op| ir.operands(op).first().is_some_and(|&pointer| varying.contains(&ir.resolve(pointer)));
        for op in survey.with_trait(ACCESSES_MEMORY) {
            if !varies(op) {
                continue;
            }
            let is_untyped = survey.pointee(ir.value_type(ir.operands(op)[0])).is_none();
            if is_untyped
                && ir.operands(op).iter().chain(ir.results(op)).any(|&it| survey.facts_of(it).has_any(Facts::MATRIX))
            {
                fault(op, "to a matrix, or to what holds one");
            }
        }
        for op in survey.with_trait(Trait::named("TakesWholeBuffer")) {
            if varies(op) {
                self.fault(op, format!("{} cannot take a variable pointer", self.op_name(op)));
            }
        }
    }

    fn may_vary(&self, value: Value) -> bool {
        self.survey.facts_of(value).has_any(Facts::VARIABLE_POINTER) && self.survey.class_of(value).is_some()
    }

    /// The flows within functions, with those through calls, returns and variables.
    fn all_flows(&self) -> Flows {
        let (ir, survey, mut flows) = (self.ir, self.survey, pointers::flows(self.survey));
        let mut add = |from: Value, to: Value, op: Op| flows.entry(ir.resolve(from)).or_default().push((to, op));
        // A function's own value stands for what it returns, and a variable's for what it holds.
        for call in survey.all::<FunctionCall>() {
            let callee = ir.resolve(ir.operands(call.id())[0]);
            let parameters =
                ir.defining_op(callee).and_then(|op| ir.body_block(op)).map_or(&[][..], |it| ir.arguments(it));
            let passed = call.arguments(ir).iter().zip(parameters).filter(|&(&argument, _)| self.may_vary(argument));
            for (&argument, &parameter) in passed {
                add(argument, parameter, call.id());
            }
            if let Some(it) = ir.result(call.id()).filter(|&it| self.may_vary(it)) {
                add(callee, it, call.id());
            }
        }
        for op in survey.with_trait(Trait::ReturnLike) {
            if let Some(&returned) = ir.operands(op).first().filter(|&&it| self.may_vary(it))
                && let Some(function) = ir.enclosing(op, Trait::FunctionLike).and_then(|function| ir.result(function))
            {
                add(returned, function, op);
            }
        }
        for store in survey.all::<Store>() {
            if self.may_vary(store.value(ir)) {
                add(store.value(ir), self.root_of(store.ptr(ir)), store.id());
            }
        }
        for load in survey.all::<Load>() {
            if self.may_vary(load.result(ir)) {
                add(self.root_of(load.ptr(ir)), load.result(ir), load.id());
            }
        }
        flows
    }

    /// Whether an access chain starts at a matrix, passes one or ends at one.
    fn meets_matrix(&self, chain: Op) -> bool {
        let (ir, mut indices) = (self.ir, self.indices_of(chain).iter());
        let part = |&whole: &_| match (Parts::of(ir, whole)?, *indices.next()?) {
            (members @ Parts::Members(_), index) => members.get(ir.constant_bits(index).unwrap_or(0)),
            (elements, _) => elements.get(0),
        };
        std::iter::successors(self.base_type_of(chain), part).any(|ty| ir.cast_type::<MatrixType>(ty).is_some())
    }
}
