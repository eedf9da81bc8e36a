//! Which ops and storage classes the code of each execution model may reach.

use opsmith_ir::__private::Checked;
use opsmith_ir::{Op, Trait, View};

use super::entry_points::{Entry, Stage};
use super::{Checker, HAS_WORKGROUPS};
use crate::Requirement;
use crate::enums::{ExecutionModel as Model, StorageClass};
use crate::ops::Store;
use crate::target::needs::cases;
use crate::target::survey::Facts;
use crate::target::{either, scopes};

const NEEDS_INTERLOCK: Trait = Trait::named("NeedsInterlock");
const READS_HIT_ATTRIBUTES: Trait = Trait::named("ReadsHitAttributes");

impl Checker<'_> {
    pub(super) fn check_models(&self) {
        let (ir, survey, registry) = (self.ir, self.survey, self.ir.registry());
        for ops in survey.kinds() {
            let descriptor = ir.descriptor(ops[0]);
            let Some(own) = Requirement::of_descriptor(descriptor) else { continue };
            if std::iter::once(own.availability)
                .chain(own.availability.needs.iter().copied())
                .any(|it| !it.models.is_empty())
            {
                for &op in ops {
                    cases(ir, descriptor, Checked::Op(op)).chain([own]).for_each(|it| self.check_model_of(op, it));
                }
            }
        }
        for &(global, user) in survey.functions.iter().flat_map(|function| &function.globals) {
            let class = Requirement::of_enumerant(registry, survey.globals[global].class);
            class.into_iter().for_each(|class| self.check_model_of(user, class));
        }
        for scope in scopes::all(survey) {
            let needs = scope.known.into_iter().flat_map(|known| Requirement::of_enumerant(registry, known));
            needs.for_each(|it| self.check_model_of(scope.op, it));
        }
        self.check_modes_for_ops();
    }

    /// What ops ask of an entry point beyond its model.
    fn check_modes_for_ops(&self) {
        let (ir, survey) = (self.ir, self.survey);
        // Like spirv-val, this asks for a grouping only where the derivatives choose a level of detail.
        let samples = |&op: &Op| ir.operands(op).iter().any(|&operand| survey.facts_of(operand).has_any(Facts::HANDLE));
        for op in survey.with_trait(Trait::named("UsesDerivatives")).filter(samples) {
            let lacks_groups = |stage: Stage| self.is(stage.model, HAS_WORKGROUPS) && !stage.groups_derivatives;
            self.forbid(
                op,
                lacks_groups,
                "takes derivatives, so it needs the mode DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR",
            );
        }
        for op in survey.with_trait(NEEDS_INTERLOCK) {
            self.forbid(
                op,
                |stage| stage.model == Model::Fragment && !stage.has_interlock,
                "needs one of the interlock modes",
            );
        }
        if survey.globals.iter().any(|global| global.class == StorageClass::HitAttributeKHR) {
            for store in
                survey.all::<Store>().filter(|it| survey.class_of(it.ptr(ir)) == Some(StorageClass::HitAttributeKHR))
            {
                let only_reads = |stage: Stage| self.is(stage.model, READS_HIT_ATTRIBUTES);
                self.forbid(store.id(), only_reads, "writes hit attributes, which only an intersection shader may do");
            }
        }
    }

    fn check_model_of(&self, op: Op, requirement: Requirement) {
        let is_barred = |stage: Stage| !requirement.execution_models().any(|model| model == stage.model);
        if requirement.execution_models().next().is_some()
            && let Some(entry) = self.entry_reaching(op, is_barred)
        {
            let models = either(requirement.execution_models().map(|model| format!("{model:?}")));
            self.fault(op, format!("{requirement} is only for {models}, but {} reaches it", self.entry_name(entry.op)));
        }
    }

    /// Reports `op` if an entry point of a barred stage reaches it. `reason` follows the op's name.
    pub(super) fn forbid(&self, op: Op, is_barred: impl Fn(Stage) -> bool, reason: &str) {
        if let Some(entry) = self.entry_reaching(op, is_barred) {
            self.fault(op, format!("{} {reason}, but {} reaches it", self.op_name(op), self.entry_name(entry.op)));
        }
    }

    fn entry_reaching(&self, op: Op, is_wanted: impl Fn(Stage) -> bool) -> Option<&Entry> {
        self.entries.reaching(self.survey.function_around(op)?).find(|entry| is_wanted(entry.stage))
    }
}
