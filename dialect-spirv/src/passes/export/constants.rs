//! Constants as MLIR spells them: numbers, dense vectors and arrays of those, with no names, nulls or shared parts.
//! It has no constant structs or matrices, so a function builds those from their parts.

use opsmith_ir::descriptor::Spelling;
use opsmith_ir::parts::{Rebuilder, Rules};
use opsmith_ir::{Attr, AttrData, Block, Diagnostic, Draft, Ir, Op, Trait, Type, TypeData, Value, ValueDef, View};
use opsmith_lean::LeanMap;

use super::ops_of;
use super::report::Report;
use crate::attrs::{NullAttr, ReplicateAttr, UndefAttr};
use crate::ops::{
    CompositeConstruct, Constant, ConstantCompositeReplicateEXT, Func, ModuleOp, SpecConstant, SpecConstantOperation,
    Undef, Variable,
};
use crate::type_model::Parts;
use crate::types::{ArrayType, CooperativeMatrixKHRType, TensorARMType};

/// A null array is written out, and one instruction holds no more than this.
const MOST_ZEROS: u64 = 65_532;
/// A tensor is written out too, though a binary may share its rows.
const MOST_ELEMENTS: usize = 1 << 24;

/// Makes every op use constants and symbols directly. Returns the ops that spelled them, which nothing uses now.
pub(super) fn see_through(ir: &mut Ir, module: ModuleOp) -> Vec<Op> {
    let undef = ir.intern_attr(AttrData::Dialect { descriptor: UndefAttr::DESCRIPTOR, parameters: &[] });
    let (mut spelled, mut users) = (Vec::new(), Vec::new());
    for op in ir.walk(module) {
        let is_plain = ir.has_trait(op, Trait::ConstantLike) && !ir.is::<ConstantCompositeReplicateEXT>(op);
        if is_plain || ir.has_trait(op, Trait::Alias) || ir.is::<Undef>(op) { spelled.push(op) } else { users.push(op) }
    }
    for op in users {
        for position in 0..ir.operands(op).len() {
            let value = ir.resolve(ir.operands(op)[position]);
            let held =
                ir.constant_of(value).filter(|_| ir.defined_by::<ConstantCompositeReplicateEXT>(value).is_none());
            let held = held.or(ir.defined_by::<Undef>(value).map(|_| undef));
            let direct = held.map_or(value, |held| ir.intern_constant(ir.value_type(value), held));
            ir.set_operand(op, position, direct);
        }
    }
    spelled
}

pub(super) fn convert(ir: &mut Ir, module: ModuleOp, report: &mut Report) {
    let (mut plain, mut symbols) = (Rebuilder::new(Speller { start: None }), LeanMap::new());
    let mut in_function = Rebuilder::new(Speller { start: None });
    // What took no op to spell is the same in every function.
    let mut literals = LeanMap::<Value, Attr>::new();
    for op in ops_of(ir, module) {
        if ir.has_trait(op, Trait::Symbol) {
            let entry = ir.body_block(op).filter(|_| ir.is::<Func>(op));
            in_function =
                Rebuilder::new(Speller { start: entry.and_then(|entry| Some(entry).zip(ir.first_op(entry))) });
        }
        let is_wrapped = ir.parent_op(op).is_some_and(|parent| ir.is::<SpecConstantOperation>(parent));
        let constants = if is_wrapped || ir.is::<Variable>(op) { &mut plain } else { &mut in_function };
        for position in 0..ir.operands(op).len() {
            let operand = ir.operands(op)[position];
            let (ValueDef::Constant(held), ty) = (ir.value_def(operand), ir.value_type(operand)) else { continue };
            let is_replicate = ir.cast_attr::<ReplicateAttr>(held).is_some_and(|it| is_numbers(ir, it.value(ir)));
            if is_replicate || ir.cast_attr::<UndefAttr>(held).is_some() {
                continue;
            }
            let Ok(held) = literals.get(&operand).map_or_else(|| constants.get(ir, (ty, held)), |&known| Ok(known))
            else {
                report.lacks(ir, op, format!("constant of type {}", ir.show_type(ty)));
                continue;
            };
            if held.as_value().is_none() {
                literals.insert(operand, held);
            }
            let mut fields = ir.descriptor(op).operands().iter().enumerate();
            let field = fields.find(|&(field, _)| ir.operand_range(op, field).contains(&position));
            let new = match (field.map(|(_, field)| field.kind), ir.attr_data(held)) {
                (Some(Spelling::Enum(_)), AttrData::Int { bits, .. }) => {
                    let number = ir.i32_attr(bits as u32);
                    ir.intern_constant(Type::I32, number)
                }
                (Some(Spelling::Symbol), AttrData::Int { .. } | AttrData::Float { .. }) => {
                    *symbols.entry(held).or_insert_with(|| as_symbol(ir, ty, held, op))
                }
                _ => as_operand(ir, ty, held),
            };
            ir.set_operand(op, position, new);
        }
    }
}

