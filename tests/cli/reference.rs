//! `opsmith show` and `opsmith gen`.

use opsmith_spirv::prelude::*;

use super::*;

const TOY: &str = r#"
format_version = 1
dialect = "toy"

[op.Add]
mnemonic = "add"
summary = "Adds <b>two</b> numbers."
operands = [{ name = "lhs", kind = "Value" }, { name = "rhs", kind = "Value" }]
result = true
traits = ["SameOperandsAndResultType"]
"#;

#[test]
fn an_op_is_shown_under_each_spelling() {
    let shell = Shell::new();
    let shown = shell.succeed("show OpGroupNonUniformAll");
    assert_mentions(&shown, &["opcode 334", "SPIR-V 1.3", "`GroupNonUniformVote`", "must be Scope of value Subgroup"]);
    for name in ["334", "spirv.GroupNonUniformAll", "ops::groupnonuniformall"] {
        assert_eq!(shell.succeed(&format!("show {name}")), shown);
    }
    assert_mentions(&shell.succeed("show OpSDotKHR"), &["# spirv.SDot\n"]);
    assert_mentions(&shell.succeed("show GL.50"), &["# spirv.GL.Fma\n"]);
    assert_mentions(&shell.fail("show OpIAd", 1), &["did you mean `OpIAdd`"]);
}

#[test]
fn a_capability_or_an_extension_lists_what_it_enables() {
    let shell = Shell::new();
    assert_mentions(
        &shell.succeed("show Capability.Matrix"),
        &["Implied by:\n\n- Capability.Shader", "- spirv.Transpose"],
    );
    assert_mentions(&shell.succeed("show SPV_KHR_shader_clock"), &["Capability.ShaderClockKHR", "spirv.KHR.ReadClock"]);
}

#[test]
fn any_dialect_gets_code_pages_and_json() {
    let shell = Shell::new();
    shell.write("math.toml", TOY);
    assert_mentions(&shell.succeed("gen math.toml --crate-path my::ir"), &["pub struct Add(", "my::ir::"]);
    shell.succeed("gen math.toml --emit markdown -o pages");
    assert_mentions(&String::from_utf8(shell.read("pages/index.md")).unwrap(), &["(math.md)"]);
    assert_mentions(&String::from_utf8(shell.read("pages/math.md")).unwrap(), &["## `toy.add`", "Adds \\<b\\>two"]);
    shell.succeed("gen math.toml -o toy.json");
    let json: serde_json::Value = serde_json::from_slice(&shell.read("toy.json")).unwrap();
    assert_eq!(json["ops"][0]["arguments"][1]["name"], "rhs");
    assert_eq!(json["ops"][0]["summary"], "Adds <b>two</b> numbers.");

    shell.write("math.toml", TOY.replace("traits", "trait"));
    assert_mentions(&shell.fail("gen math.toml", 1), &["math.toml:10:1: error: "]);
}

#[test]
fn every_example_in_the_reference_parses_and_verifies() {
    let reference = Shell::new().succeed("gen --emit markdown");
    let examples: Vec<_> = reference.split("```mlir\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() > 100, "only {} examples", examples.len());
    let registry = Registry::spirv();
    let failure = |example: &&str| {
        let (header, body) = example.split_once(":\n").unwrap();
        let arguments = header.strip_prefix("^bb0").filter(|list| !list.is_empty()).unwrap_or("()");
        let parsed = Ir::parse(&registry, &format!("func.func @example{arguments} {{\n{body}return\n}}"));
        parsed.err().map(|error| format!("{example}{error}\n"))
    };
    let failures: Vec<_> = examples.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
