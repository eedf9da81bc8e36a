//! The scopes and memory semantics that Vulkan has.

use rustc_hash::FxHashSet;

use crate::Version;
use crate::enums::{Capability, ExecutionModel as Model, MemoryModel, MemorySemantics as Semantics, Scope};
use crate::target::scopes::{self, ScopeUse};
use crate::verify::Checker;
use crate::verify::entry_points::Stage;
use crate::verify::models::WORKGROUP_MODELS;

const ORDERS: [Semantics; 3] = [Semantics::Acquire, Semantics::Release, Semantics::AcquireRelease];
const MEMORIES: [Semantics; 4] =
    [Semantics::UniformMemory, Semantics::WorkgroupMemory, Semantics::ImageMemory, Semantics::OutputMemory];

fn has_no_workgroup(stage: Stage) -> bool {
    !WORKGROUP_MODELS.contains(&stage.model) && stage.model != Model::TessellationControl
}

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
                    self.forbid(op, has_no_workgroup, "has Workgroup scope, which needs a model that has workgroups");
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
            let has_any = |wanted: &[Semantics]| wanted.iter().any(|&bit| bits.contains(bit));
            let what = match (has_any(&ORDERS), has_any(&MEMORIES)) {
                _ if bits.contains(Semantics::SequentiallyConsistent) => continue,
                (true, false) => {
                    "name a memory order, so they must name UniformMemory, WorkgroupMemory, ImageMemory or OutputMemory"
                }
                (false, true) => "name a kind of memory, so they must name Acquire, Release or AcquireRelease",
                (true, true) if private.contains(&op) => "must be relaxed, since the memory scope is Invocation",
                _ => continue,
            };
            self.fault(op, format!("in Vulkan, the memory semantics of {} {what}", self.op_name(op)));
        }
    }

    fn has_subgroups(&self) -> bool {
        let by_extension =
            [Capability::SubgroupBallotKHR, Capability::SubgroupVoteKHR, Capability::GroupNonUniformPartitionedEXT];
        self.env.client_version >= Version(1, 1)
            || by_extension.into_iter().any(|capability| self.features.has(capability))
    }
}