/// Any value of type `ty`.
pub(super) fn undefined(ir: &mut Ir, ty: Type) -> Value {
    let undef = UndefAttr::get(ir);
    ir.intern_constant(ty, undef)
}

fn as_operand(ir: &mut Ir, ty: Type, spelled: Attr) -> Value {
    spelled.as_value().unwrap_or_else(|| ir.intern_constant(ty, spelled))
}

/// A specialization constant with no id, which nothing can change. It is the only constant that MLIR can name.
fn as_symbol(ir: &mut Ir, ty: Type, held: Attr, user: Op) -> Value {
    let mut draft = Draft::new(SpecConstant::DESCRIPTOR, ir.location(user));
    draft.set_property(0, held);
    draft.result_types.push(ty);
    let symbol = ir.create_op(&draft);
    ir.parent_block(user).into_iter().for_each(|block| ir.move_op(symbol, block, Some(user)));
    ir.results(symbol)[0]
}

/// MLIR has an op where we have `#spirv.replicate`.
pub(super) fn spell_replicates(ir: &mut Ir, module: ModuleOp) {
    for op in ops_of(ir, module) {
        if let Some(replicate) = ir.cast::<Constant>(op).and_then(|it| ir.cast_attr::<ReplicateAttr>(it.value(ir))) {
            let mut draft = Draft::new(ConstantCompositeReplicateEXT::DESCRIPTOR, ir.location(op));
            draft.set_property(0, replicate.value(ir));
            draft.result_types.push(ir.value_type(ir.results(op)[0]));
            ir.update_op(op, &draft);
        }
    }
}

fn is_numbers(ir: &Ir, attr: Attr) -> bool {
    matches!(ir.attr_data(attr), AttrData::Int { .. } | AttrData::Float { .. } | AttrData::Dense { .. })
}

/// An undefined constituent may have any value, so zero will do.
fn is_zero(ir: &Ir, attr: Attr) -> bool {
    ir.cast_attr::<NullAttr>(attr).is_some() || ir.cast_attr::<UndefAttr>(attr).is_some()
}

/// The type of the numbers in a type whose constants are dense.
fn dense_element(ir: &Ir, ty: Type) -> Option<Type> {
    let matrix = ir.cast_type::<CooperativeMatrixKHRType>(ty).map(|matrix| matrix.component_type(ir));
    let tensor = ir.cast_type::<TensorARMType>(ty).map(|tensor| tensor.element_type(ir));
    matrix.or(tensor).or(matches!(ir.type_data(ty), TypeData::Vector { .. }).then(|| ir.element_type(ty)))
}

/// The numbers of all `parts` in a row, or the one that they all repeat.
fn flattened(ir: &Ir, parts: &[Attr]) -> Option<Vec<u64>> {
    let is_uniform = parts.iter().all(|&part| part == parts[0]);
    let mut all = Vec::new();
    for &part in parts {
        match ir.attr_data(part) {
            AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => all.push(bits),
            AttrData::Dense { bits: &[only], .. } if is_uniform => return Some(vec![only]),
            AttrData::Dense { ty, bits } => {
                let count = tensor_size(ir, ty).filter(|&count| count <= MOST_ELEMENTS.saturating_sub(all.len()))?;
                all.extend(bits.iter().cycle().take(count));
            }
            _ => return None,
        }
    }
    Some(all)
}

