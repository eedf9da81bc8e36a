//! The scopes and memory semantics that Vulkan has.

use opsmith_ir::Trait;
use rustc_hash::FxHashSet;

use crate::Version;
use crate::enums::{ExecutionModel as Model, MemoryModel, MemorySemantics as Semantics, Scope};
use crate::target::scopes::{self, ScopeUse};
use crate::verify::Checker;
use crate::verify::entry_points::Stage;

const COOPERATES: Trait = Trait::named("Cooperates");
const MEMORY_ORDER: Trait = Trait::named("MemoryOrder");
const KIND_OF_MEMORY: Trait = Trait::named("KindOfMemory");
const BRINGS_SUBGROUPS: Trait = Trait::named("BringsSubgroups");

impl Checker<'_> {
    pub(super) fn check_vulkan_scopes(&self) {
        let mut private = FxHashSet::default();
        for ScopeUse { op, known, is_memory, is_execution, .. } in scopes::all(self.survey) {
            let fault = |what: &str| self.fault(op, format!("in Vulkan, {} {what}", self.op_name(op)));
            match known {
                Some(Scope::Subgroup) if is_memory && !self.has_subgroups() => {
                    fault("needs Vulkan 1.1 for its Subgroup memory scope")
                }
                Some(Scope::Workgroup) if is_memory || is_execution => {
                    let runs_alone = |stage: Stage| !self.is(stage.model, COOPERATES);
                    self.forbid(op, runs_alone, "has Workgroup scope, which needs a model that has workgroups");
                    if is_memory && self.survey.module.memory_model(self.ir) != MemoryModel::Vulkan {
                        let reason =
                            "has Workgroup memory scope, which in a tessellation shader needs the Vulkan memory model";
                        self.forbid(op, |stage| stage.model == Model::TessellationControl, reason);
                    }
                }
                Some(Scope::Invocation) if is_memory => drop(private.insert(op)),
                Some(scope) if is_execution && scope != Scope::Subgroup => {
                    fault("must have the execution scope Workgroup or Subgroup")
                }
                _ => {}
            }
        }
        for (op, bits) in scopes::semantics(self.survey).filter_map(|(op, _, bits)| Some((op, bits?))) {
            let those_with = |wanted| self.those_with::<Semantics>(wanted);
            let what = match (self.is(bits, MEMORY_ORDER), self.is(bits, KIND_OF_MEMORY)) {
                _ if bits.contains(Semantics::SequentiallyConsistent) => continue,
                (true, false) => format!("name a memory order, so they must name {}", those_with(KIND_OF_MEMORY)),
                (false, true) => format!("name a kind of memory, so they must name {}", those_with(MEMORY_ORDER)),
                (true, true) if private.contains(&op) => {
                    "must be relaxed, since the memory scope is Invocation".to_owned()
                }
                _ => continue,
            };
            self.fault(op, format!("in Vulkan, the memory semantics of {} {what}", self.op_name(op)));
        }
    }

    fn has_subgroups(&self) -> bool {
        self.env.client_version >= Version(1, 1) || self.has_capability_that(BRINGS_SUBGROUPS)
    }
}
