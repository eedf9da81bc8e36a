//! The tutorial's commands give what it shows, and its code is this crate's.

use std::fs;
use std::process::Command;

const PAGE: &str = include_str!("../../../docs/tutorial.md");

fn blocks(language: &str) -> Vec<String> {
    let page = PAGE.replace('\r', "");
    let fenced = page.split("```").skip(1).step_by(2);
    let found: Vec<_> =
        fenced.filter_map(|block| block.strip_prefix(&format!("{language}\n"))).map(str::to_owned).collect();
    assert!(!found.is_empty(), "no {language} blocks");
    found
}

#[test]
fn commands_print_what_the_page_shows() {
    for block in blocks("console") {
        let (command, shown) = block.split_once('\n').unwrap();
        let arguments = command.strip_prefix("$ cargo run -q -- ").unwrap().split(' ');
        let output = Command::new(env!("CARGO_BIN_EXE_grid-tutorial")).args(arguments).output().unwrap();
        assert_eq!(output.status.success(), !shown.contains("error:"), "{command}");
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        for part in shown.split("...\n") {
            assert!(printed.contains(part), "{command} does not print\n{part}\nbut\n{printed}");
        }
    }
}

#[test]
fn code_is_quoted_from_the_crate() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let files = ["src/emit.rs", "src/dialect.rs", "src/simplify.rs", "scale.grid", "nonsense.grid", "square.grid"];
    let sources = squeezed(&files.map(|file| fs::read_to_string(file).unwrap()).concat());
    for block in [blocks("rust"), blocks("text")].concat() {
        assert!(sources.contains(&squeezed(&block)), "not in the sources:\n{block}");
    }
}
