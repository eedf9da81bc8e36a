//! `--specs`, and what a user's own tool knows of its ops.

use super::*;

const SET: &str = r#"{ "revision": 1, "instructions": [
    { "opname": "Log", "opcode": 1, "operands": [{ "kind": "IdRef", "name": "Value" }] }
] }"#;

const HALVE: &str = r#"format_version = 1
dialect = "spirv"

[op.HalveACME]
mnemonic = "ACME.Halve"
opcode = 64100
result = true
operands = [{ name = "value", kind = "IdRef" }]
types = { value = "Int" }
traits = ["Pure"]
rules = ["type(result) == type(value)"]
format = "$value attr-dict `:` type($value)"
"#;

#[test]
fn each_command_that_reads_a_module_loads_specs() {
    let shell = Shell::new();
    shell.write("halve.toml", HALVE);
    shell.write("toy.toml", SPEC);
    shell.write("halve.mlir", MODULE.replace("spirv.IAdd %x, %x", "spirv.ACME.Halve %x"));
    shell.succeed("opt halve.mlir --specs halve.toml --specs toy.toml -o halve.spv");
    assert_mentions(&shell.fail("verify halve.spv", 1), &["64100"]);
    shell.succeed("verify halve.spv --specs halve.toml");
    assert_mentions(&shell.succeed("link halve.spv in.mlir --specs halve.toml"), &["spirv.ACME.Halve %", "spirv.IAdd"]);
    assert_mentions(&shell.succeed("show 64100 --specs halve.toml --specs toy.toml"), &["# spirv.ACME.Halve"]);
    assert_mentions(&shell.succeed("show IAdd --specs halve.toml"), &["opcode 128"]);
}

#[test]
fn a_mistake_reads_as_it_does_for_gen() {
    let shell = Shell::new();
    shell.write("halve.toml", HALVE.replace("\"Int\"", "\"Itn\""));
    let error = shell.fail("verify in.mlir --specs halve.toml", 1);
    assert_mentions(&error, &["halve.toml:9:20: error:"]);
    assert_eq!(error, shell.fail("gen halve.toml", 1));
}

#[test]
fn grammars_load_too() {
    let shell = Shell::new();
    shell.write("acme.json", GRAMMAR.replace("\"opcode\": 1", "\"opcode\": 64100"));
    shell.write("set.json", SET);
    let ops = "\"spirv.Rest\"() : () -> ()\n%1 = \"spirv.ACME.Log\"(%x) : (i32) -> i32\nspirv.ReturnValue";
    shell.write("acme.mlir", MODULE.replace("spirv.ReturnValue", ops));
    let specs = "--specs acme.json --specs set.json --import-name set.json=NonSemantic.ACME";
    shell.succeed(&format!("opt acme.mlir {specs} -o acme.spv"));
    assert_mentions(&shell.succeed(&format!("opt acme.spv {specs}")), &["spirv.Rest", "spirv.ACME.Log"]);
}

#[test]
fn the_tool_describes_the_dialects_that_it_was_compiled_with() {
    let shell = Shell::new();
    assert_mentions(&shell.succeed("show arith.addi"), &["# arith.addi"]);
    assert_mentions(&shell.succeed("gen --dialect scf --emit markdown"), &["`scf.for`"]);
    assert_mentions(&shell.fail("gen --dialect toy --emit json", 2), &["spirv, arith"]);
}
