//! What each storage class may hold in Vulkan, and which stages may use it.

use opsmith_ir::{Op, Trait, Type, Value, View};

use crate::Version;
use crate::attrs::NullAttr;
use crate::enums::{Capability, DecorationKind as Kind, StorageClass as Class};
use crate::layout::array_element;
use crate::ops::{Store, Variable};
use crate::target::survey::{Facts, Global};
use crate::types::{RuntimeArrayType, StructType};
use crate::verify::entry_points::Stage;
use crate::verify::{Checker, HAS_WORKGROUPS};

const HAS_NO_OUTPUTS: Trait = Trait::named("HasNoOutputs");
const HOLDS_RUNTIME_ARRAYS: Trait = Trait::named("HoldsRuntimeArrays");
const SUPPLIED_BY_VULKAN: Trait = Trait::named("SuppliedByVulkan");
const ALLOWS_HANDLES_IN_STRUCTS: Trait = Trait::named("AllowsHandlesInStructs");

/// How many access chains and copies are followed back from a pointer to its variable.
const MAX_STEPS: usize = 256;

impl Checker<'_> {
    pub(super) fn check_storage(&self) {
        let (ir, survey) = (self.ir, self.survey);
        survey.types.iter().for_each(|&(ty, user)| self.check_aggregate(ty, user));
        for global in &survey.globals {
            self.check_initializer(global);
            global.data.into_iter().for_each(|data| self.check_contents(global.op, global.class, data));
        }
        for local in survey.all::<Variable>() {
            let data = survey.pointee(ir.value_type(local.result(ir)));
            data.into_iter().for_each(|data| self.check_contents(local.id(), Class::Function, data));
        }
        for &(global, user) in survey.functions.iter().flat_map(|function| &function.globals) {
            match survey.globals[global].class {
                Class::Output => self.forbid(
                    user,
                    |stage| self.is(stage.model, HAS_NO_OUTPUTS),
                    "uses an output, which needs a graphics stage",
                ),
                Class::Workgroup => {
                    let runs_alone = |stage: Stage| !self.is(stage.model, HAS_WORKGROUPS);
                    self.forbid(user, runs_alone, "uses workgroup memory, which needs a model that has workgroups");
                }
                _ => {}
            }
        }
        for store in survey.all::<Store>().filter(|store| survey.class_of(store.ptr(ir)) == Some(Class::Uniform)) {
            let block = |global: &Global| survey.block_kind(survey.without_arrays(global.data?));
            if let Some(global) =
                self.variable_behind(store.ptr(ir)).filter(|global| block(global) == Some(Kind::Block))
            {
                self.fault(
                    store,
                    format!("in Vulkan, {} is a uniform buffer, which cannot be written", self.variable(global.op)),
                );
            }
        }
    }

    fn check_aggregate(&self, ty: Type, user: Op) {
        let (ir, survey) = (self.ir, self.survey);
        let fault = |what: &str| self.type_fault(ty, user, format!("in Vulkan, {} {what}", self.type_name(ty)));
        let is_unbounded = |ty| ir.cast_type::<RuntimeArrayType>(ty).is_some();
        if array_element(ir, ty).is_some_and(is_unbounded) {
            fault("cannot have runtime arrays as its elements");
        }
        if ir.cast_type::<StructType>(ty).is_none() {
            return;
        }
        if let Some((position, _)) = survey.members(ty).find(|&(_, member)| is_unbounded(member)) {
            if position + 1 < survey.members(ty).len() {
                fault("can have a runtime array only as its last member");
            } else if survey.block_kind(ty).is_none() {
                fault("ends in a runtime array, so it must be a Block or a BufferBlock");
            }
        }
        if survey.facts(ty).has_any(Facts::HANDLE) && !self.has_capability_that(ALLOWS_HANDLES_IN_STRUCTS) {
            fault("cannot hold an image, a sampler or another handle");
        }
    }

    fn check_initializer(&self, global: &Global) {
        let ir = self.ir;
        let Some(&initializer) = ir.operands(global.op).first() else { return };
        let is_null = ir.constant_of(initializer).is_some_and(|held| ir.cast_attr::<NullAttr>(held).is_some());
        let what = match global.class {
            Class::Workgroup if !is_null => "is in workgroup memory, so only null can be its initializer",
            class if self.is(class, SUPPLIED_BY_VULKAN) => {
                "is supplied by the client, so it cannot have an initializer"
            }
            _ => return,
        };
        self.fault(global.op, format!("in Vulkan, {} {what}", self.variable(global.op)));
    }

    fn check_contents(&self, variable: Op, class: Class, data: Type) {
        let facts = self.survey.facts(data);
        let fault = |what: &str| {
            self.fault(variable, format!("in Vulkan, {} is in {class:?}, so {what}", self.variable(variable)))
        };
        let has_no_layout = match class {
            Class::Function | Class::Private => self.version() > Version(1, 4),
            Class::Workgroup => {
                let is_block = self.survey.block_kind(self.survey.without_arrays(data)).is_some();
                !is_block || !self.features.has(Capability::WorkgroupMemoryExplicitLayoutKHR)
            }
            Class::UniformConstant => !self.features.has(Capability::DescriptorHeapEXT),
            _ => false,
        };
        if has_no_layout && facts.has_any(Facts::LAID_OUT | Facts::BLOCK) {
            fault("its type cannot have Block, Offset, ArrayStride or MatrixStride");
        }
        if facts.has_any(Facts::RUNTIME_ARRAY) && !self.is(class, HOLDS_RUNTIME_ARRAYS) {
            fault("it cannot hold a runtime array");
        }
    }

    /// The global that `pointer` points into, where access chains and copies lead straight to one.
    pub(super) fn variable_behind(&self, pointer: Value) -> Option<Global> {
        let base = |&pointer: &Value| self.base_of(self.ir.defining_op(pointer)?);
        std::iter::successors(Some(pointer), base).take(MAX_STEPS).find_map(|pointer| self.survey.global(pointer))
    }
}