fn tensor_size(ir: &Ir, ty: Type) -> Option<usize> {
    let sizes = ir.as_array(ir.constant_of(ir.cast_type::<TensorARMType>(ty)?.shape(ir)?)?)?;
    sizes.iter().try_fold(1usize, |all, &size| all.checked_mul(usize::try_from(ir.as_unsigned(size)?).ok()?))
}

/// Spells a constant, given as its type and its attribute, as another attribute or as the value of a new op.
struct Speller {
    /// The entry block and the first op of the function, if an op may stand for a constant here.
    start: Option<(Block, Op)>,
}

impl Speller {
    fn construct(&self, ir: &mut Ir, ty: Type, parts: &[Attr]) -> Option<Attr> {
        let (entry, first) = self.start?;
        let mut draft = Draft::new(CompositeConstruct::DESCRIPTOR, ir.location(first));
        for (index, &part) in (0..).zip(parts) {
            let part_type = Parts::of(ir, ty)?.get(index)?;
            draft.add_operand(0, as_operand(ir, part_type, part));
        }
        draft.result_types.push(ty);
        let op = ir.create_op(&draft);
        ir.move_op(op, entry, Some(first));
        ir.result(op).map(Attr::from)
    }
}

impl Rules for Speller {
    type Node = (Type, Attr);

    fn parts(&mut self, ir: &mut Ir, (ty, held): Self::Node) -> Vec<Self::Node> {
        let (dense, parts) = (dense_element(ir, ty), Parts::of(ir, ty));
        let part = |index: u64, held: Attr| Some((dense.or_else(|| parts?.get(index))?, held));
        match ir.attr_data(held) {
            AttrData::Value(value) => {
                // The parts of a tensor are tensors of one rank less.
                let own = ir.value_type(value);
                let ty = if ir.cast_type::<TensorARMType>(own).is_some() { own } else { ty };
                ir.constant_of(value).map(|held| (ty, held)).into_iter().collect()
            }
            AttrData::Array(items) => (0..).zip(items).filter_map(|(index, &item)| part(index, item)).collect(),
            _ if is_zero(ir, held) => {
                let count = if dense.is_some() { Some(1) } else { parts.and_then(Parts::count) };
                (0..count.filter(|&count| count <= MOST_ZEROS).unwrap_or(0))
                    .filter_map(|index| part(index, held))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn rebuild(&mut self, ir: &mut Ir, (ty, held): Self::Node, parts: &[Attr]) -> Result<Attr, Diagnostic> {
        let (is_array, is_dense) = (ir.cast_type::<ArrayType>(ty).is_some(), dense_element(ir, ty).is_some());
        let spelled = match (parts, ir.type_data(ty)) {
            _ if held.as_value().is_some() => parts.first().copied(),
            ([], TypeData::Int { .. }) if is_zero(ir, held) => Some(ir.int_attr(ty, 0)),
            ([], TypeData::Float(_)) if is_zero(ir, held) => Some(ir.intern_attr(AttrData::Float { ty, bits: 0 })),
            ([], TypeData::Dialect { .. }) if !is_array && !is_dense => None,
            ([], _) => Some(held).filter(|&held| is_numbers(ir, held)),
            _ if is_dense => flattened(ir, parts).map(|bits| ir.intern_attr(AttrData::Dense { ty, bits: &bits })),
            _ if is_array && parts.iter().all(|part| part.as_value().is_none()) => Some(ir.array_attr(parts)),
            _ => self.construct(ir, ty, parts),
        };
        spelled.ok_or_else(|| Diagnostic::error("MLIR cannot spell this constant"))
    }
}
