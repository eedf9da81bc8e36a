//! `opsmith verify`.

use serde_json::{Value, json};

use crate::{MODULE, Shell, assert_mentions};

#[test]
fn the_environment_decides() {
    let shell = Shell::new();
    shell.succeed("opt in.mlir -o in.spv");
    assert_eq!(shell.succeed("verify in.mlir in.spv"), "");
    assert_mentions(&shell.fail("verify in.spv --target-env vulkan1.2", 1), &["in.spv: word 0", "capability Linkage"]);
    assert_mentions(&shell.fail("verify in.spv --target-env vulkan9", 2), &["vulkan1.4"]);

    let env = "#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>";
    shell.write("device.mlir", format!("module attributes {{spirv.target_env = {env}}} {{\n{MODULE}}}"));
    assert_mentions(&shell.fail("verify device.mlir", 1), &["device.mlir:2:1", "capability Linkage"]);
    shell.succeed("verify device.mlir --target-env spv1.0");
}

#[test]
fn a_bad_file_does_not_stop_the_rest_and_reports_keep_their_order() {
    let shell = Shell::new();
    shell.write("wide.mlir", MODULE.replace("i32", "i64"));
    shell.write("cut.spv", [3, 2, 0x23, 7, 0]);
    let errors = shell.fail("verify missing.spv wide.mlir in.mlir cut.spv", 1);
    let places = ["cannot read missing.spv", "declare the capability Int64", "cut.spv", "3 of 4 files are not valid"];
    assert!(places.map(|part| errors.find(part).expect(part)).is_sorted(), "{errors}");
}

#[test]
fn json_has_one_diagnostic_a_line() {
    let shell = Shell::new();
    shell.write("wide.mlir", MODULE.replace("i32", "i64"));
    let output = shell.pipe("verify wide.mlir in.mlir missing.spv --message-format json", b"");
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &[][..]));
    let text = String::from_utf8(output.stdout).unwrap();
    let [wide, missing]: [Value; 2] =
        text.lines().map(|line| line.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap();
    assert_eq!(wide["kind"], "availability");
    assert_eq!(wide["place"], json!({ "file": "wide.mlir", "line": 2, "column": 3 }));
    assert_mentions(wide["notes"][0]["message"].as_str().unwrap(), &["Int64"]);
    assert_eq!((&missing["file"], &missing["kind"]), (&json!("missing.spv"), &json!("input")));
}

#[test]
fn a_vulkan_error_has_its_vuid_and_a_flag_can_lift_it() {
    let shell = Shell::new();
    shell.write(
        "count.mlir",
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Int64], []> {
             spirv.func @count(%n: i64) "None" {
               %0 = spirv.BitCount %n : i64
               spirv.Return
             }
             spirv.func @main() "None" { spirv.Return }
             spirv.EntryPoint "Vertex" @main
           }"#,
    );
    let (command, vuid) = ("verify count.mlir --target-env vulkan1.3", "VUID-RuntimeSpirv-None-10824");
    assert_mentions(&shell.fail(command, 1), &[&format!("[{vuid}]"), "maintenance9"]);
    let json: Value =
        serde_json::from_slice(&shell.pipe(&format!("{command} --message-format json"), b"").stdout).unwrap();
    assert_eq!(json["vuid"], vuid);
    shell.succeed(&format!("{command} --allow-vulkan-32-bit-bitwise"));
    assert_mentions(&shell.fail("verify count.mlir --max-function-args 0", 1), &["more than 0 parameters"]);
    assert_mentions(&shell.fail("verify count.mlir --max-id-bound 3", 1), &["at most 3"]);
}

#[test]
fn layout_flags_reach_the_checks() {
    let shell = Shell::new();
    shell.write(
        "packed.mlir",
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
             spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], vector<4xf32> [4])>, Uniform>
             spirv.func @main() "None" { spirv.Return }
             spirv.EntryPoint "Vertex" @main
           }"#,
    );
    assert_mentions(&shell.fail("verify packed.mlir --target-env vulkan1.0", 1), &["alignment, 16"]);
    assert_mentions(&shell.fail("verify packed.mlir --target-env vulkan1.0 --relax-block-layout", 1), &["straddles"]);
    shell.succeed("verify packed.mlir --target-env vulkan1.0 --scalar-block-layout");
}

#[test]
fn an_input_with_no_module_is_refused() {
    let shell = Shell::new();
    for text in ["", "// Only a comment.\n", "module {}", "func.func @f() { return }"] {
        shell.write("none.mlir", text);
        assert_mentions(&shell.fail("verify none.mlir", 1), &["none.mlir: error: there is no 'spirv.module'"]);
    }
}
