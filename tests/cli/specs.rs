//! `opsmith spec-update` and the repository's own lock file.

use super::*;

#[test]
fn check_writes_nothing_and_fails_until_the_update_is_made() {
    let shell = Shell::new();
    shell.write("core.json", GRAMMAR);
    assert_mentions(&shell.fail("spec-update core.json --specs specs --check", 1), &["would change", "grammar.toml"]);
    assert!(!shell.path("specs").exists());
    assert_mentions(&shell.succeed("spec-update core.json --specs specs --report markdown"), &["- op `Rest` (1)"]);
    shell.succeed("spec-update core.json --specs specs --check");
    assert_mentions(&shell.succeed("gen specs --emit rust"), &["pub struct Rest("]);
    assert_mentions(&shell.succeed("show 1 --specs specs"), &["# spirv.Rest"]);
}

const SET: &str = r#"{ "revision": 1, "instructions": [{ "opname": "Log", "opcode": 1 }] }"#;

#[cfg(unix)]
#[test]
fn updates_at_the_same_time_all_take_effect() {
    let shell = Shell::new();
    shell.write("core.json", GRAMMAR);
    shell.write("set.json", SET);
    shell.succeed("spec-update core.json --specs specs");
    let names = ["NonSemantic.North", "NonSemantic.East", "NonSemantic.South", "NonSemantic.West"];
    let start = |name| shell.command(&format!("spec-update set.json --import-name {name} --specs specs")).spawn();
    for child in names.map(start) {
        assert!(child.unwrap().wait_with_output().unwrap().status.success());
    }
    assert_mentions(&shell.succeed("gen specs --emit json"), &names);
    shell.succeed("spec-update --lock-only --check --specs specs");
}

#[test]
fn gen_takes_grammars_beside_toml() {
    let shell = Shell::new();
    shell.write("acme.JSON", GRAMMAR.replace("\"opcode\": 1", "\"opcode\": 64100, \"capabilities\": [\"Shader\"]"));
    shell.write("set.json", SET);
    shell.write("words.toml", "format_version = 1\ndialect = 'spirv'\n[op.Rest]\nsummary = 'Takes a break.'");
    let code = shell.succeed("gen words.toml acme.JSON set.json --import-name NonSemantic.ACME");
    assert_mentions(&code, &["pub struct Rest(", "Takes a break.", "pub struct Log(", "NonSemantic.ACME"]);
    assert_mentions(&shell.fail("gen set.json", 1), &["set.json", "--import-name NAME"]);
}

/// The script runs in a checkout of its own, where a stand-in for cargo runs this tool and says if the tests pass.
#[cfg(unix)]
#[test]
fn the_update_script_fetches_updates_tests_and_reports() {
    use std::os::unix::fs::PermissionsExt;

    const CARGO: &str = r#"#!/bin/sh
[ "$1" = test ] && exit "$TEST_STATUS"
until [ "$1" = -- ]; do shift; done
shift
exec "$TOOL" "$@"
"#;
    if ["git", "bash"].iter().any(|program| Command::new(program).arg("--version").output().is_err()) {
        assert!(std::env::var_os("OPSMITH_REQUIRE_PEERS").is_none(), "git or bash is not installed");
        return eprintln!("skipped: git or bash is not installed");
    }
    let shell = Shell::new();
    ["scripts", "bin", "headers"].iter().for_each(|folder| fs::create_dir(shell.path(folder)).unwrap());
    shell.write("scripts/spec-update", include_str!("../../scripts/spec-update"));
    shell.write("bin/cargo", CARGO);
    fs::set_permissions(shell.path("bin/cargo"), fs::Permissions::from_mode(0o755)).unwrap();
    shell.write("headers/spirv.core.grammar.json", GRAMMAR);
    let run = |script: &str| {
        let mut bash = Command::new("bash");
        bash.env_clear().envs(std::env::vars_os().filter(|(key, _)| !key.to_string_lossy().starts_with("GIT_")));
        bash.env("TOOL", env!("CARGO_BIN_EXE_opsmith")).args(["-ec", script]).current_dir(&shell.0).output().unwrap()
    };
    let commit = "git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit -m first";
    assert!(run(&format!("cd headers; git init; git add .; {commit}; git tag --no-sign first")).status.success());

    for (status, parts) in [(0, ["- op `Rest` (1)", "its tests pass"]), (1, ["# SPIR-V 1.0", "its tests fail"])] {
        let script = "bash scripts/spec-update --rev first --git headers";
        let output = run(&format!("PATH=$PWD/bin:$PATH TEST_STATUS={status} {script}"));
        assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
        assert_mentions(&String::from_utf8(shell.read("target/spec-update.md")).unwrap(), &parts);
        shell.succeed("show Rest --specs op-defs/spirv");
    }
}

/// If this fails because the specs offer something new, run `cargo run -- spec-update --lock-only`.
#[test]
fn the_built_in_specs_match_their_lock_file() {
    let mut check = Shell::new().command("spec-update --lock-only --check");
    let output = check.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
