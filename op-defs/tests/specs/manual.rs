//! The manual's examples.

use opsmith_op_defs::{Layer, Specs};

#[test]
fn every_example_in_the_spec_language_page_checks() {
    let Ok(page) = std::fs::read_to_string("../docs/spec-language.md") else {
        return eprintln!("skipped: a packaged crate has no manual");
    };
    let examples: Vec<&str> = page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let mut specs = Specs::new();
        specs.add_toml("example.toml", example, Layer::Authored);
        specs.check().unwrap();
    }
}
