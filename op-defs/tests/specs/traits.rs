//! Rust asks for a trait by its name, so a misspelled one would compile and match nothing.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use opsmith_op_defs::rule::MARKER_TRAITS;

/// The files under `folder` that end in `extension`, without tests and what cargo built.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && !name.starts_with('.') && !["target", "tests"].contains(&&*name) {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
    found
}

/// The names in `Trait::named("A")` and in `["A", "B"].map(Trait::named)`.
fn names_asked_for(source: &str) -> Vec<String> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code: String = code.flat_map(str::split_whitespace).collect();
    let direct = code.split("Trait::named(\"").skip(1).filter_map(|rest| rest.split('"').next());
    let lists = code.match_indices("].map(Trait::named)").filter_map(|(end, _)| code[..end].rsplit('[').next());
    direct.chain(lists.flat_map(|list| list.split('"').skip(1).step_by(2))).map(str::to_owned).collect()
}

#[test]
fn both_ways_to_ask_are_found() {
    let source = "f(Trait::named(\n\"A\"));\n// Trait::named(\"No\")\nlet all = [\"B\", \"C\"]\n.map(Trait::named);";
    assert_eq!(names_asked_for(source), ["A", "B", "C"]);
}

#[test]
fn every_trait_that_our_code_names_is_declared() {
    let root = Path::new("..");
    if !root.join("dialect-spirv").is_dir() {
        return eprintln!("skipped: a packaged crate has no neighbours");
    }
    let mut declared: HashSet<String> = MARKER_TRAITS.map(str::to_owned).into();
    for path in files(root, "toml") {
        let text = fs::read_to_string(path).unwrap();
        let file = toml::de::DeTable::parse(&text).map(|file| toml::de::DeValue::Table(file.into_inner()));
        let traits = file.iter().filter_map(|file| file.get("trait")?.get_ref().as_table());
        declared.extend(traits.flatten().map(|(name, _)| name.get_ref().to_string()));
    }
    let mut asked = Vec::new();
    for path in files(root, "rs") {
        asked.extend(names_asked_for(&fs::read_to_string(&path).unwrap()).into_iter().map(|name| (path.clone(), name)));
    }
    assert!(!asked.is_empty());
    asked.retain(|(_, name)| !declared.contains(name));
    assert!(asked.is_empty(), "no spec declares these: {asked:?}");
}
