//! What ops and built-ins need only where the code of certain execution models reaches them.

use opsmith_ir::Op;
use opsmith_lean::{Collection, Gather, sort};

use super::Finder;
use crate::Requirement;
use crate::enums::ExecutionModel;
use crate::ops::EntryPoint;

impl Finder<'_> {
    pub(super) fn stages(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        let mut models: Vec<u32> = survey.all::<EntryPoint>().map(|entry| entry.execution_model(ir).value()).gather();
        sort(&mut models);
        models.dedup();
        for model in models {
            self.stage(ExecutionModel::from_value(model));
        }
    }

    fn stage(&mut self, model: ExecutionModel) {
        let (survey, ir) = (self.survey, self.ir);
        let mut of_ops: Vec<(Requirement, &[Op])> = Vec::new();
        for ops in survey.kinds() {
            let Some(own) = Requirement::of_descriptor(ir.descriptor(ops[0])) else { continue };
            for requirement in own.reached_from(model) {
                of_ops.push((requirement, ops));
            }
        }
        let mut of_globals: Vec<(usize, Requirement)> = Vec::new();
        for (position, global) in survey.globals.iter().enumerate() {
            for built_in in survey.built_ins_of(global) {
                for own in Requirement::of_enumerant(ir.registry(), built_in) {
                    for requirement in own.reached_from(model) {
                        of_globals.push((position, requirement));
                    }
                }
            }
        }
        if of_ops.is_empty() && of_globals.is_empty() {
            return;
        }
        let mut entries = Vec::new();
        for entry in survey.all::<EntryPoint>() {
            if entry.execution_model(ir) == model {
                entries.add_all(survey.function_position(entry.function(ir)));
            }
        }
        let mut is_reached = vec![false; survey.functions.len()];
        for function in survey.callees_first(entries).0 {
            is_reached[function] = true;
            for &(global, user) in &survey.functions[function].globals {
                let own = &of_globals[of_globals.partition_point(|it| it.0 < global)..];
                for &(_, it) in own.iter().take_while(|it| it.0 == global) {
                    self.need(it, user);
                }
            }
        }
        for &(requirement, ops) in &of_ops {
            let first = ops.iter().find(|&&op| survey.function_around(op).is_some_and(|at| is_reached[at]));
            if let Some(&op) = first {
                self.need(requirement, op);
            }
        }
    }
}
