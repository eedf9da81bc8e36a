//! Drops the faults that the target has been told to allow.

use opsmith_ir::{Diagnostic, Error, ErrorKind, Ir, Op, Type, TypeData};
use opsmith_lean::{Collection, Gather, LeanSet};

use crate::enums::DecorationKind;
use crate::layout::array_element;
use crate::ops::{FunctionCall, ModuleOp, Store};
use crate::type_model::Parts;
use crate::types::{PointerType, StructType};
use crate::{Allowance, Decorated, Decorations, TargetEnv};

/// `fault`, unless a device feature of `env` lifts its rule. If another device's would, a note says which.
pub(super) fn unless_lifted(fault: Diagnostic, env: &TargetEnv) -> Option<Diagnostic> {
    let Some((allowance, feature, flag)) = fault.code().and_then(Allowance::lifting) else { return Some(fault) };
    (!env.grants(allowance)).then(|| fault.with_note(format!("for a device that has {feature}, pass `{flag}`")))
}

/// The op level of checking, without the mismatches of types that the target of each module allows.
pub(super) fn verify_ops(ir: &Ir, env_of: &dyn Fn(ModuleOp) -> TargetEnv) -> Result<(), Error> {
    let Err(error) = ir.verify_ops() else { return Ok(()) };
    let faults = error.into_diagnostics();
    // Views can be trusted only where each op has its fields.
    if faults.iter().any(|fault| fault.kind() != ErrorKind::Rule) {
        return Error::check(faults);
    }
    let remaining = faults.into_iter().filter_map(|fault| {
        let Some(op) = fault.op() else { return Some(fault) };
        let grants = |allowance| {
            ir.ancestors(op).find_map(|outer| ir.cast(outer)).is_some_and(|module| env_of(module).grants(allowance))
        };
        match ir.cast::<Store>(op) {
            // The broken rule has kept its hook from running.
            Some(store) if grants(Allowance::RelaxedStructStore) && stores_like_struct(ir, store) => {
                crate::hooks::memory::store(store, ir).err().map(|other| other.at(ir, op))
            }
            None if ir.is::<FunctionCall>(op) && grants(Allowance::BeforeHlslLegalization) && passes_alike(ir, op) => {
                None
            }
            _ => Some(fault),
        }
    });
    Error::check(remaining.gather())
}

fn pointee(ir: &Ir, ty: Type) -> Option<Type> {
    Some(ir.cast_type::<PointerType>(ty)?.pointee(ir))
}

fn stores_like_struct(ir: &Ir, store: Store) -> bool {
    let stored = ir.value_type(store.value(ir));
    let held = pointee(ir, ir.value_type(store.ptr(ir))).filter(|&held| held != stored);
    ir.cast_type::<StructType>(stored).is_some() && held.is_some_and(|held| are_alike(ir, held, stored))
}

/// Whether `call` is right, but that some arguments point to types that are only like those of the parameters.
fn passes_alike(ir: &Ir, call: Op) -> bool {
    let Some((&callee, arguments)) = ir.operands(call).split_first() else { return false };
    let TypeData::Function { inputs, results } = ir.type_data(ir.value_type(callee)) else { return false };
    let fits = |given: Type, wanted: Type| {
        given == wanted || pointee(ir, given).zip(pointee(ir, wanted)).is_some_and(|(a, b)| are_alike(ir, a, b))
    };
    ir.types_of(ir.results(call)).eq(results.iter().copied())
        && arguments.len() == inputs.len()
        && arguments.iter().zip(inputs).all(|(&argument, &input)| fits(ir.value_type(argument), input))
}

/// Whether two types are made of the same parts, and agree on each offset that both give.
fn are_alike(ir: &Ir, first: Type, second: Type) -> bool {
    let (mut pending, mut seen) = (vec![(first, second)], LeanSet::new());
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let Some((left, right)) = Parts::of(ir, a).zip(Parts::of(ir, b)) else { return false };
        if ir.type_descriptor(a) != ir.type_descriptor(b) || left.count() != right.count() {
            return false;
        }
        if let Parts::Members(members) = left {
            let offset = |ty, position| ir.decoration_number(Decorated::Member(ty, position), DecorationKind::Offset);
            if (0..members.len()).any(|at| offset(a, at).zip(offset(b, at)).is_some_and(|(a, b)| a != b)) {
                return false;
            }
            pending.add_all((0..members.len() as u64).filter_map(|at| left.get(at).zip(right.get(at))));
        } else if let Some(elements) = array_element(ir, a).zip(array_element(ir, b)) {
            pending.push(elements);
        } else {
            return false;
        }
    }
    true
}
