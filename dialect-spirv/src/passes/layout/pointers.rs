//! Gives each derived pointer the type that follows from its base.
//!
//! A pointer's type does not say which block it points into, and one struct may be laid out in two ways.

use opsmith_ir::{Ir, Op, Trait, Type, TypeData, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pointee;
use crate::laid_out::with_pointee;
use crate::ops::{
    AccessChain, CopyObject, FunctionCall, GlobalVariable, InBoundsAccessChain, InBoundsPtrAccessChain, Merge,
    PtrAccessChain, ReturnValue, Select,
};
use crate::type_model::Parts;

/// What would otherwise be worked out again for each of many uses.
#[derive(Default)]
struct Met {
    /// The functions that have been passed a pointer.
    called: FxHashSet<Op>,
    /// The functions whose calls have been followed.
    returning: FxHashSet<Op>,
    /// For each branch, the arguments of all its successors in a row.
    receivers: FxHashMap<Op, Vec<Value>>,
}

/// Follows each of `retyped` to the pointers that are made from it. The first base to reach a pointer settles its type;
/// if another disagrees, the verifier says so.
pub(super) fn follow(ir: &mut Ir, mut retyped: Vec<Value>) {
    retyped.retain(|&value| pointee(ir, value).is_some());
    retyped.sort_by_key(|&value| !ir.defining_op(value).is_some_and(|op| ir.is::<GlobalVariable>(op)));
    let (mut settled, mut met) = (FxHashSet::default(), Met::default());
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
    if let Some(first) = first_index(ir, op) {
        let step =
            |ty, &index| Parts::of(ir, ty)?.get(ir.constant_bits(index).filter(|_| is_struct(ir, ty)).unwrap_or(0));
        let part = pointee(ir, base).and_then(|whole| ir.operands(op)[first..].iter().try_fold(whole, step));
        let result = ir.results(op)[0];
        return match part.zip(ir.cast_type(ir.value_type(result))) {
            Some((part, pointer)) => (with_pointee(ir, pointer, part), vec![result]),
            None => (ty, Vec::new()),
        };
    }
    let derived = if ir.has_trait(op, Trait::Alias) || ir.is::<CopyObject>(op) || ir.is::<Select>(op) {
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

/// For an access chain, the position of the first index that steps into the pointee.
fn first_index(ir: &Ir, op: Op) -> Option<usize> {
    let is_plain = ir.is::<AccessChain>(op) || ir.is::<InBoundsAccessChain>(op);
    let has_element = ir.is::<PtrAccessChain>(op) || ir.is::<InBoundsPtrAccessChain>(op);
    (is_plain || has_element).then_some(1 + usize::from(has_element))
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
