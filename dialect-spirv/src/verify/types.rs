//! Rules for types and constants that depend on decorations or on the rest of the module.

use opsmith_ir::{Op, Signedness, Trait, Type, TypeData};
use opsmith_lean::{Collection, LeanSet};

use super::Checker;
use super::entry_points::Entry;
use crate::Version;
use crate::attrs::{NullAttr, UndefAttr};
use crate::enums::{Capability, DecorationKind as Kind, Dim, Scope, StorageClass};
use crate::layout::{array_element, storage_of};
use crate::target::survey::Facts;
use crate::type_model::Parts;
use crate::types::{CooperativeMatrixKHRType, ImageType, SampledImageType, StructType};

const WITHOUT_NULL: [Trait; 3] = [Trait::named("Handle"), Trait::named("Unsized"), Trait::named("HasNoNull")];

impl Checker<'_> {
    pub(super) fn check_types(&self) {
        let (ir, survey) = (self.ir, self.survey);
        let (is_kernel, mut has_no_null) = (self.features.has(Capability::Kernel), LeanSet::new());
        for &(ty, user) in &survey.types {
            let fault = |what: &str| self.type_fault(ty, user, format!("{} {what}", self.type_name(ty)));
            if ir.cast_type::<StructType>(ty).is_some() {
                self.check_struct(ty, user);
            } else if array_element(ir, ty).is_some_and(|element| survey.block_kind(element).is_some()) {
                if survey.type_marks(ty).stride().is_some() {
                    fault("is an array of blocks, which are not in one piece of memory, so it cannot have ArrayStride");
                }
            } else if is_kernel && matches!(ir.type_data(ty), TypeData::Int { signedness: Signedness::Signed, .. }) {
                fault("is signed, but with the capability Kernel no integer type is");
            } else if self.is_shared_by_workgroup(ty) {
                let lacks_size = |entry: &&Entry| self.workgroup_size(entry).is_none();
                if let Some(entry) = self.entries.list.iter().find(lacks_size) {
                    fault(&format!("has Workgroup scope, so {} needs a workgroup size", self.entry_name(entry.op)));
                }
            } else if self.version() >= Version(1, 6) && self.is_sampled_buffer(ty) {
                fault("samples a buffer, which SPIR-V 1.6 does not allow");
            }
            let is_address = storage_of(ir, ty) == Some(StorageClass::PhysicalStorageBuffer);
            let is_unfit = match (ir.cast_type::<crate::types::TensorARMType>(ty), ir.type_descriptor(ty)) {
                (Some(tensor), _) => tensor.shape(ir).is_none(),
                (_, Some(kind)) => is_address || WITHOUT_NULL.iter().any(|&mark| kind.has(mark)),
                _ => matches!(ir.type_data(ty), TypeData::Function { .. }),
            };
            if is_unfit || survey.parts(ty).any(|part| has_no_null.contains(&part)) {
                has_no_null.insert(ty);
            }
        }
        self.check_nulls(&has_no_null);
    }

    /// Finds each null of a type that has none, whole or as a part, in an interned constant or in an op that spells one.
    fn check_nulls(&self, has_no_null: &LeanSet<Type>) {
        let (ir, survey) = (self.ir, self.survey);
        let spelled = survey.with_trait(Trait::ConstantLike).filter_map(|op| Some((ir.result(op)?, op)));
        let (mut pending, mut seen) = (Vec::new(), LeanSet::new());
        for (constant, user) in survey.constants.iter().copied().chain(spelled) {
            pending.add_all(ir.constant_of(constant).map(|held| (held, ir.value_type(constant))));
            while let Some((held, ty)) = pending.pop() {
                let is_unfit = has_no_null.contains(&ty) || ir.cast_type::<crate::types::VoidType>(ty).is_some();
                if !is_unfit || !seen.insert((held, ty)) {
                    continue;
                }
                if ir.cast_attr::<NullAttr>(held).is_some() {
                    self.fault(user, format!("{} has no null value", self.type_name(ty)));
                }
                if ir.cast_attr::<UndefAttr>(held).is_some() && !has_no_null.contains(&ty) {
                    self.fault(user, "an undefined value cannot be void");
                }
                let (parts, items) = (Parts::of(ir, ty), ir.parts_of(held));
                for (index, item) in items.into_iter().enumerate() {
                    if let Some(parts) = parts
                        && let Some(part) = parts.get(index as u64)
                    {
                        pending.push((item, part));
                    }
                }
            }
        }
    }

    fn check_struct(&self, ty: Type, user: Op) {
        let survey = self.survey;
        let fault = |what: &str| self.type_fault(ty, user, format!("{} {what}", self.type_name(ty)));
        let is_built_in = |ty, position| survey.member_marks(ty, position).has(Kind::BuiltIn);
        if survey.facts(ty).has_any(Facts::BUILT_IN) {
            let plain = survey.members(ty).find(|&(position, _)| !is_built_in(ty, position));
            let nests = |&(_, member): &(usize, Type)| survey.members(member).len() > 0 && is_built_in(member, 0);
            if survey.members(ty).any(|member| nests(&member)) {
                fault("holds a struct of built-ins, which cannot be a member of another");
            } else if let Some((position, _)) = plain.filter(|_| survey.members(ty).any(|(at, _)| is_built_in(ty, at)))
            {
                let member = self.member_name(ty, position);
                self.type_fault(ty, user, format!("{member} must be a built-in, since other members are"));
            }
        }
        let holds_block = survey.parts(ty).any(|member| survey.facts(member).has_any(Facts::BLOCK));
        if holds_block && survey.block_kind(ty).is_some() {
            fault("is a block, so it cannot hold another Block or BufferBlock");
        }
    }

    fn is_shared_by_workgroup(&self, ty: Type) -> bool {
        let scope = self.ir.cast_type::<CooperativeMatrixKHRType>(ty).map(|matrix| matrix.scope(self.ir));
        scope.and_then(|scope| self.ir.constant_bits(scope)) == Some(Scope::Workgroup.value().into())
    }

    fn is_sampled_buffer(&self, ty: Type) -> bool {
        let image = self.ir.cast_type::<SampledImageType>(ty).map(|sampled| sampled.image_type(self.ir));
        image
            .and_then(|image| self.ir.cast_type::<ImageType>(image))
            .is_some_and(|image| image.dim(self.ir) == Dim::Buffer)
    }
}
