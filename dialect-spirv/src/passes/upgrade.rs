//! Rewrites what a later version of SPIR-V no longer allows, into what means the same there.

use opsmith_ir::parts::with_attrs;
use opsmith_ir::{Attr, Descriptor, Draft, Error, Ir, Op, Type, View};
use opsmith_lean::{Gather, LeanMap};

use super::substitute::{change_kind, substitute};
use crate::enums::{Decoration, DecorationKind, Dim, StorageClass};
use crate::ops::{
    self, AtomicCompareExchange, AtomicCompareExchangeWeak, Branch, BranchConditional, CopyObject, FOrdNotEqual,
    LessOrGreater, ModuleOp, SampledImage, Selection, SelectionMerge,
};
use crate::target::survey::Survey;
use crate::types::{ImageType, SampledImageType, StructType};
use crate::{Decorated, Decorations, Version, decoration, layout};

type Step = fn(&mut Ir, ModuleOp);

/// Each change, with the first version that needs it.
const STEPS: [(Version, Step); 5] = [
    (Version(1, 4), replace_buffer_blocks),
    (Version(1, 4), |ir, module| {
        rename(ir, module, AtomicCompareExchangeWeak::DESCRIPTOR, AtomicCompareExchange::DESCRIPTOR)
    }),
    (Version(1, 6), |ir, module| rename(ir, module, LessOrGreater::DESCRIPTOR, FOrdNotEqual::DESCRIPTOR)),
    (Version(1, 6), separate_branch_targets),
    (Version(1, 6), unwrap_sampled_buffers),
];

/// From this version on, Vulkan allows no offsets or strides in a function's or a private variable.
const PLAIN_VARIABLES: Version = Version(1, 5);

/// Brings code that was written for `oldest` or later up to `version`, but for the interfaces of its entry points.
pub(super) fn upgrade(ir: &mut Ir, module: ModuleOp, oldest: Version, version: Version) {
    STEPS.iter().filter(|&&(first, _)| oldest < first && first <= version).for_each(|(_, step)| step(ir, module));
}

/// The same for the rules that Vulkan adds.
pub(super) fn upgrade_for_vulkan(
    ir: &mut Ir,
    module: ModuleOp,
    oldest: Version,
    version: Version,
) -> Result<(), Error> {
    if oldest < PLAIN_VARIABLES && PLAIN_VARIABLES <= version {
        layout::clear_variables(ir, module)?;
    }
    Ok(())
}

fn ops_of_kind(ir: &Ir, module: ModuleOp, kind: &Descriptor) -> Vec<Op> {
    ir.walk(module).filter(|&op| ir.descriptor(op) == kind).collect()
}

fn rename(ir: &mut Ir, module: ModuleOp, old: &Descriptor, new: &'static Descriptor) {
    ops_of_kind(ir, module, old).into_iter().for_each(|op| change_kind(ir, op, new));
}

/// A `BufferBlock` in `Uniform` becomes a `Block` in `StorageBuffer`.
fn replace_buffer_blocks(ir: &mut Ir, module: ModuleOp) {
    let survey = Survey::new(ir, module);
    let is_old = |ty| ir.has(Decorated::Type(ty), DecorationKind::BufferBlock);
    let blocks: Vec<StructType> =
        survey.types.iter().filter(|it| is_old(it.0)).filter_map(|it| ir.cast_type(it.0)).collect();
    let uniforms = survey.globals.iter().filter(|global| global.class == StorageClass::Uniform);
    let buffers = uniforms.filter(|global| global.data.is_some_and(|data| is_old(survey.innermost(data))));
    let buffers = buffers.map(|global| global.value).collect();
    layout::move_variables(ir, buffers, StorageClass::StorageBuffer);
    let substitutes = blocks.into_iter().map(|old| (Type::from(old).into(), as_block(ir, old).into())).gather();
    substitute(ir, module, substitutes);
}

fn as_block(ir: &mut Ir, old: StructType) -> Type {
    let decorations = decoration::without(ir, old.decorations(ir), DecorationKind::BufferBlock);
    let decorations = decoration::with(ir, decorations, vec![Decoration::Block]);
    let (members, member_attrs) = (old.members(ir), old.member_attrs(ir));
    let plain = StructType::get(ir, &members, &member_attrs, decorations);
    with_attrs(ir, plain, ir.type_attrs(old.into()))
}

/// A conditional branch can no longer go to one block on both sides.
fn separate_branch_targets(ir: &mut Ir, module: ModuleOp) {
    for op in ops_of_kind(ir, module, BranchConditional::DESCRIPTOR) {
        let (&[target, other], Some(block)) = (ir.successors(op), ir.parent_block(op)) else { continue };
        let arguments = ir.successor_arguments(op, 0).to_vec();
        // Where the arguments differ, the binary has a block in between already.
        if target != other || arguments != ir.successor_arguments(op, 1) {
            continue;
        }
        let mut jump = Draft::new(Branch::DESCRIPTOR, ir.location(op));
        jump.add_successor(target, &arguments);
        let starts_region =
            ir.previous_block(block).is_none() && ir.parent_op(op).is_some_and(|it| ir.is::<Selection>(it));
        let is_header = starts_region || ir.ops(block).any(|op| ir.is::<SelectionMerge>(op));
        // A selection must keep its conditional branch, since what is inside may branch to its merge block.
        let Some(region) = ir.parent_region(block).filter(|_| is_header) else {
            ir.update_op(op, &jump);
            continue;
        };
        let (detour, jump, mut branch) = (ir.create_block(), ir.create_op(&jump), ir.draft_of(op));
        ir.move_block(detour, region, ir.next_block(block));
        ir.move_op(jump, detour, None);
        branch.clear_successors();
        branch.add_successor(target, &arguments);
        branch.add_successor(detour, &[]);
        ir.update_op(op, &branch);
    }
}

/// A buffer can no longer be paired with a sampler, which no op that reads a buffer ever used.
fn unwrap_sampled_buffers(ir: &mut Ir, module: ModuleOp) {
    let buffer_in = |ty: Type| {
        let image = ir.cast_type::<SampledImageType>(ty)?.image_type(ir);
        (ir.cast_type::<ImageType>(image)?.dim(ir) == Dim::Buffer).then(|| (Attr::from(ty), Attr::from(image)))
    };
    let buffers: LeanMap<Attr, Attr> = ir.types().filter_map(buffer_in).gather();
    let mut wrappers = ops_of_kind(ir, module, SampledImage::DESCRIPTOR);
    wrappers.extend(ops_of_kind(ir, module, ops::Image::DESCRIPTOR));
    for op in wrappers {
        if ir.results(op).iter().chain(ir.operands(op)).any(|&it| buffers.contains_key(&ir.value_type(it).into())) {
            change_kind(ir, op, CopyObject::DESCRIPTOR);
        }
    }
    substitute(ir, module, buffers);
}
