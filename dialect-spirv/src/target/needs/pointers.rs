//! Variable pointers: logical pointers that are chosen, stepped, stored or returned at run time.

use opsmith_ir::{Op, Type, Value, View};
use opsmith_lean::{Collection, LeanMap, LeanSet};
use opsmith_tables::Situation;

use super::Finder;
use crate::ops::FunctionCall;
use crate::target::pointers;
use crate::target::survey::Facts;
use crate::type_model::storage_of;

impl Finder<'_> {
    pub(super) fn variable_pointers(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        if !survey.is_logical() || !survey.any_type_has(Facts::VARIABLE_POINTER) {
            return;
        }
        let mut seen = LeanSet::new();
        pointers::for_each_variation(survey, &mut |ty, op, _| self.varies(ty, op, &mut seen));
        if !seen.is_empty() {
            self.choices_of_variables();
        }
        for call in survey.all::<FunctionCall>() {
            for &argument in call.arguments(ir) {
                let Some(class) = survey.class_of(argument) else { continue };
                let is_whole = pointers::is_memory_object(ir, argument);
                let situation = if is_whole { Situation::PassedVariable } else { Situation::VariablePointer };
                if let Some(it) = self.class_needs(class, situation) {
                    self.need(it, call.id());
                }
            }
        }
    }

    /// What the pointers that `root` is or holds need, in order to vary.
    fn varies(&mut self, root: Type, op: Op, seen: &mut LeanSet<Type>) {
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            if self.survey.facts(ty).has_any(Facts::VARIABLE_POINTER) && seen.insert(ty) {
                let own = storage_of(self.ir, ty).and_then(|class| self.class_needs(class, Situation::VariablePointer));
                if let Some(requirement) = own {
                    self.need(requirement, op);
                }
                pending.add_all(self.survey.parts(ty));
            }
        }
    }

    /// Finds the pointers that two different variables flow into.
    fn choices_of_variables(&mut self) {
        let (survey, flows) = (self.survey, pointers::flows(self.survey));
        let mut sources: LeanMap<Value, Value> = LeanMap::new();
        for global in &survey.globals {
            let Some(requirement) = self.class_needs(global.class, Situation::ChoiceOfVariables) else { continue };
            let mut pending = vec![global.value];
            while let Some(pointer) = pending.pop() {
                for &(derived, op) in flows.get(&pointer).into_iter().flatten() {
                    match sources.get(&derived) {
                        Some(&source) if source != global.value => self.need(requirement, op),
                        Some(_) => {}
                        None => {
                            sources.insert(derived, global.value);
                            pending.push(derived);
                        }
                    }
                }
            }
        }
    }
}
