//! Gives each derived pointer the type that follows from its base.
//!
//! A pointer's type does not say which block it points into, and one struct may be laid out in two ways.

use opsmith_ir::parts::with_attrs;
use opsmith_ir::{Ir, Op, Trait, Type, TypeData, Use, Value};
use opsmith_lean::{LeanMap, LeanSet, sort_by_key};

use super::storage_of;
use crate::enums::StorageClass;
use crate::ops::{FunctionCall, GlobalVariable, Merge, ReturnValue};
use crate::type_model::Parts;
use crate::types::{PointerType, UntypedPointerKHRType};

pub(crate) const INDEXES_POINTEE: Trait = Trait::named("IndexesPointee");
const FORWARDS_POINTERS: Trait = Trait::named("ForwardsPointers");
pub(crate) const STEPS_BY_ELEMENTS: Trait = Trait::named("StepsByElements");

/// What would otherwise be worked out again for each of many uses.
#[derive(Default)]
struct Met {
    /// The functions that have been passed a pointer.
    called: LeanSet<Op>,
    /// The functions whose calls have been followed.
    returning: LeanSet<Op>,
    /// For each branch, the arguments of all its successors in a row.
    receivers: LeanMap<Op, Vec<Value>>,
}

/// Puts `variables`, and every pointer into them, in another storage class.
pub(crate) fn move_variables(ir: &mut Ir, variables: Vec<Value>, storage: StorageClass) {
    for &variable in &variables {
        let ty = retargeted(ir, variable, storage, None);
        ir.set_value_type(variable, ty);
    }
    follow(ir, variables);
}

/// The type of `pointer`, in `storage`, and to `part` if that is given.
fn retargeted(ir: &mut Ir, pointer: Value, storage: StorageClass, part: Option<Type>) -> Type {
    let plain = match pointee(ir, pointer) {
        Some(old) => PointerType::get(ir, storage, part.unwrap_or(old)),
        None => UntypedPointerKHRType::get(ir, storage),
    };
    with_attrs(ir, plain, ir.type_attrs(ir.value_type(pointer)))
}

/// Follows each of `retyped` to the pointers that are made from it. The first base to reach a pointer settles its type;
/// if another disagrees, the verifier says so.
pub(super) fn follow(ir: &mut Ir, mut retyped: Vec<Value>) {
    retyped.retain(|&value| storage_of(ir, ir.value_type(value)).is_some());
    sort_by_key(&mut retyped, |&value| !ir.defining_op(value).is_some_and(|op| ir.is::<GlobalVariable>(op)));
    let (mut settled, mut met) = (LeanSet::new(), Met::default());
    for root in retyped {
        let mut pending = Vec::from_iter(settled.insert(root).then_some(root));
        while let Some(base) = pending.pop() {
            for used in ir.uses(base).collect::<Vec<_>>() {
                let (ty, derived) = derived_from(ir, base, used, &mut met);
                for value in derived.into_iter().filter(|&value| settled.insert(value)) {
                    ir.set_value_type(value, ty);
                    pending.push(value);
                }
            }
        }
    }
    for function in met.called {
        update_signature(ir, function, None);
    }
}

/// The pointers that one use of `base` gives rise to, and their type.
fn derived_from(ir: &mut Ir, base: Value, Use { op, position }: Use, met: &mut Met) -> (Type, Vec<Value>) {
    let ty = ir.value_type(base);
    if let Some(storage) = storage_of(ir, ty).filter(|_| ir.has_trait(op, INDEXES_POINTEE)) {
        let (part, result) = (indexed(ir, op, indices(ir, op)), ir.results(op)[0]);
        return (retargeted(ir, result, storage, part), vec![result]);
    }
    let derived = if ir.has_trait(op, Trait::Alias) || ir.has_trait(op, FORWARDS_POINTERS) {
        ir.results(op).to_vec()
    } else if ir.is::<Merge>(op) {
        Vec::from_iter(ir.parent_op(op).map(|construct| ir.results(construct)[position]))
    } else if let Some(callee) = called(ir, op) {
        met.called.insert(callee);
        Vec::from_iter(ir.body_block(callee).map(|entry| ir.arguments(entry)[position - 1]))
    } else if let Some(function) = returned_from(ir, op) {
        if !met.returning.insert(function) {
            return (ty, Vec::new());
        }
        update_signature(ir, function, Some(ty));
        let calls = ir.uses(ir.results(function)[0]).filter(|used| ir.is::<FunctionCall>(used.op));
        calls.filter_map(|call| ir.result(call.op)).collect()
    } else if let Some(at) = position.checked_sub(ir.field_operands(op).len()) {
        let receivers = || ir.successors(op).iter().flat_map(|&block| ir.arguments(block)).copied().collect();
        Vec::from_iter(met.receivers.entry(op).or_insert_with(receivers).get(at).copied())
    } else {
        Vec::new()
    };
    (ty, derived)
}

/// Brings a function's type in step with its parameters, and with the pointer that it returns, if that is given.
fn update_signature(ir: &mut Ir, function: Op, returned: Option<Type>) {
    let (Some(symbol), Some(entry)) = (ir.result(function), ir.body_block(function)) else { return };
    let TypeData::Function { results, .. } = ir.type_data(ir.value_type(symbol)) else { return };
    let inputs: Vec<Type> = ir.arguments(entry).iter().map(|&parameter| ir.value_type(parameter)).collect();
    let results = returned.map_or_else(|| results.to_vec(), |ty| vec![ty]);
    let signature = ir.function_type(&inputs, &results);
    ir.set_value_type(symbol, signature);
}

/// The composite in which `op` selects a part with its last index, if it is an access chain.
pub(super) fn last_indexed(ir: &Ir, op: Op) -> Option<Type> {
    let (_, outer) = ir.has_trait(op, INDEXES_POINTEE).then(|| indices(ir, op))?.split_last()?;
    indexed(ir, op, outer)
}

fn indices(ir: &Ir, chain: Op) -> &[Value] {
    ir.operand_field(chain, ir.descriptor(chain).operands().len() - 1)
}

/// The type that `indices` select in what the base of `chain` points to.
fn indexed(ir: &Ir, chain: Op, indices: &[Value]) -> Option<Type> {
    let step = |ty, &index| Parts::of(ir, ty)?.get(ir.constant_bits(index).filter(|_| is_struct(ir, ty)).unwrap_or(0));
    indices.iter().try_fold(pointee(ir, ir.operands(chain)[0])?, step)
}

pub(crate) fn pointee(ir: &Ir, pointer: Value) -> Option<Type> {
    Some(ir.cast_type::<PointerType>(ir.value_type(pointer))?.pointee(ir))
}

fn is_struct(ir: &Ir, ty: Type) -> bool {
    matches!(Parts::of(ir, ty), Some(Parts::Members(_)))
}

fn called(ir: &Ir, op: Op) -> Option<Op> {
    ir.defining_op(ir.resolve(ir.cast::<FunctionCall>(op)?.callee(ir)))
}

fn returned_from(ir: &Ir, op: Op) -> Option<Op> {
    ir.cast::<ReturnValue>(op).and_then(|_| ir.enclosing(op, Trait::FunctionLike))
}
