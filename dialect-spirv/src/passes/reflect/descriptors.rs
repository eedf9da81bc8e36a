//! The kind, the count and the access of a descriptor, by the table in Vulkan's "Shader Resource Interface".

use opsmith_ir::{Trait, Type};

use super::{Count, Descriptor, DescriptorKind as Kind, Variable};
use crate::enums::{DecorationKind, Dim, StorageClass};
use crate::target::survey::{Global, Survey};
use crate::types::{AccelerationStructureKHRType, ImageType, SampledImageType, SamplerType, TensorARMType};

const DESCRIPTOR: Trait = Trait::named("Descriptor");

/// The `sampled` parameter of an image that is used with no sampler.
const NO_SAMPLER: u32 = 2;

/// The kind of `global`, if it is a descriptor.
pub(super) fn kind_of(survey: &Survey<'_>, global: &Global) -> Option<Kind> {
    let (marks, element) = (survey.marks(global.op), global.data.map(|data| survey.innermost(data)));
    let is_buffer_block = element.and_then(|block| survey.block_kind(block)) == Some(DecorationKind::BufferBlock);
    let kind = match global.class {
        class if !survey.ir.registry().marks(class, DESCRIPTOR) => None,
        StorageClass::Uniform if !is_buffer_block => Some(Kind::UniformBuffer),
        StorageClass::Uniform | StorageClass::StorageBuffer => Some(Kind::StorageBuffer),
        _ => element.and_then(|handle| kind_of_handle(survey, handle)),
    };
    // The descriptor heaps are built-ins.
    let kind = kind.filter(|_| !marks.has(DecorationKind::BuiltIn));
    kind.or(marks.has(DecorationKind::Binding).then_some(Kind::Other))
}

fn kind_of_handle(survey: &Survey<'_>, ty: Type) -> Option<Kind> {
    let ir = survey.ir;
    let combined = ir.cast_type::<SampledImageType>(ty).map(|combined| combined.image_type(ir));
    let Some(image) = ir.cast_type::<ImageType>(combined.unwrap_or(ty)) else {
        let others = [
            (ir.cast_type::<SamplerType>(ty).is_some(), Kind::Sampler),
            (ir.cast_type::<AccelerationStructureKHRType>(ty).is_some(), Kind::AccelerationStructure),
            (ir.cast_type::<TensorARMType>(ty).is_some(), Kind::Tensor),
        ];
        return others.into_iter().find_map(|(is_it, kind)| is_it.then_some(kind));
    };
    Some(match (image.dim(ir), image.sampled(ir)) {
        (Dim::SubpassData, _) => Kind::InputAttachment,
        (Dim::Buffer, NO_SAMPLER) => Kind::StorageTexelBuffer,
        (Dim::Buffer, _) => Kind::UniformTexelBuffer,
        _ if combined.is_some() => Kind::CombinedImageSampler,
        (_, NO_SAMPLER) => Kind::StorageImage,
        _ => Kind::SampledImage,
    })
}

pub(super) fn describe(survey: &Survey<'_>, global: &Global, kind: Kind, variable: Variable) -> Descriptor {
    let (marks, element) = (survey.marks(global.op), global.data.map(|data| survey.innermost(data)));
    // Front ends put a buffer's qualifiers on each member of its block.
    let on_all_members = |block: Type, wanted| {
        let mut members = survey.members(block);
        members.len() > 0 && members.all(|(position, _)| survey.member_marks(block, position).has(wanted))
    };
    let has = |wanted| marks.has(wanted) || element.is_some_and(|block| on_all_members(block, wanted));
    let is_storage = matches!(
        kind,
        Kind::StorageImage | Kind::StorageTexelBuffer | Kind::StorageBuffer | Kind::Tensor | Kind::Other
    );
    let lengths = variable.field.ty.iter().flat_map(|ty| &ty.arrays).map(|array| array.length);
    Descriptor {
        set: marks.number(DecorationKind::DescriptorSet),
        binding: marks.number(DecorationKind::Binding),
        kind,
        count: lengths.reduce(product).unwrap_or(Count::fixed(1)),
        is_readable: !has(DecorationKind::NonReadable),
        is_writable: is_storage && !has(DecorationKind::NonWritable),
        input_attachment: marks.number(DecorationKind::InputAttachmentIndex),
        variable,
    }
}

fn product(outer: Count, inner: Count) -> Count {
    let value = outer.value.zip(inner.value).and_then(|(outer, inner)| outer.checked_mul(inner));
    Count { value, is_specializable: outer.is_specializable || inner.is_specializable, spec_id: None }
}
