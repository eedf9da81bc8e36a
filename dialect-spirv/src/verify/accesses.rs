//! Loads, stores, copies and access chains: the rules that depend on capabilities or on where a pointer comes from.

use opsmith_ir::{AttrData, Enumeration, Op, Trait, Value, View};
use opsmith_tables::Situation;

use super::memory::MAX_STEPS;
use super::{ACCESSES_MEMORY, Checker};
use crate::enums::{Capability, MemoryAccessKind};
use crate::hooks::types::constant_index;
use crate::ops::{BufferPointerEXT, CopyMemorySized, CopyObject};
use crate::target::survey::{Facts, Global, named_type};
use crate::{Limit, Requirement};

pub(super) const INDEXES_POINTEE: Trait = Trait::named("IndexesPointee");

impl Checker<'_> {
    pub(super) fn check_accesses(&self) {
        let (ir, survey) = (self.ir, self.survey);
        self.check_chains();
        self.check_non_private_accesses();
        for copy in survey.all::<CopyMemorySized>() {
            self.check_copy_size(copy);
        }
        for load in survey.giving(ACCESSES_MEMORY, Facts::RUNTIME_ARRAY) {
            if ir.result(load).is_some_and(|loaded| survey.facts_of(loaded).has_any(Facts::RUNTIME_ARRAY)) {
                self.fault(load, "a runtime array cannot be loaded whole");
            }
        }
        for op in survey.all::<BufferPointerEXT>() {
            let holds_buffers =
                |heap: Global| survey.built_ins_of(&heap).any(|it| self.is(it, Trait::named("HoldsBuffers")));
            if self.variable_behind(op.buffer(ir)).is_some_and(|heap| !holds_buffers(heap)) {
                self.fault(op, "the descriptor of a buffer must be in the variable that is ResourceHeapEXT");
            }
        }
    }

    /// The indices of an op that has the trait `IndexesPointee`.
    pub(super) fn indices_of(&self, chain: Op) -> &[Value] {
        self.ir.operand_field(chain, self.ir.descriptor(chain).operands().len() - 1)
    }

    fn check_chains(&self) {
        let (ir, survey, most) = (self.ir, self.survey, self.env.limit(Limit::AccessChainIndices));
        let is_logical = survey.is_logical();
        for op in survey.with_trait(INDEXES_POINTEE) {
            let indices = self.indices_of(op);
            if indices.len() > most {
                self.fault(op, format!("an access chain can have at most {most} indices"));
            }
            if let Some(position) = indices.iter().position(|&index| constant_index(ir, index).is_some_and(|it| it < 0))
                && is_logical
                && survey.facts_of(ir.operands(op)[0]).has_any(Facts::POINTER)
            {
                self.fault(op, format!("index {position} cannot be negative, under logical addressing"));
            }
            let Some(named) = named_type(ir, op) else { continue };
            let original = |&pointer: &Value| Some(ir.operands(ir.defined_by::<CopyObject>(pointer)?.id())[0]);
            let mut copies = std::iter::successors(self.base_of(op), original).take(MAX_STEPS);
            if let Some(Global { op: variable, data: Some(data), .. }) = copies.find_map(|it| survey.global(it))
                && data != named
                && (self.is_block_array(data) || self.is_block_array(named))
            {
                let (variable, named) = (self.variable(variable), self.type_name(named));
                self.fault(
                    op,
                    format!("{variable} cannot be taken as {named}, since one of the two is an array of blocks"),
                );
            }
        }
    }

    fn check_non_private_accesses(&self) {
        let (ir, survey, of) = (self.ir, self.survey, MemoryAccessKind::DESCRIPTOR);
        let bit = MemoryAccessKind::NonPrivatePointer.value();
        if !survey.enumerants.iter().any(|&(own, value, _)| own == of && value & bit != 0) {
            return;
        }
        for op in survey.with_trait(ACCESSES_MEMORY) {
            let mut masks = Vec::new();
            for attr in ir.properties(op).flatten() {
                if let AttrData::Enum { descriptor, value } = ir.attr_data(attr)
                    && descriptor == of
                {
                    masks.push(value);
                }
            }
            // Only a copy goes through two pointers, and then a lone mask speaks of both.
            let pointers = ir.operands(op).iter().take(if ir.is::<crate::ops::Store>(op) { 1 } else { 2 });
            for (position, class) in pointers.filter_map(|&pointer| survey.class_of(pointer)).enumerate() {
                let mask = masks.get(position).or(masks.first());
                if mask.is_some_and(|mask| mask & bit != 0) && !self.is(class, Trait::named("Shareable")) {
                    self.fault(op, format!("NonPrivatePointer needs shared memory, not the storage class {class:?}"));
                }
            }
        }
    }

    /// A shader copies whole words, unless it can store narrower numbers at both ends.
    fn check_copy_size(&self, copy: CopyMemorySized) {
        let ir = self.ir;
        let Some(size) = constant_index(ir, copy.size(ir)) else { return };
        let can_store = |pointer: Value, situation| {
            let needs =
                self.survey.class_of(pointer).and_then(|it| Requirement::of_class_in(ir.registry(), it, situation));
            needs.is_some_and(|needs| needs.has_capability(&self.features))
        };
        let unit_at =
            |pointer| match [can_store(pointer, Situation::Stored8Bits), can_store(pointer, Situation::Stored16Bits)] {
                [true, _] => 1,
                [_, true] => 2,
                _ => 4,
            };
        let unit = unit_at(copy.target(ir)).max(unit_at(copy.source(ir)));
        if size == 0 {
            self.fault(copy, "the size must be positive");
        } else if size % unit != 0 && self.features.has(Capability::Shader) {
            let message =
                format!("the size must be a multiple of {unit}, as no narrower number can be stored at both ends");
            self.report(copy, self.breach("VUID-RuntimeSpirv-Size-11165", message));
        }
    }
}
