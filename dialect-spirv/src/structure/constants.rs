//! Constants and specialization constants.

use opsmith_macros::spirv_op;

/// Spells a constant in text. Decoded and built code uses interned constants in its place.
#[spirv_op(
    traits = [ConstantLike, Pure, SpelledByTypes, VerifiedByTypes, InMlir22],
    effects = [],
    verify = crate::hooks::constants::constant,
    infer = crate::hooks::constants::type_of_value,
    format = "custom<crate::syntax::constants::TypedValue>($value, type($result)) attr-dict",
    name_hint = crate::syntax::names::constant,
)]
pub struct Constant {
    value: Attr,
    result: Output<Spirv>,
}

/// A constant at module scope, which can have a name and decorations.
#[spirv_op(
    traits = [Symbol, ConstantLike, InModuleScope],
    verify = crate::hooks::constants::constant,
    infer = crate::hooks::constants::type_of_value,
    format = "symbol-name attr-dict `=` custom<crate::syntax::constants::TypedValue>($value, type($type))",
)]
pub struct GlobalConstant {
    value: Attr,
    r#type: Output<Spirv>,
}

/// A scalar constant that the client may replace by its `spec_id` when it makes a pipeline.
#[spirv_op(
    traits = [Symbol, SpecConstantLike, InModuleScope, InMlir22, TakesSpecId],
    verify = crate::hooks::constants::spec_constant,
    encode = crate::binary::encode::hooks::spec_constant,
    infer = crate::hooks::constants::type_of_value,
    format = "symbol-name `` custom<crate::syntax::constants::SpecId>() attr-dict `=` $default_value",
)]
pub struct SpecConstant {
    default_value: Attr,
    r#type: Output<"Bool | Number">,
}

/// A composite of constants and specialization constants.
#[spirv_op(
    traits = [Symbol, SpecConstantLike, InModuleScope, InMlir22],
    verify = crate::hooks::constants::spec_composite, encode = crate::binary::encode::hooks::spec_composite,
    format = "symbol-name ` ` `(` $constituents `)` attr-dict `:` type($type)",
)]
pub struct SpecConstantComposite {
    constituents: Vec<Symbol>,
    r#type: Output<Data>,
}

/// A specialization constant that is computed by the one op in its region.
#[spirv_op(
    traits = [SpecConstantLike, SingleBlock, NoRegionArguments, InMlir22],
    verify = crate::hooks::constants::spec_operation,
    encode = crate::binary::encode::hooks::spec_operation,
    parse = crate::syntax::constants::parse_operation,
    print = crate::syntax::constants::print_operation,
)]
pub struct SpecConstantOperation {
    result: Output<Data>,
    body: Region,
}

/// Gives a `spirv.SpecConstantOperation` its result.
#[spirv_op(
    name = "mlir.yield",
    traits = [Terminator, Pure, "HasParent(spirv.SpecConstantOperation)", InMlir22],
    format = "attr-dict $value `:` type($value)",
)]
pub struct Yield {
    value: Operand,
}
