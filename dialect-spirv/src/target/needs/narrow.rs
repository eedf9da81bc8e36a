//! 8- and 16-bit numbers. Some capabilities let a module only store and convert them, and others compute with them.

use opsmith_ir::{FloatKind, Ir, Op, Trait, Type, TypeData, View};

use super::{Finder, needs};
use crate::Requirement;
use crate::enums::{DecorationKind, MemoryModel, StorageClass};
use crate::layout::storage_of;
use crate::ops::{CopyMemory, Func, Variable};
use crate::target::survey::Facts;
use crate::type_model::Parts;
use crate::types::MatrixType;

const KINDS: [Facts; 3] = [Facts::INT8, Facts::INT16, Facts::FLOAT16];

/// What it takes to compute with one of [`KINDS`].
fn arithmetic(kind: Facts) -> Requirement {
    match kind {
        Facts::INT8 => needs!("computing with 8-bit integers": Int8),
        Facts::INT16 => needs!("computing with 16-bit integers": Int16, waived_by(&["SPV_AMD_gpu_shader_int16"])),
        _ => needs!("computing with 16-bit floats": Float16, waived_by(&["SPV_AMD_gpu_shader_half_float"])),
    }
}

/// What it takes to compute with `ty`, if it is a narrow scalar.
pub(super) fn arithmetic_with(ir: &Ir, ty: Type) -> Option<Requirement> {
    match ir.type_data(ty) {
        TypeData::Int { width: 8, .. } => Some(arithmetic(Facts::INT8)),
        TypeData::Int { width: 16, .. } => Some(arithmetic(Facts::INT16)),
        TypeData::Float(FloatKind::F16) => Some(arithmetic(Facts::FLOAT16)),
        _ => None,
    }
}

/// The capability to keep narrow numbers in `class`, where there is one.
fn storage(kind: Facts, class: StorageClass) -> Option<Requirement> {
    use StorageClass as Class;
    Some(match (kind == Facts::INT8, class) {
        (true, Class::StorageBuffer | Class::PhysicalStorageBuffer) => {
            needs!("8 bits in a storage buffer": StorageBuffer8BitAccess)
        }
        (true, Class::Uniform) => needs!("8 bits in a uniform buffer": UniformAndStorageBuffer8BitAccess),
        (true, Class::PushConstant) => needs!("8 bits in push constants": StoragePushConstant8),
        (true, Class::Workgroup) => needs!("8 bits in a workgroup block": WorkgroupMemoryExplicitLayout8BitAccessKHR),
        (false, Class::StorageBuffer | Class::PhysicalStorageBuffer) => {
            needs!("16 bits in a storage buffer": StorageBuffer16BitAccess)
        }
        (false, Class::Uniform) => needs!("16 bits in a uniform buffer": UniformAndStorageBuffer16BitAccess),
        (false, Class::PushConstant) => needs!("16 bits in push constants": StoragePushConstant16),
        (false, Class::Input | Class::Output) => needs!("16 bits in an input or an output": StorageInputOutput16),
        (false, Class::Workgroup) => {
            needs!("16 bits in a workgroup block": WorkgroupMemoryExplicitLayout16BitAccessKHR)
        }
        _ => return None,
    })
}

impl Finder<'_> {
    pub(super) fn narrow_values(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        if !survey.any_type_has(Facts::NARROW) {
            return;
        }
        // In a kernel, Float16Buffer lets a module declare the type, and nothing checks what it then does.
        let is_kernel = survey.module.memory_model(ir) == MemoryModel::OpenCL;
        for ops in survey.kinds().filter(|ops| !ir.has_trait(ops[0], Trait::Alias) && !ir.is::<Func>(ops[0])) {
            let moves = ir.has_trait(ops[0], Trait::named("MovesNarrowValues")) && !is_kernel;
            for &op in ops {
                let operands = ir.operands(op).iter().map(|&operand| (operand, is_kernel));
                let results =
                    ir.results(op).iter().map(|&result| (result, is_kernel || !moves && !ir.is_constant(result)));
                for (value, is_advice) in operands.chain(results) {
                    let ty = ir.value_type(value);
                    if survey.facts(ty).has_any(Facts::NARROW)
                        && !(moves && self.is_numeric(ty) && !ir.is_constant(value))
                    {
                        self.computes_with(ty, op, is_advice);
                    }
                }
            }
        }
        for &(argument, op) in &survey.arguments {
            self.computes_with(ir.value_type(argument), op, true);
        }
        if is_kernel {
            let half = survey.types.iter().find(|&&(ty, _)| ir.type_data(ty) == TypeData::Float(FloatKind::F16));
            half.into_iter().for_each(|&(_, op)| self.advise(needs!("a 16-bit float": Float16Buffer | Float16), op));
        } else {
            self.narrow_memory();
        }
    }

    fn narrow_memory(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        let locals = survey.all::<Variable>().map(|local| (local.result(ir), local.id()));
        for (pointer, op) in locals.chain(survey.all::<CopyMemory>().map(|copy| (copy.target(ir), copy.id()))) {
            survey.pointee(ir.value_type(pointer)).into_iter().for_each(|data| self.computes_with(data, op, false));
        }
        for global in &survey.globals {
            global.data.into_iter().for_each(|data| self.stores(data, global.class, global.op));
        }
        for &(ty, user) in &survey.types {
            if let (Some(class @ StorageClass::PhysicalStorageBuffer), Some(data)) =
                (storage_of(ir, ty), survey.pointee(ty))
            {
                let kinds = KINDS.into_iter().filter(|&kind| survey.facts(data).has_any(kind));
                kinds.filter_map(|kind| storage(kind, class)).for_each(|requirement| self.advise(requirement, user));
            }
        }
    }

    /// Whether `ty` is a scalar, a vector or a matrix.
    fn is_numeric(&self, ty: Type) -> bool {
        let is_aggregate = matches!(Parts::of(self.ir, ty), Some(Parts::Elements(..) | Parts::Members(_)));
        !is_aggregate || self.ir.cast_type::<MatrixType>(ty).is_some()
    }

    fn computes_with(&mut self, ty: Type, op: Op, is_advice: bool) {
        for kind in KINDS.into_iter().filter(|&kind| self.survey.facts(ty).has_any(kind)) {
            self.add(arithmetic(kind), op, is_advice);
        }
    }

    fn stores(&mut self, data: Type, class: StorageClass, op: Op) {
        let survey = self.survey;
        let block = survey.block_kind(survey.without_arrays(data));
        for kind in KINDS.into_iter().filter(|&kind| survey.facts(data).has_any(kind)) {
            let capability = match (class, block) {
                (StorageClass::Workgroup, None) => None,
                (StorageClass::Uniform, Some(DecorationKind::BufferBlock)) if kind != Facts::INT8 => {
                    storage(kind, StorageClass::StorageBuffer)
                }
                _ => storage(kind, class),
            };
            match capability {
                // spirv-val lets the capability to compute stand in for the one to store.
                Some(stored) => self.need_unless(stored, arithmetic(kind), op),
                None => self.need(arithmetic(kind), op),
            }
        }
    }
}
