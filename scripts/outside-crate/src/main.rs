//! Defines one op by attribute and one in TOML, and takes both through binary and text.
//!
//! `check-packages` and `build-time` give it a manifest, in which `opsmith-spirv` is renamed to `spirv`.

use spirv::ir::{Registry, View};
use spirv::spirv_op;

/// Sums a value across a quad.
#[spirv_op(name = "ACME.QuadSum", opcode = 65000, traits = [Pure, AllTypesMatch(value, result)])]
pub struct QuadSum {
    value: Operand<ScalarOrVectorOf<Float>>,
    result: Output,
}

spirv::include_ops!("quad_max.toml");

fn main() {
    let r = Registry::new().with_dialect(&DIALECT).unwrap().with::<QuadSum>().unwrap();
    println!("{} {}", ops::QuadMax::DESCRIPTOR.name(), r.definitions().len());
}
