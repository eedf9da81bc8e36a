//! `opsmith import-ods`.

use serde_json::{Value, json};

use crate::{Shell, assert_mentions};

const RECORDS: &str = include_str!("../../examples/ods-import/sound.json");
const IMPORT: &str = "import-ods sound.json --dialect sound --specs specs";

/// A folder with the example's records, as `change` leaves them.
fn shell_with(change: impl FnOnce(&mut Value)) -> Shell {
    let (shell, mut records) = (Shell::new(), serde_json::from_str(RECORDS).unwrap());
    change(&mut records);
    shell.write("sound.json", records.to_string());
    shell
}

fn ops(shell: &Shell) -> String {
    String::from_utf8(shell.read("specs/imported/ops.toml")).unwrap()
}

#[test]
fn imported_specs_read_and_check_text() {
    let shell = shell_with(|_| {});
    assert_mentions(
        &shell.succeed(IMPORT),
        &["Ops of sound: 2, with a format: 2", "sound.mix: its verifier", "`hooks.verify`"],
    );
    shell.write("in.mlir", "func.func @f(%p: f32) {\n%0 = sound.tone %p as square : <8>\nreturn }");
    assert_mentions(&shell.succeed("opt --specs specs in.mlir --mlir-print-op-generic"), &["<{waveShape = 1 : i32}>"]);
    shell.write("in.mlir", "func.func @f(%p: f64) {\n%0 = \"sound.tone\"(%p) : (f64) -> !sound.track<8>\nreturn }");
    assert_mentions(&shell.fail("opt --specs specs in.mlir", 1), &["`pitch` must be a 32-bit float"]);
}

#[test]
fn a_check_writes_nothing_and_an_import_only_its_own_files() {
    let shell = shell_with(|_| {});
    assert_mentions(&shell.fail(&format!("{IMPORT} --check"), 1), &["ops.toml"]);
    assert!(!shell.path("specs").exists());
    shell.succeed(IMPORT);
    let authored = "format_version = 2\ndialect = \"sound\"\n[op.Tone]\ntraits = [\"Commutative\"]\n";
    std::fs::create_dir(shell.path("specs/authored")).unwrap();
    shell.write("specs/authored/mine.toml", authored);
    shell.write("sound.json", format!("\u{feff}{}", RECORDS.replace('\n', "\r\n")));
    shell.succeed(&format!("{IMPORT} --check"));

    let before = ops(&shell);
    shell.write("sound.json", RECORDS.replace("Sound_ToneOp", "Sound_BeepOp"));
    assert_mentions(&shell.fail(IMPORT, 1), &["do not fit", "mine.toml"]);
    assert_eq!((ops(&shell), shell.read("specs/authored/mine.toml")), (before, authored.into()));
    shell.write("specs/imported/stray.toml", authored);
    assert_mentions(&shell.fail(IMPORT, 1), &["stray.toml", "no import of `sound` wrote this file"]);
}

#[test]
fn bad_input_says_which_dialects_it_has() {
    let shell = shell_with(|_| {});
    assert_mentions(
        &shell.fail("import-ods sound.json --dialect noise --specs specs", 1),
        &["\"noise\"", "have sound"],
    );
    for text in ["", "[1]", "{\"instructions\": []}", &RECORDS[..500]] {
        shell.write("sound.json", text);
        assert_mentions(&shell.fail(IMPORT, 1), &["sound.json", "no dialects", "--dump-json"]);
    }
    assert!(!shell.path("specs").exists());
}

#[test]
fn descriptions_stay_text() {
    let shell = shell_with(|records| records["Sound_ToneOp"]["summary"] = json!("\"\"\"\n[op.Extra]\n*/ \\ \u{7f}"));
    shell.succeed(IMPORT);
    let listing: Value = serde_json::from_str(&shell.succeed("gen specs --emit json")).unwrap();
    assert_eq!(listing["ops"].as_array().unwrap().len(), 2);
    assert_eq!(listing["ops"][1]["summary"], "\"\"\" [op.Extra] */ \\");
}

#[test]
fn what_is_only_cpp_is_reported_and_refuses_nothing() {
    let cpp = json!({"!superclasses": ["CPred"], "predExpr": "isLoud($_self)"});
    let negated = json!({"!superclasses": ["Neg"], "children": [{"def": "Loud"}]});
    let endless = json!({"!superclasses": ["And"], "children": [{"def": "Tried"}, {"def": "Tried"}]});
    for predicate in [cpp.clone(), negated, endless] {
        let shell = shell_with(|records| {
            (records["Loud"], records["Tried"]) = (cpp.clone(), predicate);
            records["F32"]["predicate"] = json!({"def": "Tried"});
            records["Sound_MixOp"]["assemblyFormat"] = json!("custom<Tracks>($tracks) attr-dict");
        });
        assert_mentions(
            &shell.succeed(IMPORT),
            &["the C++ of the constraint", "sound.mix: `custom<Tracks>`", "sound.tone: its format"],
        );
        shell.write("in.mlir", "func.func @f(%p: i8) {\n%0 = \"sound.tone\"(%p) : (i8) -> !sound.track<8>\nreturn }");
        assert_mentions(&shell.succeed("opt --specs specs in.mlir"), &["\"sound.tone\"(%arg0)"]);
    }
}
