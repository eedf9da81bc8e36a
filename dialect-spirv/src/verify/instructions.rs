//! Rules for single ops that depend on the module's version and capabilities, or on where their results go.

use opsmith_ir::{Enumeration, Op, Trait, TypeData, Value, View};
use opsmith_lean::{Gather, LeanMap};

use super::Checker;
use super::choices::contradictions;
use crate::Version;
use crate::enums::{Capability, LoopControlKind, MemoryModel, MemorySemantics, Scope};
use crate::ops::{BranchConditional, Loop, LoopMerge, SampledImage, Source, SourceContinued};
use crate::target::scopes;
use crate::target::survey::is_extended;

impl Checker<'_> {
    pub(super) fn check_instructions(&self) {
        let (ir, survey) = (self.ir, self.survey);
        self.check_scopes();
        self.check_controls();
        self.check_sampled_images();
        self.check_families();
        for branch in survey.all::<BranchConditional>() {
            if branch.true_target(ir) != branch.false_target(ir) {
                continue;
            }
            if ir.successor_arguments(branch.id(), 0) != ir.successor_arguments(branch.id(), 1) {
                continue;
            } else if self.version() >= Version(1, 6) {
                self.fault(branch, "from SPIR-V 1.6 on, the two targets of a conditional branch must differ");
            } else {
                let reason = "has the same target twice, which maximal reconvergence does not allow";
                self.forbid(branch.id(), |stage| stage.reconverges, reason);
            }
        }
        for rest in survey.all::<SourceContinued>() {
            if !ir.previous_op(rest.id()).is_some_and(|op| ir.is::<Source>(op) || ir.is::<SourceContinued>(op)) {
                self.fault(rest, "'spirv.SourceContinued' must follow the source that it continues");
            }
        }
    }

    fn check_scopes(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let may_specialize = self.has_capability_that(Trait::named("SpecializesScopes"));
        let check_constant = |op: Op, value, noun: &str| {
            let is_fixed = ir.constant_of(value).is_some() || (may_specialize && ir.is_constant(value));
            if (!is_fixed || self.is_undefined(value)) && self.features.has(Capability::Shader) {
                self.fault(
                    op,
                    format!("in a shader, {} of {} must be a constant", self.named(noun, value), self.op_name(op)),
                );
            }
        };
        for scope in &self.scopes {
            check_constant(scope.op, scope.value, "the scope");
            if !self.is_word(scope.value) {
                self.fault(scope.op, format!("the scope of {} must be a 32-bit integer", self.op_name(scope.op)));
            } else if let Some(unknown) =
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
            let syncs = |bits: &MemorySemantics| {
                bits.contains(MemorySemantics::MakeAvailable) || bits.contains(MemorySemantics::MakeVisible)
            };
            if bits.filter(syncs).is_some_and(|bits| !self.is(bits, Trait::named("NamesMemory"))) {
                self.fault(op, "semantics with MakeAvailable or MakeVisible must name a kind of memory");
            }
        }
    }

    /// Whether `value` is a 32-bit integer.
    pub(super) fn is_word(&self, value: Value) -> bool {
        matches!(self.ir.type_data(self.ir.value_type(value)), TypeData::Int { width: 32, .. })
    }

    /// Hints that contradict each other.
    fn check_controls(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let mut loops = Vec::new();
        for op in survey.all::<LoopMerge>() {
            loops.push((op.id(), op.loop_control(ir)));
        }
        for op in survey.all::<Loop>() {
            loops.push((op.id(), op.loop_control(ir)));
        }
        for (op, control) in loops {
            let bits = || ir.registry().enumerants_in(LoopControlKind::DESCRIPTOR, control.kind().value());
            let mut given = control.parameters();
            for bit in bits() {
                for _ in bit.parameters() {
                    if let Some(parameter) = given.next()
                        && bit.has(Trait::named("TakesPositive"))
                        && parameter.number() == Some(0)
                    {
                        self.fault(op, format!("a loop's {} cannot be zero", bit.name()));
                    }
                }
            }
            for [first, second] in contradictions(bits()) {
                self.fault(op, format!("a loop cannot have both {first} and {second}"));
            }
        }
    }

    /// An image and a sampler are joined only for the ops in the same block that sample them.
    fn check_sampled_images(&self) {
        let ir = self.ir;
        let blocks: LeanMap<_, _> =
            self.survey.all::<SampledImage>().map(|op| (op.result(ir), ir.parent_block(op.id()))).gather();
        for op in self.survey.of_kinds(&|_| !blocks.is_empty()) {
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
