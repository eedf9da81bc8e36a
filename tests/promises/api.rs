//! Compares the hand-written public API with the listings in `api/`. The lock file does that for generated names.
//!
//! `UPDATE_EXPECT=1` adds new lines to a listing. It removes none: a line that is gone is a caller that broke.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crate::listing::Crate;

/// The crates that users depend on. The rest are the generator's plumbing, which is pinned to its own version.
const CRATES: [(&str, &str); 12] = [
    ("opsmith", "src"),
    ("opsmith-assembly", "assembly/src"),
    ("opsmith-codegen", "codegen/src"),
    ("opsmith-ir", "ir/src"),
    ("opsmith-kernel", "dialect-kernel/src"),
    ("opsmith-llvm", "dialect-llvm/src"),
    ("opsmith-loader", "loader/src"),
    ("opsmith-macros", "macros/src"),
    ("opsmith-optimizer", "optimizer/src"),
    ("opsmith-runner", "runner/src"),
    ("opsmith-spirv", "dialect-spirv/src"),
    ("opsmith-transforms", "transforms/src"),
];

/// What those crates re-export from `opsmith-tables`.
const FROM_TABLES: [(&str, &[&str]); 2] = [
    ("opsmith-ir", &["Argument", "AttrKind", "Category", "Field", "Quantifier", "Spelling", "Style"]),
    ("opsmith-spirv", &["Client", "Version"]),
];

#[test]
fn the_public_api_is_the_listed_one() {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let (mut differences, mut tables) = (Vec::new(), Crate::default());
    tables.read(&root.join("tables/src/lib.rs"), &root.join("tables/src"), "opsmith_tables");
    for (package, folder) in CRATES {
        let (mut source, mut paths, name) = (Crate::default(), BTreeSet::new(), package.replace('-', "_"));
        source.read(&root.join(folder).join("lib.rs"), &root.join(folder), &name);
        source.exports(&name, &mut paths);
        let mut found = source.listing(|name| paths.iter().any(|path| path.rsplit("::").next() == Some(name)));
        for (_, names) in FROM_TABLES.iter().filter(|(owner, _)| *owner == package) {
            found.extend(tables.listing(|name| names.contains(&name)));
        }
        found.extend(paths.iter().map(|path| format!("use {path}")));

        let file = root.join("tests/promises/api").join(package).with_extension("txt");
        let mut listed: BTreeSet<String> = fs::read_to_string(&file).unwrap().lines().map(str::to_owned).collect();
        if std::env::var_os("UPDATE_EXPECT").is_some() {
            listed.extend(found.iter().cloned());
            fs::write(&file, listed.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
        }
        differences.extend(listed.difference(&found).map(|line| format!("{package} has lost: {line}")));
        differences.extend(found.difference(&listed).map(|line| format!("{package} has gained: {line}")));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
