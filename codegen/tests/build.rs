//! The builder for build scripts.

use std::fs;
use std::time::SystemTime;

use opsmith_codegen::Build;

const TOY: &str = "format_version = 1\ndialect = 'toy'\n[op.Print]\n";

#[test]
fn output_is_written_only_when_it_changes() {
    let folder = tempfile::tempdir().unwrap();
    let (spec, output) = (folder.path().join("toy.toml"), folder.path().join("toy.rs"));
    let build = Build::new().specs(&spec);
    let write_with = |text: &str| {
        fs::write(&spec, text).unwrap();
        build.write(&output)
    };
    write_with(TOY).unwrap();
    fs::File::options().write(true).open(&output).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let is_untouched = || fs::metadata(&output).unwrap().modified().unwrap() == SystemTime::UNIX_EPOCH;

    write_with(&format!("{TOY}# A comment changes nothing.")).unwrap();
    assert!(is_untouched());

    let error = write_with(&format!("{TOY}sumary = ''\ntraits = ['Puer']")).unwrap_err().to_string();
    assert!(error.contains("toy.toml:4:1: error: unknown key") && error.contains("toy.toml:5:12: error:"), "{error}");
    assert!(is_untouched());

    write_with(&format!("{TOY}[op.Read]")).unwrap();
    assert!(fs::read_to_string(&output).unwrap().contains("toy.Read"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn the_path_to_the_runtime_can_be_given() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("toy.toml"), TOY).unwrap();
    let build = Build::new().specs(folder.path());
    let code = build.clone().crate_path("engine::ir").generate().unwrap();
    assert!(code.contains("use engine :: ir ::") && !code.contains("opsmith_ir"), "{code}");
    assert_eq!(build.crate_path("a; b").generate().unwrap_err().to_string(), "the crate path \"a; b\" is no Rust path");
}

#[test]
fn an_extended_set_comes_from_its_grammar() {
    let folder = tempfile::tempdir().unwrap();
    let grammar = folder.path().join("acme.json");
    let instruction = r#"{ "opname": "Trace", "opcode": 1, "operands": [{ "kind": "StorageClass" }] }"#;
    fs::write(&grammar, format!(r#"{{ "revision": 1, "instructions": [{instruction}] }}"#)).unwrap();
    let build = Build::new().extended_set(&grammar, "NonSemantic.ACME");
    let code = build.generate().unwrap();
    assert!(code.contains("NonSemantic.ACME") && code.contains("struct Trace"), "{code}");

    fs::write(&grammar, "{").unwrap();
    assert!(build.generate().unwrap_err().to_string().contains("acme.json"));
}
