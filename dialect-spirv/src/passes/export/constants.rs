//! Constants as MLIR spells them: numbers, dense vectors and arrays of those, with no names, nulls or shared parts.

use opsmith_ir::descriptor::Spelling;
use opsmith_ir::{Attr, AttrData, Diagnostic, Draft, Ir, Op, Trait, Type, TypeData, Value, ValueDef, View};
use rustc_hash::FxHashMap;

use super::ops_of;
use super::report::Report;
use crate::attrs::{NullAttr, ReplicateAttr, UndefAttr};
use crate::ops::{Constant, ConstantCompositeReplicateEXT, ModuleOp, SpecConstant, Undef};
use crate::rebuild::{Rebuilder, Rules};
use crate::types::{ArrayType, CooperativeMatrixKHRType, TensorARMType};

/// A null array is written out, and one instruction holds no more than this.
const MOST_ZEROS: u64 = 65_532;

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
    let (mut constants, mut symbols) = (Rebuilder::new(Speller), FxHashMap::default());
    for op in ops_of(ir, module) {
        for position in 0..ir.operands(op).len() {
            let operand = ir.operands(op)[position];
            let (ValueDef::Constant(held), ty) = (ir.value_def(operand), ir.value_type(operand)) else { continue };
            let is_replicate = ir.cast_attr::<ReplicateAttr>(held).is_some_and(|it| is_numbers(ir, it.value(ir)));
            if is_replicate || ir.cast_attr::<UndefAttr>(held).is_some() {
                continue;
            }
            let Ok(held) = constants.get(ir, (ty, held)) else {
                report.lacks(ir, op, format!("constant of type {}", ir.show_type(ty)));
                continue;
            };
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
                _ => ir.intern_constant(ty, held),
            };
            ir.set_operand(op, position, new);
        }
    }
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

/// Spells a constant, given as its type and its attribute.
struct Speller;

impl Rules for Speller {
    type Node = (Type, Attr);

    fn parts(&mut self, ir: &mut Ir, (ty, held): Self::Node) -> Vec<Self::Node> {
        let element = ir.cast_type::<ArrayType>(ty).map(|array| array.element_type(ir)).or(dense_element(ir, ty));
        match (ir.attr_data(held), element) {
            (AttrData::Value(value), _) => ir.constant_of(value).map(|held| (ty, held)).into_iter().collect(),
            (AttrData::Array(items), Some(element)) => items.iter().map(|&item| (element, item)).collect(),
            (_, Some(element)) if is_zero(ir, held) => vec![(element, held)],
            _ => Vec::new(),
        }
    }

    fn rebuild(&mut self, ir: &mut Ir, (ty, held): Self::Node, parts: &[Attr]) -> Result<Attr, Diagnostic> {
        let length = ir.cast_type::<ArrayType>(ty).map(|array| ir.constant_bits(array.length(ir)));
        let bits = |&part: &Attr| match ir.attr_data(part) {
            AttrData::Int { bits, .. } | AttrData::Float { bits, .. } => Some(bits),
            _ => None,
        };
        let numbers: Option<Vec<u64>> = parts.iter().map(bits).collect();
        let spelled = match (parts, length, ir.type_data(ty)) {
            (_, _, _) if held.as_value().is_some() => parts.first().copied(),
            ([], _, TypeData::Int { .. }) if is_zero(ir, held) => Some(ir.int_attr(ty, 0)),
            ([], _, TypeData::Float(_)) if is_zero(ir, held) => Some(ir.intern_attr(AttrData::Float { ty, bits: 0 })),
            ([], None, TypeData::Dialect { .. }) if dense_element(ir, ty).is_none() => None,
            ([], ..) => Some(held).filter(|&held| is_numbers(ir, held)),
            (&[zero], Some(length), _) if is_zero(ir, held) => {
                length.filter(|&length| length <= MOST_ZEROS).map(|length| ir.array_attr(&vec![zero; length as usize]))
            }
            (_, Some(_), _) => Some(ir.array_attr(parts)),
            _ => numbers.map(|bits| ir.intern_attr(AttrData::Dense { ty, bits: &bits })),
        };
        spelled.ok_or_else(|| Diagnostic::error("MLIR cannot spell this constant"))
    }

    fn head(&mut self, _: &mut Ir, _: Self::Node) -> Option<Attr> {
        None
    }
}
