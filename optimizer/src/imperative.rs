//! Makes SPIR-V's branches, variables and composites for the passes.

use opsmith_ir::{Attr, AttrData, Descriptor, Draft, Ir, Location, Op, Trait, Type, TypeData, Value, View};
use opsmith_spirv::SpirvTypes;
use opsmith_spirv::attrs::UndefAttr;
use opsmith_spirv::enums::{SelectionControl, StorageClass};
use opsmith_spirv::ops::{
    Branch, BranchConditional, CompositeConstruct, CompositeExtract, CompositeInsert, Load, Select, SelectionMerge,
    Store, Switch, Unreachable, Variable,
};
use opsmith_transforms::{Imperative, Memory, Role};
use smallvec::SmallVec;

use crate::facts::{self, Facts};

const FORBIDS_FLATTENING: Trait = Trait::named("ForbidsFlattening");

/// An op with one result. Its last operand field takes the operands that the others leave.
pub(crate) fn draft(descriptor: &'static Descriptor, operands: &[Value], result: Type) -> Draft {
    let (mut draft, last) = (Draft::new(descriptor, Location::UNKNOWN), descriptor.operands().len() - 1);
    operands.iter().enumerate().for_each(|(field, &operand)| draft.add_operand(field.min(last), operand));
    draft.result_types.push(result);
    draft
}

/// `draft` with a list of numbers as its first attribute.
pub(crate) fn with_indices(ir: &mut Ir, mut draft: Draft, indices: &[u32]) -> Draft {
    let indices: SmallVec<[Attr; 4]> = indices.iter().map(|&index| ir.i32_attr(index)).collect();
    draft.set_property(0, ir.array_attr(&indices));
    draft
}

/// Makes the op of `draft` in front of `before`, with its location.
pub(crate) fn insert(ir: &mut Ir, mut draft: Draft, before: Op) -> Op {
    draft.location = ir.location(before);
    let op = ir.create_op(&draft);
    ir.move_op(op, ir.parent_block(before).expect("the op is in a block"), Some(before));
    op
}

/// The same, for its result.
pub(crate) fn compute(ir: &mut Ir, draft: Draft, before: Op) -> Value {
    let op = insert(ir, draft, before);
    ir.results(op)[0]
}

pub(crate) fn local_variable(ir: &mut Ir) -> Draft {
    let mut draft = Draft::new(Variable::DESCRIPTOR, Location::UNKNOWN);
    draft.set_property(0, ir.enum_attr(StorageClass::Function));
    draft
}

pub(crate) fn undefined(ir: &mut Ir, ty: Type) -> Value {
    let undef = UndefAttr::get(ir);
    ir.intern_constant(ty, undef)
}

pub(crate) fn is_undefined(ir: &Ir, value: Value) -> bool {
    ir.constant_of(value).is_some_and(|attr| ir.cast_attr::<UndefAttr>(attr).is_some())
}

impl Imperative for Facts {
    fn draft(&self, ir: &mut Ir, role: Role) -> Draft {
        let blank = |descriptor| Draft::new(descriptor, Location::UNKNOWN);
        match role {
            Role::Jump => blank(Branch::DESCRIPTOR),
            Role::Conditional => blank(BranchConditional::DESCRIPTOR),
            Role::Switch => blank(Switch::DESCRIPTOR),
            Role::Unreachable => blank(Unreachable::DESCRIPTOR),
            Role::Load => blank(Load::DESCRIPTOR),
            Role::Store => blank(Store::DESCRIPTOR),
            Role::SelectionMerge => {
                let mut draft = blank(SelectionMerge::DESCRIPTOR);
                draft.set_property(1, ir.enum_attr(SelectionControl::None));
                draft
            }
            _ => unreachable!("the passes make no op of the role {role:?}"),
        }
    }

    fn extract(&self, ir: &mut Ir, composite: Value, path: &[u32], part: Type) -> Draft {
        with_indices(ir, draft(CompositeExtract::DESCRIPTOR, &[composite], part), path)
    }

    fn insert(&self, ir: &mut Ir, composite: Value, path: &[u32], part: Value) -> Draft {
        with_indices(ir, draft(CompositeInsert::DESCRIPTOR, &[part, composite], ir.value_type(composite)), path)
    }

    fn construct(&self, _: &mut Ir, ty: Type, parts: &[Value]) -> Draft {
        draft(CompositeConstruct::DESCRIPTOR, parts, ty)
    }

    fn may_flatten(&self, ir: &Ir, merge: Op) -> bool {
        !facts::has_enumerant(ir, merge, FORBIDS_FLATTENING)
    }

    fn can_select(&self, ir: &Ir, ty: Type) -> bool {
        matches!(ir.type_data(ir.element_type(ty)), TypeData::Int { .. } | TypeData::Float(_))
    }

    fn select(&self, ir: &mut Ir, before: Op, mut condition: Value, [yes, no]: [Value; 2]) -> Value {
        let ty = ir.value_type(yes);
        // Before SPIR-V 1.4, each component needs a condition of its own.
        if let Some(&[count]) = ir.shape(ty) {
            let conditions = ir.vector(Type::BOOL, count as u32);
            let parts = vec![condition; count as usize];
            condition = compute(ir, draft(CompositeConstruct::DESCRIPTOR, &parts, conditions), before);
        }
        compute(ir, draft(Select::DESCRIPTOR, &[condition, yes, no], ty), before)
    }

    fn taken_case(&self, ir: &Ir, switch: Op, selector: u64) -> Option<usize> {
        match ir.cast::<Switch>(switch)?.literals(ir).map(|literals| ir.attr_data(literals)) {
            None => Some(0),
            Some(AttrData::Dense { bits, .. }) => {
                Some(bits.iter().position(|&it| it == selector).map_or(0, |at| at + 1))
            }
            Some(_) => None,
        }
    }

    fn undefined(&self, ir: &mut Ir, ty: Type) -> Value {
        undefined(ir, ty)
    }

    fn is_undefined(&self, ir: &Ir, value: Value) -> bool {
        is_undefined(ir, value)
    }

    fn is_data(&self, ir: &Ir, ty: Type) -> bool {
        self.holds_only_data(ir, ty)
    }

    fn variable(&self, ir: &mut Ir, ty: Type) -> Draft {
        let mut draft = local_variable(ir);
        draft.result_types.push(ir.pointer(StorageClass::Function, ty));
        // One that holds addresses of buffers must say whether those may alias.
        if facts::holds_buffer_addresses(ir, ty) {
            draft.attrs = ir.with_entry(Attr::EMPTY, "aliased_pointer", Some(Attr::UNIT));
        }
        draft
    }

    fn pointee(&self, ir: &Ir, pointer: Type) -> Option<Type> {
        facts::pointee(ir, pointer)
    }

    fn memory(&self, ir: &Ir, root: Option<Value>) -> Memory {
        self.memory_behind(ir, root)
    }
}
