//! Caches and fast paths change nothing.

use std::fs;
use std::path::Path;

use crate::Shell;

/// Runs `line` with and without shortcuts. Gives the output if it succeeds.
fn both_ways(shell: &Shell, line: &str, input: &[u8], origin: &Path) -> Option<Vec<u8>> {
    let (fast, slow) = (shell.pipe(line, input), shell.pipe(&format!("--no-shortcuts {line}"), input));
    assert!(fast == slow, "{line} on {}:\n{fast:?}\n{slow:?}", origin.display());
    assert!(matches!(fast.status.code(), Some(0 | 1)), "{line} on {}: {fast:?}", origin.display());
    fast.status.success().then_some(fast.stdout)
}

#[test]
fn the_file_tests_give_the_same_bytes_and_diagnostics_without_shortcuts() {
    let (shell, mut binaries) = (Shell::new(), 0);
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")).unwrap();
    let files = folders.filter_map(|folder| fs::read_dir(folder.unwrap().path()).ok()).flatten();
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "mlir")) {
        let text = fs::read(&path).unwrap();
        both_ways(&shell, "opt --split-input-file", &text, &path);
        let first_case = String::from_utf8_lossy(&text).split("// -----").next().unwrap().to_owned();
        if let Some(binary) = both_ways(&shell, "opt --emit binary", first_case.as_bytes(), &path) {
            for line in ["verify -", "opt", "opt --emit binary"] {
                both_ways(&shell, line, &binary, &path);
            }
            binaries += 1;
        }
    }
    assert!(binaries >= 5, "only {binaries} files gave a binary");
}
