//! The extension in use, through the library and through the tool.

use std::process::Command;

use opsmith_spirv::prelude::*;
use vendor_macro::{QuadSum, QuadSumACME, registry, round_trip};

const SAMPLE: &str = include_str!("../quad_sum.mlir");

fn check(text: &str) -> Result<Module, Error> {
    let module = Module::parse(&registry()?, text)?;
    module.verify(TargetEnv::Universal1_6)?;
    Ok(module)
}

#[test]
fn the_instruction_survives_binary_and_text() -> Result<(), Error> {
    let module = check(SAMPLE)?;
    let words = module.to_words()?;
    assert!(words.contains(&(5 << 16 | 65000)), "no five-word instruction has the opcode");
    assert!(words.windows(2).any(|pair| pair == [2 << 16 | 17, QuadSumACME::VALUE]), "no OpCapability declares it");
    let bytes = module.to_bytes()?;
    assert_eq!(round_trip(&bytes)?, bytes);
    assert_eq!(Module::from_bytes(&registry()?, &bytes)?.collect::<QuadSum>().len(), 1);

    let refusal = Module::from_bytes(&Registry::spirv(), &bytes).err().map(|error| error.to_string());
    assert!(refusal.as_ref().is_some_and(|message| message.contains("65000")), "{refusal:?}");
    Ok(())
}

#[test]
fn each_part_of_the_definition_is_enforced() {
    for (right, wrong, complaint) in [
        ("f32", "i32", "`value` must be a float"),
        ("f32", "f64", "the value must have at most 32 bits"),
        ("<Subgroup>", "<Device>", "scope must be Scope of value Subgroup"),
        (", QuadSumACME", "", "QuadSumACME"),
        ("SPV_ACME_quad_sum", "", "SPV_ACME_quad_sum"),
    ] {
        let message = check(&SAMPLE.replace(right, wrong)).err().map(|error| error.to_string());
        assert!(message.as_ref().is_some_and(|message| message.contains(complaint)), "{complaint}: {message:?}");
    }
}

#[test]
fn the_tool_knows_the_instruction() {
    let output = Command::new(env!("CARGO_BIN_EXE_acme-macro-opt")).arg("quad_sum.mlir").output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("spirv.ACME.QuadSum <Subgroup> %arg0 : f32"),
        "{output:?}"
    );
}
