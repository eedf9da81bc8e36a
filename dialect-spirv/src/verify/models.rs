//! Which ops and storage classes the code of each execution model may reach.

use opsmith_ir::__private::Checked;
use opsmith_ir::{Op, Trait, View};

use super::entry_points::{Entry, GROUPS_DERIVATIVES, Stage};
use super::{Checker, HAS_WORKGROUPS};
use crate::Requirement;
use crate::enums::{ExecutionModel as Model, StorageClass};
use crate::ops::Store;
use crate::target::either;
use crate::target::needs::cases;
use crate::target::survey::Facts;

const NEEDS_INTERLOCK: Trait = Trait::named("NeedsInterlock");
const READS_HIT_ATTRIBUTES: Trait = Trait::named("ReadsHitAttributes");

impl Checker<'_> {
    pub(super) fn check_models(&self) {
        let (ir, survey, registry) = (self.ir, self.survey, self.ir.registry());
        for ops in survey.kinds() {
            let descriptor = ir.descriptor(ops[0]);
            let Some(own) = Requirement::of_descriptor(descriptor) else { continue };
            if !own.availability.models.is_empty() || own.availability.needs.iter().any(|it| !it.models.is_empty()) {
                for &op in ops {
                    for it in cases(ir, descriptor, Checked::Op(op)).chain([own]) {
                        self.check_model_of(op, it);
                    }
                }
            }
        }
        for &(global, user) in survey.functions.iter().flat_map(|function| &function.globals) {
            for needs in Requirement::of_enumerant(registry, survey.globals[global].class) {
                self.check_model_of(user, needs);
            }
        }
        for scope in &self.scopes {
            let needs = scope.known.into_iter().flat_map(|known| Requirement::of_enumerant(registry, known));
            for it in needs {
                self.check_model_of(scope.op, it);
            }
        }
        self.check_modes_for_ops();
    }

    /// What ops ask of an entry point beyond its model.
    fn check_modes_for_ops(&self) {
        let (ir, survey) = (self.ir, self.survey);
        // Like spirv-val, this lets plain derivatives go without a grouping in a module that can have none.
        let can_group = self.has_capability_that(GROUPS_DERIVATIVES);
        let samples =
            |&op: &Op| can_group || ir.operands(op).iter().any(|&it| survey.facts_of(it).has_any(Facts::HANDLE));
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
                self.forbid_as(
                    standalone!("HitAttributeKHR-04703"),
                    store.id(),
                    only_reads,
                    "writes hit attributes, which only an intersection shader may do",
                );
            }
        }
    }

    fn check_model_of(&self, op: Op, requirement: Requirement) {
        let is_barred = |stage: Stage| !requirement.execution_models().any(|model| model == stage.model);
        if requirement.execution_models().next().is_some()
            && let Some(entry) = self.entry_reaching(op, &is_barred)
        {
            let models = either(requirement.execution_models().map(|model| format!("{model:?}")));
            let message = format!("{requirement} is only for {models}, but {} reaches it", self.entry_name(entry.op));
            self.report(op, self.breach(requirement.vuid("models"), message));
        }
    }

    /// Reports `op` if an entry point of a barred stage reaches it. `reason` follows the op's name.
    pub(super) fn forbid(&self, op: Op, is_barred: impl Fn(Stage) -> bool, reason: &str) {
        self.forbid_as(None, op, is_barred, reason);
    }

    /// The same, for a rule that Vulkan calls `vuid`.
    pub(super) fn forbid_as(
        &self,
        vuid: impl Into<Option<&'static str>>,
        op: Op,
        is_barred: impl Fn(Stage) -> bool,
        reason: &str,
    ) {
        if let Some(entry) = self.entry_reaching(op, &is_barred) {
            let message = format!("{} {reason}, but {} reaches it", self.op_name(op), self.entry_name(entry.op));
            self.report(op, self.breach(vuid, message));
        }
    }

    fn entry_reaching(&self, op: Op, is_wanted: &dyn Fn(Stage) -> bool) -> Option<&Entry> {
        self.entries.reaching(self.survey.function_around(op)?).find(|entry| is_wanted(entry.stage))
    }
}
