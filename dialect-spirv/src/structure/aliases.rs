//! Ops that only text needs. The printer supplies them, and the binary has nothing for them.

use opsmith_macros::spirv_op;

/// The pointer to a global variable, as a value that ops can use in text.
#[spirv_op(
    name = "mlir.addressof",
    traits = [Alias, Pure, InMlir22],
    effects = [],
    verify = crate::hooks::module::address_of,
    format = "$variable attr-dict `:` type($result)",
    name_hint = crate::syntax::names::address,
)]
pub struct AddressOf {
    variable: Symbol,
    result: Output,
}

/// Any other symbol, such as a specialization constant, as a value that ops can use in text.
#[spirv_op(
    name = "mlir.referenceof",
    traits = [Alias, Pure, InMlir22],
    effects = [],
    verify = crate::hooks::module::reference_of,
    format = "$spec_const attr-dict `:` type($result)",
    name_hint = crate::syntax::names::reference,
)]
pub struct ReferenceOf {
    spec_const: Symbol,
    result: Output,
}

/// Makes a symbol of a value at module scope, so that functions, types and decorations can name it in text.
#[spirv_op(
    name = "mlir.symbol",
    traits = [Symbol, Alias, InModuleScope, AllTypesMatch(value, type)],
    format = "symbol-name `=` $value attr-dict `:` type($value)",
)]
pub struct SymbolAlias {
    value: Operand,
    r#type: Output,
}
