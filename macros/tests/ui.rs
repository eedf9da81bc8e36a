//! Each mistake in an attribute or a spec is a compile error at its token or TOML line, and all come in one run.
//!
//! After a change of wording, run with `TRYBUILD=overwrite` and read the diff.

use std::fs;
use std::path::Path;

#[test]
fn mistakes_are_reported_in_place() {
    // `include_ops!` finds files from the manifest, and trybuild writes a manifest of its own.
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild").join(env!("CARGO_PKG_NAME"));
    fs::create_dir_all(&project).unwrap();
    fs::copy("tests/ui/mistakes.toml", project.join("mistakes.toml")).unwrap();

    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
