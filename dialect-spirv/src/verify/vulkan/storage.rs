//! What each storage class may hold in Vulkan, and which stages may use it.

use opsmith_ir::__private::Circumstance;
use opsmith_ir::{Op, Trait, Type};

use crate::attrs::NullAttr;
use crate::enums::{Capability, StorageClass as Class};
use crate::layout::array_element;
use crate::target::survey::{Facts, Global};
use crate::types::{RuntimeArrayType, StructType};
use crate::verify::entry_points::Stage;
use crate::verify::{Checker, HAS_WORKGROUPS, LAID_OUT};
use crate::{Allowance, Version};

const HAS_NO_OUTPUTS: Trait = Trait::named("HasNoOutputs");
const HOLDS_LONG_VECTORS: Trait = Trait::named("HoldsLongVectors");
const HOLDS_RUNTIME_ARRAYS: Trait = Trait::named("HoldsRuntimeArrays");
const SUPPLIED_BY_VULKAN: Trait = Trait::named("SuppliedByVulkan");

pub(super) const RUNTIME_ARRAYS: &str = standalone!("OpTypeRuntimeArray-04680");
pub(super) const EXPLICIT_LAYOUT: &str = standalone!("None-10684");

impl Checker<'_> {
    pub(super) fn check_storage(&self) {
        let survey = self.survey;
        for &(ty, user) in &survey.types {
            self.check_aggregate(ty, user);
        }
        for global in &survey.globals {
            self.check_initializer(global);
            self.check_contents(global);
            let element = Circumstance::Type(global.data.map(|data| survey.innermost(data)));
            if let Some(rule) = self.broken_rule(global.class, &[element]) {
                self.variable_fault(global.op, rule.code(), format!("is in {:?}: {}", global.class, rule.message()));
            }
        }
        for local in survey.locals() {
            self.check_contents(&local);
        }
        for &(global, user) in survey.functions.iter().flat_map(|function| &function.globals) {
            match survey.globals[global].class {
                Class::Output => {
                    let is_last = |stage: Stage| self.is(stage.model, HAS_NO_OUTPUTS);
                    self.forbid_as(
                        standalone!("None-04644"),
                        user,
                        is_last,
                        "uses an output, which needs a graphics stage",
                    );
                }
                Class::Workgroup => {
                    let runs_alone = |stage: Stage| !self.is(stage.model, HAS_WORKGROUPS);
                    let reason = "uses workgroup memory, which needs a model that has workgroups";
                    self.forbid_as(standalone!("None-04645"), user, runs_alone, reason);
                }
                _ => {}
            }
        }
    }

    fn check_aggregate(&self, ty: Type, user: Op) {
        let (ir, survey) = (self.ir, self.survey);
        let fault = |vuid: &'static str, what: &str| {
            self.vulkan_type_fault(ty, user, vuid, format!("{} {what}", self.type_name(ty)))
        };
        let is_unbounded = |ty| ir.cast_type::<RuntimeArrayType>(ty).is_some();
        if array_element(ir, ty).is_some_and(is_unbounded) {
            fault(RUNTIME_ARRAYS, "cannot have runtime arrays as its elements");
        }
        if ir.cast_type::<StructType>(ty).is_none() {
            return;
        }
        if let Some((position, _)) = survey.members(ty).find(|&(_, member)| is_unbounded(member)) {
            if position + 1 < survey.members(ty).len() {
                fault(RUNTIME_ARRAYS, "can have a runtime array only as its last member");
            } else if survey.block_kind(ty).is_none() {
                fault(RUNTIME_ARRAYS, "ends in a runtime array, so it must be a Block or a BufferBlock");
            }
        }
        if !survey.facts(ty).has_any(Facts::HANDLE)
            || self.env.grants(Allowance::BeforeHlslLegalization)
            || self.has_capability_that(Trait::named("AllowsHandlesInStructs"))
        {
            return;
        }
        if !self.has_capability_that(Trait::named("AllowsDescriptorsInStructs")) {
            fault(standalone!("None-04667"), "cannot hold an image, a sampler or another handle");
        } else if survey.facts(ty).has_any(Facts::JOINED) {
            fault(standalone!("DescriptorHeapEXT-11482"), "cannot hold a sampled image, which is no one descriptor");
        }
    }

    fn check_initializer(&self, global: &Global) {
        let ir = self.ir;
        let Some(&initializer) = ir.operands(global.op).first() else { return };
        let is_null = ir.constant_of(initializer).is_some_and(|held| ir.cast_attr::<NullAttr>(held).is_some());
        let (vuid, what) = match global.class {
            Class::Workgroup if !is_null => {
                (standalone!("OpVariable-04734"), "is in workgroup memory, so only null can be its initializer")
            }
            class if self.is(class, SUPPLIED_BY_VULKAN) => {
                (standalone!("OpVariable-04651"), "is supplied by the client, so it cannot have an initializer")
            }
            _ => return,
        };
        self.variable_fault(global.op, vuid, what);
    }

    fn check_contents(&self, variable: &Global) {
        let (Some(data), class) = (variable.data, variable.class) else { return };
        let facts = self.survey.facts(data);
        let fault = |vuid: &'static str, what: &str| {
            self.variable_fault(variable.op, vuid, format!("is in {class:?}, so {what}"))
        };
        let has_no_layout = || match class {
            Class::Function | Class::Private => self.version() > Version(1, 4),
            Class::Workgroup => {
                let is_block = self.survey.block_kind(data).is_some();
                !is_block || !self.features.has(Capability::WorkgroupMemoryExplicitLayoutKHR)
            }
            Class::UniformConstant => !self.is_heap(variable),
            _ => false,
        };
        if facts.has_any(Facts::LAID_OUT | Facts::BLOCK) && has_no_layout() {
            fault(EXPLICIT_LAYOUT, "its type cannot have Block, Offset, ArrayStride or MatrixStride");
        }
        let is_untyped = self.survey.pointee(self.ir.value_type(variable.value)).is_none();
        if class == Class::Workgroup && is_untyped && self.survey.block_kind(data).is_none() {
            fault(EXPLICIT_LAYOUT, "as an untyped variable it must hold a Block");
        }
        if facts.has_any(Facts::RUNTIME_ARRAY) && !self.is(class, HOLDS_RUNTIME_ARRAYS) {
            fault(RUNTIME_ARRAYS, "it cannot hold a runtime array");
        }
        if facts.has_any(Facts::LONG_VECTOR) && !self.is(class, HOLDS_LONG_VECTORS) {
            fault(standalone!("Type-12297"), "it cannot hold a vector of more than 4 components");
        }
        if facts.has_any(Facts::OPEN_VECTOR)
            && (self.is(class, LAID_OUT) || class == Class::Workgroup && facts.has_any(Facts::BLOCK))
        {
            fault(standalone!("Function-12294"), "it cannot hold a vector whose length can be specialized");
        }
    }
}
