//! The requirements of one op, one type or one module, as users ask for them.

use opsmith_ir::__private::Checked;
use opsmith_ir::descriptor::{EnumDescriptor, Spelling};
use opsmith_ir::{Attr, AttrData, Descriptor, Ir, Op, Type, View};
use opsmith_lean::Gather;

use super::{CONDITIONS, narrow, types};
use crate::binary::instruction::is_non_semantic;
use crate::ops::ExtInst;
use crate::target::permissions::Permissions;
use crate::target::requirement::Subject;
use crate::target::survey::Survey;
use crate::{Instruction, Requirement};

impl Requirement {
    /// What this op needs as it stands: its instruction, with these operands, and its enumerants.
    /// For its types, ask [`Requirement::of_type`].
    pub fn of_op(ir: &Ir, op: impl Into<Op>) -> Vec<Requirement> {
        let (op, mut found) = (op.into(), Vec::new());
        let descriptor = ir.descriptor(op);
        found.extend(Requirement::of_descriptor(descriptor));
        found.extend(set_requirement(descriptor).filter(|_| descriptor != ExtInst::DESCRIPTOR));
        found.extend(cases(ir, descriptor, Checked::Op(op)));
        let properties = ir.properties(op).flatten().filter_map(|attr| enumerant_in(ir, attr));
        for (of, value) in properties.chain(spelled_enumerants(ir, op)) {
            found.extend(Requirement::of_number(ir.registry(), of, value));
        }
        found.retain(|requirement| !requirement.is_trivial() || !requirement.availability.models.is_empty());
        found
    }

    /// What a module needs to compute with values of `ty`, and of every type that it mentions.
    pub fn of_type(ir: &Ir, ty: impl Into<Type>) -> Vec<Requirement> {
        let (permissions, mut found) = (Permissions::of(ir.registry()), Vec::new());
        for ty in types::mentioned(ir, ty.into()) {
            match narrow::arithmetic_with(ir, ty) {
                Some(permission) => found.push(permissions.get(permission)),
                None => types::requirements(ir, &permissions, ty, &mut |requirement| found.push(requirement)),
            }
        }
        found.retain(|requirement| !requirement.is_trivial());
        found
    }

    /// Every requirement of a module that has passed the op-level verifier: each once, with the first op that has it.
    pub fn of_module(ir: &Ir, module: crate::ops::ModuleOp) -> Vec<(Op, Requirement)> {
        super::of_module(&Survey::new(ir, module), true).into_iter().map(|need| (need.op, need.requirement)).gather()
    }
}

/// The conditional requirements that apply to an op or a type.
pub(crate) fn cases(ir: &Ir, descriptor: &'static Descriptor, subject: Checked) -> impl Iterator<Item = Requirement> {
    let (name, needs) =
        descriptor.payload::<Instruction>().map_or(("", &[][..]), |it| (it.name, it.availability.needs));
    let cases = descriptor.deferred_checks(CONDITIONS).iter().zip(needs);
    let applying = cases.filter(move |(condition, _)| subject.breaks(ir, condition));
    applying.map(move |(condition, &availability)| Requirement {
        subject: Subject::Case(name, condition.words),
        availability,
    })
}

/// What an instruction needs for the set that it is in.
pub(super) fn set_requirement(descriptor: &Descriptor) -> Option<Requirement> {
    let set = descriptor.payload::<Instruction>().and_then(|instruction| instruction.set);
    non_semantic().filter(|_| descriptor == ExtInst::DESCRIPTOR || set.is_some_and(|set| is_non_semantic(set.import)))
}

/// Every non-semantic instruction needs what an unknown one does.
pub(super) fn non_semantic() -> Option<Requirement> {
    let unknown = Requirement::of_descriptor(ExtInst::DESCRIPTOR)?;
    Some(Requirement::of_use("a non-semantic instruction", unknown.availability))
}

pub(super) fn enumerant_in(ir: &Ir, attr: Attr) -> Option<(&'static EnumDescriptor, u32)> {
    match ir.attr_data(attr) {
        AttrData::Enum { descriptor, value } => Some((descriptor, value)),
        _ => None,
    }
}

/// The enumerants that an op takes as constant operands, such as scopes.
pub(super) fn spelled_enumerants(ir: &Ir, op: Op) -> impl Iterator<Item = (&'static EnumDescriptor, u32)> {
    ir.descriptor(op).operands().iter().enumerate().filter_map(move |(index, field)| {
        let Spelling::Enum(of) = field.kind else { return None };
        Some((of, ir.constant_bits(*ir.operand_field(op, index).first()?)? as u32))
    })
}
