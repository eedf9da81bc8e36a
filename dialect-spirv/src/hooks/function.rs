//! Checks on functions, and on the calls and returns that must fit their signatures.

use opsmith_ir::{Diagnostic, Infer, Ir, Trait, Type, TypeData, Value};

use crate::ops::{Func, FunctionCall, Graph};
use crate::type_model::check_type;
use crate::types::VoidType;

/// The inputs and results of the function or graph that `symbol` stands for.
pub(crate) fn signature(ir: &Ir, symbol: Value) -> (&[Type], &[Type]) {
    match ir.type_data(ir.value_type(symbol)) {
        TypeData::Function { inputs, results } => (inputs, results),
        _ => (&[], &[]),
    }
}

pub(crate) fn func(op: Func, ir: &Ir) -> Result<(), Diagnostic> {
    let (inputs, results) = signature(ir, op.result(ir));
    if results.len() > 1 {
        return Err(Diagnostic::error(format!("can have at most one result, but has {}", results.len())));
    }
    let is_barred =
        |&&ty: &&Type| ir.cast_type::<VoidType>(ty).is_some() || matches!(ir.type_data(ty), TypeData::Function { .. });
    match inputs.iter().chain(results).find(is_barred) {
        Some(&ty) => Err(Diagnostic::error(format!("cannot take or return a {}", ir.show_type(ty)))),
        None => Ok(()),
    }
}

pub(crate) fn call(op: FunctionCall, ir: &Ir) -> Result<(), Diagnostic> {
    match ir.defining_op(op.callee(ir)) {
        Some(callee) if ir.has_trait(callee, Trait::FunctionLike) && !ir.is::<Graph>(callee) => Ok(()),
        _ => Err(Diagnostic::error("the callee must be a function")),
    }
}

pub(crate) fn call_result(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let (_, results) = signature(infer.ir(), infer.draft().operands()[0]);
    Ok(results.first().copied().unwrap_or(Type::NONE))
}

/// Checks that `values` have the `wanted` types. `whose` says where those come from.
pub(crate) fn check_values(
    ir: &Ir,
    noun: &str,
    whose: &str,
    wanted: &[Type],
    values: &[Value],
) -> Result<(), Diagnostic> {
    if wanted.len() != values.len() {
        let plural = if values.len() == 1 { "" } else { "s" };
        return Err(Diagnostic::error(format!("has {} {noun}{plural}, but {whose} {}", values.len(), wanted.len())));
    }
    match wanted.iter().zip(values).position(|(&ty, &value)| ir.value_type(value) != ty) {
        Some(at) => check_type(ir, &format!("{noun} {at}"), wanted[at], ir.value_type(values[at])),
        None => Ok(()),
    }
}
