//! What it takes to declare a type.

use opsmith_ir::__private::Checked;
use opsmith_ir::parts::Walk;
use opsmith_ir::{Enumeration, FloatKind, Ir, Type, TypeData};

use super::{Finder, cases, enumerant_in, needs};
use crate::enums::{FPEncoding, StorageClass};
use crate::target::survey::Facts;
use crate::types::RuntimeArrayType;
use crate::{Client, Requirement};

/// Gives `found` what a module needs to declare `ty`, apart from its parts and its decorations.
pub(super) fn requirements(ir: &Ir, ty: Type, found: &mut dyn FnMut(Requirement)) {
    match ir.type_data(ty) {
        _ if ty == Type::BOOL => {}
        TypeData::Int { width: 32, .. } | TypeData::Float(FloatKind::F32) => {}
        TypeData::Int { width: 4, .. } => {
            found(needs!("a 4-bit integer": Int4TypeINTEL | ArbitraryPrecisionIntegersALTERA))
        }
        TypeData::Int { width: 8, .. } => found(needs!("an 8-bit integer":
            Int8 | StorageBuffer8BitAccess | StoragePushConstant8 | WorkgroupMemoryExplicitLayout8BitAccessKHR)),
        TypeData::Int { width: 16, .. } => found(needs!("a 16-bit integer":
            Int16 | StorageBuffer16BitAccess | StoragePushConstant16 | StorageInputOutput16
                | WorkgroupMemoryExplicitLayout16BitAccessKHR,
            waived_by(&["SPV_AMD_gpu_shader_int16"]))),
        TypeData::Int { width: 64, .. } => found(needs!("a 64-bit integer": Int64)),
        TypeData::Int { .. } => found(needs!("an integer of an unusual width": ArbitraryPrecisionIntegersALTERA)),
        TypeData::Float(FloatKind::F16) => found(needs!("a 16-bit float":
            Float16 | Float16Buffer | StorageBuffer16BitAccess | StoragePushConstant16 | StorageInputOutput16
                | WorkgroupMemoryExplicitLayout16BitAccessKHR,
            waived_by(&["SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"]))),
        TypeData::Float(FloatKind::F64) => found(needs!("a 64-bit float": Float64)),
        TypeData::Float(kind) => {
            let encoding = crate::binary::FLOATS.iter().find(|(known, _)| *known == kind).and_then(|&(_, it)| it);
            for encoding in encoding.map(FPEncoding::value).into_iter() {
                Requirement::of_number(ir.registry(), FPEncoding::DESCRIPTOR, encoding).for_each(&mut *found);
            }
        }
        TypeData::Vector { shape: [2..=4], .. } => {}
        TypeData::Vector { shape: [8 | 16], .. } => {
            found(needs!("a vector of 8 or 16 components": Vector16 | LongVectorEXT | VectorAnyINTEL));
        }
        TypeData::Vector { .. } => found(needs!("a vector of an unusual length": LongVectorEXT | VectorAnyINTEL)),
        TypeData::Dialect { descriptor, parameters, .. } => {
            let own = Requirement::of_descriptor(descriptor).into_iter();
            own.chain(cases(ir, descriptor, Checked::Type(ty))).for_each(&mut *found);
            for (of, value) in parameters.iter().flatten().filter_map(|&attr| enumerant_in(ir, attr)) {
                Requirement::of_number(ir.registry(), of, value).for_each(&mut *found);
            }
        }
        _ => {}
    }
}

/// `root` and every type that it mentions, each once.
pub(super) fn mentioned(ir: &Ir, root: Type) -> impl Iterator<Item = Type> {
    let mut walk = Walk::from_root(root);
    std::iter::from_fn(move || walk.next_type(ir))
}

impl Finder<'_> {
    /// What globals need for the way that they hold blocks and descriptors.
    pub(super) fn descriptor_arrays(&mut self) {
        use StorageClass as Class;
        for global in &self.survey.globals {
            let Some(data) = global.data else { continue };
            let is_descriptor = [Class::UniformConstant, Class::Uniform, Class::StorageBuffer].contains(&global.class);
            let is_heap = self.survey.marks(global.op).built_in().is_some();
            if is_descriptor && !is_heap && self.ir.cast_type::<RuntimeArrayType>(data).is_some() {
                let needs = needs!("a runtime array of descriptors": RuntimeDescriptorArray, enforced_in(Some(&[Client::Vulkan])));
                self.need(needs, global.op);
            }
            if global.class == Class::Workgroup && self.survey.facts(data).has_any(Facts::BLOCK) {
                self.advise(needs!("a block in workgroup memory": WorkgroupMemoryExplicitLayoutKHR), global.op);
            }
        }
    }
}
