//! What Vulkan asks of loads, stores and queries, by what their pointers lead to.

use opsmith_ir::{Op, Trait, Type, Value, View};
use opsmith_lean::LeanMap;

use crate::Allowance;
use crate::enums::{DecorationKind as Kind, StorageClass as Class};
use crate::ops::{CopyMemory, Load, Store};
use crate::target::survey::{Facts, Global, named_type};
use crate::type_model::storage_of;
use crate::verify::Checker;

impl Checker<'_> {
    pub(super) fn check_vulkan_accesses(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let stores_handles = self.env.grants(Allowance::BeforeHlslLegalization)
            || self.has_capability_that(Trait::named("AllowsHandlesInStructs"));
        for store in survey.all::<Store>() {
            let stored = survey.facts_of(store.value(ir));
            if let Some(global) = self.uniform_buffer_behind(store.ptr(ir)) {
                let what = format!("{} is a uniform buffer, which cannot be written", self.variable(global.op));
                self.vulkan_fault(store, standalone!("Uniform-06925"), what);
            } else if stored.has_any(Facts::HANDLE) && stored.has_any(Facts::DESCRIPTOR) && !stores_handles {
                let what = "an image, a sampler or another descriptor cannot be stored";
                self.vulkan_fault(store, standalone!("OpTypeImage-06924"), what);
            }
        }
        for op in survey.with_trait(Trait::named("TakesWholeBuffer")) {
            let (pointer, structure) = (ir.operands(op)[0], named_type(ir, op));
            let structure = structure.or_else(|| survey.pointee(ir.value_type(pointer)));
            if survey.class_of(pointer) == Some(Class::Uniform)
                && structure.and_then(|it| survey.block_kind(it)) == Some(Kind::Block)
            {
                let what = "the length of a runtime array in a uniform buffer is not known";
                self.vulkan_fault(op, standalone!("OpArrayLength-11805"), what);
            }
        }
        for query in survey.with_trait(Trait::named("QueriesImage")) {
            let load = ir.defined_by::<Load>(ir.operands(query)[0]);
            if load.is_some_and(|load| survey.class_of(load.ptr(ir)) == Some(Class::TileAttachmentQCOM)) {
                self.vulkan_fault(
                    query,
                    standalone!("TileAttachmentQCOM-10697"),
                    "a tile attachment cannot be queried",
                );
            }
        }
        if survey.any_type_has(Facts::ADDRESS) {
            self.check_alignments();
        }
    }

    fn uniform_buffer_behind(&self, pointer: Value) -> Option<Global> {
        let survey = self.survey;
        let block = |global: &Global| survey.block_kind(survey.without_arrays(global.data?));
        survey.class_of(pointer).filter(|&class| class == Class::Uniform)?;
        self.variable_behind(pointer).filter(|global| block(global) == Some(Kind::Block))
    }

    /// An access by address must promise at least the alignment of its widest scalar.
    fn check_alignments(&self) {
        let (ir, survey, mut widest) = (self.ir, self.survey, LeanMap::<Type, u32>::new());
        for &(ty, _) in &survey.types {
            let own = if storage_of(ir, ty).is_some() { Some(8) } else { ir.bit_width(ty).map(|bits| bits / 8) };
            let mut most = None;
            for part in survey.parts(ty) {
                most = most.max(Some(widest[&part]));
            }
            widest.insert(ty, most.or(own).unwrap_or(0));
        }
        let mut accesses = Vec::new();
        let mut add = |op: Op, pointer, data| {
            if let Some(data) = data
                && survey.facts_of(pointer).has_any(Facts::ADDRESS)
            {
                accesses.push((op, data));
            }
        };
        for load in survey.all::<Load>() {
            add(load.id(), load.ptr(ir), Some(ir.value_type(load.result(ir))));
        }
        for store in survey.all::<Store>() {
            add(store.id(), store.ptr(ir), Some(ir.value_type(store.value(ir))));
        }
        for copy in survey.all::<CopyMemory>() {
            add(copy.id(), copy.target(ir), survey.pointee(ir.value_type(copy.target(ir))));
        }
        for &(op, data) in &accesses {
            let needed = widest[&data];
            if let Some(given) = self.alignment_of(op).filter(|&given| given < needed.into()) {
                let what = format!("the access is aligned to {given}, but its widest scalar takes {needed} bytes");
                self.vulkan_fault(op, standalone!("PhysicalStorageBuffer64-06314"), what);
            }
        }
    }

    fn alignment_of(&self, access: Op) -> Option<u64> {
        crate::hooks::memory::alignment(self.ir, self.ir.property(access, 0), self.ir.property(access, 1))
    }
}
