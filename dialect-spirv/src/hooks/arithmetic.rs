//! The result types of arithmetic that gives two values in a struct.

use opsmith_ir::{Diagnostic, Infer, Signedness, Type};

use crate::type_model::{Parts, pair};

/// Two of the first operand's type: a sum and its carry, the halves of a product, a fraction and a whole part.
pub(crate) fn infer_pair(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let operand = infer.operand_type(0)?;
    Ok(pair(infer.ir_mut(), operand, operand))
}

/// The operand's type, and a signed 32-bit integer for each of its components.
pub(crate) fn infer_significand_and_exponent(infer: &mut Infer<'_>) -> Result<Type, Diagnostic> {
    let significand = infer.operand_type(0)?;
    let ir = infer.ir_mut();
    let mut exponent = ir.int_type(32, Signedness::Signed);
    if let Some(count) = Parts::of(ir, significand).and_then(Parts::count) {
        exponent = ir.vector(exponent, count as u32);
    }
    Ok(pair(ir, significand, exponent))
}
