//! The scopes and memory semantics that Vulkan has.

use opsmith_ir::Trait;
use opsmith_lean::LeanSet;

use crate::Version;
use crate::enums::{ExecutionModel as Model, MemoryModel, MemorySemantics as Semantics, Scope};
use crate::ops::ControlBarrier;
use crate::target::scopes::{self, ScopeUse};
use crate::verify::Checker;
use crate::verify::entry_points::Stage;

const COOPERATES: Trait = Trait::named("Cooperates");
const MEMORY_ORDER: Trait = Trait::named("MemoryOrder");
const KIND_OF_MEMORY: Trait = Trait::named("KindOfMemory");
const BRINGS_SUBGROUPS: Trait = Trait::named("BringsSubgroups");

impl Checker<'_> {
    pub(super) fn check_vulkan_scopes(&self) {
        let mut private = LeanSet::new();
        for &ScopeUse { op, known, is_memory, is_execution, .. } in &self.scopes {
            let fault =
                |vuid: &'static str, what: &str| self.vulkan_fault(op, vuid, format!("{} {what}", self.op_name(op)));
            match known {
                Some(Scope::Subgroup) if is_memory && !self.has_subgroups() => {
                    fault(standalone!("SubgroupVoteKHR-07951"), "needs Vulkan 1.1 for its Subgroup memory scope");
                }
                Some(Scope::Workgroup) if is_memory || is_execution => {
                    let runs_alone = |stage: Stage| !self.is(stage.model, COOPERATES);
                    let vuid = match is_memory {
                        true => standalone!("None-07321"),
                        false if self.ir.is::<ControlBarrier>(op) => standalone!("OpControlBarrier-04682"),
                        false => standalone!("None-04637"),
                    };
                    self.forbid_as(
                        vuid,
                        op,
                        runs_alone,
                        "has Workgroup scope, which needs a model that has workgroups",
                    );
                    if is_memory && self.survey.module.memory_model(self.ir) != MemoryModel::Vulkan {
                        let reason =
                            "has Workgroup memory scope, which in a tessellation shader needs the Vulkan memory model";
                        let is_control = |stage: Stage| stage.model == Model::TessellationControl;
                        self.forbid_as(standalone!("ExecutionModel-07320"), op, is_control, reason);
                    }
                }
                Some(Scope::Invocation) if is_memory => drop(private.insert(op)),
                Some(scope) if is_execution && scope != Scope::Subgroup => {
                    fault(standalone!("None-04636"), "must have the execution scope Workgroup or Subgroup");
                }
                _ => {}
            }
        }
        for (op, bits) in scopes::semantics(self.survey).filter_map(|(op, _, bits)| Some((op, bits?))) {
            let lacking = |named: &str, wanted| {
                format!("name {named}, so they must name {}", self.those_with::<Semantics>(wanted))
            };
            let (vuid, what) = match (self.is(bits, MEMORY_ORDER), self.is(bits, KIND_OF_MEMORY)) {
                _ if bits.contains(Semantics::SequentiallyConsistent) => continue,
                (true, false) => (standalone!("MemorySemantics-10870"), lacking("a memory order", KIND_OF_MEMORY)),
                (false, true) => (standalone!("MemorySemantics-10871"), lacking("a kind of memory", MEMORY_ORDER)),
                (true, true) if private.contains(&op) => {
                    (standalone!("None-04641"), "must be relaxed, since the memory scope is Invocation".to_owned())
                }
                _ => continue,
            };
            self.vulkan_fault(op, vuid, format!("the memory semantics of {} {what}", self.op_name(op)));
        }
    }

    fn has_subgroups(&self) -> bool {
        self.env.client_version >= Version(1, 1) || self.has_capability_that(BRINGS_SUBGROUPS)
    }
}
