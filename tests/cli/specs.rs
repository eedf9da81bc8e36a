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

/// If this fails because the specs offer something new, run `cargo run -- spec-update --lock-only`.
#[test]
fn the_built_in_specs_match_their_lock_file() {
    let mut check = Shell::new().command("spec-update --lock-only --check");
    let output = check.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
