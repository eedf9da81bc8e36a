//! Defines one op by attribute and one in TOML, and takes both through binary and text.
//!
//! `check-packages` and `build-time` give it a manifest, in which `opsmith-spirv` is renamed to `spirv`.

use spirv::ir::{Error, Registry, View};
use spirv::{Module, SpirvRegistry, spirv_op};

/// Sums a value across a quad.
#[spirv_op(name = "ACME.QuadSum", opcode = 65000, traits = [Pure, AllTypesMatch(value, result)])]
pub struct QuadSum {
    value: Operand<ScalarOrVectorOf<Float>>,
    result: Output,
}

spirv::include_ops!("quad_max.toml");

fn main() -> Result<(), Error> {
    let registry = Registry::spirv().with::<QuadSum>()?.with_dialect(&DIALECT)?;
    let quad_max = ops::QuadMax::DESCRIPTOR.name();
    let text = format!(
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {{
          spirv.func @f(%x: f32) -> f32 "None" {{
            %sum = spirv.ACME.QuadSum(%x) : (f32) -> f32
            %max = {quad_max}(%sum) : (f32) -> f32
            spirv.ReturnValue %max : f32
          }}
        }}"#
    );
    let bytes = Module::parse(&registry, &text)?.to_bytes()?;
    let text = Module::from_bytes(&registry, &bytes)?.to_string();
    assert_eq!(Module::parse(&registry, &text)?.to_bytes()?, bytes);
    println!("{text}");
    Ok(())
}
