//! The `cx` dialect: one type and three ops.

use opsmith_spirv::prelude::*;

/// A complex number.
#[ir_type(name = "cx.complex", format = "`<` $element `>`")]
pub(crate) struct Complex {
    element: TypeParam<Float>,
}

/// Joins a real and an imaginary part.
#[op(name = "cx.make", traits = [Pure, AllTypesMatch(re, im)], infer = complex_of_parts)]
pub(crate) struct Make {
    re: Operand<Float>,
    im: Operand<Float>,
    result: Output<Complex>,
}

/// Adds two complex numbers.
#[op(name = "cx.add", traits = [Pure, AllTypesMatch(lhs, rhs, result)], format = "operands attr-dict `:` type($result)")]
pub(crate) struct Add {
    lhs: Operand<Complex>,
    rhs: Operand<Complex>,
    result: Output<Complex>,
}

/// The square of the magnitude.
#[op(name = "cx.norm", traits = [Pure], infer = element_of_value)]
pub(crate) struct Norm {
    value: Operand<Complex>,
    result: Output<Float>,
}

fn complex_of_parts(op: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let element = op.operand_type("re")?;
    Ok(Complex::get(op, element))
}

fn element_of_value(op: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let complex = op.cast_type::<Complex>(op.operand_type("value")?);
    complex.map(|complex| complex.element(op)).ok_or_else(|| Diagnostic::error("the value must be complex"))
}

pub(crate) fn registry() -> Result<Registry, Error> {
    Registry::spirv().with::<Make>()?.with::<Add>()?.with::<Norm>()
}
