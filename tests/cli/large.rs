//! Inputs large enough to be shared between threads.

use super::*;

#[test]
fn a_large_file_gives_what_a_pipe_gives_and_can_replace_itself() {
    let (head, function) = MODULE.strip_suffix("}\n").unwrap().split_once('\n').unwrap();
    let function = |number| format!("{}// {}\n", function.replace("double", &format!("f{number}")), "-".repeat(500));
    let text = format!("\u{feff}{head}\n{}}}", (0..8000).map(function).collect::<String>());
    assert!(text.len() > 4 << 20);
    let shell = Shell::new();
    shell.write("large.mlir", &text);
    shell.succeed("opt large.mlir -o large.mlir");
    let piped = shell.pipe("opt", text.as_bytes()).stdout;
    assert!(piped.ends_with(b"}\n") && shell.read("large.mlir") == piped);

    shell.write("latin.mlir", [text.as_bytes(), b"\n//\xe9"].concat());
    assert_mentions(&shell.fail("opt latin.mlir", 1), &["latin.mlir:40003:3: "]);
}
