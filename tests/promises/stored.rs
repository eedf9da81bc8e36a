//! Opens what earlier releases stored. Each has a folder in `stored/`, whose files never change.
//!
//! Files that share the part of their name before the first dot are forms of one program or one dialect.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// The files of each sample that has a form with `extension`.
fn samples(extension: &str) -> Vec<Vec<PathBuf>> {
    let mut samples = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
    for release in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/promises/stored")).unwrap() {
        for file in fs::read_dir(release.unwrap().path()).unwrap().map(|entry| entry.unwrap().path()) {
            samples.entry(file.with_file_name(file.file_prefix().unwrap())).or_default().push(file);
        }
    }
    let found: Vec<_> = samples.into_values().filter(|forms| form(forms, extension).is_some()).collect();
    assert!(!found.is_empty(), "no sample is a .{extension}");
    found
}

fn form<'a>(forms: &'a [PathBuf], extension: &str) -> Option<&'a Path> {
    forms.iter().map(PathBuf::as_path).find(|file| file.extension().is_some_and(|it| it == extension))
}

/// What the tool prints for `line` and `file`, which must be accepted without a warning.
fn run(line: &str, file: &Path) -> Vec<u8> {
    let mut tool = Command::new(env!("CARGO_BIN_EXE_opsmith"));
    let output = tool.args(line.split(' ')).arg(file).stdin(Stdio::null()).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{line} {}: {errors}", file.display());
    output.stdout
}

fn generic_text(file: &Path) -> String {
    String::from_utf8(run("opt --allow-unregistered-dialect --mlir-print-op-generic", file)).unwrap()
}

/// Each instruction's length and opcode, sorted. These tell of a loss without relying on the decoder.
fn first_words(binary: &[u8]) -> Vec<u32> {
    let words: Vec<u32> = binary.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let starts = std::iter::successors(Some(5), |&at| Some(at + (*words.get(at)? >> 16) as usize));
    let mut found: Vec<u32> = starts.filter_map(|at| words.get(at).copied()).collect();
    found.sort_unstable();
    found
}

/// Asserts that `now` has all that `then` has. An object may have gained keys.
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (_, Value::Object(then)) => {
            then.iter().for_each(|(key, then)| assert_holds(&now[key], then, &format!("{path}.{key}")))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            (0..now.len()).for_each(|at| assert_holds(&now[at], &then[at], &format!("{path}[{at}]")));
        }
        _ => assert_eq!(now, then, "at {path}"),
    }
}

#[test]
fn stored_specs_define_what_they_did() {
    for forms in samples("json") {
        let listing = form(&forms, "json").unwrap();
        let spec = forms.iter().find(|file| *file != listing).expect("a TOML file or a folder of them");
        let [now, then] = [run("gen --emit json", spec), fs::read(listing).unwrap()];
        let [now, then] = [now, then].map(|json| serde_json::from_slice(&json).unwrap());
        assert_holds(&now, &then, &spec.display().to_string());
    }
}

#[test]
fn every_form_of_a_stored_module_gives_its_binary() {
    let scratch = tempfile::tempdir().unwrap();
    let written = scratch.path().join("written.spv");
    for forms in samples("spv") {
        let binary = form(&forms, "spv").unwrap();
        for file in &forms {
            let bytes = run("opt --emit binary", file);
            assert_eq!(first_words(&bytes), first_words(&fs::read(binary).unwrap()), "{}", file.display());
            fs::write(&written, bytes).unwrap();
            assert_eq!(generic_text(&written), generic_text(binary), "{}", file.display());
        }
    }
}

#[test]
fn the_forms_of_other_stored_text_are_one_program() {
    for forms in samples("mlir").iter().filter(|forms| form(forms, "spv").is_none()) {
        let [short, generic] = &forms[..] else { panic!("{forms:?} are not a short and a generic form") };
        assert_eq!(generic_text(short), generic_text(generic), "{}", short.display());
    }
}
