//! Files as editors save them, and folders of them.

use std::fs;

use opsmith_op_defs::{Layer, Specs};

use crate::{find, mistakes};

const TOY: &str = "format_version = 1\ndialect = \"toy\"\n\n[op.Print]\n\tsummary = \"\"\"\nTwo\nlines\"\"\"\n";

fn one_file(text: &str) -> Specs {
    let mut specs = Specs::new();
    specs.add_toml("toy.toml", text, Layer::Authored);
    specs
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let as_saved_on_windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let dialect = one_file(&as_saved_on_windows(TOY)).check().unwrap();
    assert_eq!(find(&dialect, "Print").summary, "Two\nlines");

    let faulty = format!("{TOY}class = \"é\"\ntrait = []");
    let report = |text: &str| one_file(text).check().unwrap_err().to_string();
    assert_eq!(report(&as_saved_on_windows(&faulty)), report(&faulty));
}

#[test]
fn a_report_shows_the_line_and_marks_the_place() {
    let report = one_file(&format!("{TOY}traits = [\"Pure\", \"Comutative\"]")).check().unwrap_err();
    let expected = r#"toy.toml:8:20: error: there is no trait `Comutative`
  | traits = ["Pure", "Comutative"]
  |                    ^^^^^^^^^^
  = help: did you mean `Commutative`?"#;
    assert_eq!(report.to_string(), expected);
}

#[test]
fn the_format_version_must_be_known() {
    assert_eq!(
        mistakes(one_file("dialect = 'toy'").check()),
        ["1:1: the file has no `format_version` (start it with `format_version = 2`)"]
    );
    assert_eq!(
        mistakes(one_file("format_version = 3\nnew_key = 1").check()),
        [
            "1:18: format version 3 is newer than this release reads (upgrade opsmith; this release reads up to version 2)"
        ]
    );
}

#[test]
fn malformed_toml_is_placed() {
    let found = mistakes(one_file("format_version = 1\n[op.Print\n").check());
    assert!(matches!(&found[..], [only] if only.starts_with("2:10: malformed TOML")), "{found:?}");
}

#[test]
fn deep_nesting_is_refused() {
    let found = mistakes(one_file(&format!("format_version = 1\ngrammar = {}", "[".repeat(100_000))).check());
    assert!(found[0].contains("malformed TOML"), "{found:?}");
}

#[test]
fn every_cut_of_a_file_is_checked_or_refused() {
    let text = format!(
        "{TOY}operands = [{{ name = 'x' }}]\nrules = [\"x is Int else \\\"é\\\"\"]\nformat = '''$x attr-dict'''"
    );
    let cuts = text.char_indices().map(|(end, _)| one_file(&text[..end]).check());
    let reports: Vec<String> = cuts.filter_map(|result| Some(result.err()?.to_string())).collect();
    assert!(reports.len() > 100 && reports.iter().all(|report| report.starts_with("toy.toml:")));
}

#[test]
fn a_folder_has_layers_and_skips_other_files() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("imported/printing.toml", "[op.Print]\noperands = [{ name = 'x' }]"),
        ("authored/MORE.TOML", "[op.Print]\nmnemonic = 'print'"),
        ("authored/.#more.toml", "an editor's lock"),
        ("notes.txt", "not a spec"),
    ] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("format_version = 1\ndialect = 'toy'\n{text}")).unwrap();
    }
    let mut specs = Specs::new();
    specs.add_path(folder.path());
    let dialect = specs.check().unwrap();
    let print = find(&dialect, "Print");
    assert_eq!((print.family.as_str(), print.mnemonic.as_str(), print.operands.len()), ("printing", "toy.print", 1));
}

#[test]
fn what_cannot_be_read_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("empty")).unwrap();
    fs::write(folder.path().join("utf16.toml"), b"\xff\xfef\0").unwrap();
    let mut specs = Specs::relative_to(folder.path());
    for name in ["empty", "missing.toml", "utf16.toml"] {
        specs.add_path(&folder.path().join(name));
    }
    let found = mistakes(specs.check());
    assert_eq!(found[0], "cannot read empty: the folder holds no .toml file");
    assert!(found[1].starts_with("cannot read missing.toml: "), "{found:?}");
    assert!(found[2].starts_with("cannot read utf16.toml: ") && found[2].contains("UTF-8"), "{found:?}");
}

#[test]
fn the_imported_specs_check_with_nothing_authored() {
    let mut specs = Specs::new();
    specs.add_path("spirv/imported".as_ref());
    let bare = specs.check().unwrap();
    assert!(bare.definitions.len() > 1400 && bare.definitions.iter().all(|definition| definition.encoding.is_some()));
}
