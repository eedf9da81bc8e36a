//! Where an op stands when its spec does not say, in each format.

use opsmith_op_defs::{Layer, Specs};

use crate::find;

const NEW: &str = "[op.New]\nopcode = 65001\noperands = [{ name = 'value', kind = 'IdRef' }]\n";

/// The section of `New`, and whether it takes any ids, from files that are each a format version and a text.
fn placement(files: &[(u32, Layer, &str)]) -> (Option<String>, bool) {
    let mut specs = Specs::new();
    for (number, &(version, layer, text)) in files.iter().enumerate() {
        specs.add_toml(
            &format!("{number}.toml"),
            &format!("format_version = {version}\ndialect = 'spirv'\n{text}"),
            layer,
        );
    }
    let dialect = specs.check().unwrap();
    let encoding = find(&dialect, "New").encoding.as_ref().unwrap();
    (encoding.section.clone().or(encoding.is_left_open.then(|| "any".to_owned())), encoding.any_ids)
}

fn open() -> (Option<String>, bool) {
    (Some("any".to_owned()), true)
}

#[test]
fn format_1_keeps_its_meaning() {
    let with = |keys: &str| placement(&[(1, Layer::Authored, &format!("{NEW}{keys}"))]);
    assert_eq!(with(""), open());
    assert_eq!(with("section = 'block'"), (Some("block".to_owned()), true));
    for keys in ["traits = ['Pure']", "types = { value = 'Int' }", "class = 'C'\n[class.C]\nrules = ['value is Int']"] {
        assert_eq!(with(keys), (None, false), "{keys}");
    }
}

#[test]
fn in_format_2_traits_change_nothing() {
    for keys in ["", "traits = ['Pure']"] {
        assert_eq!(placement(&[(2, Layer::Authored, &format!("{NEW}{keys}"))]), (None, false));
        assert_eq!(placement(&[(1, Layer::Imported, NEW), (2, Layer::Authored, &format!("[op.New]\n{keys}"))]), open());
    }
    let declared = "[op.New]\nsection = 'block'\nany_ids = false";
    assert_eq!(placement(&[(1, Layer::Imported, NEW), (2, Layer::Authored, declared)]), (Some("block".into()), false));
}
