//! A private SPIR-V extension, defined with attributes: one capability and one instruction.

use opsmith_spirv::prelude::*;

/// Allows [`QuadSum`].
#[spirv_enumerant(kind = Capability, value = 65000, implies = [GroupNonUniform], extensions = ["SPV_ACME_quad_sum"])]
pub struct QuadSumACME;

/// Sums a value across a quad.
#[spirv_op(
    name = "ACME.QuadSum",
    opcode = 65000,
    capabilities = [QuadSumACME],
    traits = [Pure, AllTypesMatch(value, result), ExecutionScopeIs(scope, Subgroup)],
    format = "$scope $value attr-dict `:` type($result)",
    verify = at_most_32_bits,
)]
pub struct QuadSum {
    scope: Operand<Scope>,
    value: Operand<Float>,
    result: Output<Float>,
}

fn at_most_32_bits(op: QuadSum, ir: &Ir) -> Result<(), Diagnostic> {
    match ir.bit_width(ir.value_type(op.value(ir))) {
        Some(..=32) => Ok(()),
        _ => Err(Diagnostic::error("the value must have at most 32 bits")),
    }
}

/// SPIR-V with the extension. The op brings its capability with it.
pub fn registry() -> Result<Registry, Error> {
    Registry::spirv().with::<QuadSum>()
}

/// Takes a binary that uses the extension through text, checks it, and gives it back.
pub fn round_trip(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let registry = registry()?;
    let text = Module::from_bytes(&registry, bytes)?.to_string();
    let module = Module::parse(&registry, &text)?;
    module.verify(TargetEnv::Universal1_6)?;
    module.to_bytes()
}

/// The manual's examples run as this crate's doc tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/macros.md")]
struct Manual;
