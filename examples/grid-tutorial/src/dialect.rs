//! The `grid` dialect: what each op takes and gives, and how it is written.

use opsmith_ir::{Attr, Diagnostic, Error, Ir, Registry, Type};
use opsmith_macros::op;

/// A grid of numbers that are written out.
#[op(
    name = "grid.constant",
    traits = [Pure, ConstantLike, MakesConstants],
    effects = [],
    format = "$value attr-dict",
    infer = type_of_value,
    verify = value_has_result_type,
)]
pub(crate) struct Constant {
    value: Attr,
    result: Output<TensorOf<Float<64>>>,
}

/// Swaps rows and columns.
#[op(name = "grid.transpose", traits = [Pure], effects = [], format = "$input attr-dict `:` type($input) `to` type($result)")]
pub(crate) struct Transpose {
    input: Operand<TensorOf<Float<64>>>,
    result: Output<TensorOf<Float<64>>>,
}

/// Multiplies two grids of one shape, element by element.
#[op(
    name = "grid.mul",
    traits = [Pure, Commutative],
    value = "lhs * rhs",
    rules = ["shape(lhs) == shape(rhs)"],
    format = "operands attr-dict `:` functional-type(operands, results)",
)]
pub(crate) struct Mul {
    lhs: Operand<TensorOf<Float<64>>>,
    rhs: Operand<TensorOf<Float<64>>>,
    result: Output<TensorOf<Float<64>>>,
}

/// The same numbers in another shape.
#[op(
    name = "grid.reshape",
    traits = [Pure],
    effects = [],
    rules = ["count(input) == count(result) else \"must keep the number of elements\""],
    format = "$input attr-dict `:` type($input) `to` type($result)",
)]
pub(crate) struct Reshape {
    input: Operand<TensorOf<Float<64>>>,
    result: Output<TensorOf<Float<64>>>,
}

/// Calls a function, which takes grids of any shape.
#[op(name = "grid.call", traits = [CallLike], format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)")]
pub(crate) struct Call {
    callee: Symbol<Function>,
    arguments: Vec<Operand<TensorOf<Float<64>>>>,
    result: Output<TensorOf<Float<64>>>,
}

/// Shows a grid.
#[op(name = "grid.print", format = "$input attr-dict `:` type($input)")]
pub(crate) struct Print {
    input: Operand<TensorOf<Float<64>>>,
}

/// Leaves a function, with or without a value.
#[op(name = "grid.return", traits = [Terminator, ReturnLike, InFunctionScope], format = "($value^ `:` type($value))? attr-dict")]
pub(crate) struct Return {
    value: Option<Operand<TensorOf<Float<64>>>>,
}

fn type_of_value(op: &mut opsmith_ir::Infer<'_>) -> Result<Type, Diagnostic> {
    op.attribute("value").and_then(|value| op.attr_type(value)).ok_or_else(|| Diagnostic::error("needs dense elements"))
}

fn value_has_result_type(op: Constant, ir: &Ir) -> Result<(), Diagnostic> {
    let value: Attr = op.value(ir);
    match ir.attr_type(value) == Some(ir.value_type(op.result(ir))) {
        true => Ok(()),
        false => Err(Diagnostic::error("must have the type of its value")),
    }
}

pub(crate) fn registry() -> Result<Registry, Error> {
    let values = Registry::new().with::<Constant>()?.with::<Transpose>()?.with::<Mul>()?.with::<Reshape>()?;
    values.with::<Call>()?.with::<Print>()?.with::<Return>()
}
