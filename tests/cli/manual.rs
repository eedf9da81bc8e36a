//! The Rust in these pages is quoted from code that is built and tested.

use std::fs;
use std::path::Path;

const QUOTING: &[(&str, &[&str])] = &[
    ("README.md", &["examples/vendor-macro/src/lib.rs"]),
    (
        "docs/building.md",
        &[
            "examples/vote-shader/src/shader.rs",
            "examples/shading-language/src/statements.rs",
            "examples/fuse-and-remap/src/rewrite.rs",
        ],
    ),
    ("docs/conversion.md", &["examples/complex-lowering/src/lower.rs", "dialect-kernel/src/lower/floats/mod.rs"]),
];

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn quoted_code_is_current() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for (page, files) in QUOTING {
        let (text, sources) = (read(page), squeezed(&files.iter().map(|file| read(file)).collect::<String>()));
        let blocks: Vec<&str> =
            text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix("rust")).collect();
        assert!(!blocks.is_empty(), "{page} quotes nothing");
        for block in blocks {
            assert!(sources.contains(&squeezed(block)), "{page} has code that is not in {files:?}:{block}");
        }
    }
}

#[test]
fn the_readme_links_every_page_and_no_other() {
    let readme = read("README.md");
    let mut linked: Vec<&str> =
        readme.split("](docs/").skip(1).filter_map(|rest| rest.split([')', '#']).next()).collect();
    linked.sort_unstable();
    linked.dedup();
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")).unwrap();
    let mut pages: Vec<String> = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    pages.sort();
    assert_eq!(linked, pages);
}
