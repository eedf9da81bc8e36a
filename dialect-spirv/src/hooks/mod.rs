//! What the specs cannot say: the Rust functions that they name as `verify` and `infer` hooks.

pub(crate) mod access;
pub(crate) mod arithmetic;
pub(crate) mod composite;
pub(crate) mod constants;
pub(crate) mod control_flow;
pub(crate) mod function;
pub(crate) mod image;
pub(crate) mod memory;
pub(crate) mod module;
pub(crate) mod parts;
pub(crate) mod types;

use opsmith_ir::{Diagnostic, Infer, Type};

/// The type of the first operand, for infer hooks whose ops have different names for it.
fn first_operand_type(infer: &Infer<'_>) -> Result<Type, Diagnostic> {
    let first = infer.draft().operands().first().ok_or_else(|| Diagnostic::error("the op needs an operand"))?;
    Ok(infer.ir().value_type(*first))
}
