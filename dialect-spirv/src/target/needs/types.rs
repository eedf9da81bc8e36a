//! What it takes to declare a type.

use opsmith_ir::__private::Checked;
use opsmith_ir::parts::Walk;
use opsmith_ir::{Enumeration, FloatKind, Ir, Type, TypeData};
use opsmith_tables::Situation;

use super::Finder;
use super::queries::{cases, enumerant_in};
use crate::Requirement;
use crate::enums::{DecorationKind, FPEncoding};
use crate::target::permissions::{Permission, Permissions};
use crate::type_model::Parts;
use crate::types::RuntimeArrayType;

/// SPIR-V's universal limit.
const MAX_MEMBERS: usize = 16_383;

/// What the size of `ty` calls for.
fn permission_for(ir: &Ir, ty: Type) -> Option<Permission> {
    Some(match ir.type_data(ty) {
        _ if ty == Type::BOOL => return None,
        TypeData::Int { width: 32, .. } | TypeData::Vector { shape: [2..=4], .. } => return None,
        TypeData::Int { width: 4, .. } => Permission::Int4,
        TypeData::Int { width: 8, .. } => Permission::Int8,
        TypeData::Int { width: 16, .. } => Permission::Int16,
        TypeData::Int { width: 64, .. } => Permission::Int64,
        TypeData::Int { .. } => Permission::AnyInt,
        TypeData::Float(FloatKind::F16) => Permission::Float16,
        TypeData::Float(FloatKind::F64) => Permission::Float64,
        TypeData::Vector { shape: [8 | 16], .. } => Permission::WideVector,
        TypeData::Vector { .. } => Permission::AnyVector,
        _ if matches!(Parts::of(ir, ty), Some(Parts::Members(all)) if all.len() > MAX_MEMBERS) => {
            Permission::LongStruct
        }
        _ => return None,
    })
}

/// Gives `found` what a module needs to declare `ty`, apart from its parts and its decorations.
pub(super) fn requirements(ir: &Ir, permissions: &Permissions, ty: Type, found: &mut dyn FnMut(Requirement)) {
    if let Some(permission) = permission_for(ir, ty) {
        found(permissions.get(permission));
    }
    match ir.type_data(ty) {
        TypeData::Vector { element, .. } if crate::type_model::storage_of(ir, element).is_some() => {
            found(permissions.get(Permission::PointerVector));
        }
        TypeData::Float(kind) => {
            let encoding = crate::binary::FLOATS.iter().find(|(known, _)| *known == kind).and_then(|&(_, it)| it);
            for encoding in encoding.map(FPEncoding::value).into_iter() {
                Requirement::of_number(ir.registry(), FPEncoding::DESCRIPTOR, encoding).for_each(&mut *found);
            }
        }
        TypeData::Dialect { descriptor, parameters, .. } => {
            let own = Requirement::of_descriptor(descriptor).into_iter();
            own.chain(cases(ir, descriptor, Checked::Type(ty))).for_each(&mut *found);
            for &parameter in parameters {
                if let Some(attr) = parameter
                    && let Some((of, value)) = enumerant_in(ir, attr)
                {
                    Requirement::of_number(ir.registry(), of, value).for_each(&mut *found);
                }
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
    pub(super) fn globals(&mut self) {
        for global in &self.survey.globals {
            let Some(data) = global.data else { continue };
            let is_heap = self.survey.marks(global.op).built_in().is_some();
            if !is_heap && self.ir.cast_type::<RuntimeArrayType>(data).is_some() {
                let needs = self.class_needs(global.class, Situation::RuntimeArray);
                if let Some(requirement) = needs {
                    self.need(requirement, global.op);
                }
            }
            if self.survey.block_kind(self.survey.without_arrays(data)) == Some(DecorationKind::Block) {
                let needs = self.class_needs(global.class, Situation::Block);
                if let Some(requirement) = needs {
                    self.need(requirement, global.op);
                }
            }
        }
    }
}
