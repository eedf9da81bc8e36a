//! The way that an editor saves a file changes nothing.

use opsmith_codegen::Build;

use super::*;

/// Asserts that `result` is the same however the file `name` that holds `clean` is saved.
fn assert_unaffected(name: &str, clean: &str, result: impl Fn(&Shell) -> String) {
    let result_for = |text: &str| {
        let shell = Shell::new();
        shell.write(name, text);
        result(&shell)
    };
    let expected = result_for(clean);
    let with_tabs = clean.replace("  ", "\t").replace(" = ", "\t=\t");
    let all_at_once = format!("\u{feff}{}", with_tabs.trim_end().replace('\n', "\r\n"));
    let alone = [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), clean.trim_end().to_owned(), with_tabs];
    for saved in alone.iter().chain([&all_at_once]) {
        assert_eq!(result_for(saved), expected, "{saved:?}");
    }
}

#[test]
fn text_is_the_same_text() {
    assert_unaffected("in.mlir", MODULE, |shell| {
        shell.succeed("opt in.mlir") + &shell.succeed("verify in.mlir") + &shell.succeed("link in.mlir in.mlir")
    });
}

#[test]
fn a_spec_gives_the_same_code() {
    assert_unaffected("toy.toml", SPEC, |shell| {
        let from_build_script = Build::new().specs(shell.path("toy.toml")).generate().unwrap();
        from_build_script + &shell.succeed("gen toy.toml") + &shell.succeed("gen toy.toml --emit markdown")
    });
}

#[test]
fn a_grammar_gives_the_same_specs() {
    assert_unaffected("core.json", &format!("{GRAMMAR}\n"), |shell| {
        shell.succeed("spec-update core.json --specs specs") + &shell.succeed("gen specs --emit json")
    });
}
