//! Rules for single ops that depend on the module's version and capabilities, or on where their results go.

use opsmith_ir::{Enumeration, Op, Trait, View};
use rustc_hash::FxHashMap;

use super::Checker;
use super::choices::contradictions;
use crate::Version;
use crate::enums::{Capability, LoopControlKind, MemoryModel, MemorySemantics, Scope};
use crate::ops::{BranchConditional, Loop, LoopMerge, SampledImage, Switch};
use crate::target::scopes;
use crate::target::survey::is_extended;

// SPIR-V's universal limits.
const MAX_CASES: usize = 16_383;
const MAX_GLOBALS: usize = 65_535;

impl Checker<'_> {
    pub(super) fn check_instructions(&self) {
        let (ir, survey) = (self.ir, self.survey);
        self.check_scopes();
        self.check_controls();
        self.check_sampled_images();
        self.check_families();
        for branch in survey.all::<BranchConditional>().filter(|_| self.version() >= Version(1, 6)) {
            let has_same_arguments = ir.successor_arguments(branch.id(), 0) == ir.successor_arguments(branch.id(), 1);
            if branch.true_target(ir) == branch.false_target(ir) && has_same_arguments {
                self.fault(branch, "from SPIR-V 1.6 on, the two targets of a conditional branch must differ");
            }
        }
        for switch in survey.all::<Switch>().filter(|switch| switch.targets(ir).len() > MAX_CASES) {
            self.fault(switch, format!("a switch can have at most {MAX_CASES} cases"));
        }
        if let Some(global) = survey.globals.get(MAX_GLOBALS) {
            self.fault(global.op, format!("a module can have at most {MAX_GLOBALS} global variables"));
        }
    }

    fn check_scopes(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let may_specialize = self.has_capability_that(Trait::named("SpecializesScopes"));
        let check_constant = |op: Op, value, noun: &str| {
            let is_fixed = ir.constant_of(value).is_some() || (may_specialize && ir.is_constant(value));
            if !is_fixed && self.features.has(Capability::Shader) {
                self.fault(
                    op,
                    format!("in a shader, {} of {} must be a constant", self.named(noun, value), self.op_name(op)),
                );
            }
        };
        for scope in scopes::all(survey) {
            check_constant(scope.op, scope.value, "the scope");
            if let Some(unknown) =
                scope.known.filter(|&it| crate::Requirement::of_enumerant::<Scope>(ir.registry(), it).is_empty())
            {
                self.fault(scope.op, format!("{} is no scope", unknown.value()));
            }
        }
        let has_vulkan_model = survey.module.memory_model(ir) == MemoryModel::Vulkan;
        for (op, value, bits) in scopes::semantics(survey) {
            check_constant(op, value, "the memory semantics");
            if has_vulkan_model && bits.is_some_and(|bits| bits.contains(MemorySemantics::SequentiallyConsistent)) {
                self.fault(op, "the Vulkan memory model has no SequentiallyConsistent order");
            }
        }
    }

    /// Hints that contradict each other.
    fn check_controls(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let flat = survey.all::<LoopMerge>().map(|op| (op.id(), op.loop_control(ir).kind()));
        for (op, control) in flat.chain(survey.all::<Loop>().map(|op| (op.id(), op.loop_control(ir).kind()))) {
            let of = LoopControlKind::DESCRIPTOR;
            for [first, second] in
                contradictions(of.parts(control.value()).filter_map(|bit| ir.registry().enumerant(of, bit)))
            {
                self.fault(op, format!("a loop cannot have both {first} and {second}"));
            }
        }
    }

    /// An image and a sampler are joined only for the ops in the same block that sample them.
    fn check_sampled_images(&self) {
        let ir = self.ir;
        let blocks: FxHashMap<_, _> =
            self.survey.all::<SampledImage>().map(|op| (op.result(ir), ir.parent_block(op.id()))).collect();
        for &op in self.survey.kinds().filter(|_| !blocks.is_empty()).flatten() {
            for (position, operand) in ir.operands(op).iter().enumerate() {
                let is_passed_on = position >= ir.field_operands(op).len() || ir.is::<crate::ops::Select>(op);
                if blocks.get(operand).is_some_and(|&block| block != ir.parent_block(op) || is_passed_on)
                    && !is_extended(ir, op)
                {
                    let subject = self.named("the sampled image", *operand);
                    self.fault(op, format!("{subject} must be used directly, in the block that makes it"));
                }
            }
        }
    }
}
