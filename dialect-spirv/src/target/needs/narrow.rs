//! 8- and 16-bit numbers. Some capabilities let a module only store and convert them, and others compute with them.

use opsmith_ir::{FloatKind, Ir, Op, Trait, Type, TypeData, View};
use opsmith_tables::Situation;

use super::{Finder, Need};
use crate::enums::{DecorationKind, MemoryModel, StorageClass};
use crate::ops::{CopyMemory, Func, Variable};
use crate::target::permissions::Permission;
use crate::target::survey::{Facts, IS_ADDRESSED};
use crate::type_model::Parts;
use crate::type_model::storage_of;
use crate::types::MatrixType;

/// One kind of narrow number.
#[derive(Clone, Copy)]
struct Kind {
    facts: Facts,
    arithmetic: Permission,
    storage: Situation,
}

const KINDS: [Kind; 3] = [
    Kind { facts: Facts::INT8, arithmetic: Permission::Int8Arithmetic, storage: Situation::Stored8Bits },
    Kind { facts: Facts::INT16, arithmetic: Permission::Int16Arithmetic, storage: Situation::Stored16Bits },
    Kind { facts: Facts::FLOAT16, arithmetic: Permission::Float16Arithmetic, storage: Situation::Stored16Bits },
];

fn kinds_in(facts: Facts) -> impl Iterator<Item = Kind> {
    KINDS.into_iter().filter(move |kind| facts.has_any(kind.facts))
}

/// What it takes to compute with `ty`, if it is a narrow scalar.
pub(super) fn arithmetic_with(ir: &Ir, ty: Type) -> Option<Permission> {
    match ir.type_data(ty) {
        TypeData::Int { width: 8, .. } => Some(Permission::Int8Arithmetic),
        TypeData::Int { width: 16, .. } => Some(Permission::Int16Arithmetic),
        TypeData::Float(FloatKind::F16) => Some(Permission::Float16Arithmetic),
        _ => None,
    }
}

impl Finder<'_> {
    pub(super) fn narrow_values(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        if !survey.any_type_has(Facts::NARROW) {
            return;
        }
        // In a kernel, Float16Buffer lets a module declare the type, and nothing checks what it then does.
        let is_kernel = survey.module.memory_model(ir) == MemoryModel::OpenCL;
        for ops in survey.kinds() {
            if ir.has_trait(ops[0], Trait::Alias) || ir.is::<Func>(ops[0]) {
                continue;
            }
            let moves = ir.has_trait(ops[0], Trait::named("MovesNarrowValues")) && !is_kernel;
            for &op in ops {
                let operands = ir.operands(op);
                for (position, &value) in operands.iter().chain(ir.results(op)).enumerate() {
                    let is_advice = is_kernel || position >= operands.len() && !moves && !ir.is_constant(value);
                    let ty = ir.value_type(value);
                    if survey.facts(ty).has_any(Facts::NARROW)
                        && !(moves && self.is_numeric(ty) && !ir.is_constant(value))
                    {
                        self.computes_with(ty, op, is_advice);
                    }
                }
            }
        }
        for &(constant, user) in &survey.constants {
            self.computes_with(ir.value_type(constant), user, is_kernel);
        }
        for &(argument, op) in &survey.arguments {
            self.computes_with(ir.value_type(argument), op, true);
        }
        if !is_kernel {
            self.narrow_memory();
        }
    }

    fn narrow_memory(&mut self) {
        let (survey, ir) = (self.survey, self.ir);
        let mut pointers = Vec::new();
        for local in survey.all::<Variable>() {
            pointers.push((local.result(ir), local.id()));
        }
        for copy in survey.all::<CopyMemory>() {
            pointers.push((copy.target(ir), copy.id()));
        }
        for &(pointer, op) in &pointers {
            if let Some(data) = survey.pointee(ir.value_type(pointer)) {
                self.computes_with(data, op, false);
            }
        }
        for global in &survey.globals {
            if let Some(data) = global.data {
                self.stores(data, global.class, global.op);
            }
        }
        for &(ty, user) in &survey.types {
            if let (Some(class), Some(data)) = (storage_of(ir, ty), survey.pointee(ty))
                && ir.registry().marks(class, IS_ADDRESSED)
            {
                for kind in kinds_in(survey.facts(data)) {
                    if let Some(it) = self.class_needs(class, kind.storage) {
                        self.add(it, user, true);
                    }
                }
            }
        }
    }

    /// Whether `ty` is a scalar, a vector or a matrix.
    fn is_numeric(&self, ty: Type) -> bool {
        let is_aggregate = matches!(Parts::of(self.ir, ty), Some(Parts::Elements(..) | Parts::Members(_)));
        !is_aggregate || self.ir.cast_type::<MatrixType>(ty).is_some()
    }

    fn computes_with(&mut self, ty: Type, op: Op, is_advice: bool) {
        for kind in kinds_in(self.survey.facts(ty)) {
            self.add(self.permissions.get(kind.arithmetic), op, is_advice);
        }
    }

    fn stores(&mut self, data: Type, class: StorageClass, op: Op) {
        let survey = self.survey;
        let block = survey.block_kind(survey.without_arrays(data));
        // Where blocks are a feature of their own, the capabilities to store are for blocks only.
        let can_store = block.is_some() || self.class_needs(class, Situation::Block).is_none();
        for kind in kinds_in(survey.facts(data)) {
            // A BufferBlock is how a storage buffer was written before it had a class, and before 8-bit storage.
            let is_buffer = block == Some(DecorationKind::BufferBlock) && kind.storage == Situation::Stored16Bits;
            let class = if is_buffer { StorageClass::StorageBuffer } else { class };
            let arithmetic = self.permissions.get(kind.arithmetic);
            match self.class_needs(class, kind.storage).filter(|_| can_store) {
                // spirv-val lets the capability to compute stand in for the one to store.
                Some(stored) => self.add_need(Need { stand_in: Some(arithmetic), ..Need::new(stored, op) }),
                None => self.need(arithmetic, op),
            }
        }
    }
}
