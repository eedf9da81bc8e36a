//! `opsmith import-ods`.

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Shell, assert_mentions};

/// Written by hand, with just the fields that the import reads.
const RECORDS: &str = include_str!("import_ods.json");
const IMPORT: &str = "import-ods sound.json --dialect sound --specs specs";

/// A folder with the records, as `change` leaves them.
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
    std::fs::File::create(shell.path("sound.json")).unwrap().set_len((64 << 20) + 1).unwrap();
    assert_mentions(&shell.fail(IMPORT, 1), &["sound.json", "at most 64 MiB"]);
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
            records["Pitch"]["predicate"] = json!({"def": "Tried"});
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

#[test]
fn a_format_that_is_no_format_is_reported() {
    for format in ["(".repeat(100_000), "`open".to_owned(), "$tracks )".to_owned(), "custom<é".to_owned()] {
        let shell = shell_with(|records| records["Sound_MixOp"]["assemblyFormat"] = json!(format));
        assert_mentions(&shell.succeed(IMPORT), &["with a format: 1", "sound.mix: the syntax in its format"]);
    }
}

/// A folder with the specs of `import_ods.td`, and the report. Nothing without TableGen, which CI does not allow.
fn imported_from_tablegen() -> Option<(Shell, String)> {
    let shell = Shell::new();
    shell.write("kit.td", include_str!("import_ods.td"));
    let include = std::env::var("MLIR_INCLUDE").unwrap_or("/usr/lib/llvm-22/include".to_owned());
    let mut tblgen = Command::new("llvm-tblgen-22");
    tblgen.args(["--dump-json", "-I", &include, "kit.td", "-o", "kit.json"]).current_dir(&shell.0);
    let has_headers = std::path::Path::new(&include).join("mlir").is_dir();
    let Some(output) = tblgen.output().ok().filter(|_| has_headers) else {
        assert!(std::env::var_os("OPSMITH_REQUIRE_PEERS").is_none(), "llvm-tblgen-22 or MLIR is not installed");
        // The test harness hides what `eprintln!` writes.
        let _ = writeln!(std::io::stderr(), "skipped: llvm-tblgen-22 or MLIR is not installed");
        return None;
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = shell.succeed("import-ods kit.json --dialect kit --specs specs");
    Some((shell, report))
}

#[test]
fn records_from_tablegen_give_their_forms_and_their_checks() {
    const OPT: &str = "opt --allow-unregistered-dialect --specs specs in.mlir";
    let Some((shell, report)) = imported_from_tablegen() else { return };
    assert_mentions(&report, &["Ops of kit: 8, with a format: 8", "kit.tune: `custom<Scale>` in its format"]);
    let write = |line: &str| {
        let arguments = "%i: index, %h: !other.handle, %t: !kit.tile<2x2xf32>";
        shell.write("in.mlir", format!("func.func @f({arguments}) {{\n{line}\nreturn\n^bb1(%j: index): return }}"));
    };
    let short_and_generic = [
        ("%0:3 = kit.split : [i1, i1] -> index", "resultSegmentSizes = array<i32: 2, 1>"),
        ("kit.bundle (%arg0), () : (index), ()", "sizes = array<i32: 1, 0>"),
        ("kit.tune exact by [] <{depth = 3 : i64}>", "<{depth = 3 : i64, exact, steps = array<i64>}>"),
        ("kit.tune", "<{depth = 1 : i64, exact = false}>"),
        ("%0 = kit.lanes %arg1", "(!other.handle) -> vector<4xf32>"),
        ("%0 = kit.cell <side = left>", "-> !kit.cell<side = left>"),
        ("%0 = kit.read %arg2 : <2x2xf32> to vector<2x2xf32>", "(!kit.tile<2x2xf32>) -> vector<2x2xf32>"),
        ("kit.call @f", "<{callee = @f}>"),
    ];
    for (short, generic) in short_and_generic {
        write(&short.replace("%arg0", "%i").replace("%arg1", "%h").replace("%arg2", "%t"));
        assert_mentions(&shell.succeed(OPT), &[&format!("{short}\n")]);
        assert_mentions(&shell.succeed(&format!("{OPT} --mlir-print-op-generic")), &[generic]);
    }
    for (line, message) in [
        ("kit.call @g", "@g, which is not defined"),
        ("%0 = \"kit.lanes\"(%i) : (index) -> vector<4xf32>", "must be `!other.handle`"),
        ("kit.jump ^bb1\n^bb2:", "has 0 branch arguments"),
    ] {
        write(line);
        assert_mentions(&shell.fail(OPT, 1), &[message]);
    }
}
