//! The grammar importer, as a build script and as `spec-update` use it.

#![no_main]

use std::fs;
use std::path::Path;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use opsmith_fuzz::{mutate, specs};
use opsmith_op_defs::Specs;
use opsmith_spec_import::{Update, add_grammar};

const IMPORT_NAME: &str = "NonSemantic.Fuzz";

fuzz_target!(init: opsmith_op_defs::spirv().expect("the built-in specs are sound"), |bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    // Several grammars, with a form feed between them, are the releases that one folder is taken through.
    for release in bytes.split(|&byte| byte == b'\x0c').take(3) {
        let grammar = folder.path().join("grammar.json");
        fs::write(&grammar, release).unwrap();
        let is_core = String::from_utf8_lossy(release).contains("major_version");
        check(&grammar, (!is_core).then_some(IMPORT_NAME), &folder.path().join("specs"));
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| { mutate::text(data, size, max_size, seed) });

fn check(grammar: &Path, import_name: Option<&str>, folder: &Path) {
    let update = import_name.into_iter().fold(Update::new(folder), Update::import_name);
    let update = update.grammar(grammar).allow_older(true);
    let plan = match update.plan() {
        Ok(plan) => plan,
        Err(error) => {
            let message = error.to_string();
            return assert!(!message.is_empty() && !message.contains(": malformed TOML: "), "{message}");
        }
    };
    assert!(!plan.report().to_string().is_empty() && !plan.report().to_markdown().is_empty());
    plan.apply().unwrap();

    let mut written = Specs::new();
    written.add_path(folder);
    specs::assert_generates(&written.check().expect("the written specs load"));
    let again = update.plan().unwrap_or_else(|error| panic!("the same update fails the second time: {error}"));
    assert!(again.report().changed_files().is_empty(), "the same update changes files again:\n{}", again.report());
    if let Err(error) = add_grammar(&mut Specs::new(), grammar, import_name) {
        assert!(error.messages().iter().all(|it| it.contains("not imported")), "only an update takes it: {error}");
    }
}
