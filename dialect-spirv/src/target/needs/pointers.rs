//! Variable pointers: logical pointers that are chosen, stepped, stored or returned at run time.

use opsmith_ir::{Op, View};

use super::{Finder, needs};
use crate::enums::StorageClass;
use crate::ops::FunctionCall;
use crate::target::pointers::{self, Variation};
use crate::target::survey::Facts;

impl Finder<'_> {
    pub(super) fn variable_pointers(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        if !survey.is_logical() || !survey.any_type_has(Facts::STORAGE_BUFFER_POINTER | Facts::WORKGROUP_POINTER) {
            return;
        }
        for Variation { facts, op, .. } in pointers::variations(survey) {
            self.varies(facts, op);
        }
        for call in survey.all::<FunctionCall>() {
            for &argument in call.arguments(ir) {
                // A whole workgroup variable may be passed without.
                match survey.class_of(argument) {
                    Some(StorageClass::Workgroup) if pointers::is_memory_object(ir, argument) => {}
                    Some(_) => self.varies(survey.facts_of(argument), call.id()),
                    None => {}
                }
            }
        }
    }

    fn varies(&mut self, facts: Facts, op: Op) {
        if facts.has_any(Facts::WORKGROUP_POINTER) {
            self.need(needs!("a variable pointer into workgroup memory": VariablePointers), op);
        }
        if facts.has_any(Facts::STORAGE_BUFFER_POINTER) {
            self.need(needs!("a variable pointer into a storage buffer": VariablePointersStorageBuffer), op);
        }
    }
}
