//! The same spec gives the same op, whether it comes from an attribute, from TOML or from a grammar.

use std::process::Command;

use opsmith_spirv::ir::text::PrintOptions;
use opsmith_spirv::ir::{Diagnostic, Error, Ir, Registry};
use opsmith_spirv::{Module, SpirvRegistry, TargetEnv};

const SAMPLE: &str = include_str!("../../vendor-macro/quad_sum.mlir");

opsmith_spirv::include_ops!("tests/quad_sum.toml");

fn at_most_32_bits(op: ops::QuadSum, ir: &Ir) -> Result<(), Diagnostic> {
    match ir.bit_width(ir.value_type(op.value(ir))) {
        Some(..=32) => Ok(()),
        _ => Err(Diagnostic::error("the value must have at most 32 bits")),
    }
}

/// All that can be seen of `text`: its short form, its generic form and its binary.
fn outcome(registry: &Registry, text: &str) -> Result<(String, String, Vec<u32>), Error> {
    let module = Module::parse(registry, text)?;
    module.verify(TargetEnv::Universal1_6)?;
    let mut options = PrintOptions::default();
    options.generic = true;
    let decoded = Module::from_bytes(registry, &module.to_bytes()?)?;
    Ok((decoded.to_string(), module.to_text(&options), module.to_words()?))
}

#[test]
fn every_door_gives_the_same_op() -> Result<(), Error> {
    let doors = [vendor_macro::registry()?, Registry::spirv().with_dialect(&DIALECT)?, vendor_build::registry()?];
    for (from, to, is_valid) in [
        ("", "", true),
        (" <Subgroup> %x : f32", "(<Subgroup>, %x) {relaxed_precision} : (f32) -> f32", true),
        ("f32", "i32", false),
        ("f32", "f64", false),
        ("<Subgroup>", "<Device>", false),
        (", QuadSumACME", "", false),
        ("SPV_ACME_quad_sum", "", false),
    ] {
        let text = SAMPLE.replace(from, to);
        let [attribute, toml, grammar] = doors.each_ref().map(|door| outcome(door, &text).map_err(|e| e.to_string()));
        assert_eq!(attribute.is_ok(), is_valid, "{attribute:?}");
        assert_eq!(toml, attribute);
        assert_eq!(grammar, attribute);
    }
    Ok(())
}

#[test]
fn the_tool_knows_the_instruction() {
    let sample = "../vendor-macro/quad_sum.mlir";
    let output = Command::new(env!("CARGO_BIN_EXE_acme-build-opt")).arg(sample).output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("spirv.ACME.QuadSum <Subgroup> %arg0 : f32"),
        "{output:?}"
    );
}
